// Draws a tree from the top down, once for each version of it.

import { el, fill, svg } from "./dom.js";
import { shortName, stackOf, titleOf } from "./tree-model.js";

/** @typedef {import("./protocol").TreeNode} TreeNode */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/**
 * A composite or a task, with its decorators and services.
 * @typedef {object} Stack
 * @property {TreeNode} node
 * @property {HTMLElement} element
 * @property {Box} box
 * @property {number} span the width of its whole branch
 * @property {Stack[]} children
 * @property {SVGPathElement} edge from its parent
 */
/**
 * The maps are by path.
 * @typedef {object} Drawing
 * @property {Map<string, Stack>} stacks
 * @property {Map<string, HTMLElement>} parts
 * @property {Map<string, HTMLElement>} shows where run-time descriptions go
 * @property {Box} bounds
 */

const siblingGap = 14;
const levelGap = 44;
const cornerRadius = 7;
const abortLabels = { self: "aborts self", lower_priority: "aborts lower", both: "aborts both" };
const glyphs = /** @type {Record<string, string>} */ ({
  Selector: "?", RandomSelector: "?", UtilitySelector: "?", Sequence: "→", RandomSequence: "→", SimpleParallel: "⇉",
});

/**
 * @param {HTMLElement} canvas
 * @param {TreeNode | null} root
 * @param {boolean} editing
 * @returns {Drawing}
 */
export function draw(canvas, root, editing) {
  /** @type {Drawing} */
  const drawing = { stacks: new Map(), parts: new Map(), shows: new Map(), bounds: { x: 0, y: 0, width: 0, height: 0 } };
  const top = root && makeStack(root, drawing, editing);
  const stacks = [...drawing.stacks.values()];
  fill(canvas, svg("svg", { class: "edges" }, stacks.map((stack) => stack.edge)), stacks.map((stack) => stack.element));
  if (!top) return drawing;

  // All sizes are read before any position is written, so the browser lays out once.
  measure(top);
  place(top, 0, 0);
  drawing.bounds.width = top.span;
  for (const { element, box, children } of stacks) {
    element.style.left = `${box.x}px`;
    element.style.top = `${box.y}px`;
    for (const child of children) child.edge.setAttribute("d", elbow(box, child.box));
    drawing.bounds.height = Math.max(drawing.bounds.height, box.y + box.height);
  }
  return drawing;
}

/** @type {(node: TreeNode, drawing: Drawing, editing: boolean) => Stack} */
function makeStack(node, drawing, editing) {
  const parts = stackOf(node).map((part) => makePart(part, drawing, editing));
  const stack = {
    node,
    element: el("div", { class: node.children.length > 1 ? "stack wide" : "stack" }, parts),
    box: { x: 0, y: 0, width: 0, height: 0 },
    span: 0,
    children: node.children.map((child) => makeStack(child, drawing, editing)),
    edge: svg("path"),
  };
  drawing.stacks.set(node.path, stack);
  return stack;
}

/** @type {(node: TreeNode, drawing: Drawing, editing: boolean) => HTMLElement} */
function makePart(node, drawing, editing) {
  const faults = node.faults ?? [];
  const lines = node.lines.filter((line) => !line.startsWith("aborts = ") && !(node.subtree && line.startsWith("tree = ")));
  const show = !editing && node.kind !== "composite" && el("div", { class: "node-show" });
  const part = el("div", {
    class: "node",
    "data-path": node.path,
    "data-kind": node.kind,
    draggable: editing && !node.locked,
    title: [`${titleOf(node)} (${node.type})`, ...node.lines, node.note, ...faults.map((fault) => fault.text)].filter(Boolean).join("\n"),
  },
  el("div", { class: "node-head" },
    el("b", null, node.kind === "composite" && el("i", null, glyphs[node.type] ?? "◆"), titleOf(node)),
    titleOf(node) !== node.type && el("span", null, node.type)),
  node.order >= 0 && el("span", { class: "node-order", title: "Execution order" }, node.order),
  lines.length > 0 && el("div", { class: "node-lines" }, lines.map((line) => el("span", null, plain(line)))),
  node.aborts && el("div", { class: "node-aborts" }, abortLabels[node.aborts]),
  node.subtree && el("button", { class: "node-enter", title: "Open this subtree", tabIndex: -1 }, `${shortName(node.subtree)} ›`),
  show,
  faults.length > 0 && el("div", { class: "node-fault" }, faults[0].text),
  !editing && el("button", { class: "node-break", title: "Toggle breakpoint (B)", tabIndex: -1 }));
  part.classList.toggle("faulty", faults.length > 0);
  part.classList.toggle("warned", faults.length > 0 && faults.every((fault) => fault.severity === "warning"));
  drawing.parts.set(node.path, part);
  if (show) drawing.shows.set(node.path, show);
  return part;
}

/**
 * Drops TOML's punctuation, for which a node has no room.
 * @param {string} line
 */
function plain(line) {
  return line.replace(/^(\w+) = "([^"]+)"$/, "$1 = $2").replace(/^(\w+) = /, "$1: ");
}

/** @param {Stack} stack */
function measure(stack) {
  stack.box.width = stack.element.offsetWidth;
  stack.box.height = stack.element.offsetHeight;
  stack.children.forEach(measure);
  stack.span = Math.max(stack.box.width, rowWidth(stack.children));
}

/** @param {Stack[]} row */
function rowWidth(row) {
  return row.reduce((sum, stack) => sum + stack.span + siblingGap, -siblingGap);
}

/** @type {(stack: Stack, left: number, top: number) => void} */
function place({ box, span, children }, left, top) {
  let x = left + (span - rowWidth(children)) / 2;
  for (const child of children) {
    place(child, x, top + box.height + levelGap);
    x += child.span + siblingGap;
  }
  const centre = children.length > 0 ? (middle(children[0].box) + middle(children[children.length - 1].box)) / 2 : left + span / 2;
  box.x = Math.round(Math.min(Math.max(centre - box.width / 2, left), left + span - box.width));
  box.y = top;
}

/** @param {Box} box */
function middle(box) {
  return box.x + box.width / 2;
}

/** @type {(from: Box, to: Box) => string} */
function elbow(from, to) {
  const [start, end] = [middle(from), middle(to)];
  const [top, level] = [from.y + from.height, to.y - levelGap / 2];
  if (Math.abs(end - start) < 2 * cornerRadius) return `M${start} ${top}V${to.y}`;
  const turn = Math.sign(end - start) * cornerRadius;
  return `M${start} ${top}V${level - cornerRadius}q0 ${cornerRadius} ${turn} ${cornerRadius}H${end - turn}q${turn} 0 ${turn} ${cornerRadius}V${to.y}`;
}
