// How far the checks and the judge agree with reviewers, and where they do not.
import { h, scrolling } from "../../reports/html/scripts/dom.js";
import { tableCards } from "../../reports/html/scripts/tables.js";
import { percent, t } from "../../reports/html/scripts/words.js";
import { gradeList } from "./grade_list.js";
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

function answerRow(review, choose, marks, grades) {
  const place = items.findIndex((item) => item.answer === review.answer);
  return h(
    "li",
    h(
      ".entry-name",
      place < 0 ? h("b.clip", review.case) : h("button.clip.jump", { onclick: () => choose(place) }, review.case),
      h("span.clip.muted", review.input),
      h(".actions", marks),
    ),
    scrolling(h(".text.quoted", review.output)),
    grades,
  );
}

function disagreementRow(review, choose) {
  const graded = (title, grade) => grade != null && h("span.grader", h("small.muted", title), gradeDot(grade));
  const marks = [graded(t("Checks"), review.automatic.checks), graded(t("Judge"), review.automatic.judge), graded(t("Person"), review.grade)];
  const said = [review.author, settings.flaws[review.failure], review.reason].filter(Boolean).join(" · ");
  return answerRow(review, choose, marks, h("small.muted.text", said));
}

function betweenReviewers(choose) {
  const conflictRow = ({ review, grades }) => answerRow(review, choose, null, gradeList(grades));
  return (state.reviewers.length > 0 || state.conflicts.length > 0) && [
    h("h2", t("Between reviewers")),
    tableCards(state.reviewers),
    state.reviewers.length > 0 && h("small.faint", t("Brackets hold 95% intervals. Kappa is 1 if two reviewers always agree on pass or fail, and 0 if only as often as by chance.")),
    state.conflicts.length > 0 && h("ul.card.disagreements.conflicts", state.conflicts.map(conflictRow)),
  ];
}

export function agreementView(choose) {
  if (state.withheld) return h("p.note", t("This would tell the sides apart, so it is shown once you have graded every answer."));
  return [
    h(".tallies", tallyCard(t("Checks"), state.checks, state.intervals.checks), tallyCard(t("Judge"), state.judge, state.intervals.judge)),
    h("small.faint", t("Over all of this suite's reviews. The queue favours doubtful answers, so agreement on ordinary ones may be higher.")),
    tableCards(state.pairwise),
    betweenReviewers(choose),
    h("h2", t("Disagreements with the checks or the judge")),
    state.disagreements.length
      ? h("ul.card.disagreements", state.disagreements.map((review) => disagreementRow(review, choose)))
      : h("p.faint", t("None so far.")),
  ];
}
