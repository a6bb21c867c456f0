// Runs side by side: the pass rate over time, and the matrix of prompts by models.
import { folded, h, scrolling, svg } from "./dom.js";
import { panel, table } from "./tables.js";
import { VERDICTS, percent, t } from "./words.js";

const [LEFT, TOP, BOTTOM, LEAST_STEP] = [44, 26, 176, 62];

function runChart({ title, runs }, current) {
  const width = Math.max(Math.min(innerWidth - 100, 1300, LEFT + runs.length * 3 * LEAST_STEP), LEFT + runs.length * LEAST_STEP);
  const x = (k) => LEFT + ((k + 0.5) * (width - LEFT)) / runs.length;
  // Pass rates are often all high, so the axis starts just under the lowest.
  const lowest = Math.min(...runs.map((run) => run.share));
  const floor = [0.8, 0.6, 0.2].find((share) => share < lowest) ?? 0;
  const y = (share) => BOTTOM - ((share - floor) / (1 - floor)) * (BOTTOM - TOP);
  const point = (run, k) =>
    svg(
      "g.run",
      { class: run.verdict ?? "plain" },
      svg("title", [run.label, run.tally, VERDICTS[run.verdict], run.id].filter(Boolean).join(" · ")),
      run.id === current && svg("rect.current", { x: x(k) - 30, y: 0, width: 60, height: BOTTOM + 56, rx: 8 }),
      run.baseline && [
        svg("circle.ring", { cx: x(k), cy: y(run.share), r: 8.5 }),
        svg("text", { x: x(k), y: BOTTOM + 48 }, t("baseline")),
      ],
      svg("circle", { cx: x(k), cy: y(run.share), r: 5 }),
      svg("text.strong", { x: x(k), y: y(run.share) - 13 }, percent(run.share)),
      svg("text.strong", { x: x(k), y: BOTTOM + 20 }, run.short),
      svg("text", { x: x(k), y: BOTTOM + 34 }, run.created.slice(5, 10)),
    );
  const chart = svg(
    "svg.timeline",
    { width, height: BOTTOM + 58, role: "img", "aria-label": t("Pass rate") },
    [0, 1, 2, 3, 4].map((k) => floor + (k * (1 - floor)) / 4).map((share) => [
      svg("line.grid", { x1: LEFT, x2: width, y1: y(share), y2: y(share) }),
      svg("text.end", { x: LEFT - 8, y: y(share) + 4 }, percent(share)),
    ]),
    svg("polyline", { points: runs.map((run, k) => `${x(k)},${y(run.share)}`).join(" ") }),
    runs.map(point),
  );
  const box = scrolling(h(".scrolls", chart), () => {
    const place = runs.findLastIndex((run) => !current || run.id === current);
    box.scrollLeft = x(place < 0 ? runs.length : place) + LEAST_STEP - box.clientWidth;
  });
  return [h("b.text", title), box];
}

export function historyView({ charts, current, summary }) {
  const verdicts = new Set(charts.flatMap((chart) => chart.runs.map((run) => run.verdict)).filter(Boolean));
  return panel(
    t("Cases passed, run by run"),
    charts.map((chart) => runChart(chart, current)),
    h(".pills", [...verdicts].map((verdict) => h("span.pill", { class: verdict }, VERDICTS[verdict]))),
    h("small.faint", t("A line joins only runs of the same cases on the same model.")),
    folded(t("Every run"), () => table(summary), !current),
  );
}

/** `cells` holds a prompt's models together. */
export function matrixView({ prompts, models, cells }) {
  const best = Math.max(...cells.map((cell) => cell.share));
  const view = (cell) =>
    h(
      ".heat.cell",
      { class: cell.errors ? "error" : "good", title: cell.id, style: { "--heat": `${3 + 27 * cell.share ** 2}%` } },
      h("b", percent(cell.share)),
      best > 0 && cell.share === best && h("span.pill", t("highest")),
      h("small", cell.facts),
    );
  const lines = prompts.map((prompt, k) => [prompt, ...cells.slice(k * models.length, (k + 1) * models.length).map(view)]);
  return panel(null, h(".heatmap", table({ columns: [t("Prompt"), ...models], rows: lines })));
}
