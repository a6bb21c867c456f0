// The report: the verdict and the cases, then each further part for which there is data.
import { confusionView, rateView } from "./agent.js";
import { annotatedView, repairView } from "./annotated.js";
import { report, rows } from "./cases.js";
import { h } from "./dom.js";
import { explorer } from "./explorer.js";
import { frame } from "./frame.js";
import { groupViews, securityViews } from "./groups.js";
import { pairwiseViews } from "./pairwise.js";
import { plotViews } from "./plots.js";
import { promptView, wireViews } from "./prompt_diff.js";
import { reviewTable, waiverTable } from "./reviews.js";
import { tableCards } from "./tables.js";
import { verdictView } from "./verdict.js";
import { historyView, matrixView } from "./versions.js";
import { t } from "./words.js";

function showReport() {
  const cases = rows.length ? explorer() : null;
  const links = [];

  function part(title, layout, ...views) {
    if (!views.flat(Infinity).some(Boolean)) return null;
    const node = h("section.part", { "aria-label": title, tabindex: -1 }, layout && h("h2", title), h(layout || ".stack", views));
    const go = () => {
      node.scrollIntoView();
      node.focus({ preventScroll: true });
    };
    links.push(h("button", { onclick: go }, title));
    return node;
  }

  const { annotated, matrix, prompt, quantities, rates, confusion, security, history: runs } = report;
  const content = [
    part(t("Summary"), "", verdictView(report, cases)),
    part(t("Repair"), "", report.repair && repairView(report.repair)),
    part(t("Annotated prompt"), ".stack", annotated && annotatedView(annotated)),
    part(t("Matrix"), ".stack", matrix && matrixView(matrix)),
    part(t("Segments"), ".stack", tableCards(report.segments)),
    part(t("Cases"), "", cases?.counts, cases?.panes),
    part(t("Errors"), ".stack", tableCards(report.errors)),
    part(t("Side by side"), ".stack", report.pairwise && pairwiseViews(report.pairwise)),
    part(t("Scores"), ".stack", tableCards(report.scores)),
    part(t("Waivers"), ".stack", report.waivers && waiverTable(report.waivers)),
    part(t("Human review"), ".stack", report.reviews?.map(reviewTable)),
    part(t("Prompt"), ".stack", prompt && promptView(prompt)),
    part(t("Changed on the wire"), ".stack", report.wire && wireViews(report.wire, cases)),
    part(t("Breakdown"), ".halves", report.breakdown && groupViews(report.breakdown, cases)),
    part(t("Cost, length and latency"), ".stack", cases && plotViews(quantities, cases)),
    part(t("Agent metrics"), ".halves", rates && rateView(rates), confusion && confusionView(confusion, cases), tableCards(report.application)),
    part(t("Security"), ".stack", security && securityViews(security, cases)),
    part(t("History"), ".stack", runs && historyView(runs)),
    part(t("More"), ".stack", tableCards(report.sections)),
    h("footer.faint", report.footer),
  ];
  frame(links, content, cases?.shortcuts);
  cases?.start();
}

showReport();
