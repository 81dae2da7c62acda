// The form of the selected node, and the draft's faults.

import { get } from "./api.js";
import { el, fill, messageOf, toast, toastError } from "./dom.js";
import { act, registerPending, sendEdit } from "./editor-draft.js";
import { fieldsOf } from "./editor-fields.js";
import { restartedBetween } from "./editor-identity.js";
import { changeType, mount as mountMenu } from "./editor-menu.js";
import { destination, workingMod } from "./editor-mod.js";
import { idOf, Row } from "./editor-row.js";
import { nodeHeading } from "./inspector.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe, update } from "./store.js";
import { findNode, indexOf, titleOf, typeOf } from "./tree-model.js";

/** @typedef {import("./protocol").Fault} Fault */
/** @typedef {import("./protocol").Tree} Tree */
/** @typedef {import("./protocol").TreeNode} TreeNode */

/** The rows in sight, and those of other nodes that hold something unsent. @type {Row[]} */
let rows = [];
/** The keys of the tree that the selected node runs. @type {{asked: string, id?: string, keys?: import("./protocol").KeyDeclaration[]}} */
let subtree = { asked: "" };

const [head, fields] = ["form-head", "form-fields"].map((name) => el("div", { class: name }));
const form = el("div", { class: "node-form" }, head, fields);
const faults = el("div", { id: "faults" });

/** @param {HTMLElement} element */
export function mount(element) {
  element.append(form, faults);
  fields.addEventListener("keydown", undoInField);
  subscribe(["tree", "selected", "mode", "project", "mod"], render);
  registerPending(flush);
  addEventListener("beforeunload", (event) => rows.some((row) => row.busy) && event.preventDefault());
  bindKeys("Edit", ["F2"], "Name the node", () => rows.find((row) => row.element.isConnected && row.field.name === "name")?.focus(), "edit");
  mountMenu();
}

/** @param {string} id */
const nodeWithID = (id) => [...indexOf(store.tree).values()].find(({ node }) => idOf(node) === id)?.node;

function render() {
  const { tree, selected, mode, draft } = store;
  const ready = mode === "edit" && draft !== null && tree === draft.tree;
  const node = ready ? findNode(tree, selected)?.node : undefined;
  // A reload shows the running tree for a moment, which must not take the focus from a field.
  if (!ready && mode === "edit" && rows.some((row) => row.element.isConnected && row.tree === store.treeID)) return;
  if (ready) followNodes(draft.tree);
  showRows(ready && node ? rowsOf(draft.tree, node) : []);
  fill(head, node ? about(node) : ready && overview(draft.tree), node?.displaced?.map((displaced, index) => displacement(displaced, node, index)));

  const own = node?.faults ?? [];
  const others = ready ? draft.faults.filter((fault) => !own.some((one) => isSame(one, fault))) : [];
  others.sort((a, b) => a.severity.localeCompare(b.severity)); // errors first
  fill(faults,
    own.length > 0 && el("h2", null, "Faults of this node"), own.map((fault) => el("p", { class: `fault ${fault.severity}` }, fault.text)),
    others.length > 0 && el("h2", null, node ? "Faults elsewhere" : "Faults"), others.map(faultLink));
}

/** @type {(tree: Tree, node: TreeNode) => Row[]} */
function rowsOf(tree, node) {
  const own = rows.filter((row) => row.tree === tree.id && idOf(row.node) === idOf(node));
  const wanted = fieldsOf(node, subtreeKeys(node));
  // What is typed stays in sight even if the node has lost that field.
  wanted.push(...own.filter((row) => row.busy && !wanted.some(({ name }) => name === row.field.name)).map((row) => row.field));
  return wanted.map((field) => {
    const row = own.find((old) => old.field.name === field.name && (old.busy || old.field.doc === field.doc)) ?? new Row(tree, node, field);
    row.show(node, field);
    return row;
  });
}

/**
 * A row that stays is not moved, since that would take away its focus.
 * @param {Row[]} shown
 */
function showRows(shown) {
  const others = rows.filter((row) => !shown.includes(row));
  if (!shown.some(({ element }) => element.isConnected)) form.scrollTop = 0;
  rows = [...shown, ...others.filter((row) => row.busy)];
  for (const row of others.filter(({ element }) => element.isConnected)) {
    row.element.remove();
    row.send().catch((error) => toast(unsent(row, error), "error"));
  }
  shown.reduceRight((next, { element }) => (element.isConnected ? element : fields.insertBefore(element, next)), /** @type {Element | null} */ (null));
}

/** @type {(row: Row, error: unknown) => string} */
const unsent = (row, error) => `The field "${row.field.name}" of ${titleOf(row.node)} was not changed. ${messageOf(error)}`;

