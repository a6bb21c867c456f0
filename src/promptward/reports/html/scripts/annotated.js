// A prompt with its culprit edits, or its guarded and unguarded rules, marked and explained.
import { caseLink } from "./case_detail.js";
import { rowById } from "./cases.js";
import { h } from "./dom.js";
import { panel } from "./tables.js";
import { t } from "./words.js";

function caseChip(id) {
  return rowById.has(id) ? h("a.tag", { href: caseLink(id) }, id) : h("span.tag", id);
}

/** A span's `mark` is a place in `notes`. A note with no `number` is an edit not shown to be a culprit. */
export function annotatedView({ passages, notes }) {
  const cards = notes.map(
    (note) =>
      note.number &&
      h(
        "li.card.remark",
        { class: note.tone, tabindex: -1 },
        h(".line", h("span.pin", note.number), h("b.toned", note.title), h("span.faint.clip", note.where)),
        note.old_text && h("del.text", note.old_text),
        note.text && h(".text", note.text),
        h(".pills", note.detail && h("small.muted", note.detail), note.cases?.map(caseChip)),
      ),
  );
  const spanView = ({ text, mark, old_text: before }) => {
    if (mark === null) return text;
    const { tone, number, title } = notes[mark];
    return h(
      "span.noted",
      { class: tone, title, onclick: () => cards[mark]?.focus() },
      number && h("span.pin", number),
      before && h("del", before),
      text,
    );
  };
  const other = notes.find((note) => !note.number);
  const legend = other && h("li.muted", h("span.noted", { class: other.tone }, t("Other edits")), " ", other.title);
  const parts = passages.map(({ title, spans }) => panel(title, h(".text.source", spans.map(spanView))));
  return h(".annotated", h(".stack", parts), h("ol.stack", cards, legend));
}

/** What the gate made of the new prompt without its culprits, and how to take that. */
export function repairView({ tone, title, badge, lines, command }) {
  return h(
    ".card.repair",
    h(".line", h("b", title), h("span.pill", { class: tone }, badge)),
    lines?.map((line) => h("p.text", line)),
    command && h("p.muted", t("Your files are unchanged. To take the repair: "), h("code.text", command)),
  );
}
