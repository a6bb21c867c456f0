// The answer to grade, beside the other side's.
import { answerPair, caseFacts, checkList } from "../../reports/html/scripts/answers.js";
import { h } from "../../reports/html/scripts/dom.js";
import { traceView } from "../../reports/html/scripts/trace.js";
import { NAMES, t } from "../../reports/html/scripts/words.js";
import { items, settings } from "./queue.js";
import { whyPill } from "./queue_list.js";

/** Each is [title, sample]. */
function columnsOf(place) {
  const item = items[place];
  if (item.letter) {
    const pair = items.filter((each) => each === item || each.answer === item.beside);
    return pair.map((each) => [t("Answer {letter}", each), each.sample]);
  }
  if (!item.other) return [[t("Answer"), item.sample]];
  return [[t("Old"), item.other], [t("New"), item.sample]];
}

/** The last answer alone does not show a conversation, or what tools did. */
const needsTrace = (sample) =>
  sample.wordings || sample.messages?.some((message) => message.role === "assistant");

export function itemView(place, traced, actions) {
  const item = items[place];
  const { about } = item;
  const columns = columnsOf(place);
  const answers = answerPair(columns.map(([, sample]) => sample), !settings.blind);
  const withTrace = traced || columns.some(([, sample]) => needsTrace(sample));
  const ofCase = items.filter((each) => each.about.id === about.id);
  const nth = ofCase.length > 1 && !item.letter && ` · ${ofCase.indexOf(item) + 1}/${ofCase.length}`;
  /** @type {(titled: any[], place: number) => Element} */
  const column = ([title, sample], k) =>
    h(
      "section.column",
      { class: sample === item.sample && "asked" },
      h(".column-head", h("span.label", title), sample === item.sample && h("b", t("Grade this one"), nth)),
      answers[k],
      h(".evidence", sample.checks && checkList(sample), withTrace && traceView(sample)),
    );
  const heading = h(
    "header",
    h("h2.text", { title: about.where }, about.id),
    whyPill(item),
    about.critical && item.why !== "critical" && h("span.tag", NAMES.critical),
    about.category && h("span.tag", about.category),
    h(".actions", actions),
  );
  return [heading, caseFacts(about), h(".columns", columns.map(column))];
}
