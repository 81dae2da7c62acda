// The context menu of a node, and the palette at the cursor.

import { enterSubtree } from "./actions.js";
import { byID, el, messageOf, toastError } from "./dom.js";
import { copied, copy, duplicate, listenToClipboard, paste } from "./editor-clipboard.js";
import { addAtSelection, deleteSelected, sendEdit } from "./editor-draft.js";
import { pickType } from "./editor-palette.js";
import { popup, stepped } from "./editor-popup.js";
import { idOf } from "./editor-row.js";
import { bindKeys } from "./keyboard.js";
import { store, update } from "./store.js";
import { branchOf, findNode, isBranch, titleOf, typeOf } from "./tree-model.js";

/** @typedef {import("./editor-popup.js").Point} Point */
/** @typedef {import("./protocol").TreeNode} TreeNode */

export function mount() {
  const frame = byID("tree");
  /** Where the pointer is, while it is over the tree. @type {Point | null} */
  let pointer = null;
  for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) frame.addEventListener(type, ({ x, y }) => (pointer = { x, y }));
  // Text that stayed selected in a panel would be copied in place of the node.
  frame.addEventListener("pointerdown", () => getSelection()?.isCollapsed || getSelection()?.removeAllRanges());
  frame.addEventListener("pointerleave", () => document.querySelector("dialog[open]") || (pointer = null));
  frame.addEventListener("contextmenu", (event) => {
    if (store.mode !== "edit" || !(event.target instanceof Element) || event.target.closest("input")) return;
    event.preventDefault();
    const path = event.target.closest("[data-path]")?.getAttribute("data-path");
    if (path) openMenu(path, event);
    else addNode(event);
  });
  // Elsewhere, Tab moves the focus as on any page.
  document.addEventListener("keydown", (event) => {
    const plain = event.key === "Tab" && !event.shiftKey && !event.ctrlKey && !event.altKey && !event.metaKey;
    const onTree = event.target === document.body || (event.target instanceof Element && frame.contains(event.target) && !event.target.closest("input, button"));
    if (!plain || !onTree || !pointer || store.mode !== "edit") return;
    event.preventDefault();
    addNode(pointer);
  });
  bindKeys("Edit", ["Tab over the tree"], "Add a node at the cursor", () => {}, "edit");
  bindKeys("Edit", ["ContextMenu", "Shift+F10"], "The node's menu", () => {
    const { x, y, width, height } = (frame.querySelector(".node.selected") ?? frame).getBoundingClientRect();
    const at = { x: x + width / 2, y: y + height / 2 };
    if (store.selected === null) addNode(at);
    else openMenu(store.selected, at);
  }, "edit");
  listenToClipboard();
}

/**
 * @param {Point} at
 * @param {import("./protocol").Kind[]} [kinds]
 */
function addNode(at, kinds) {
  const target = branchOf(store.tree, store.selected)?.node ?? store.tree?.root;
  pickType(at, target ? `Add at ${titleOf(target)}` : "Add the root", ({ kind }) => kinds?.includes(kind) ?? true, addAtSelection);
}

/** @type {(node: TreeNode, at: Point) => void} */
export function changeType(node, at) {
  const now = typeOf(store.project, node);
  const interchangeable = isBranch(node.kind) && node.children.length === 0;
  pickType(at, `Change ${titleOf(node)} to`,
    (type) => type !== now && (type.kind === node.kind || (interchangeable && isBranch(type.kind))),
    (type) => sendEdit({ op: "retype", node: idOf(node), type: type.name }).catch(toastError));
}

/** @type {(node: TreeNode, at: Point) => void} */
function extract(node, at) {
  const name = el("input", { name: "subtree", value: node.name ?? "", required: true, autocomplete: "off", spellcheck: false, "aria-label": "Name of the new tree" });
  const complaint = el("span", { class: "field-fault", role: "alert" });
  const button = el("button", { class: "primary" }, "Move");
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await sendEdit({ op: "extract", node: idOf(node), name: name.value.trim() });
      dialog.close();
    } catch (error) {
      if (dialog.open) complaint.textContent = messageOf(error);
      else toastError(error);
      button.disabled = false;
    }
  };
  const dialog = popup(at, { id: "extract" }, el("form", { onsubmit },
    el("h2", null, `Move ${titleOf(node)} into a new tree`), el("span", { class: "field-line" }, name, button), complaint));
  name.select();
}

/** @type {(path: string, at: Point) => void} */
function openMenu(path, at) {
  const { node, parent } = findNode(store.tree, path) ?? {};
  if (!node) return;
  update({ selected: path });
  const editable = !node.locked;
  const removable = editable && Boolean(parent);
  const last = copied;
  /** @type {(id: string, label: string, enabled: boolean, action: () => unknown, keys?: string) => HTMLButtonElement} */
  const item = (id, label, enabled, action, keys) => el("button", {
    role: "menuitem", "data-action": id, disabled: !enabled,
    onpointermove: (/** @type {Event} */ { currentTarget }) => /** @type {HTMLElement} */ (currentTarget).focus(),
    onclick: () => {
      dialog.close();
      action();
    },
  }, el("span", null, label), el("small", null, keys));
  const groups = [[
    item("add", node.kind === "composite" ? "Add a child…" : "Add a task or composite…", editable, () => addNode(at, ["composite", "task"])),
    item("add-decorator", "Add a decorator…", editable, () => addNode(at, ["decorator"])),
    item("add-service", "Add a service…", editable, () => addNode(at, ["service"])),
  ], [
    item("cut", "Cut", removable, () => copy(node, "cut"), "Ctrl+X"),
    item("copy", "Copy", true, () => copy(node, "copy"), "Ctrl+C"),
    item("paste", last ? `Paste ${last.title}` : "Paste", editable && last !== null, () => paste(node, last?.text ?? ""), "Ctrl+V"),
    item("duplicate", "Duplicate", removable, () => duplicate(node), "Ctrl+D"),
    item("delete", "Delete", removable, deleteSelected, "Delete"),
  ], [
    item("retype", "Change type…", editable, () => changeType(node, at)),
    item("extract", "Move into a subtree…", editable && isBranch(node.kind), () => extract(node, at)),
    item("open", "Open the subtree", Boolean(node.subtree), () => enterSubtree(store.selected), "Enter"),
  ]];
  const enabled = groups.flat().filter((button) => !button.disabled);
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    enabled[stepped(event, enabled.findIndex((button) => button === document.activeElement), enabled.length)]?.focus();
  };
  const dialog = popup(at, { id: "node-menu", onkeydown },
    el("div", { role: "menu", "aria-label": titleOf(node) }, groups.flatMap((group, i) => [i > 0 && el("hr"), ...group])));
}
