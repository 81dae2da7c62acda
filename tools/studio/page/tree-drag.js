// Finds where a dragged node or type would land, marks the place, and announces the drop as "tree-drop".

import { el } from "./dom.js";
import { store, subscribe, update } from "./store.js";
import { stacksIn } from "./tree-layout.js";
import { findNode, isBranch, listFor } from "./tree-model.js";

/** @typedef {import("./tree-layout.js").Box} Box */
/** @typedef {import("./tree-layout.js").Layout} Layout */
/** @typedef {import("./tree-layout.js").Stack} Stack */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{parent: string, index: number, mark: Box}} Landing index counts the dragged node, if it is in that list */

/** How far from any node, in pixels of the drawing, a drop still counts. */
const reach = 120;
/** A drag that comes this many pixels near to an edge of the frame scrolls the view. */
const scrollZone = 28;

/**
 * @param {HTMLElement} frame
 * @param {HTMLElement} canvas
 * @param {import("./tree-camera.js").Camera} camera
 * @param {() => Layout} currentLayout
 */
export function acceptDrags(frame, canvas, camera, currentLayout) {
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
    const { left, right, top, bottom } = frame.getBoundingClientRect();
    /** @type {(at: number, from: number, to: number) => number} */
    const push = (at, from, to) => Math.max(at - to + scrollZone, 0) - Math.max(from + scrollZone - at, 0);
    if (store.dragged) camera.scroll(push(event.clientX, left, right), push(event.clientY, top, bottom));
    const landing = camera.far ? null : landingAt(currentLayout(), camera.pointOf(event));
    if (!landing) return marker.remove();
    event.preventDefault();
    const { x, y, width, height } = landing.mark;
    Object.assign(marker.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    canvas.append(marker);
  });
  frame.addEventListener("drop", (event) => {
    event.preventDefault();
    const landing = camera.far ? null : landingAt(currentLayout(), camera.pointOf(event));
    const detail = landing && { ...store.dragged, parent: landing.parent, index: landing.index };
    update({ dragged: null });
    if (detail) document.dispatchEvent(new CustomEvent("tree-drop", { detail }));
  });
}

/** @type {(layout: Layout, point: Point) => Landing | null} */
function landingAt(layout, point) {
  const { dragged } = store;
  if (!dragged) return null;
  let [nearest, least] = [/** @type {Stack | null} */ (null), reach];
  for (const stack of stacksIn(layout, { x: point.x - reach, y: point.y - reach, width: 2 * reach, height: 2 * reach })) {
    const { x, y, width, height } = stack.box;
    const distance = Math.hypot(Math.max(x - point.x, 0, point.x - x - width), Math.max(y - point.y, 0, point.y - y - height));
    if (distance < least) [nearest, least] = [stack, distance];
  }
  if (!nearest || nearest.displaced) return null;
  if (!isBranch(dragged.kind)) return landingOnStack(nearest, dragged.kind, point);
  for (let entry = findNode(store.tree, nearest.node.path); entry; entry = findNode(store.tree, entry.parent?.path ?? null)) {
    if (entry.node.path === dragged.node) return null; // a branch cannot go into itself
  }
  return landingAmongBranches(nearest, point, layout.look.compact);
}

/**
 * The middle of a composite takes a last child; the edges that face a branch's siblings take a sibling.
 * @type {(stack: Stack, point: Point, compact: boolean) => Landing | null}
 */
function landingAmongBranches({ node, box }, point, compact) {
  const parent = findNode(store.tree, node.path)?.parent;
  const along = compact ? (point.y - box.y) / box.height : (point.x - box.x) / box.width;
  if (node.kind === "composite" && (!parent || Math.abs(along - 0.5) < (compact ? 0.25 : 0.3))) {
    return { parent: node.path, index: node.children.length, mark: { x: box.x - 4, y: box.y - 4, width: box.width + 8, height: box.height + 8 } };
  }
  if (!parent) return null;
  const after = along > 0.5;
  const mark = compact
    ? { ...box, y: after ? box.y + box.height : box.y - 4, height: 4 }
    : { ...box, x: after ? box.x + box.width + 5 : box.x - 9, width: 4 };
  return { parent: parent.path, index: parent.children.indexOf(node) + Number(after), mark };
}

/** @type {(stack: Stack, kind: import("./protocol").Kind, point: Point) => Landing} */
function landingOnStack({ node, box, cards }, kind, point) {
  const parts = listFor(node, kind).flatMap((part) => cards.find((card) => card.node === part) ?? []);
  const index = parts.filter((part) => box.y + part.top + part.height / 2 < point.y).length;
  const end = kind === "decorator" ? (cards.find((card) => card.node === node)?.top ?? 0) : box.height;
  return { parent: node.path, index, mark: { ...box, y: box.y + (parts[index]?.top ?? end) - 3, height: 4 } };
}
