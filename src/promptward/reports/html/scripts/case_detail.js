// One case: its input, old and new answers side by side, a mark for each sample, and traces.
import { answerPair, caseFacts, checkList } from "./answers.js";
import { MARKS, pairPill, statePill, tally } from "./case_list.js";
import { detailOf } from "./cases.js";
import { h, put } from "./dom.js";
import { icon, iconButton } from "./frame.js";
import { looksLikeMarkdown } from "./markdown.js";
import { tellsMore, traceView, usageLine } from "./trace.js";
import { MEANINGS, NAMES, checkName, t } from "./words.js";

export const caseLink = (id) => `#${new URLSearchParams({ case: id })}`;

const unchecked = (sample) => sample && !sample.checks && !sample.failure;

export function caseDetail(close) {
  const node = h("article.detail");
  const chosen = {};
  let row, detail;

  const shownSamples = () => detail.sides.map((side) => side.samples[side.shown]);
  const hasMarkdown = () => shownSamples().some((sample) => looksLikeMarkdown(sample?.output));
  /** A conversation or a tool call shows its trace until the reader chooses otherwise. */
  const showing = (name) => chosen[name] ?? (name === "diff" || (name === "trace" && shownSamples().some(tellsMore)));

  function toggle(name) {
    if (row) chosen[name] = !showing(name);
    draw();
  }

  function heading() {
    const { about } = detail;
    const switchFor = (name, text) =>
      h("button.button", { id: name, "aria-pressed": showing(name), onclick: () => toggle(name) }, text);
    const tags = [
      row.severity && row.severity !== "critical" && NAMES[row.severity],
      about.category,
      about.kind !== "standard" && NAMES[about.kind],
      ...(about.tags ?? []),
      about.variantOf && t("variant of {id}", { id: about.variantOf }),
    ];
    return h(
      "header",
      iconButton("back", t("Back to the list"), close),
      h("h2.text", { title: about.where }, row.id),
      statePill(row),
      row.critical && h("span.flag", NAMES.critical),
      tags.filter(Boolean).map((tag) => h("span.tag", tag)),
      h(
        ".switches",
        detail.sides.length > 1 && switchFor("diff", t("Differences")),
        hasMarkdown() && switchFor("markdown", t("Rendered")),
        switchFor("trace", t("Trace")),
        h("a.tool", { href: caseLink(row.id), title: t("Link to this case"), "aria-label": t("Link to this case") }, icon("link")),
      ),
    );
  }

  function sideHeading(side, k, title) {
    const mark = (letter, place) =>
      h(
        "button.mark",
        {
          id: `sample-${k}-${place}`,
          class: MARKS[letter],
          title: `${t("Sample {number}", { number: place + 1 })} · ${NAMES[MARKS[letter]]}`,
          "aria-pressed": place === side.shown,
          onclick: () => {
            side.shown = place;
            draw();
          },
        },
        icon(letter === "u" ? "skip" : MARKS[letter]),
      );
    return h(
      ".side-head",
      h("span.label", title),
      h("b", row.marks[k] ? t("{tally} passed", { tally: tally(row, k) }) : "–"),
      h(".marks", [...row.marks[k]].map(mark)),
    );
  }

  function draw() {
    if (!row) return put(node);
    const focused = node.contains(document.activeElement) && document.activeElement.id;
    const { about, sides, changed, judged } = detail;
    const samples = shownSamples();
    const answers = answerPair(samples, showing("diff"), showing("markdown") && hasMarkdown());
    const titles = sides.length > 1 ? [t("Old"), t("New")] : [t("Answer")];
    const column = (side, k) =>
      h(
        ".side",
        sideHeading(side, k, titles[k]),
        answers[k],
        h(".graded", checkList(samples[k]), unchecked(samples[k]) && h("small.muted", NAMES.unchecked), samples[k] && h("small.faint", usageLine(samples[k]))),
        showing("trace") && traceView(samples[k]),
      );
    put(
      node,
      heading(),
      row.groups.map((group) => MEANINGS[group] && h("small.muted", MEANINGS[group])),
      caseFacts(about),
      judged && h("p.judged", pairPill(row.pair), " ", h("span.muted", t("The judge's reason (A is old, B is new)")), h("span.text", judged)),
      h(".sides", { class: showing("trace") && "traced" }, sides.map(column)),
      h(
        "small.faint",
        t("Each mark is one sample, graded on all of its checks."),
        " ",
        changed && t("Counting only {checks}, which changed: {tally}.", { checks: changed[0].map(checkName).join(t(", ")), tally: changed[1] }),
      ),
    );
    if (focused) document.getElementById(focused)?.focus();
  }

  return {
    node,
    toggle,
    show(next) {
      [row, detail] = [next, next && detailOf(next)];
      draw();
    },
    /** Step through the samples of the new side. */
    step(by) {
      const side = detail?.sides.at(-1);
      if (side?.samples.length) side.shown = (side.shown + by + side.samples.length) % side.samples.length;
      draw();
    },
  };
}
