// Cost, length and latency: a dot for each case, old against new; for a run, a histogram.
import { rows } from "./cases.js";
import { h, svg } from "./dom.js";
import { panel } from "./tables.js";
import { INTERVAL, NAMES, number, t } from "./words.js";

const BOX = { left: 44, right: 252, top: 8, bottom: 178 };
const BINS = 16;

/** Round values from 0 to at least `most`. */
function ticksUpTo(most) {
  const power = 10 ** Math.floor(Math.log10(most / 3));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size * 4 >= most);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, k) => k * step);
}

const greatest = (values) => values.reduce((most, value) => Math.max(most, value), 0) || 1;
const tickText = (value) => (value && value < 0.001 ? value.toExponential(1).replace(".0", "") : number(value));

function axes(xTicks, yTicks, titles, draw) {
  const x = (value) => BOX.left + (value / xTicks.at(-1)) * (BOX.right - BOX.left);
  const y = (value) => BOX.bottom - (value / yTicks.at(-1)) * (BOX.bottom - BOX.top);
  return svg(
    "svg.plot",
    { viewBox: "0 0 268 210", role: "img", "aria-label": titles.join(", ") },
    yTicks.map((tick) => [
      svg("line.grid", { x1: BOX.left, x2: BOX.right, y1: y(tick), y2: y(tick) }),
      svg("text.end", { x: BOX.left - 6, y: y(tick) + 3 }, tickText(tick)),
    ]),
    xTicks.map((tick) => svg("text", { x: x(tick), y: BOX.bottom + 14 }, tickText(tick))),
    svg("text.end", { x: BOX.right, y: BOX.bottom + 29 }, `${titles[0]} →`),
    svg("text.start", { x: BOX.left + 4, y: BOX.top + 12 }, `↑ ${titles[1]}`),
    draw(x, y),
  );
}

function scatter(points, cases) {
  const ticks = ticksUpTo(greatest(points.flatMap(([, values]) => values)));
  return axes(ticks, ticks, [t("Old"), t("New")], (x, y) => {
    // Of dots that would hide one another, the case that matters most is drawn, and on top.
    const spots = new Map();
    for (const point of points) {
      const spot = `${Math.round(x(point[1][0]) / 3)} ${Math.round(y(point[1][1]) / 3)}`;
      if (!spots.has(spot)) spots.set(spot, point);
    }
    const dot = ([row, [before, after]]) =>
      svg(
        "circle.dot",
        { class: row.state, cx: x(before), cy: y(after), r: 3.5, onclick: () => cases.reveal(row) },
        svg("title", `${row.id}: ${number(before)} → ${number(after)}`),
      );
    const level = svg("line.level", { x1: BOX.left, y1: BOX.bottom, x2: BOX.right, y2: BOX.top });
    return [level, [...spots.values()].reverse().map(dot)];
  });
}

function histogram(points, title, cases) {
  const ticks = ticksUpTo(greatest(points.map(([, [value]]) => value)));
  const width = ticks.at(-1) / BINS;
  const bins = [...Map.groupBy(points, ([, [value]]) => Math.min(BINS - 1, Math.floor(value / width)))];
  const heights = ticksUpTo(Math.max(4, greatest(bins.map(([, bin]) => bin.length))) * 1.15);
  return axes(ticks, heights, [title, t("Cases")], (x, y) =>
    bins.map(([k, bin]) => {
      const label = `${title} ${number(k * width)} – ${number((k + 1) * width)}`;
      const inside = new Set(bin.map(([row]) => row));
      const shape = { x: x(k * width), y: y(bin.length), width: x(width) - x(0) - 1, height: y(0) - y(bin.length) };
      const onclick = () => cases.only(label, (row) => inside.has(row));
      return svg("rect.bin", { ...shape, rx: 1.5, onclick }, svg("title", `${label}: ${bin.length}`));
    }),
  );
}

/** What the dots' colours mean. */
function legend() {
  const states = [...new Set(rows.map((row) => row.state))];
  return h(".pills.legend", t("Each dot is a case:"), states.map((state) => h("span", { class: state }, h("i"), NAMES[state])));
}

/** `quantities` are in the order of each row's `values`. */
export function plotViews(quantities, cases) {
  const plots = quantities.flatMap(({ title, figure, change, tone, note }, k) => {
    // A log has no times or costs, so a shadow replay plots those of the new side alone.
    const from = rows.some((row) => row.values[0][k] !== null) ? 0 : -1;
    const points = rows.map((row) => [row, row.values.slice(from).map((side) => side[k])]).filter(([, values]) => !values.includes(null));
    if (!points.some(([, values]) => values.some(Boolean))) return [];
    return panel(
      title,
      h(".figure", h("b", figure), change && h("span.pill", { class: tone }, change)),
      points[0][1].length > 1 ? scatter(points, cases) : histogram(points, title, cases),
      note && h("small.faint", note),
    );
  });
  const explained = quantities.some((quantity) => quantity.interval);
  return plots.length > 0 && [h(".plots", plots), rows[0].values.length > 1 && legend(), explained && h("small.faint", INTERVAL)];
}
