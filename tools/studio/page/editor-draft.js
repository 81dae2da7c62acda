// Sends edits to the server, which holds the draft, one at a time and in order.

import { get, post, Refusal } from "./api.js";
import { dismissErrors, messageOf, toast, toastError } from "./dom.js";
import { likelyNode, sameNode } from "./editor-identity.js";
import { store, update } from "./store.js";
import { branchOf, findNode, indexOf, isBranch, listFor } from "./tree-model.js";

/** @typedef {import("./protocol").Draft} Draft */
/** @typedef {import("./protocol").Edit} Edit */
/** @typedef {import("./protocol").Tree} Tree */

/** The studio could not be reached. */
export class NoAnswer extends Error {}

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
/** How many changes are not yet answered, and how many edits have failed. */
let [unanswered, failures] = [0, 0];

/**
 * @template T
 * @param {() => Promise<T>} job
 */
function enqueue(job) {
  const done = queue.then(job);
  queue = done.catch(() => {});
  return done;
}

/** Tells whether a change has not reached the server yet. */
export const isSending = () => unanswered > 0;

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

/** The draft's tree, if it is the one that is open. */
const openTree = () => (store.draft?.tree.id === store.treeID ? store.draft.tree : null);

/** @type {(path: string | null) => string | null} */
const idAt = (path) => findNode(openTree(), path)?.node.id ?? path;

/** @type {(tree: Tree, id: string | null) => string | undefined} */
const pathOf = (tree, id) => [...indexOf(tree).values()].find(({ node }) => node.id === id)?.node.path;

/**
 * Shows an answer about a tree. The selection stays with its node, whose path may now be another's.
 * @param {string | null} tree
 * @param {Draft} draft
 * @param {string} [select] a path to select instead
 */
function show(tree, draft, select) {
  if (tree !== store.treeID) return;
  if (draft.tree.id !== tree && store.mode === "edit") return update({ treeID: draft.tree.id, trail: [], draft, selected: select ?? null });
  const before = store.mode === "edit" ? openTree() : null;
  const node = findNode(before, store.selected)?.node;
  if (!before || !node) return update({ draft, selected: select ?? store.selected });
  update({ draft, selected: select ?? (sameNode(node, before, draft.tree) ?? likelyNode(node, before, draft.tree))?.path ?? null });
}

async function fetchDraft() {
  const { treeID, mod } = store;
  if (!treeID) return;
  /** @type {Draft} */
  const draft = await get("draft", { tree: treeID, mod });
  // An equal draft would only make the panels draw themselves again under the pointer.
  if (JSON.stringify(draft) !== JSON.stringify(store.draft)) show(treeID, draft);
}

export function loadDraft() {
  return enqueue(async () => {
    const { treeID } = store;
    try {
      await fetchDraft();
    } catch (error) {
      if (!(error instanceof Refusal) || treeID !== store.treeID) return; // the page tells of a lost connection already
      // A tree that was only a draft may have gone with another tab's step.
      const other = store.project?.trees.includes(treeID ?? "") ? undefined : store.project?.trees[0];
      update(other ? { treeID: other, trail: [], selected: null } : { mode: "watch", draft: null });
      toastError(error);
    }
  });
}

/**
 * Sends a change when its turn comes. After a refusal it fetches the draft, which may show why.
 * @param {() => {action: string, edit?: Edit, revision?: number} | undefined} plan
 * @returns {Promise<Draft | undefined>}
 */
function send(plan) {
  const { treeID: tree, mod } = store;
  const [selectedBefore, failuresBefore] = [idAt(store.selected), failures];
  unanswered++;
  return enqueue(async () => {
    try {
      const request = plan();
      if (!request) return undefined;
      const selectedAtTurn = idAt(store.selected);
      /** @type {Draft} */
      const draft = await post("draft", { tree, mod: mod ?? undefined, revision: store.draft?.revision, ...request });
      if (failures === failuresBefore) dismissErrors(); // the user has seen them, and gone on
      // A field is also sent by clicking on another node, which must stay selected.
      const movedOn = request.edit?.op === "set" || ![selectedBefore, selectedAtTurn].includes(idAt(store.selected));
      show(tree, draft, movedOn ? undefined : draft.select);
      if (draft.notice && !(request.action === "save" && draft.problems.length > 0)) toast(draft.notice);
      return draft;
    } catch (error) {
      failures++;
      if (!(error instanceof Refusal)) throw new NoAnswer("The studio did not answer, so your last step may not have been made.", { cause: error });
      await fetchDraft().catch(() => {}); // the refusal is what there is to tell
      throw error;
    } finally {
      unanswered--;
    }
  });
}

