// Finds where a dragged node or type would land, marks the place, and announces the drop as "tree-drop".

import { el } from "./dom.js";
import { store, subscribe, update } from "./store.js";
import { findNode, isBranch, listFor } from "./tree-model.js";

/** @typedef {import("./tree-drawing.js").Box} Box */
/** @typedef {import("./tree-drawing.js").Drawing} Drawing */
/** @typedef {import("./tree-drawing.js").Stack} Stack */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{parent: string, index: number, mark: Box}} Landing index counts the dragged node, if it is in that list */

/** How far from any node, in pixels of the drawing, a drop still counts. */
const reach = 120;

/**
 * @param {HTMLElement} frame
 * @param {HTMLElement} canvas
 * @param {import("./tree-camera.js").Camera} camera
 * @param {() => Drawing} currentDrawing
 */
export function acceptDrags(frame, canvas, camera, currentDrawing) {
  const marker = el("div", { class: "drop-marker" });
  subscribe(["dragged"], () => marker.remove());
  document.addEventListener("dragend", () => update({ dragged: null }));
  frame.addEventListener("dragleave", () => marker.remove());
  frame.addEventListener("dragenter", (event) => event.preventDefault());
  frame.addEventListener("dragstart", (event) => {
    const node = event.target instanceof HTMLElement && findNode(store.tree, event.target.dataset.path ?? null)?.node;
    if (!node) return;
    event.dataTransfer?.setData("application/x-btlua-node", node.path);
    update({ dragged: { kind: node.kind, node: node.path } });
  });
  frame.addEventListener("dragover", (event) => {
    const landing = landingAt(currentDrawing(), camera.pointOf(event));
    if (!landing) return marker.remove();
    event.preventDefault();
    const { x, y, width, height } = landing.mark;
    Object.assign(marker.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    canvas.append(marker);
  });
  frame.addEventListener("drop", (event) => {
    event.preventDefault();
    const landing = landingAt(currentDrawing(), camera.pointOf(event));
    const detail = landing && { ...store.dragged, parent: landing.parent, index: landing.index };
    update({ dragged: null });
    if (detail) document.dispatchEvent(new CustomEvent("tree-drop", { detail }));
  });
}

/** @type {(drawing: Drawing, point: Point) => Landing | null} */
function landingAt(drawing, point) {
  const { dragged } = store;
  if (!dragged) return null;
  let [nearest, least] = [/** @type {Stack | null} */ (null), reach];
  for (const stack of drawing.stacks.values()) {
    const { x, y, width, height } = stack.box;
    const distance = Math.hypot(Math.max(x - point.x, 0, point.x - x - width), Math.max(y - point.y, 0, point.y - y - height));
    if (distance < least) [nearest, least] = [stack, distance];
  }
  if (!nearest) return null;
  if (!isBranch(dragged.kind)) return landingOnStack(drawing, nearest, dragged.kind, point);
  for (let entry = findNode(store.tree, nearest.node.path); entry; entry = findNode(store.tree, entry.parent?.path ?? null)) {
    if (entry.node.path === dragged.node) return null; // a branch cannot go into itself
  }
  return landingAmongBranches(nearest, point);
}

/**
 * The middle of a composite takes a last child; the sides of any branch take a sibling.
 * @type {(stack: Stack, point: Point) => Landing | null}
 */
function landingAmongBranches({ node, box }, point) {
  const parent = findNode(store.tree, node.path)?.parent;
  const across = (point.x - box.x) / box.width;
  if (node.kind === "composite" && (!parent || Math.abs(across - 0.5) < 0.3)) {
    return { parent: node.path, index: node.children.length, mark: { x: box.x - 4, y: box.y - 4, width: box.width + 8, height: box.height + 8 } };
  }
  if (!parent) return null;
  const after = across > 0.5;
  const mark = { ...box, x: after ? box.x + box.width + 5 : box.x - 9, width: 4 };
  return { parent: parent.path, index: parent.children.indexOf(node) + Number(after), mark };
}

/** @type {(drawing: Drawing, stack: Stack, kind: import("./protocol").Kind, point: Point) => Landing} */
function landingOnStack(drawing, { node, box }, kind, point) {
  const parts = listFor(node, kind).flatMap((part) => drawing.parts.get(part.path) ?? []);
  const index = parts.filter((part) => box.y + part.offsetTop + part.offsetHeight / 2 < point.y).length;
  const end = kind === "decorator" ? (drawing.parts.get(node.path)?.offsetTop ?? 0) : box.height;
  return { parent: node.path, index, mark: { ...box, y: box.y + (parts[index]?.offsetTop ?? end) - 3, height: 4 } };
}
