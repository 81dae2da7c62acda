// Sends edits to the server, which holds the draft, one at a time and in order.

import { get, post } from "./api.js";
import { dismissErrors, toast, toastError } from "./dom.js";
import { store, update } from "./store.js";
import { branchOf, findNode, isBranch, listFor, titleOf } from "./tree-model.js";

/** @typedef {import("./protocol").Draft} Draft */
/** @typedef {import("./protocol").Edit} Edit */

let queue = Promise.resolve();

/** @param {() => Promise<void>} job */
function enqueue(job) {
  queue = queue.then(job).catch(toastError);
  return queue;
}

/** @type {Set<() => Promise<unknown>>} */
const pending = new Set();

/**
 * Registers a panel in which something may be typed but not yet sent. Before a save, flush is called:
 * it sends what is typed, and is rejected (with the focus put on the field) if that is not valid.
 * @param {() => Promise<unknown>} flush
 * @returns {() => void} ends the registration
 */
export function registerPending(flush) {
  pending.add(flush);
  return () => void pending.delete(flush);
}

export function loadDraft() {
  return enqueue(async () => {
    const { treeID, draft: before } = store;
    if (!treeID) return;
    try {
      /** @type {Draft} */
      const draft = await get("draft", { tree: treeID, mod: store.mod });
      if (treeID === store.treeID) update({ draft });
      if (draft.notice && draft.notice !== before?.notice) toast(draft.notice);
      else if (!draft.dirty) await mentionHiddenNodes(treeID, draft);
    } catch (error) {
      if (treeID === store.treeID) update({ mode: "watch", draft: null });
      throw error;
    }
  });
}

/**
 * A draft lacks the nodes that patches add, which would otherwise vanish without a word.
 * @param {string} id
 * @param {Draft} draft
 */
async function mentionHiddenNodes(id, draft) {
  /** @type {import("./protocol").Tree | null} */
  const running = await get("tree", { tree: id }).catch(() => null);
  /** @type {(node: import("./protocol").TreeNode) => string[]} */
  const hiddenAt = (node) => {
    if (node.locked) return [];
    if (!findNode(draft.tree, node.path)) return [titleOf(node)];
    return [...node.decorators, ...node.services, ...node.children].flatMap(hiddenAt);
  };
  const hidden = running?.root && draft.faults.every((fault) => fault.severity !== "error") ? hiddenAt(running.root) : [];
  if (hidden.length === 0 || id !== store.treeID) return;
  const names = hidden.slice(0, 5).join(", ") + (hidden.length > 5 ? " and more" : "");
  toast(`The editor shows this file without patches. The game also runs ${names}.`);
}

/** @param {"undo" | "redo" | "save" | "discard"} action */
export async function act(action) {
  try {
    if (action === "save") await Promise.all([...pending].map((flush) => flush()));
  } catch (error) {
    return toastError(error);
  }
  const tree = store.treeID;
  return enqueue(async () => {
    if ((action === "undo" && !store.draft?.canUndo) || (action === "redo" && !store.draft?.canRedo)) return;
    /** @type {Draft} */
    const draft = await post("draft", { tree, mod: store.mod ?? undefined, action });
    dismissErrors(); // the refusal of an earlier save no longer holds
    if (tree === store.treeID) update({ treeID: draft.open ?? tree, draft, selected: draft.select ?? store.selected });
    if (draft.notice) toast(draft.notice);
  });
}

/**
 * An edit is worked out only when its turn comes, since those before it may change paths.
 * @param {() => Edit | undefined} plan
 * @param {string} [fallback] what to select if the server names nothing
 */
function edit(plan, fallback) {
  const tree = store.treeID;
  return enqueue(async () => {
    const edit = plan();
    if (!edit) return;
    /** @type {Draft} */
    const draft = await post("draft", { tree, mod: store.mod ?? undefined, action: "edit", edit });
    if (draft.notice) toast(draft.notice);
    if (tree !== store.treeID) return;
    if (edit.op === "set" && draft.select && draft.select !== edit.node) renamed = { from: edit.node, to: draft.select };
    else if (edit.op !== "set") renamed = null;
    // A field is also sent by clicking on another node, which must stay selected.
    const selected = edit.op === "set" ? afterRename(store.selected) : (draft.select ?? fallback ?? null);
    update({ draft, selected });
  });
}

