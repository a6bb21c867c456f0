// The head of the report: the verdict, why, what to do next, and the findings on the whole suite.
import { folded, h } from "./dom.js";
import { t } from "./words.js";

const versionView = ({ side, label, model }) =>
  h("span.version", side && h("span.label", side), h("code.text", label), model && h("span.text", model));

const signed = (points) => (points > 0 ? `+${points}` : String(points).replace("-", "−"));

/** A change and its interval, on a scale that shows the fall that was to be ruled out. */
function gaugeView({ title, finding, tone, note, change, low, high, margin }) {
  const reach = Math.min(104, 1.15 * Math.max(-low, high, 2 * margin, 5));
  const at = (points) => `${50 + (50 * points) / reach}%`;
  const figures = t("{change} points, plausibly {low} to {high}", { change: signed(change), low: signed(low), high: signed(high) });
  const marginText = t("margin {margin}", { margin: signed(-margin) });
  return h(
    ".gauge",
    { class: tone },
    h(
      "div",
      h(".line", h("b", title), h("span.pill", finding), h("span", figures)),
      h("small.muted", note, " ", margin > 0 && t("A bar that stays out of the hatched part rules out a fall that large.")),
    ),
    h(
      ".scale",
      { role: "img", "aria-label": margin > 0 ? `${figures} · ${marginText}` : figures },
      h(".rail"),
      margin > 0 && [h(".beyond", { style: { width: at(-margin) } }), h(".tick.margin", { style: { left: at(-margin) } }, marginText)],
      h(".tick", { style: { left: at(0) } }, t("no change")),
      h(".range", { style: { left: at(low), width: `${(50 * (high - low)) / reach}%` } }),
      h(".point", { style: { left: at(change) } }),
    ),
  );
}

function whyView({ reasons = [], warnings = [], badge }, cases) {
  const reason = ({ verdict, text, cases: ids }) =>
    h(
      "li",
      { class: verdict === "pass" ? "aside" : verdict },
      h("span.text", text, " ", cases && ids?.length > 0 && h("button.link", { onclick: () => cases.named(text, ids) }, t("Show"))),
    );
  const warning = (text) => h("li.warn", h("span.text", h("b.toned", t("Warning: ")), text));
  const stopped = reasons.some(({ verdict }) => verdict === "block");
  const minor = reasons.filter((each) => stopped && each.minor);
  if (!reasons.length && !warnings.length) return null;
  return h(
    ".why",
    h("h2.label", badge ? t("Why") : t("Notes")),
    h("ul.reasons", reasons.filter((each) => !minor.includes(each)).map(reason), warnings.map(warning)),
    minor.length > 0 && folded(t("{count} more note{s}", { count: minor.length }), () => h("ul.reasons", minor.map(reason))),
  );
}

export function verdictView(report, cases) {
  const { tone, badge, headline, versions, next = [], gauges = [] } = report;
  const step = ([before, command, after]) => h("li", before, command && h("code.text", command), after);
  return h(
    "section.card.verdict",
    { class: tone },
    h(".ruling", badge && h(".badge", badge), h("h1", headline), h(".versions", versions?.map(versionView))),
    whyView(report, cases),
    next.length > 0 && h(".next", h("h2.label", t("What to do next")), h("ol", next.map(step))),
    gauges.length > 0 && h(".gauges", gauges.map(gaugeView)),
  );
}
