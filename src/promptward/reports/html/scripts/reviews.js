// What people waived, accepted or overruled, or have yet to grade. Each row leads to its case.
import { caseLink } from "./case_detail.js";
import { rowById } from "./cases.js";
import { h } from "./dom.js";
import { panel, table } from "./tables.js";
import { t } from "./words.js";

export function reviewTable({ columns, rows }) {
  const linked = rows.map(([id, ...rest]) => [h("a.text", { href: caseLink(id) }, id), ...rest]);
  return panel(null, table({ columns, rows: linked }));
}

export function waiverTable(waivers) {
  const line = ({ name, case: id, status, change, author, until, reason }) => [
    rowById.has(id) ? h("a.text", { href: caseLink(id) }, name) : name,
    status === "applied" ? h("span.pill.warn", t("waived")) : h("span.pill.bad", t("expired")),
    ...[change, author, until, reason],
  ];
  const columns = [t("Waiver"), t("Result"), t("Change"), t("Author"), t("Until"), t("Reason")];
  return panel(null, table({ columns, rows: waivers.map(line) }));
}
