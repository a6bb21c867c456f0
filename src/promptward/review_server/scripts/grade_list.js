// Grades that people gave, each with its author and time.
import { folded, h } from "../../reports/html/scripts/dom.js";
import { t } from "../../reports/html/scripts/words.js";
import { gradesOf, settings } from "./queue.js";
import { gradeDot } from "./queue_list.js";

const when = (time) => new Date(time).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

function gradeLine({ grade, signed, time, failure, accepted, reason }) {
  const said = [grade === null && t("withdrawn"), accepted && t("accepted as known"), settings.flaws[failure], reason];
  return h("li", gradeDot(grade), h("span.text", h("b", signed), " ", h("span.muted", when(time)), " ", said.filter(Boolean).join(" · ")));
}

export const gradeList = (grades) => grades.length > 0 && h("ul.given", grades.map(gradeLine));

/** The grades of an answer that hold, then those that were replaced or withdrawn. */
export function gradesGiven(item) {
  const earlier = gradesOf(item).filter(({ holds }) => !holds);
  return [
    gradeList(gradesOf(item).filter(({ holds }) => holds)),
    earlier.length > 0 && folded(t("Earlier grades"), () => gradeList(earlier)),
  ];
}
