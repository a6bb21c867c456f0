// The side-by-side judge's tally, and the clearest losses and wins with its reasons.
import { caseLink } from "./case_detail.js";
import { h } from "./dom.js";
import { panel, table } from "./tables.js";
import { number, t } from "./words.js";

function clearestTable(title, records) {
  const columns = [title, t("Won"), t("Lost"), t("Tied"), t("The judge's reason (A is old, B is new)")];
  const line = ({ case: id, wins, losses, ties, reason }) => [
    h("a.text", { href: caseLink(id) }, id),
    ...[wins, losses, ties].map(number),
    reason,
  ];
  return records.length > 0 && panel(null, table({ columns, rows: records.map(line) }));
}

export function pairwiseViews({ wins, losses, ties, errors, criterion, model, clearest }) {
  const parts = [
    ["bad", t("Lost"), losses],
    ["plain", t("Tied"), ties],
    ["good", t("Won"), wins],
    ["odd", t("could not be judged"), errors],
  ].filter(([tone, , count]) => count || tone !== "odd");
  return [
    panel(
      `${criterion} · ${model}`,
      h(".outcomes", parts.map(([tone, , count]) => count > 0 && h("i", { class: tone, style: { flex: count } }))),
      h(".pills", parts.map(([tone, title, count]) => h("span.pill", { class: tone }, `${title} ${number(count)}`))),
      h("small.faint", t("Pairs of an old and a new answer, counted for the new side. A win must hold in both orders.")),
    ),
    clearestTable(t("Clearest losses"), clearest.filter((record) => record.losses > record.wins)),
    clearestTable(t("Clearest wins"), clearest.filter((record) => record.wins > record.losses)),
  ];
}
