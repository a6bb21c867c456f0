// Care for the mouse and the keyboard on a page that is drawn anew after each grade.

/** Saving moves on, so a second click, or a key held down, would grade an answer that nobody saw. */
export function ignoreRepeats() {
  const ignore = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onButton = (event) => event.target.closest("button");
  addEventListener("click", (event) => event.detail > 1 && onButton(event) && ignore(event), true);
  addEventListener("keydown", (event) => {
    const typing = /** @type {Element} */ (event.target).matches("input, textarea");
    if (event.repeat && (event.key === "Enter" || (event.key === "2" && !typing))) ignore(event);
  }, true);
}

/** `draw`, after which a button that had the focus has it again, by its id. */
export const keepingFocus = (draw) => () => {
  const focused = document.activeElement?.id;
  draw();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
};
