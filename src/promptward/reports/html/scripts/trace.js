// What happened in one sample: its conversation, tool calls and inner model calls.
import { pairList, picture } from "./answers.js";
import { folded, h, scrolling } from "./dom.js";
import { marked, soughtRanges } from "./marking.js";
import { checkName, seconds, t } from "./words.js";

const ROLES = new Map([
  ["system", t("System")],
  ["user", t("User")],
  ["assistant", t("Assistant")],
  ["tool", t("Tool result")],
]);
const LONG_MESSAGE = 500;

const toolCall = ([name, given, faulty]) =>
  h(".tool-call.text", { class: faulty && "bad" }, faulty && h("span.pill", t("This call fails a check")), h("b", name), `(${given})`);

function messageView({ role, text = "", images = [], tools = [], sought = [], turn = 0, failed = [] }) {
  const empty = !text && !tools.length && !images.length;
  const body = () => h(".text", empty ? h("span.faint", t("(empty)")) : marked(text, soughtRanges(sought)));
  const long = text.length > (role === "system" ? 120 : LONG_MESSAGE);
  const faulty = sought.some(({ state }) => state !== "found");
  return [
    turn > 0 && h("li.turn", h("b", t("Turn {number}", { number: turn })), failed.map((label) => h("span.pill.bad", `✕ ${checkName(label)}`))),
    h(
      "li.message",
      { class: ROLES.has(role) ? `from-${role}` : "" },
      h(".label", ROLES.get(role) ?? role),
      images.map(picture),
      long ? folded(h("span.clip", text.slice(0, 200)), body, faulty) : body(),
      tools.map(toolCall),
    ),
  ];
}

/** Whether the last answer alone would not show how the sample went. */
export const tellsMore = (sample) => sample?.messages?.some(({ turn, tools }) => turn || tools);

const conversation = (messages) => h("ol.messages", messages.map(messageView));

/** Such as "1.2 s · 310 → 24 tokens", for a sample or a call. */
export function usageLine({ latency, tokens }) {
  const used = tokens && t("{sent} → {received} tokens", { sent: tokens[0], received: tokens[1] });
  return [latency && seconds(latency), used].filter(Boolean).join(" · ");
}

function callView(call, index) {
  const facts = [call.role, usageLine(call), call.finish].filter(Boolean).join(" · ");
  const title = h("span", h("b", `${index + 1}. ${call.model ?? ""}`), " ", h("span.muted", facts));
  if (!call.messages && !call.reasoning) return h(".call", title);
  const inside = () => [
    call.messages && conversation(call.messages),
    call.reasoning && [h(".label", t("Reasoning")), scrolling(h(".text.quoted", call.reasoning))],
  ];
  return h(".call", folded(title, inside));
}

/** `sample` is a `sample_view`. */
export function traceView(sample) {
  if (!sample) return h(".trace");
  const { messages = [], output, sought, failure, calls, checkCalls, signals, faults, wordings } = sample;
  const part = (title, content) => content && [h("h3.label", title), content];
  const answer = output ? [{ role: "assistant", text: output, sought }] : [];
  const broken = failure && !sample.checks && h("p.note.odd.text", failure);
  return h(
    ".trace",
    conversation([...messages, ...answer]),
    broken,
    part(t("Reported by the application"), signals && pairList(signals)),
    part(t("Faults put in"), faults?.map((fault) => h("span.tag", fault))),
    part(t("Model calls"), calls?.map(callView)),
    part(t("Calls made by checks"), checkCalls?.map(callView)),
    part(t("Other wordings"), wordings?.map(traceView)),
  );
}
