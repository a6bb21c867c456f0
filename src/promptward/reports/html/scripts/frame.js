// What surrounds every page: the top bar, the theme, keyboard shortcuts and their help.
import { h, svg } from "./dom.js";
import { t } from "./words.js";

const ICONS = {
  shield: "M12 2l8 3.5V12c0 4.5-3.5 8-8 10-4.5-2-8-5.5-8-10V5.5zM8.5 12l2.5 2.5 4.5-5",
  theme: "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z",
  keys: "M3 6h18v12H3zM7 10h.01M11 10h.01M15 10h2M8 14h8",
  search: "M11 4a7 7 0 100 14 7 7 0 000-14zM16 16l5 5",
  link: "M10 14a4 4 0 006 0l3-3a4 4 0 00-6-6l-1 1M14 10a4 4 0 00-6 0l-3 3a4 4 0 006 6l1-1",
  back: "M15 5l-7 7 7 7",
  pass: "M5 12.5l4.5 4.5L19 7.5",
  fail: "M6 6l12 12M18 6L6 18",
  error: "M12 5v9M12 19h.01",
  partial: "M4 14c3-7 5-3 8-2s5 5 8-2",
  skip: "M6 12h12",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
}

export function iconButton(name, title, onclick) {
  return h("button.tool", { class: name, title, "aria-label": title, onclick }, icon(name));
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
}

/** Put `content` on the page. Each shortcut is [keys, what it does, action(key)]. */
export function frame(navigation, content, shortcuts = []) {
  const all = [
    ...shortcuts,
    [["d"], t("Light or dark"), switchTheme],
    [["?"], t("Keyboard shortcuts"), () => (help.open ? help.close() : help.showModal())],
  ];
  const help = h(
    "dialog.help",
    { "aria-label": t("Keyboard shortcuts"), onclick: () => help.close() },
    h("h2", t("Keyboard shortcuts")),
    all.map(([keys, text]) => h("p", text, h("span", keys.map((key) => h("kbd", key))))),
  );
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const typing = target.matches("input, textarea, select") && event.key !== "Escape";
    if (typing || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (help.open && event.key !== "?") return;
    const action = all.find(([keys]) => keys.includes(event.key))?.[2];
    if (action) event.preventDefault();
    action?.(event.key);
  });
  const bar = h(
    ".bar",
    h(".brand", icon("shield"), h("span", "promptward")),
    h("nav", navigation),
    iconButton("keys", t("Keyboard shortcuts"), () => help.showModal()),
    iconButton("theme", t("Light or dark"), switchTheme),
  );
  document.body.append(h("header.top", bar), h("main", content), help);
}
