// The list of answers to grade, and how many are done.
import { h, put } from "../../reports/html/scripts/dom.js";
import { t } from "../../reports/html/scripts/words.js";
import { GRADES, inConflict, isWaiting, items, reviewOf } from "./queue.js";

const WHY_TONES = { disputed: "odd", marked: "added", critical: "bad", production: "odd", regressed: "bad", failed: "bad", sampled: "plain", overruled: "plain" };

export const whyPill = (item) => item.why && h("span.pill", { class: WHY_TONES[item.why] ?? "warn" }, item.whyText);

export function gradeDot(grade) {
  return h("span.dot", { class: GRADES[grade]?.tone, title: GRADES[grade]?.name }, grade);
}

const itemDot = (item) => (inConflict(item) ? h("span.dot.odd", { title: t("reviewers disagree") }, "≠") : gradeDot(reviewOf(item)?.grade));

export function queueList(choose) {
  const progress = h(".progress");
  const start = (text = "") => h("span.clip.muted", text.slice(0, 120));
  const entries = items.map((item, place) => {
    const further = items[place - 1]?.about.id === item.about.id;
    const name = h(".entry-name", h("b.clip", item.about.id), whyPill(item));
    return h(
      "button.entry",
      { class: further && "further", onclick: () => choose(place) },
      gradeDot(),
      further ? start(item.sample.output || t("(empty)")) : [name, start(item.about.input)],
    );
  });

  function draw(current) {
    const done = items.length - items.filter(isWaiting).length;
    const meter = h(".meter", { style: { "--share": `${(100 * done) / items.length}%` } });
    put(progress, h("span", t("{done} of {total} graded", { done, total: items.length })), meter);
    entries.forEach((entry, place) => {
      entry.setAttribute("aria-current", place === current);
      entry.tabIndex = place === current ? 0 : -1;
      entry.firstChild.replaceWith(itemDot(items[place]));
    });
    const [entry, list] = [entries[current], entries[current].parentNode];
    list.scrollTo(entry.offsetLeft - list.clientWidth / 3, entry.offsetTop - list.clientHeight / 3);
  }

  return { node: h("section.queue.card", { "aria-label": t("Queue") }, progress, h(".entries", entries)), draw };
}
