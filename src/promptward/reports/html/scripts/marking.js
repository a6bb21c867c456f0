// Text with ranges marked.
import { h } from "./dom.js";

/** The ranges of what the checks found in an answer. */
export function soughtRanges(sought = []) {
  return sought.flatMap(({ state, spans = [] }) => spans.map((span) => [...span, state === "found" ? "wanted" : "forbidden"]));
}

/** Nodes for `text`, where each of `ranges` is [start, end, class]. They may overlap. */
export function marked(text, ranges) {
  const cuts = [...new Set([0, text.length, ...ranges.flatMap((range) => range.slice(0, 2))])];
  return cuts.sort((x, y) => x - y).slice(1).map((end, k) => {
    const piece = text.slice(cuts[k], end);
    const over = ranges.filter(([from, to]) => from <= cuts[k] && end <= to);
    return over.length ? h("span", { class: over.map((range) => range[2]).join(" ") }, piece) : piece;
  });
}
