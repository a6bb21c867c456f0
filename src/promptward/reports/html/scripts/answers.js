// A case's facts, its answers with their differences and keywords, and their checks.
import { difference } from "./diff.js";
import { folded, h } from "./dom.js";
import { icon } from "./frame.js";
import { findKeywords, marked } from "./marking.js";
import { NAMES, t } from "./words.js";

const LEAST_KEPT = 0.3;

export const pairList = (pairs) =>
  h("dl.pairs", pairs.map(([name, value]) => [h("dt", name), h("dd.text", value)]));

/** What the target was given. `about` is a `case_view`. */
export function caseFacts(about) {
  const { input, images, context, vars, skip } = about;
  return h(
    ".facts",
    h(".label", t("Input")),
    h(".text.input", input || h("span.faint", t("(empty)"))),
    images?.map(picture),
    context && folded(t("Context"), () => h(".text.quoted", context), context.length < 400),
    vars && folded(t("Variables"), () => pairList(vars)),
    skip && h("p.muted", t("Skipped: {why}", { why: skip })),
  );
}

/** An image that the page holds. Any other is named and never fetched. */
export function picture(url) {
  const held = /^data:image\/[\w.+-]+;base64,(?!sha256:)/.test(url);
  return held ? h("img.picture", { src: url, alt: t("Image") }) : h(".text.faint", `${t("Image")} ${url.slice(0, 200)}`);
}

function keywordChip({ keyword, check, ranges }, sample) {
  const failed = sample.checks?.some((c) => c.label === check.label && c.status === "fail");
  const chip = (tone, title) => h("span.keyword", { class: tone }, h("small", title), keyword);
  if (check.forbids) return ranges.length > 0 && chip("bad", t("forbidden"));
  return ranges.length ? chip("good", t("found")) : chip(failed ? "bad" : "", t("missing"));
}

function answerView(about, sample, changes) {
  if (!sample) return h(".answer", h("p.faint", t("No sample on this side.")));
  const text = sample.output ?? "";
  const keywords = sample.checks ? findKeywords(text, about.keywords) : [];
  const ranges = [...changes, ...keywords.flatMap((found) => found.ranges)];
  return h(
    ".answer",
    text ? h(".text", marked(text, ranges)) : !sample.failure && h("p.faint", t("(empty)")),
    sample.failure && h("p.note.odd.text", sample.failure),
    h(".keywords", keywords.map((found) => keywordChip(found, sample))),
  );
}

/**
 * An element for each of one or two `sample_view`s. Of two, the first is the old one. Answers
 * with little in common are left unmarked, as are all with `diff` off.
 */
export function answerPair(about, samples, diff = true) {
  const [before, after] = samples.map((sample) => sample?.output);
  const found = diff && before && after && difference(before, after);
  const changes = found && found.kept >= LEAST_KEPT ? [found.old, found.new] : [[], []];
  return samples.map((sample, side) => answerView(about, sample, changes[side]));
}

/** A sample's checks, the failed ones first. */
export function checkList(sample) {
  const checks = [...(sample?.checks ?? [])];
  checks.sort((x, y) => Number(x.status === "pass") - Number(y.status === "pass"));
  const item = ({ label, asks, status, reason, prefer }) =>
    h(
      "li",
      { class: status, title: NAMES[status] },
      icon(status),
      h(
        "div",
        asks && h("span.asks", asks),
        label !== "review" && h("code", label),
        prefer && h("span.tag", t("preferred")),
        reason && h(".text", reason),
      ),
    );
  return h("ul.checks", checks.map(item));
}
