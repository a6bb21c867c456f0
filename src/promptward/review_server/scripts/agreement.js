// How far the checks and the judge agree with reviewers, and where they do not.
import { h } from "../../reports/html/scripts/dom.js";
import { table } from "../../reports/html/scripts/tables.js";
import { percent, t } from "../../reports/html/scripts/words.js";
import { items, settings, state } from "./queue.js";
import { gradeDot } from "./queue_list.js";

function tallyCard(title, { agreed, too_lenient: lenient, too_strict: strict }, [low, high]) {
  const total = agreed + lenient + strict;
  const parts = [
    ["good", agreed, t("Agrees with reviewers")],
    ["bad", lenient, t("Passed what a reviewer failed")],
    ["warn", strict, t("Failed what a reviewer passed")],
  ];
  return h(
    "section.card.tally",
    h(".label", title),
    h("b.figure", total ? percent(agreed / total) : "–"),
    total > 0 && h("small.muted", t("95% interval: {low} to {high}", { low: percent(low), high: percent(high) })),
    h(".split", parts.map(([tone, count]) => count > 0 && h("i", { class: tone, style: { flex: count } }))),
    total
      ? parts.map(([tone, count, text]) => h("p", { class: tone }, text, h("b", count)))
      : h("span.faint", t("It graded none of the reviewed answers.")),
  );
}

function disagreementRow(review, choose) {
  const place = items.findIndex((item) => item.answer === review.answer);
  const graded = (title, grade) => grade != null && h("span.grader", h("small.muted", title), gradeDot(grade));
  return h(
    "li",
    h(
      ".entry-name",
      place < 0 ? h("b.clip", review.case) : h("button.clip.jump", { onclick: () => choose(place) }, review.case),
      h("span.clip.muted", review.input),
      h(".actions", graded(t("Checks"), review.automatic.checks), graded(t("Judge"), review.automatic.judge), graded(t("Person"), review.grade)),
    ),
    h(".text.quoted", review.output),
    h("small.muted.text", [review.author, settings.flaws[review.failure], review.reason].filter(Boolean).join(" · ")),
  );
}

export function agreementView(choose) {
  return [
    h(".tallies", tallyCard(t("Checks"), state.checks, state.intervals.checks), tallyCard(t("Judge"), state.judge, state.intervals.judge)),
    h("small.faint", t("Over all of this suite's reviews. The queue favours doubtful answers, so agreement on ordinary ones may be higher.")),
    state.pairwise.map((section) => h(".card.judge-table", table(section))),
    h("h2", t("Disagreements")),
    state.disagreements.length
      ? h("ul.card.disagreements", state.disagreements.map((review) => disagreementRow(review, choose)))
      : h("p.faint", t("None so far.")),
  ];
}
