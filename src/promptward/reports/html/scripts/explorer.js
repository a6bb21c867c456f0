// Counts that filter, search, the list and the chosen case, kept in step with the address.
import { caseDetail, caseLink } from "./case_detail.js";
import { caseList } from "./case_list.js";
import { matching, report, rowById, rows } from "./cases.js";
import { h, put } from "./dom.js";
import { icon } from "./frame.js";
import { number, t } from "./words.js";

/** @type {{label: string, test: (row: any) => boolean, count?: number}} */
const EVERY_CASE = { label: t("all cases"), test: () => true, count: rows.length };

export function explorer() {
  let [filter, listed, chosen] = [EVERY_CASE, rows, null];
  const list = caseList(openRow);
  const detail = caseDetail(() => panes.classList.remove("opened"));
  const search = h("input", {
    type: "search",
    placeholder: t("Search cases and answers"),
    "aria-label": t("Search cases and answers"),
    oninput: () => narrow(filter),
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && list.node.focus(),
  });
  const status = h(".listed", { role: "status" });
  const finder = h(".finder", h("label.search", icon("search"), search, h("kbd", "/")), status, list.node);
  const panes = h(".card.panes", finder, detail.node);

  const counted = report.counts.map((count) => ({ ...count, test: (row) => row.groups.includes(count.name) }));
  const tiles = new Map([...counted, EVERY_CASE].map((count) => [count, tile(count)]));

  function tile(count) {
    return h(
      "button.card.count",
      {
        class: count.count ? count.tone : "none",
        disabled: count.count ? null : "",
        style: { "--share": `${(100 * count.count) / rows.length}%` },
        onclick: () => narrow(filter === count ? EVERY_CASE : count),
      },
      h("b", number(count.count)),
      h("span", count.label),
    );
  }

  function narrow(next) {
    filter = next;
    listed = matching(filter.test, search.value);
    for (const [count, view] of tiles) view.setAttribute("aria-pressed", count === filter);
    put(
      status,
      h("span", t("{shown} of {count} case{s}", { shown: listed.length, count: rows.length })),
      filter !== EVERY_CASE &&
        h("button.applied", { onclick: () => narrow(EVERY_CASE) }, h("span.clip", filter.label), icon("fail")),
    );
    list.show(listed);
    choose(listed[0]);
  }

  function choose(row) {
    chosen = row;
    list.mark(row);
    detail.show(row);
  }

  function openRow(row) {
    choose(row);
    history.replaceState(null, "", caseLink(row.id));
    panes.classList.add("opened");
    if (detail.node.getBoundingClientRect().top < 0) panes.scrollIntoView();
  }

  function reset(next = EVERY_CASE) {
    search.value = "";
    narrow(next);
  }

  function reveal(row) {
    if (!listed.includes(row)) reset();
    openRow(row);
    panes.scrollIntoView();
  }

  function move(by) {
    const row = listed[listed.indexOf(chosen) + by];
    if (row) openRow(row);
  }

  function backOut() {
    search.blur();
    panes.classList.remove("opened");
    if (search.value || filter !== EVERY_CASE) reset();
  }

  function followAddress() {
    const row = rowById.get(new URLSearchParams(location.hash.slice(1)).get("case"));
    if (row) reveal(row);
  }

  list.node.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) {
      event.preventDefault();
      move(by);
    }
  });
  addEventListener("hashchange", followAddress);

  const digits = [...tiles.keys()].slice(0, 9).map((_, k) => String(k + 1));
  return {
    counts: h(".counts", [...tiles.values()]),
    panes,
    reveal,
    /** Call once the elements are on the page. */
    start() {
      narrow(EVERY_CASE);
      followAddress();
    },
    only(label, test) {
      reset({ label, test });
      panes.classList.remove("opened");
      panes.scrollIntoView();
    },
    shortcuts: [
      [["j", "k"], t("Next or previous case"), (key) => move(key === "j" ? 1 : -1)],
      [["[", "]"], t("Previous or next sample"), (key) => detail.step(key === "]" ? 1 : -1)],
      [digits, t("Filter"), (key) => [...tiles.values()][key - 1].click()],
      [["/"], t("Search"), () => search.focus()],
      [["t"], t("Trace"), () => detail.toggle("trace")],
      [["x"], t("Differences"), () => detail.toggle("diff")],
      [["Escape"], t("Clear the filters"), backOut],
    ],
  };
}
