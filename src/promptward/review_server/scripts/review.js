// The review page: the queue, the answer at hand and its grade; and agreement with reviewers.
import { h, put } from "../../reports/html/scripts/dom.js";
import { frame } from "../../reports/html/scripts/frame.js";
import { t } from "../../reports/html/scripts/words.js";
import { agreementView } from "./agreement.js";
import { openFinding } from "./finding.js";
import { gradingForm } from "./grading.js";
import { itemView } from "./item.js";
import { ask, items, reviewOf, settings, state } from "./queue.js";
import { queueList } from "./queue_list.js";

const NOTICE_MS = 4000;

function showReview() {
  const [shown, agreement, tabs] = [h("article.item"), h(".agreement"), h(".tabs")];
  const notice = h("p.notice", { role: "status" });
  const finished = h("p.note.good", t("All graded. Commit the reviews: the next compare uses them."));
  const list = queueList(choose);
  const form = gradingForm((onward) => (onward ? choose(nextWaiting(place + 1) ?? place) : draw()), tell);
  const desk = h(".desk", list.node, h(".card.work", shown, form.node));
  let [place, traced, grading] = [nextWaiting(0) ?? 0, false, true];
  let fading;

  function nextWaiting(from) {
    return items.map((_, k) => (from + k) % items.length).find((k) => !reviewOf(items[k]));
  }

  function tell(tone, text) {
    clearTimeout(fading);
    put(notice, h("span.text", { class: tone }, text));
    if (tone === "good") fading = setTimeout(() => put(notice), NOTICE_MS);
  }

  function choose(next) {
    [place, grading] = [Math.max(0, Math.min(next, items.length - 1)), true];
    draw();
    shown.scrollTop = 0;
  }

  const toggleTrace = () => {
    traced = !traced;
    draw();
  };
  const openTab = (isQueue) => {
    grading = isQueue;
    draw();
  };
  const find = () => openFinding(items[place], tell);

  function draw() {
    const tab = (isQueue, ...text) =>
      h("button", { "aria-current": grading === isQueue, onclick: () => openTab(isQueue) }, text);
    const differ = state.disagreements.length;
    put(
      tabs,
      tab(true, t("Queue")),
      tab(false, t("Agreement"), differ > 0 && !settings.blind && h("span.pill.warn", differ)),
      h("span.who.clip.muted", settings.blind && h("span.tag", t("blind")), settings.author),
    );
    [desk.hidden, agreement.hidden, finished.hidden] = [!grading, grading, !items.every(reviewOf)];
    if (!grading) return put(agreement, agreementView(choose));
    const actions = [
      !settings.blind && h("button.button", { "aria-pressed": traced, onclick: toggleTrace }, t("Trace")),
      h("button.button", { onclick: find }, items[place].traffic ? t("Add as a case") : t("Add a check")),
    ];
    put(shown, itemView(place, traced, actions));
    form.show(items[place]);
    list.draw(place);
  }

  /** @type {(shortcut: any[]) => any[]} */
  const atDesk = ([keys, text, action]) => [keys, text, (key) => grading && action(key)];
  const shortcuts = [
    [["0", "1", "2"], t("Grade"), (key) => form.grade(Number(key))],
    [["r"], t("Write a reason first"), form.explain],
    [["a"], t("Accept as known"), form.accept],
    [["u"], t("Withdraw"), form.withdraw],
    [["c"], t("Add a check"), find],
    [["j", "k"], t("Next or previous answer"), (key) => choose(place + (key === "j" ? 1 : -1))],
    [["t"], t("Trace"), toggleTrace],
  ];
  frame(tabs, [finished, desk, agreement, notice], shortcuts.map(atDesk));
  // A key held down must not grade answers that nobody saw.
  addEventListener("keydown", (event) => event.repeat && event.key === "2" && event.stopPropagation(), true);
  addEventListener("focus", async () => {
    const before = JSON.stringify(state);
    await ask("state").catch(() => {}); // the next save says what is wrong
    if (JSON.stringify(state) !== before) draw();
  });
  draw();
}

showReview();
