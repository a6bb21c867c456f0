// Keywords in an answer, found as the checks find them, and text with ranges marked.
import { WORD_CHARACTER } from "./diff.js";
import { h } from "./dom.js";

const EDGE = `(?!(?<=${WORD_CHARACTER})${WORD_CHARACTER})`;
const MOST_MARKS = 500;

/** `text` as a check reads it, with where each character of that began and ended in `text`. */
function foldedText(text, check) {
  const [pieces, starts, ends] = [[], [], []];
  for (const { 0: original, index } of text.matchAll(/.[\p{M}\uff9e\uff9f]*/gsu)) {
    let piece = check.width_sensitive ? original : original.normalize("NFKC");
    if (!check.case_sensitive) piece = piece.toUpperCase().toLowerCase();
    pieces.push(piece);
    for (let k = 0; k < piece.length; k++) {
      starts.push(index);
      ends.push(index + original.length);
    }
  }
  return { text: pieces.join(""), starts, ends };
}

/** For each keyword of a case: its check, and the ranges of `answer` that hold it. */
export function findKeywords(answer, checks = []) {
  return checks.flatMap((check) => {
    const { text, starts, ends } = foldedText(answer, check);
    const style = check.forbids ? "forbidden" : "wanted";
    return [check.text].flat().map((keyword) => {
      const literal = foldedText(keyword, check).text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      const pattern = new RegExp(check.whole_word ? EDGE + literal + EDGE : literal, "gu");
      const ranges = [...text.matchAll(pattern)]
        .slice(0, MOST_MARKS)
        .map(({ 0: hit, index }) => [starts[index], ends[index + hit.length - 1], style]);
      return { keyword, check, ranges };
    });
  });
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