/** @param {"undo" | "redo" | "discard"} action */
export function act(action) {
  const possible = () => ({ undo: store.draft?.canUndo, redo: store.draft?.canRedo, discard: true })[action];
  return send(() => (possible() ? { action } : undefined)).catch(toastError);
}

/** Saves what has been typed too, or nothing. */
export async function save() {
  const failuresBefore = failures;
  try {
    for (const flush of pending) await flush();
    await send(() => {
      if (failures > failuresBefore) throw new Refusal("your last edit was not made.");
      return { action: "save" };
    });
  } catch (error) {
    const cause = messageOf(error);
    if (store.draft?.problems.some((problem) => problem.includes(cause))) return;
    toast(/\bsaved\b/.test(cause) ? cause : `Not saved: ${cause}`, "error");
  }
}

/**
 * @param {string} file
 * @param {"draft" | "disk"} keep
 * @param {number} revision in which the two were compared
 */
export function resolve(file, keep, revision) {
  return send(() => ({ action: "resolve", file, keep, revision })).catch(toastError);
}

/**
 * Sends an edit that is worked out only when its turn comes, from the selection that those before it leave.
 * @param {() => Edit | undefined} plan
 */
function edit(plan) {
  const tree = store.treeID;
  return send(() => {
    if (tree !== store.treeID) throw new Refusal(`An edit of ${tree} was not made, because another tree is open now.`);
    const edit = plan();
    return edit && { action: "edit", edit };
  }).catch(toastError);
}

/**
 * Sends any edit, which speaks of the tree as it is drawn now. The promise is rejected with the
 * server's words if the edit is refused.
 * @param {Edit} edit
 * @param {boolean} [asDrawn] refuses it if what it changes is by then no longer as drawn, even through this tab's own edits
 * @returns {Promise<Draft>}
 */
export function sendEdit(edit, asDrawn = "index" in edit) {
  const aimed = { ...edit };
  if ("node" in aimed) aimed.node = idAt(aimed.node) ?? aimed.node;
  if ("parent" in aimed && "index" in aimed) aimed.parent = idAt(aimed.parent) ?? aimed.parent;
  // An index counts in this revision. Other edits build on those that this tab has sent before them.
  const planned = asDrawn ? { revision: store.draft?.revision } : {};
  return /** @type {Promise<Draft>} */ (send(() => ({ action: "edit", edit: aimed, ...planned })));
}

/** @param {{kind?: import("./protocol").Kind, node?: string, type?: string, parent: string, index: number}} drop */
export function applyDrop({ kind, node, type = "", parent, index }) {
  return sendEdit(node === undefined ? { op: "add", type, kind, parent, index } : { op: "move", node, parent, index }).catch(toastError);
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
    const operator = kind === "decorator" && selected && operatorAt(node.decorators, selected);
    if (operator) return { op: "add", type, kind, parent: operator.path, index: node.decorators.length };
    if (isBranch(kind) && node.kind === "task" && parent) {
      return { op: "add", type, kind, parent: parent.path, index: parent.children.indexOf(node) + 1 };
    }
    return { op: "add", type, kind, parent: node.path, index: listFor(node, kind).length };
  });
}

/**
 * The operator that a new decorator joins: the selected one, or the And or Or around the selected operand.
 * @type {(rows: import("./protocol").TreeNode[], row: import("./protocol").TreeNode) => import("./protocol").TreeNode | undefined}
 */
function operatorAt(rows, row) {
  const at = rows.indexOf(row);
  if (at < 0) return undefined;
  if (row.type === "And" || row.type === "Or" || (row.type === "Not" && !rows[at + 1]?.lines.includes("in Not"))) return row;
  const around = rows.slice(0, at).reverse().find(({ type }) => row.lines.includes(`in ${type}`));
  return around && operatorAt(rows, around);
}

/** Deletes the node that is selected now, and not the parent that will be once it has gone. */
export function deleteSelected() {
  const id = idAt(store.selected);
  return edit(() => {
    const node = store.tree && pathOf(store.tree, id);
    return node ? { op: "delete", node } : undefined;
  });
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
