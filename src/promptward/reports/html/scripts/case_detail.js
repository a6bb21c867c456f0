// One case: its input, old and new answers side by side, a mark for each sample, and traces.
import { answerPair, caseFacts, checkList } from "./answers.js";
import { MARKS, statePill, tally } from "./case_list.js";
import { detailOf } from "./cases.js";
import { h, put } from "./dom.js";
import { icon, iconButton } from "./frame.js";
import { traceView, usageLine } from "./trace.js";
import { NAMES, t } from "./words.js";

export const caseLink = (id) => `#${new URLSearchParams({ case: id })}`;

export function caseDetail(close) {
  const node = h("article.detail");
  const showing = { diff: true, trace: false };
  let row, detail;

  function toggle(name) {
    showing[name] = !showing[name];
    draw();
  }

  function heading() {
    const { about } = detail;
    const switchFor = (name, text) =>
      h("button.button", { id: name, "aria-pressed": showing[name], onclick: () => toggle(name) }, text);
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
        switchFor("trace", t("Trace")),
        h("a.tool", { href: caseLink(row.id), title: t("Link to this case") }, icon("link")),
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
        icon(MARKS[letter]),
      );
    return h(
      ".side-head",
      h("span.label", title),
      h("b", tally(row.marks[k])),
      h(".marks", [...row.marks[k]].map(mark)),
    );
  }

  function draw() {
    if (!row) return put(node);
    const focused = node.contains(document.activeElement) && document.activeElement.id;
    const { about, sides, changed } = detail;
    const samples = sides.map((side) => side.samples[side.shown]);
    const answers = answerPair(about, samples, showing.diff);
    const titles = sides.length > 1 ? [t("Old"), t("New")] : [t("Answer")];
    const column = (side, k) =>
      h(
        ".side",
        sideHeading(side, k, titles[k]),
        answers[k],
        h(".graded", checkList(samples[k]), samples[k] && h("small.faint", usageLine(samples[k]))),
        showing.trace && traceView(samples[k]),
      );
    put(
      node,
      heading(),
      caseFacts(about),
      h(".sides", { class: showing.trace && "traced" }, sides.map(column)),
      changed && h("small.faint", t("Each mark is a sample, judged on: {checks}", { checks: changed.join(", ") })),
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
