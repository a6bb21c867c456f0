// The form that grades an answer. A 2 is saved at once; a lower grade first asks why.
import { h, put } from "../../reports/html/scripts/dom.js";
import { t } from "../../reports/html/scripts/words.js";
import { gradesGiven } from "./grade_list.js";
import { keepingFocus } from "./input.js";
import { GRADES, ask, gradesOf, inConflict, ownGradeOf, settings } from "./queue.js";

const FLAWS = Object.keys(settings.flaws);

/** Tells the server which grades the page showed, so that no other is replaced. */
const seenOf = (item) => gradesOf(item).map(({ time }) => time).join(" ");

/** `changed(onward)` follows each reply of the server. */
export function gradingForm(changed, tell) {
  const drafts = new Map(); // what was typed and not yet saved, by item
  const [grades, flaws, signed] = [h(".grades"), h(".flaws"), h(".signed")];
  const reason = h("input.reason", { maxlength: settings.maxReason, "aria-label": t("Reason"), onkeydown: onKey });
  const draw = keepingFocus(drawChoices);
  let item, draft, saving;
  reason.addEventListener("input", () => edit({ reason: reason.value }));

  function onKey(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.isComposing || event.keyCode === 229) return; // an input method is using the key
    if (step) {
      event.preventDefault();
      edit({ failure: [...FLAWS, null].at((FLAWS.indexOf(draft.failure) + step) % (FLAWS.length + 1)) });
    } else if (event.key === "Enter") submit();
    else if (event.key === "Escape") reason.blur();
  }

  function edit(change) {
    drafts.set(item, Object.assign(draft, change));
    draw();
  }

  function grade(value) {
    if (saving) return;
    edit({ grade: value, accept: draft.accept && value < 2 });
    value === 2 ? save(2) : reason.focus();
  }

  function accept() {
    if (settings.blind) return;
    edit({ accept: !draft.accept, grade: Math.min(draft.grade ?? item.automatic, 1) });
    reason.focus();
  }

  function submit(settle = false) {
    if (draft.grade == null) {
      reason.blur();
      return tell("warn", t("Choose a grade: 0, 1 or 2."));
    }
    if (draft.accept && !draft.reason.trim()) return tell("warn", t("Say why this regression may ship."));
    save(draft.grade, settle);
  }

  function tellSaved(saved, value) {
    const facts = { id: saved.about.id, grade: value };
    if (value === null) tell("good", t("Withdrawn: {id}", facts));
    else if (inConflict(saved)) tell("warn", t("Saved {grade} for {id}. Another grade conflicts with it, and both are kept.", facts));
    else tell("good", t("Saved {grade} for {id}", facts));
  }

  async function save(value, settle = false) {
    if (saving) return;
    saving = [item, draft];
    const [saved, sent] = saving;
    try {
      const { conflict } = await ask("grade", { ...sent, answer: saved.answer, grade: value, accept: sent.accept && value !== null, settle });
      if (conflict) {
        drafts.set(saved, sent);
        tell("warn", t("{author} has just graded this {grade}. Save again to replace that.", conflict));
      } else {
        drafts.delete(saved);
        if (saved === item) reason.blur();
        tellSaved(saved, value);
      }
      changed(!conflict && value !== null && saved === item && !inConflict(saved));
    } catch (error) {
      tell("bad", t("Not saved. {why}", { why: error.message }));
    } finally {
      saving = null;
    }
  }

  const withdraw = () => ownGradeOf(item) && save(null);
  const settle = () => inConflict(item) && submit(true);

  function drawChoices() {
    const choice = ({ tone, name }, value) =>
      h("button.grade", { id: `grade-${value}`, class: tone, "aria-pressed": draft.grade === value, onclick: () => grade(value) }, h("kbd", value), name);
    const flaw = (name) => {
      const onclick = () => {
        edit({ failure: draft.failure === name ? null : name });
        reason.focus();
      };
      return h("button.button", { "aria-pressed": draft.failure === name, onclick }, settings.flaws[name]);
    };
    put(
      grades,
      GRADES.map(choice),
      !settings.blind && h("button.grade.added.accept", { "aria-pressed": draft.accept, onclick: accept }, h("kbd", "a"), t("Accept as known")),
    );
    put(flaws, FLAWS.map(flaw), h("span.faint.hint", h("kbd", "↑"), h("kbd", "↓")));
    reason.placeholder = draft.accept ? t("Why may this regression ship?") : t("What is wrong with it?");
    if (reason.value !== draft.reason) reason.value = draft.reason;
  }

  function drawGiven() {
    const conflict = h(
      "p.note.odd.conflict",
      t("These grades conflict. The lowest counts until someone settles it."),
      h("button.button", { onclick: settle }, t("Settle with my grade")),
    );
    put(signed, inConflict(item) && conflict, gradesGiven(item), ownGradeOf(item) && h("button.withdraw", { onclick: withdraw }, t("Withdraw mine")));
  }

  addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());
  const send = h("button.primary", { onclick: () => submit() }, t("Save"), h("kbd", "↵"));
  return {
    node: h(".grading", signed, grades, flaws, h(".reason-line", reason, send)),
    grade,
    accept,
    withdraw,
    settle,
    chosen: () => draft.grade,
    explain: () => reason.focus(),
    /** It starts from the reviewer's own grade, never from another's. */
    show(next) {
      const { grade: given, reason: why = "", failure = null, accepted = false } = ownGradeOf(next) ?? {};
      item = next;
      draft = drafts.get(item) ?? { grade: given, reason: why, failure, accept: accepted };
      draft.seen = seenOf(item);
      draw();
      drawGiven();
    },
  };
}
