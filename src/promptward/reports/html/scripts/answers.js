// A case's facts, its answers with their differences and keywords, and their checks.
import { difference } from "./diff.js";
import { folded, h, scrolling } from "./dom.js";
import { icon } from "./frame.js";
import { rendered } from "./markdown.js";
import { marked, soughtRanges } from "./marking.js";
import { NAMES, checkName, t } from "./words.js";

const LEAST_KEPT = 0.3;
const STATES = { found: t("found"), missing: t("missing"), forbidden: t("forbidden"), miscounted: t("wrong count") };

export const pairList = (pairs) =>
  h("dl.pairs", pairs.map(([name, value]) => [h("dt", name), h("dd.text", value)]));

/** What the target was given. `about` is a `case_view`. */
export function caseFacts(about) {
  const { input, images, context, vars, skip } = about;
  return h(
    ".facts",
    h(".label", t("Input")),
    scrolling(h(".text.input", input || h("span.faint", t("(empty)")))),
    images?.map(picture),
    context && folded(t("Context"), () => scrolling(h(".text.quoted", context)), context.length < 400),
    vars && folded(t("Variables"), () => pairList(vars)),
    skip && h("p.muted", t("Skipped: {why}", { why: skip })),
  );
}

/** An image that the page holds. Any other is named and never fetched. */
export function picture(url) {
  const held = /^data:image\/[\w.+-]+;base64,(?!sha256:)/.test(url);
  return held ? h("img.picture", { src: url, alt: t("Image") }) : h(".text.faint", `${t("Image")} ${url.slice(0, 200)}`);
}

/** Bring the place where a long answer fails, or else where it first changes, into view. */
function showFault(box) {
  const place = box.querySelector(".forbidden") ?? box.querySelector(".added-text, .removed-text");
  if (place && place.offsetTop > box.clientHeight - 48) box.scrollTop = place.offsetTop - box.clientHeight / 3;
}

function answerView(sample, changes, markdown) {
  if (!sample) return h(".answer", h("p.faint", t("No sample on this side.")));
  const { output = "", sought = [], failure } = sample;
  const raw = scrolling(h(".text", marked(output, [...changes, ...soughtRanges(sought)])), () => showFault(raw));
  const chip = ({ text, state }) => h("span.keyword", { class: state === "found" ? "good" : "bad" }, h("small", STATES[state]), text);
  return h(
    ".answer",
    output ? h(".readings", raw, markdown && scrolling(rendered(output))) : !failure && h("p.faint", t("(empty)")),
    failure && h("p.note.odd.text", failure),
    h(".keywords", sought.map(chip)),
  );
}

/**
 * An element for each of one or two `sample_view`s. Of two, the first is the old one. Answers
 * with little in common are left unmarked, as are all with `diff` off.
 */
export function answerPair(samples, diff = true, markdown = false) {
  const [before, after] = samples.map((sample) => sample?.output);
  const found = diff && before && after && difference(before, after);
  const changes = found && found.kept >= LEAST_KEPT ? [found.old, found.new] : [[], []];
  return samples.map((sample, side) => answerView(sample, changes[side], markdown));
}

/** A sample's checks, the failed ones first. */
export function checkList(sample) {
  const checks = [...(sample?.checks ?? [])];
  checks.sort((x, y) => Number(x.status === "pass") - Number(y.status === "pass"));
  const item = ({ label, asks, status, reason, prefer, score }) =>
    h(
      "li",
      { class: prefer && status === "fail" ? "warn" : status },
      h("span", { role: "img", "aria-label": NAMES[status], title: NAMES[status] }, icon(status)),
      h(
        "div",
        asks && h("span.asks", asks),
        label !== "review" && h("code", checkName(label)),
        prefer && h("span.tag", t("preferred")),
        score && h("span.tag", t("score {score}", { score })),
        reason && h(".text", reason),
      ),
    );
  return h("ul.checks", checks.map(item));
}
