// An application's rates, and its confusion matrix, whose cells lead to their cases.
import { h } from "./dom.js";
import { shareBars } from "./groups.js";
import { panel, table } from "./tables.js";
import { number, t } from "./words.js";

export function rateView(rates) {
  const line = ({ title, shares, cases }) => [title, shareBars(shares), String(cases)];
  return panel(null, table({ columns: [t("Rate"), t("Share"), t("Cases")], rows: rates.map(line) }));
}

/** `cells[labelled][reported]` is [cases, cases on the old side or null, ids]. */
export function confusionView({ names, cells, hidden }, cases) {
  const cell = (line, i) => ([count, before, ids], j) => {
    const total = line.reduce((sum, [n]) => sum + n, 0) || 1;
    const label = `${names[i]} → ${names[j]}`;
    const shift = before === null ? 0 : Math.round((count - before) * 10) / 10;
    return h(
      "button.heat",
      {
        class: i === j ? "good" : "bad",
        title: label,
        disabled: count ? null : "",
        style: { "--heat": `${count && 10 + (35 * count) / total}%` },
        onclick: () => cases.named(label, ids),
      },
      count ? h("b", number(Math.round(count * 10) / 10)) : "·",
      shift !== 0 && h("small", `${shift > 0 ? "+" : "−"}${Math.abs(shift)}`),
    );
  };
  const lines = cells.flatMap((line, i) => (line ? [[names[i], ...line.map(cell(line, i))]] : []));
  return panel(t("Confusion matrix"), h(".heatmap", table({ columns: [t("Intent ↓, taken for →"), ...names], rows: lines })), hidden > 0 && h("small.faint", t("{count} more intent{s}, less often confused, left out", { count: hidden })));
}