/**
 * Sends any edit. The promise is rejected with the server's words if the edit is refused.
 * @param {Edit} edit
 * @returns {Promise<Draft>}
 */
export function sendEdit(edit) {
  const tree = store.treeID;
  const sent = queue.then(async () => {
    /** @type {Draft} */
    const draft = await post("draft", { tree, mod: store.mod ?? undefined, action: "edit", edit });
    update({ treeID: draft.open ?? store.treeID, draft, selected: draft.select ?? store.selected });
    return draft;
  });
  queue = sent.then(() => {}, () => {});
  return sent;
}

/** The latest change of a node's name. @type {{from: string, to: string} | null} */
let renamed = null;

/** @param {string | null} path */
function afterRename(path) {
  if (!renamed || path === null || !`${path}/`.startsWith(`${renamed.from}/`)) return path;
  return renamed.to + path.slice(renamed.from.length);
}

/**
 * @param {string} path
 * @param {string} field
 * @param {string | null} value TOML text; null removes the field
 */
export function setField(path, field, value) {
  return edit(() => {
    const node = findNode(store.tree, path) ? path : (afterRename(path) ?? path);
    renamed = null;
    return { op: "set", node, field, value };
  });
}

/** @param {{kind?: import("./protocol").Kind, node?: string, type?: string, parent: string, index: number}} drop */
export function applyDrop({ kind, node, type = "", parent, index }) {
  return edit(() => (node === undefined ? { op: "add", type, kind, parent, index } : { op: "move", node, parent, index }));
}

/**
 * A decorator or a service goes on the selected branch. A branch goes last into a selected
 * composite, or after a selected task. With nothing selected, the root stands in.
 * @param {import("./protocol").NodeType} type
 */
export function addAtSelection({ name: type, kind }) {
  return edit(() => {
    const branch = branchOf(store.tree, store.selected ?? store.tree?.root?.path ?? null);
    if (!branch) return { op: "add", type, kind, parent: "", index: 0 };
    const { node, parent } = branch;
    const selected = findNode(store.tree, store.selected)?.node;
    if (kind === "decorator" && selected && ["And", "Or", "Not"].includes(selected.type)) {
      return { op: "add", type, kind, parent: selected.path, index: node.decorators.length };
    }
    if (isBranch(kind) && node.kind === "task" && parent) {
      return { op: "add", type, kind, parent: parent.path, index: parent.children.indexOf(node) + 1 };
    }
    return { op: "add", type, kind, parent: node.path, index: listFor(node, kind).length };
  });
}

export function deleteSelected() {
  const parent = findNode(store.tree, store.selected)?.parent;
  return edit(() => (store.selected === null ? undefined : { op: "delete", node: store.selected }), parent?.path);
}

/** @typedef {"earlier" | "later" | "outward" | "inward"} Direction */

/**
 * The edit that moves the selected node a step, if it can go that way. Outward puts a branch
 * after its parent, and inward last into the composite beside it.
 * @param {Direction} direction
 * @returns {Edit | undefined}
 */
export function planMove(direction) {
  const { node, parent } = findNode(store.tree, store.selected) ?? {};
  if (!node || !parent || node.locked) return undefined;
  const list = listFor(parent, node.kind);
  const at = list.indexOf(node);
  /** @type {(target: import("./protocol").TreeNode, index: number) => Edit} */
  const to = (target, index) => ({ op: "move", node: node.path, parent: target.path, index });
  if (direction === "earlier") return at > 0 ? to(parent, at - 1) : undefined;
  if (direction === "later") return at < list.length - 1 ? to(parent, at + 2) : undefined;
  if (!isBranch(node.kind)) return undefined;
  if (direction === "outward") {
    const above = findNode(store.tree, parent.path)?.parent;
    return above ? to(above, above.children.indexOf(parent) + 1) : undefined;
  }
  const beside = [list[at - 1], list[at + 1]].find((sibling) => sibling?.kind === "composite");
  return beside && to(beside, beside.children.length);
}

/** @param {Direction} direction */
export function moveSelected(direction) {
  return edit(() => planMove(direction));
}
