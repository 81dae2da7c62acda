// The editor: its bar and shortcuts, and the palette and the form beside the tree.

import { el, setText } from "./dom.js";
import { act, applyDrop, deleteSelected, loadDraft, moveSelected, planMove } from "./editor-draft.js";
import { mount as mountForm } from "./editor-form.js";
import { mount as mountPalette } from "./editor-palette.js";
import { toolButton } from "./icons.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe } from "./store.js";
import { findNode } from "./tree-model.js";

/** @type {{direction: import("./editor-draft.js").Direction, key: string, help: string}[]} */
const moves = [
  { direction: "earlier", key: "Shift+←", help: "Move earlier" },
  { direction: "later", key: "Shift+→", help: "Move later" },
  { direction: "outward", key: "Shift+↑", help: "Move out of the parent" },
  { direction: "inward", key: "Shift+↓", help: "Move into the composite beside it" },
];

/**
 * @param {HTMLElement} palette
 * @param {HTMLElement} form
 * @param {HTMLElement} bar
 */
export function mount(palette, form, bar) {
  mountPalette(palette);
  mountForm(form);
  bar.append(historyButtons(), ...nodeButtons(), ...fileButtons());
  document.addEventListener("tree-drop", (event) => void applyDrop(/** @type {CustomEvent} */ (event).detail));
  subscribe(["mode", "treeID", "project"], () => {
    if (store.mode === "edit") void loadDraft();
  });
}

function historyButtons() {
  const undo = toolButton("undo", "undo", "Undo (Ctrl+Z)", () => act("undo"));
  const redo = toolButton("redo", "redo", "Redo (Ctrl+Shift+Z)", () => act("redo"));
  subscribe(["draft"], ({ draft }) => {
    undo.disabled = !draft?.canUndo;
    redo.disabled = !draft?.canRedo;
  });
  bindKeys("Edit", ["Ctrl+Z"], "Undo", () => act("undo"), "edit");
  bindKeys("Edit", ["Ctrl+Shift+Z", "Ctrl+Y"], "Redo", () => act("redo"), "edit");
  return el("span", { class: "button-group" }, undo, redo);
}

function nodeButtons() {
  const arrows = moves.map(({ direction, key, help }) => {
    const button = toolButton(`move-${direction}`, direction, `${help} (${key})`, () => moveSelected(direction));
    subscribe(["tree", "selected"], () => (button.disabled = !planMove(direction)));
    bindKeys("Edit", [key], help, () => moveSelected(direction), "edit");
    return button;
  });
  const remove = toolButton("delete", "remove", "Delete the node (Delete)", deleteSelected);
  subscribe(["tree", "selected"], ({ tree, selected }) => {
    const entry = findNode(tree, selected);
    remove.disabled = !entry?.parent || Boolean(entry.node.locked);
  });
  bindKeys("Edit", ["Delete", "Backspace"], "Delete the node", deleteSelected, "edit");
  return [el("span", { class: "button-group" }, arrows), remove];
}

function fileButtons() {
  const saveAll = () => {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur(); // sends a field that is being typed
    return act("save");
  };
  const confirmDiscard = () => confirm("Discard the unsaved changes to this tree? This cannot be undone.") && act("discard");
  const status = el("span", { id: "draft-status" });
  const discard = el("button", { id: "discard", class: "tool", title: "Go back to the file on disk", onclick: confirmDiscard }, "Discard");
  const save = el("button", { id: "save", class: "tool primary", title: "Save and reload (Ctrl+S)", onclick: saveAll }, "Save");
  subscribe(["draft"], ({ draft }) => {
    const errors = draft?.faults.filter((fault) => fault.severity === "error").length ?? 0;
    const saved = draft?.dirty ? "Unsaved changes" : "No unsaved changes";
    setText(status, errors > 0 ? `${errors} ${errors === 1 ? "error" : "errors"} to mend before saving` : saved);
    status.classList.toggle("failing", errors > 0);
    save.disabled = discard.disabled = !draft?.dirty;
  });
  bindKeys("Edit", ["Ctrl+S"], "Save and reload", saveAll, "edit");
  return [status, discard, save];
}
