// The list of cases. Only the rows in view exist, so any number of them scrolls smoothly.
import { h, put } from "./dom.js";
import { NAMES, t } from "./words.js";

const ROW_HEIGHT = 62;
const SPARE_ROWS = 6;

/** The status that each letter of a row's `marks` stands for. */
export const MARKS = { p: "pass", w: "partial", u: "unchecked", f: "fail", e: "error", s: "skip" };

export const tally = (row, side) => (row.marks[side] ? `${row.passes[side]}/${row.marks[side].length}` : "–");

const OUTCOMES = {
  win: ["good", t("won side by side")],
  loss: ["bad", t("lost side by side")],
  tie: ["plain", t("tied side by side")],
  error: ["odd", t("could not be judged")],
};

export const pairPill = (outcome) => h("span.pill", { class: OUTCOMES[outcome][0] }, OUTCOMES[outcome][1]);

export function statePill(row) {
  if (row.accepted) return h("span.pill.warn", t("accepted as known"));
  if (row.waived) return h("span.pill.warn", t("waived"));
  if (row.groups.includes("failing on both sides")) return h("span.pill.plain", t("always fails"));
  if (row.groups.includes("answer differs")) return h("span.pill.plain", t("answer differs"));
  if (row.state === "same" && row.groups.includes("scored lower") && row.pair !== "loss") return h("span.pill.warn", t("scored lower"));
  if (row.state === "same" && row.pair && row.pair !== "tie") return pairPill(row.pair);
  return h("span.pill", { class: row.state }, NAMES[row.state]);
}

const strip = (marks) => h("span.strip", [...marks].map((mark) => h("i", { class: MARKS[mark] })));

function rowView(row, place, count, choose) {
  return h(
    ".row",
    {
      role: "option",
      id: `row-${row.index}`,
      "aria-posinset": place + 1,
      "aria-setsize": count,
      style: { top: `${place * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` },
      onclick: () => choose(row),
    },
    h(
      ".line",
      h("b.clip", row.id),
      row.critical && h("span.flag", NAMES.critical),
      statePill(row),
    ),
    h(
      ".line",
      h("span.clip.muted", row.input),
      h("span.strips", { role: "img", title: row.marks.map((_, side) => tally(row, side)).join(" → ") }, row.marks.map(strip)),
    ),
  );
}

export function caseList(choose) {
  let [listed, chosen, drawn] = [[], null, new Map()];
  const inner = h(".rows");
  const node = h(".scroller", { role: "listbox", tabindex: 0, "aria-label": t("Cases") }, inner);

  function draw() {
    const first = Math.max(0, Math.floor(node.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const count = Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const wanted = listed.slice(first, first + count);
    for (const [row, view] of drawn) {
      if (wanted.includes(row)) continue;
      view.remove();
      drawn.delete(row);
    }
    wanted.forEach((row, k) => {
      if (!drawn.has(row)) drawn.set(row, inner.appendChild(rowView(row, first + k, listed.length, choose)));
      drawn.get(row).setAttribute("aria-selected", row === chosen);
    });
    if (drawn.has(chosen)) node.setAttribute("aria-activedescendant", drawn.get(chosen).id);
    else node.removeAttribute("aria-activedescendant");
  }
  node.addEventListener("scroll", draw, { passive: true });
  addEventListener("resize", draw);

  return {
    node,
    show(rows) {
      [listed, drawn] = [rows, new Map()];
      put(inner);
      node.hidden = !rows.length;
      inner.style.height = rows.length ? `${rows.length * ROW_HEIGHT}px` : "";
      node.scrollTop = 0;
      draw();
    },
    mark(row) {
      chosen = row;
      const top = listed.indexOf(row) * ROW_HEIGHT;
      const least = top + ROW_HEIGHT - node.clientHeight;
      if (top >= 0) node.scrollTop = Math.min(top, Math.max(node.scrollTop, least));
      draw();
    },
  };
}
