// Any section as a table, and the card that holds a view.
import { h, scrolling } from "./dom.js";
import { INTERVAL, t } from "./words.js";

export const panel = (title, ...content) => h(".card.panel", title && h("h3.text", title), content);

export function table({ columns, rows }) {
  const cells = (tag, row) => h("tr", row.map((cell) => h(tag, typeof cell === "string" ? h(".text", cell) : cell)));
  const body = h("tbody", rows.map((row) => cells("td", row)));
  return [
    scrolling(h(".scrolls", h("table", h("thead", cells("th", columns)), body))),
    columns.includes(t("95% interval")) && h("small.faint", INTERVAL),
  ];
}

export const tableCards = (sections) => sections?.map((section) => panel(null, table(section)));
