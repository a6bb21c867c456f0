// The words last selected in an answer. They outlast the selection, which a field's focus ends.
import { items, ownGradeOf } from "./queue.js";

let picked = null;

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const text = selection.toString().trim();
  const start = text && selection.getRangeAt(0).startContainer;
  const element = start && (start instanceof Element ? start : start.parentElement);
  if (element?.closest?.(".item")) picked = { text, column: element.closest(".column") };
});

export function forgetSelection() {
  picked = null;
}

/** The text, and whether it is `unwanted`: from the answer at hand unless it is `chosen` to be good, or from one graded down. */
export function selectedIn(item, chosen) {
  const { text = "", column = null } = picked ?? {};
  if (column?.classList.contains("asked")) return { text, unwanted: chosen !== 2 };
  const beside = column && items.find(({ answer }) => answer === item.beside);
  return { text, unwanted: Boolean(beside) && ownGradeOf(beside)?.grade < 2 };
}
