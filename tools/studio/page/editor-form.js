// The form of the selected node, and the draft's faults.

import { el, fill } from "./dom.js";
import { parameterRow, textRow } from "./editor-fields.js";
import { nodeHeading, patchNotes } from "./inspector.js";
import { store, subscribe, update } from "./store.js";
import { findNode, indexOf, typeOf } from "./tree-model.js";

/** @typedef {import("./protocol").Fault} Fault */
/** @typedef {import("./protocol").Param} Param */
/** @typedef {import("./protocol").TreeNode} TreeNode */

/** Fields that the tree's shape, or a row of their own, stands for. */
const notParameters = ["type", "name", "note", "children", "decorators", "services", "of"];

/** @param {HTMLElement} element */
export function mount(element) {
  const form = el("div", { class: "node-form" });
  const faults = el("div", { id: "faults" });
  element.append(form, faults);
  form.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || !(target instanceof HTMLElement)) return;
    if (isTyped(target)) target.value = target.defaultValue;
    target.blur();
  });

  /** @type {import("./protocol").Tree | null} */
  let shownTree = null;
  subscribe(["tree", "selected", "mode"], ({ tree, selected, mode, draft }) => {
    const ready = mode === "edit" && draft !== null && tree === draft.tree;
    const node = ready ? findNode(tree, selected)?.node : undefined;
    const render = () => fill(form, node ? nodeForm(node) : ready && overview(draft.tree));
    if (tree === shownTree) render();
    else keepingFocus(form, render);
    shownTree = tree;
    const others = ready ? draft.faults.filter((fault) => !node?.faults?.some((own) => isSame(own, fault))) : [];
    fill(faults, others.length > 0 && el("h2", null, node ? "Faults elsewhere" : "Faults"), others.map(faultLink));
  });
}

/** @type {(target: unknown) => target is HTMLInputElement | HTMLTextAreaElement} */
const isTyped = (target) => target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;

/**
 * The answer to one field arrives while the next is being typed, and must not undo that.
 * @param {HTMLElement} form
 * @param {() => void} render
 */
function keepingFocus(form, render) {
  const old = document.activeElement;
  if (!(old instanceof HTMLElement) || !form.contains(old)) return render();
  old.dataset.retired = "true"; // its removal is not the user leaving it
  render();
  const fresh = form.querySelector(`[name="${CSS.escape(old.getAttribute("name") ?? "")}"]`);
  if (fresh instanceof HTMLElement) fresh.focus();
  if (!isTyped(old) || !isTyped(fresh)) return;
  if (old.value !== old.defaultValue) fresh.value = old.value;
  fresh.setSelectionRange(old.selectionStart, old.selectionEnd);
}

/** @param {TreeNode} node */
function nodeForm(node) {
  const type = typeOf(store.project, node);
  return [
    nodeHeading(node),
    type?.doc && el("p", { class: "hint" }, type.doc),
    node.locked && el("p", { class: "fault warning" }, `This node cannot be edited here. ${node.locked}`),
    ...(node.faults ?? []).map((fault) => el("p", { class: `fault ${fault.severity}` }, fault.text)),
    ...patchNotes(node),
    ...parametersOf(node, type).map((param) => parameterRow(node, param)),
    textRow(node, "name"),
    textRow(node, "note"),
  ];
}

/**
 * A field that the type does not know is listed too, so that it can be removed.
 * @type {(node: TreeNode, type: import("./protocol").NodeType | undefined) => Param[]}
 */
function parametersOf(node, type) {
  const known = (type?.params ?? []).flatMap((param) => {
    if (param.name !== "aborts" || node.kind !== "decorator" || !type?.aborts.length) return [param];
    return [{ ...param, values: type.aborts }];
  });
  /** @type {Param[]} */
  const unknown = Object.keys(node.fields ?? {})
    .filter((name) => !known.some((param) => param.name === name))
    .map((name) => ({ name, doc: "Empty it to remove it.", types: [], form: "other", required: false }));
  return [...known, ...unknown].filter((param) => !notParameters.includes(param.name));
}

/** @param {import("./protocol").Tree} tree */
function overview(tree) {
  return [
    el("div", { class: "node-heading" }, el("strong", null, tree.id)),
    el("p", { class: "hint" }, tree.file),
    el("p", { class: "hint" }, "Select a node to set its parameters. A parameter takes a value, or $key to read one of the tree's keys."),
    el("h2", null, "Keys"),
    el("div", null, tree.keys.map(({ name, type }) => el("div", { class: "field-name" }, name, el("small", null, type)))),
    tree.keys.length === 0 && el("p", { class: "hint" }, "The tree declares none."),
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
