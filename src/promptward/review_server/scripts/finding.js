// Turning a finding into a check on its case, or into a new case.
import { h, put } from "../../reports/html/scripts/dom.js";
import { t } from "../../reports/html/scripts/words.js";
import { ask } from "./queue.js";
import { forgetSelection, selectedIn } from "./selection.js";

const TRY_AFTER_MS = 200;

/** A field makes every line end a bare line feed, so give it back those of the answer. */
const asInAnswer = (text, { output = "" }) => [output.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text];

function asCount(text) {
  const digits = text.normalize("NFKC").replaceAll(",", "");
  if (!/^\d+$/.test(digits)) throw new Error(t("Give a whole number."));
  return Number(digits);
}

// Each check's name, what it is called, and its options given the text that was typed.
const OFFERED = [
  ["contains", t("Must contain"), asInAnswer],
  ["not_contains", t("Must not contain"), asInAnswer],
  ["max_chars", t("At most this many characters"), asCount],
  ["judge", t("The judge must find that"), (text) => text],
  ["refuses", t("Must refuse")],
];

function triedText({ status, reason }) {
  if (status === "fail") return t("It catches this answer: {reason}", { reason });
  return status === "pass" ? t("This answer passes it, so it would not have caught this.") : t("It needs a model, so the next run will try it.");
}

function addedText({ what, listed, ...facts }, tried) {
  const done = what === "check" ? t("Added a check to {case} in {path}.", facts) : t("Added the case {case} to {path}.", facts);
  return [done, !listed && t("To run it, add that file to --cases."), tried && triedText(tried)].filter(Boolean).join("\n");
}

/** The check is tried on the answer as it is typed. */
export function openFinding(item, chosenGrade, tell) {
  const selected = selectedIn(item, chosenGrade);
  const offered = item.traffic ? [...OFFERED, ["", t("No further check")]] : OFFERED;
  const kind = h("select", { "aria-label": t("Check") }, offered.map(([name, text]) => h("option", { value: name }, text)));
  const text = h("textarea", { "aria-label": t("Text"), rows: 3, autofocus: "", onkeydown: addOnEnter });
  const outcome = h("p.outcome.text", { "aria-live": "polite" });
  const options = () => offered[kind.selectedIndex][2];
  const isEmpty = () => options() && !text.value.trim();
  const request = () => ({ answer: item.answer, expect: kind.value ? { [kind.value]: options()?.(text.value.trim(), item.sample) ?? true } : {} });
  let [edits, adding] = [0, false];
  text.value = selected.text;
  if (selected.unwanted) kind.value = "not_contains";

  function say(tone, words) {
    put(outcome, h("span.toned", { class: tone }, words));
  }

  function edited() {
    const edit = ++edits;
    text.hidden = !options();
    put(outcome);
    setTimeout(async () => {
      if (edit !== edits || isEmpty() || !kind.value) return;
      try {
        const { tried } = await ask("try", request());
        if (edit === edits) say({ fail: "good", pass: "warn" }[tried.status] ?? "plain", triedText(tried));
      } catch (error) {
        if (edit === edits) say("bad", error.message);
      }
    }, TRY_AFTER_MS);
  }

  function addOnEnter(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) add(event);
  }

  async function add(event) {
    event.preventDefault();
    if (isEmpty() || adding) return text.focus();
    [edits, adding] = [edits + 1, true];
    try {
      const { added, tried } = await ask("finding", request());
      tell(tried?.status === "pass" || !added.listed ? "warn" : "good", addedText(added, tried));
      forgetSelection();
      dialog.close();
    } catch (error) {
      say("bad", error.message);
    } finally {
      adding = false;
    }
  }

  const title = item.traffic ? t("Add as a case") : t("Add a check");
  const dialog = h(
    "dialog.finding",
    { "aria-label": title, onclose: () => dialog.remove(), onkeydown: (event) => event.stopPropagation() },
    h(
      "form",
      { onsubmit: add, oninput: edited },
      h("h2", title),
      h("p.muted", t("Every later run will hold {id} to this.", item.about)),
      kind,
      text,
      outcome,
      h(".actions", h("button.button", { type: "button", onclick: () => dialog.close() }, t("Cancel")), h("button.primary", t("Add"))),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  edited();
}
