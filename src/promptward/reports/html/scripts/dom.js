// Building elements. A string child is always a text node: nothing here parses markup.

function fill(node, names, attributes, children) {
  if (attributes?.constructor !== Object) [attributes, children] = [{}, [attributes, ...children]];
  const { class: more, style, ...rest } = attributes;
  const classes = [...names, more].filter(Boolean).join(" ");
  if (classes) node.setAttribute("class", classes);
  for (const [name, value] of Object.entries(style ?? {})) node.style.setProperty(name, value);
  for (const [name, value] of Object.entries(rest)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  return put(node, children);
}

/** Replace a node's children. Arrays are flattened; null, false and "" are left out. */
export function put(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

/** h("button.chip", {onclick}, "text", child). The attributes are optional. */
export function h(selector, attributes, ...children) {
  const [tag, ...names] = selector.split(".");
  return fill(document.createElement(tag || "div"), names, attributes, children);
}

export function svg(selector, attributes, ...children) {
  const [tag, ...names] = selector.split(".");
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(node, names, attributes, children);
}

/** A disclosure whose content is built when it is first opened. */
export function folded(summary, build, open = false) {
  const node = h("details", h("summary", summary));
  const ensure = () => node.children.length === 1 && node.append(h(".unfolded", build()));
  node.addEventListener("toggle", ensure);
  if (open) ensure();
  node.open = open;
  return node;
}

/** The JSON lines of one of the page's data blocks, not yet parsed. */
export function lines(name) {
  const text = document.getElementById(`data-${name}`).textContent;
  return text ? text.split("\n") : [];
}

const overflows = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const [tall, wide] = [target.scrollHeight > target.clientHeight + 1, target.scrollWidth > target.clientWidth + 1];
    if (tall || wide) target.setAttribute("tabindex", "0");
    else target.removeAttribute("tabindex");
    if (target.clientWidth) target.dispatchEvent(new Event("laidout"));
  }
});

/** A box that may scroll, and then takes the keyboard. `onShown` runs when it first has a size. */
export function scrolling(node, onShown = null) {
  node.addEventListener("laidout", onShown, { once: true });
  overflows.observe(node);
  return node;
}