/** @param {Tree} tree */
function followNodes(tree) {
  for (const row of rows.filter((one) => one.tree === tree.id)) {
    if (row.follow(tree) || !row.typed) continue;
    row.typed = false;
    const cause = restartedBetween(row.drawn, tree) ? "The tree changed while the studio was down, and the node was not found again" : "The node is gone";
    toast(unsent(row, `${cause}; you had typed: ${row.text}`), "error");
  }
}

/** Sends all that is typed, or stops at the first field that is refused. */
async function flush() {
  await Promise.all(rows.filter((row) => row.busy).map(async (row) => {
    try {
      await row.send();
    } catch (error) {
      if (row.tree !== store.treeID && !store.draft?.trees.includes(row.tree)) return;
      update({ treeID: row.tree, selected: (row.tree === store.treeID && nodeWithID(idOf(row.node))?.path) || row.node.path });
      row.focus();
      throw new Error(unsent(row, error), { cause: error });
    }
  }));
}

/**
 * Ctrl+Z takes back typing first, and then the draft's edits.
 * @param {KeyboardEvent} event
 */
function undoInField(event) {
  const key = event.key?.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || (key !== "z" && key !== "y")) return;
  event.stopPropagation();
  if (rows.some((row) => row.typed && row.element.contains(document.activeElement))) return;
  event.preventDefault();
  void act(key === "y" || event.shiftKey ? "redo" : "undo");
}

/**
 * Gives what is known, and renders again when the server has told more.
 * @param {TreeNode} node
 */
function subtreeKeys({ subtree: id }) {
  if (!id) return undefined;
  const asked = `${id} ${store.draft?.revision}`;
  if (asked !== subtree.asked) {
    subtree.asked = asked;
    get("draft", { tree: id }).then((/** @type {import("./protocol").Draft} */ draft) => {
      if (asked !== subtree.asked) return;
      subtree = { asked, id, keys: draft.tree.keys };
      render();
    }, () => {}); // the names of the arguments can be typed, too
  }
  return subtree.id === id ? subtree.keys : undefined;
}

/** @param {TreeNode} node */
function about(node) {
  const doc = typeOf(store.project, node)?.doc;
  const retype = el("button", { id: "retype", class: "link", disabled: Boolean(node.locked), onclick: () => changeType(node, retype.getBoundingClientRect()) }, "Change type…");
  return [
    nodeHeading(node),
    el("p", { class: "hint node-origin" }, el("span", { title: `${node.file}:${node.line}` }, node.mod && `From ${node.mod}`), retype),
    doc && el("p", { class: "hint" }, doc),
    !node.locked && destination() && el("p", { class: "fault note" }, `${destination()}.`),
    node.locked && el("p", { class: "fault warning" }, `This node cannot be edited here. ${node.locked}`),
  ];
}

/** @type {(displaced: NonNullable<TreeNode["displaced"]>[number], owner: TreeNode, index: number) => HTMLElement} */
function displacement({ by, file, how, node }, owner, index) {
  const restore = by === workingMod() && el("button", {
    class: "restore",
    title: how === "replaced" ? "Take the replacement out of the patch, so that this branch runs again" : "Take the removal out of the patch, so that this branch runs again",
    // After the first half of a double click, the index may be another branch's.
    onclick: (/** @type {MouseEvent} */ { detail }) => detail < 2 && void sendEdit({ op: "restore", node: idOf(owner), index }).catch(toastError),
  }, "Bring back");
  /** @type {(part: TreeNode) => HTMLElement} */
  const outline = (part) => el("li", null, titleOf(part), " ", el("small", null, part.lines.join(", ")),
    el("ul", null, [...part.decorators, ...part.services, ...part.children].map(outline)));
  return el("div", { class: "fault note displaced" },
    el("details", null, el("summary", null, `${by} ${how} ${titleOf(node)}, which does not run`), el("small", null, file), el("ul", null, outline(node))),
    restore);
}

/** @param {Tree} tree */
function overview(tree) {
  return [
    el("div", { class: "node-heading" }, el("strong", null, tree.id)),
    el("p", { class: "hint" }, tree.file),
    destination() && el("p", { class: "fault note" }, `${destination()}.`),
    el("p", { class: "hint" }, "Select a node to set its parameters, or right-click it for more. Right-click the background, or press Tab over it, to add a node."),
  ];
}

/** @type {(a: Fault, b: Fault) => boolean} */
const isSame = (a, b) => a.text === b.text && a.file === b.file && a.line === b.line;

/** @param {Fault} fault */
function faultLink(fault) {
  const select = () => {
    const owner = [...indexOf(store.tree).values()].find(({ node }) => node.faults?.some((own) => isSame(own, fault)));
    if (owner) update({ selected: owner.node.path });
  };
  return el("button", { class: `fault ${fault.severity}`, onclick: select }, fault.text, el("small", null, `${fault.file}:${fault.line}`));
}
