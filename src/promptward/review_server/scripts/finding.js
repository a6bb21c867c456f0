// Turning a finding into a check on its case, or into a new case.
import { h, put } from "../../reports/html/scripts/dom.js";
import { t } from "../../reports/html/scripts/words.js";
import { ask } from "./queue.js";

// Each check's name, what it is called, and its options given the text that was typed.
const OFFERED = [
  ["contains", t("Must contain"), (text) => [text]],
  ["not_contains", t("Must not contain"), (text) => [text]],
  ["max_chars", t("At most this many characters"), (text) => text.normalize("NFKC")],
  ["judge", t("The judge must find that"), (text) => text],
  ["refuses", t("Must refuse")],
];

function addedText({ what, listed, ...facts }) {
  const done = what === "check" ? t("Added a check to {case} in {path}.", facts) : t("Added the case {case} to {path}.", facts);
  return listed ? done : `${done} ${t("To run it, add that file to --cases.")}`;
}

/** Selected words are offered as forbidden if they are in the answer, else as wanted. */
export function openFinding(item, tell) {
  const selected = getSelection().toString().trim();
  const offered = item.traffic ? [...OFFERED, ["", t("No further check")]] : OFFERED;
  const kind = h("select", { "aria-label": t("Check") }, offered.map(([name, text]) => h("option", { value: name }, text)));
  const text = h("input", { "aria-label": t("Text"), autofocus: "" });
  const problem = h("p.toned.bad.text", { role: "alert" });
  const options = () => offered[kind.selectedIndex][2];
  text.value = selected;
  if (selected && item.sample.output?.includes(selected)) kind.value = "not_contains";
  kind.addEventListener("change", () => {
    text.hidden = !options();
  });

  async function add(event) {
    event.preventDefault();
    if (options() && !text.value.trim()) return text.focus();
    const expect = kind.value ? { [kind.value]: options()?.(text.value.trim()) ?? true } : {};
    try {
      tell("good", addedText((await ask("finding", { answer: item.answer, expect })).added));
      dialog.close();
    } catch (error) {
      put(problem, error.message);
    }
  }

  const dialog = h(
    "dialog.finding",
    { onclose: () => dialog.remove(), onkeydown: (event) => event.stopPropagation() },
    h(
      "form",
      { onsubmit: add },
      h("h2", item.traffic ? t("Add as a case") : t("Add a check")),
      h("p.muted", t("Every later run will hold {id} to this.", item.about)),
      kind,
      text,
      problem,
      h(".actions", h("button.button", { type: "button", onclick: () => dialog.close() }, t("Cancel")), h("button.primary", t("Add"))),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
