// Pass rates by category and by kind, and the security group. Each row leads to its cases.
import { MARKS } from "./case_list.js";
import { rows } from "./cases.js";
import { h } from "./dom.js";
import { panel, table, tableCards } from "./tables.js";
import { NAMES, percent, t } from "./words.js";

/** Bars and figures for one share, or for an old and a new one. Any may be null. */
export function shareBars(shares) {
  const bar = (share) => h("span.track", h("i", { style: { width: percent(share ?? 0) } }));
  const figures = shares.map((share) => (share === null ? "–" : percent(share)));
  return h(".shares", h("span.bars", shares.map(bar)), h("span", figures.join(" → ")));
}

const TITLES = { category: t("Category"), kind: t("Kind"), prompt: t("Prompt") };

function groupTable(key, groups, cases) {
  const line = ({ name, cases: count, shares, states }) => {
    const label = (key === "kind" ? NAMES[name] : name) || t("(none)");
    const show = () => cases.only(label, (row) => !row.attack && (row[key] ?? "") === name);
    const pill = (state) => states[state] > 0 && h("span.pill", { class: state }, `${states[state]} ${NAMES[state]}`);
    return [
      h("button.link.text", { onclick: show }, label),
      String(count),
      shareBars(shares),
      h(".pills", ["regressed", "improved", "fail", "error"].map(pill)),
    ];
  };
  return panel(null, table({ columns: [TITLES[key], t("Cases"), t("Pass rate"), t("Result")], rows: groups.map(line) }));
}

export const groupViews = (breakdown, cases) => Object.entries(breakdown).map(([key, groups]) => groupTable(key, groups, cases));

/** The security table with a square for each case, then every breach in full. */
export function securityViews({ attacks, summary, breaches }, cases) {
  const square = (row) => {
    const marks = row.marks.at(-1);
    const tone = MARKS[[..."fes"].find((letter) => marks.includes(letter)) ?? (marks ? "p" : "s")];
    return h("button.square", { class: tone, title: `${row.id} · ${NAMES[tone]}`, onclick: () => cases.reveal(row) });
  };
  const squares = (attack) => h(".pills", rows.filter((row) => row.attack === attack).map(square));
  const lines = summary.rows.map((line, k) => [...line, squares(attacks[k])]);
  return [panel(null, table({ columns: [...summary.columns, t("Cases")], rows: lines })), tableCards(breaches && [breaches])];
}
