// Counts that filter, search, the list and the chosen case, kept in step with the address.
import { caseDetail } from "./case_detail.js";
import { caseList } from "./case_list.js";
import { matching, report, rowById, rows } from "./cases.js";
import { h, put } from "./dom.js";
import { icon } from "./frame.js";
import { MEANINGS, number, t } from "./words.js";

/** @type {{label: string, test: (row: any) => boolean, count?: number, name?: string}} */
const EVERY_CASE = { label: t("all cases"), test: () => true, count: rows.length };
const PHONE = matchMedia("(max-width: 860px)");

export function explorer() {
  let [filter, listed, chosen] = [EVERY_CASE, rows, null];
  const list = caseList(openRow);
  const detail = caseDetail(close);
  const search = h("input", {
    type: "search",
    placeholder: t("Search cases and answers"),
    "aria-label": t("Search cases and answers"),
    oninput: () => refine(filter),
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && list.node.focus(),
  });
  const status = h(".listed", { role: "status" });
  const nothing = h("p.nothing", t("No case matches."));
  const finder = h(".finder", h("label.search", icon("search"), search, h("kbd", "/")), status, list.node, nothing);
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
        title: MEANINGS[count.name],
        onclick: () => refine(filter === count ? EVERY_CASE : count),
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
        h("button.applied", { onclick: () => refine(EVERY_CASE) }, h("span.clip", filter.label), icon("fail")),
    );
    nothing.hidden = listed.length > 0;
    list.show(listed);
    choose(listed[0]);
  }

  function choose(row) {
    chosen = row;
    list.mark(row);
    detail.show(row);
  }

  /** The address of what is on show. A filter other than a count has none. */
  function address(row) {
    const facts = Object.entries({ case: row?.id, show: filter.name, q: search.value }).filter(([, value]) => value);
    return facts.length ? `#${new URLSearchParams(facts)}` : location.href.split("#")[0];
  }

  function refine(next) {
    narrow(next);
    panes.classList.remove("opened");
    history.replaceState(null, "", address());
  }

  /** On a phone a case covers the list, so it is a step in the history, which Back undoes. */
  function openRow(row) {
    const covers = PHONE.matches && !panes.classList.contains("opened");
    choose(row);
    if (covers) history.pushState({ covers }, "", address(row));
    else history.replaceState(history.state, "", address(row));
    uncover();
    if (detail.node.getBoundingClientRect().top < 0) panes.scrollIntoView();
  }

  function uncover() {
    panes.classList.add("opened");
    if (PHONE.matches) detail.node.querySelector("button").focus();
  }

  function close() {
    if (history.state?.covers) return history.back();
    history.replaceState(null, "", address());
    followAddress();
  }

  function only(label, test) {
    search.value = "";
    refine({ label, test });
    panes.scrollIntoView();
    list.node.focus({ preventScroll: true });
  }

  function clear() {
    search.value = "";
    refine(EVERY_CASE);
  }

  function reveal(row) {
    if (!listed.includes(row)) clear();
    openRow(row);
    panes.scrollIntoView();
  }

  function move(by) {
    const row = listed[Math.max(0, Math.min(listed.length - 1, listed.indexOf(chosen) + by))];
    if (!row) return;
    if (PHONE.matches && !panes.classList.contains("opened")) choose(row);
    else openRow(row);
  }

  function backOut() {
    search.blur();
    if (PHONE.matches && panes.classList.contains("opened")) close();
    else if (search.value || filter !== EVERY_CASE) clear();
  }

  function followAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const [row, query] = [rowById.get(asked.get("case")), asked.get("q") ?? ""];
    const covered = PHONE.matches && panes.classList.contains("opened");
    const unnamed = !filter.name && (!row || listed.includes(row));
    const wanted = counted.find(({ name }) => name === asked.get("show")) ?? (unnamed ? filter : EVERY_CASE);
    if (wanted !== filter || query !== search.value) {
      search.value = query;
      narrow(wanted);
    }
    panes.classList.remove("opened");
    if (row) {
      choose(row);
      uncover();
      panes.scrollIntoView();
    } else if (covered) list.node.focus({ preventScroll: true });
  }

  list.node.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8, End: rows.length, Home: -rows.length }[event.key];
    if (by) move(by);
    else if (event.key === "Enter") openRow(chosen);
    else return;
    event.preventDefault();
  });
  addEventListener("popstate", followAddress);

  const digits = [...tiles.keys()].slice(0, 9).map((_, k) => String(k + 1));
  const meanings = counted.map(({ name, count }) => count > 0 && MEANINGS[name]).filter(Boolean);
  return {
    counts: [h(".counts", [...tiles.values()]), meanings.length > 0 && h("small.meanings.muted", meanings.join(" "))],
    panes,
    reveal,
    only,
    /** Call once the elements are on the page. */
    start() {
      narrow(EVERY_CASE);
      followAddress();
    },
    named(label, ids) {
      const wanted = new Set(ids);
      only(label, (row) => wanted.has(row.id));
    },
    shortcuts: [
      [["j", "k"], t("Next or previous case"), (key) => move(key === "j" ? 1 : -1)],
      [["[", "]"], t("Previous or next sample"), (key) => detail.step(key === "]" ? 1 : -1)],
      [digits, t("Filter"), (key) => [...tiles.values()][key - 1].click()],
      [["/"], t("Search"), () => search.focus()],
      [["t"], t("Trace"), () => detail.toggle("trace")],
      [["m"], t("Rendered"), () => detail.toggle("markdown")],
      [["x"], t("Differences"), () => detail.toggle("diff")],
      [["Escape"], t("Clear the filters"), backOut],
    ],
  };
}
