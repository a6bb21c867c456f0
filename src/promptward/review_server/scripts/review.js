// The review page: the queue, the answer at hand and its grade; and agreement with reviewers.
import { h, put, scrolling } from "../../reports/html/scripts/dom.js";
import { frame } from "../../reports/html/scripts/frame.js";
import { t } from "../../reports/html/scripts/words.js";
import { agreementView } from "./agreement.js";
import { openFinding } from "./finding.js";
import { gradingForm } from "./grading.js";
import { ignoreRepeats, keepingFocus } from "./input.js";
import { itemView } from "./item.js";
import { ask, isWaiting, items, settings, state } from "./queue.js";
import { queueList } from "./queue_list.js";
import { forgetSelection } from "./selection.js";

const NOTICE_MS = 4000;

function showReview() {
  const [shown, agreement, tabs] = [scrolling(h("article.item")), h(".agreement"), h(".tabs")];
  const notice = h("p.notice", { role: "status" });
  const finished = h("p.note.good", t("All graded. Commit the reviews: the next compare uses them."));
  const list = queueList(choose);
  const form = gradingForm((onward) => (onward ? choose(nextWaiting(place + 1) ?? place) : draw()), tell);
  const desk = h(".desk", list.node, h(".card.work", shown, form.node));
  let [place, traced, grading] = [nextWaiting(0) ?? 0, false, true];
  let fading;
  const draw = keepingFocus(drawAll);

  function nextWaiting(from) {
    return items.map((_, k) => (from + k) % items.length).find((k) => isWaiting(items[k]));
  }

  function tell(tone, text) {
    clearTimeout(fading);
    put(notice, h("span.text", { class: tone }, text));
    if (tone === "good") fading = setTimeout(() => put(notice), NOTICE_MS);
  }

  function choose(next) {
    [place, grading] = [Math.max(0, Math.min(next, items.length - 1)), true];
    forgetSelection();
    draw();
    shown.scrollTop = 0;
    scrollTo(0, 0); // on a phone, the grades are below the answer
  }

  const toggleTrace = () => {
    traced = !traced;
    draw();
  };
  const openTab = (isQueue) => {
    grading = isQueue;
    draw();
  };
  const find = () => openFinding(items[place], form.chosen(), tell);

  function drawAll() {
    const tab = (isQueue, ...text) =>
      h("button", { id: isQueue ? "queue" : "agreement", "aria-current": grading === isQueue, onclick: () => openTab(isQueue) }, text);
    const differ = state.disagreements.length + state.conflicts.length;
    put(
      tabs,
      tab(true, t("Queue")),
      tab(false, t("Agreement"), differ > 0 && h("span.pill.warn", differ)),
      h("span.who.clip.muted", settings.blind && h("span.tag", t("blind")), settings.author),
    );
    [desk.hidden, agreement.hidden, finished.hidden] = [!grading, grading, items.some(isWaiting)];
    if (!grading) return put(agreement, agreementView(choose));
    const actions = [
      !settings.blind && h("button.button", { id: "trace", "aria-pressed": traced, onclick: toggleTrace }, t("Trace")),
      h("button.button", { id: "find", onclick: find }, items[place].traffic ? t("Add as a case") : t("Add a check")),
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
    [["u"], t("Withdraw mine"), form.withdraw],
    [["s"], t("Settle with my grade"), form.settle],
    [["c"], t("Add a check"), find],
    [["j", "k"], t("Next or previous answer"), (key) => choose(place + (key === "j" ? 1 : -1))],
    [["t"], t("Trace"), toggleTrace],
  ];
  frame(tabs, [h("h1.unseen", t("Review")), finished, desk, agreement, notice], shortcuts.map(atDesk));
  ignoreRepeats();
  addEventListener("focus", async () => {
    const before = JSON.stringify(state);
    await ask("state").catch(() => {}); // the next save says what is wrong
    if (JSON.stringify(state) !== before) draw();
  });
  draw();
}

showReview();
