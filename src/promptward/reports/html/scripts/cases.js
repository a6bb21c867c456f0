// The report's cases: a short row for each, and details that are parsed when first needed.
import { lines } from "./dom.js";

export const report = JSON.parse(lines("report")[0]);
export const rows = lines("rows").map((line, index) => Object.assign(JSON.parse(line), { index }));
export const rowById = new Map(rows.map((row) => [row.id, row]));

let detailLines, sharedTexts, haystacks;

/** Long texts are stored once, and {"$": n} stands for the nth. */
function expanded(value) {
  if (typeof value !== "object" || value === null) return value;
  if ("$" in value) return sharedTexts[value.$];
  for (const key in value) value[key] = expanded(value[key]);
  return value;
}

/** {about, sides: [{samples, shown}], changed}: one side for a run, old and new for a comparison. */
export function detailOf(row) {
  detailLines ??= lines("details");
  sharedTexts ??= lines("texts").map((line) => JSON.parse(line));
  return expanded(JSON.parse(detailLines[row.index]));
}

const searchable = (text) => text.normalize("NFKC").toLowerCase();

/** All that was said and done in a sample, but for the system message, which every case has. */
function sampleTexts({ output, failure, checks = [], messages = [], signals, wordings = [] }) {
  return [
    [output, failure, signals],
    checks.map((check) => check.status !== "pass" && check.label),
    messages.map(({ role, text, tools = [] }) => role !== "system" && [text, tools.map((tool) => tool.slice(0, 2))]),
    wordings.map(sampleTexts),
  ];
}

function haystack(row) {
  const { about, sides } = detailOf(row);
  const said = sides.map((side) => side.samples.map(sampleTexts));
  const texts = [about.id, about.input, about.context, about.vars, about.category, about.tags, said];
  return searchable([...new Set(texts.flat(Infinity))].filter(Boolean).join("\n"));
}

/** The rows that pass `test` and hold every word of `query`. */
export function matching(test, query) {
  const terms = searchable(query).split(/\s+/).filter(Boolean);
  if (terms.length) haystacks ??= rows.map(haystack);
  return rows.filter((row) => test(row) && terms.every((term) => haystacks[row.index].includes(term)));
}
