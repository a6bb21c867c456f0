// What changed in the prompt and its settings, line by line, with the changed words marked.
import { difference, hunks } from "./diff.js";
import { folded, h, scrolling } from "./dom.js";
import { marked } from "./marking.js";
import { panel } from "./tables.js";
import { t } from "./words.js";

const CONTEXT_LINES = 3;
const LEAST_ALIKE = 0.4;
const MOST_PAIRS = 10_000;

const half = (tone, index, content) => [
  h("span.number", { class: tone }, index === undefined ? "" : index + 1),
  h("span.code.text", { class: tone }, content),
];

/** [old line, new line] for each row of a hunk: like lines face each other, whatever came between. */
function facing(a, b, [i, j, k, l]) {
  const rows = [];
  const upTo = (x, y) => {
    while (i < x || k < y) rows.push([i < x ? i++ : null, k < y ? k++ : null]);
  };
  if ((j - i) * (l - k) <= MOST_PAIRS) {
    const [olds, news] = [a.slice(i, j), b.slice(k, l)].map((lines) => lines.map(letterPairs));
    for (const [x, y] of likest(olds, news).map(([x, y]) => [x + i, y + k])) {
      upTo(x, y);
      rows.push([i++, k++]);
    }
  }
  upTo(j, l);
  return rows;
}

const letterPairs = (line) => new Set(Array.from(line.slice(1), (_, n) => line.substr(n, 2)));

/** The places of the pairs, in order, that have most in common. */
function likest(olds, news) {
  let best = Array(news.length + 1).fill({ score: 0, pairs: [] });
  olds.forEach((own, x) => {
    const above = best;
    best = [above[0]];
    news.forEach((other, y) => {
      const alike = (2 * [...own].filter((pair) => other.has(pair)).length) / (own.size + other.size);
      const unpaired = best[y].score >= above[y + 1].score ? best[y] : above[y + 1];
      const score = above[y].score + alike;
      best.push(alike >= LEAST_ALIKE && score > unpaired.score ? { score, pairs: [...above[y].pairs, [x, y]] } : unpaired);
    });
  });
  return best.at(-1).pairs;
}

function changedLines(a, b, hunk) {
  return facing(a, b, hunk).map(([x, y]) => {
    const [before, after] = [a[x] ?? null, b[y] ?? null];
    const found = before && after && difference(before, after);
    const ranges = found && found.kept >= 0.3 ? found : { old: [], new: [] };
    return h(
      ".diff-line",
      before === null ? half("absent") : half("was", x, marked(before, ranges.old)),
      after === null ? half("absent") : half("now", y, marked(after, ranges.new)),
    );
  });
}

function keptLines(a, from, to, shift) {
  const stretch = (start, end) =>
    a.slice(start, end).map((text, n) => h(".diff-line.kept", half("", start + n, text), half("", start + n + shift, text)));
  const [top, bottom] = [from && from + CONTEXT_LINES, to === a.length ? to : to - CONTEXT_LINES];
  if (bottom - top < 4) return stretch(from, to);
  const hidden = folded(t("{count} unchanged line{s}", { count: bottom - top }), () => stretch(top, bottom));
  return [stretch(from, top), hidden, stretch(bottom, to)];
}

function partDiff(before, after) {
  const [a, b] = [before, after].map((text) => (text ? text.split("\n") : []));
  const views = [];
  let [at, shift] = [0, 0];
  for (const hunk of hunks(a, b) ?? [[0, a.length, 0, b.length]]) {
    views.push(keptLines(a, at, hunk[0], shift), changedLines(a, b, hunk));
    [at, shift] = [hunk[1], hunk[3] - hunk[1]];
  }
  return h(".diff", views, keptLines(a, at, a.length, shift));
}

/** Each part is [title, old text, new text], or for a run [title, text]. */
export function promptView(parts) {
  if (!parts.length) return panel(null, h("p.muted", t("The prompt and its settings are the same on both sides.")));
  return parts.map(([title, ...texts]) =>
    panel(title, texts.length > 1 ? partDiff(...texts) : scrolling(h(".text.source", texts[0]))),
  );
}

/** What changed in an application's requests, each change with the cases that it was seen in. */
export function wireViews(changes, cases) {
  return changes.map(({ part, texts, cases: ids }) => {
    const seen = h("button.link", { onclick: () => cases.named(part, ids) }, t("Seen in {count} case{s}", { count: ids.length }));
    return panel(part, partDiff(texts[0], texts[1]), h("p", seen));
  });
}
