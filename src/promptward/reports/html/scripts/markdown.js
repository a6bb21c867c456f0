// An answer's Markdown as a chat window would draw it. It is built from text nodes, so HTML stays
// text, a link leads nowhere and no image is fetched.
import { h } from "./dom.js";

const FENCE = /^\s*(```|~~~)/;
const HEADING = /^#{1,6}\s+/;
const QUOTE = /^\s*> ?/;
const RULE = /^\s*([-*_])(\s*\1){2,}\s*$/;
const ITEM = /^(\s*)(?:[-*+]|(\d{1,9})[.)])\s+/;
const UNDER_HEADER = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
const INLINE = /\\([!-/:-@[-`{-~])|`([^`\n]+)`|\*\*(\S.{0,2000}?)\*\*|(?<![\w*])\*([^\s*][^*\n]*)\*|~~([^~\n]+)~~|!?\[([^[\]\n]*)\]\(([^()\s]*)\)/g;
const DEEPEST = 8;

export function looksLikeMarkdown(text = "") {
  return text.search(INLINE) >= 0 || text.split("\n").some((line) => startsBlock(line) || UNDER_HEADER.test(line));
}

const startsBlock = (line) => [FENCE, HEADING, QUOTE, RULE, ITEM].some((pattern) => pattern.test(line));

function inlineNodes(text) {
  const nodes = [];
  let at = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, escaped, code, strong, emphasis, struck, label, target] = match;
    nodes.push(text.slice(at, match.index), escaped, code && h("code", code), struck && h("s", struck));
    nodes.push(strong && h("strong", inlineNodes(strong)), emphasis && h("em", inlineNodes(emphasis)));
    if (target !== undefined) nodes.push(h("u", label), h("span.faint", ` (${target})`));
    at = match.index + whole.length;
  }
  return [nodes, text.slice(at)];
}

const tableRow = (tag, line) =>
  h("tr", line.trim().replace(/^\||\|$/g, "").split(/(?<!\\)\|/).map((cell) => h(tag, inlineNodes(cell.trim()))));

function blockNodes(source, depth) {
  if (depth > DEEPEST) return h("p", source.join("\n"));
  const nodes = [];
  let at = 0;
  /** This line, and those after it that pass `test`. */
  const take = (test) => {
    const from = at++;
    while (at < source.length && test(source[at], at)) at++;
    return source.slice(from, at);
  };
  const startsTable = (k) => source[k].includes("|") && UNDER_HEADER.test(source[k + 1] ?? "");

  function listNode() {
    const [, indent, start] = source[at].match(ITEM);
    const inside = (line) => !line.trim() || line.search(/\S/) > indent.length + 1;
    const items = [];
    while (ITEM.test(source[at] ?? "") && !source[at].match(ITEM)[2] === !start) {
      const [first, ...rest] = take(inside);
      items.push(h("li", blockNodes([first.replace(ITEM, ""), ...rest], depth + 1)));
    }
    return h(start ? "ol" : "ul", { start }, items);
  }

  while (at < source.length) {
    const line = source[at];
    if (!line.trim()) at++;
    else if (FENCE.test(line)) {
      nodes.push(h("pre", take((next) => !FENCE.test(next)).slice(1).join("\n")));
      at++;
    } else if (HEADING.test(line)) nodes.push(h("p.heading", inlineNodes(source[at++].replace(HEADING, ""))));
    else if (RULE.test(line)) {
      nodes.push(h("hr"));
      at++;
    } else if (QUOTE.test(line)) {
      const quoted = take((next) => QUOTE.test(next)).map((each) => each.replace(QUOTE, ""));
      nodes.push(h("blockquote", blockNodes(quoted, depth + 1)));
    } else if (ITEM.test(line)) nodes.push(listNode());
    else if (startsTable(at)) {
      const [header, , ...body] = take((next) => next.includes("|"));
      nodes.push(h("table", tableRow("th", header), body.map((row) => tableRow("td", row))));
    } else {
      const paragraph = take((next, k) => next.trim() && !startsBlock(next) && !startsTable(k));
      nodes.push(h("p", inlineNodes(paragraph.map((each) => each.trim()).join("\n"))));
    }
  }
  return nodes;
}

export const rendered = (text) => h(".markdown", blockNodes(text.split(/\r?\n/), 0));
