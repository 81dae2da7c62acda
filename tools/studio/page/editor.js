// The editor: its bar and shortcuts, and the palette and the form beside the tree.

import { byID, el, setText, toast } from "./dom.js";
import { act, applyDrop, deleteSelected, isSending, loadDraft, moveSelected, planMove, save } from "./editor-draft.js";
import { mount as mountForm } from "./editor-form.js";
import { mount as mountMessages } from "./editor-messages.js";
import { mount as mountPalette } from "./editor-palette.js";
import { toolButton } from "./icons.js";
import { asDrawn, bindKeys } from "./keyboard.js";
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
  mountMessages(byID("draft-messages"));
  listenToKeyFields();
  bar.append(historyButtons(), ...nodeButtons(), ...fileButtons());
  document.addEventListener("tree-drop", (event) => void applyDrop(/** @type {CustomEvent} */ (event).detail));
  subscribe(["mode", "treeID", "project", "mod"], () => {
    if (store.mode === "edit") void loadDraft();
  });
}

/** A field of the keys takes Ctrl+Z for itself only while it has text that is not sent. */
function listenToKeyFields() {
  /** @type {WeakMap<EventTarget, string>} */
  const sent = new WeakMap();
  /** @param {unknown} field */
  const takesText = (field) => field instanceof HTMLTextAreaElement || field instanceof HTMLInputElement;
  /** @param {unknown} field */
  const isTyped = (field) => takesText(field) && field.type !== "checkbox" && field.value !== (sent.get(field) ?? field.defaultValue);
  /** @param {unknown} field */
  const isKeyField = (field) => store.mode === "edit" && field instanceof Element && field.matches("#keys :is(input, textarea, select)");

  document.addEventListener("change", ({ target }) => takesText(target) && sent.set(target, target.value), true);
  document.addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && !event.altKey ? event.key.toLowerCase() : "";
    if ((key !== "z" && key !== "y") || event.defaultPrevented || !isKeyField(event.target) || isTyped(event.target)) return;
    event.preventDefault();
    void act(key === "z" && !event.shiftKey ? "undo" : "redo");
  });
  addEventListener("beforeunload", (event) => {
    if (isSending() || (isKeyField(document.activeElement) && isTyped(document.activeElement))) event.preventDefault();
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
    const button = toolButton(`move-${direction}`, direction, help, () => moveSelected(direction));
    button.addEventListener("pointerenter", () => (button.title = `${help} (${asDrawn(key, "Edit")})`));
    subscribe(["tree", "selected"], () => (button.disabled = !planMove(direction)));
    bindKeys("Edit", [key], help, () => moveSelected(direction), "edit");
    return button;
  });
  const remove = toolButton("delete", "remove", "Delete the node (Delete)", () => {});
  // The second half of a double click would take the parent, which is selected by then.
  remove.addEventListener("click", ({ detail }) => detail < 2 && void deleteSelected());
  subscribe(["tree", "selected"], ({ tree, selected }) => {
    const entry = findNode(tree, selected);
    remove.disabled = !entry?.parent || Boolean(entry.node.locked);
  });
  bindKeys("Edit", ["Delete", "Backspace"], "Delete the node", deleteSelected, "edit");
  return [el("span", { class: "button-group" }, arrows), remove];
}

function fileButtons() {
  const discardAll = async () => {
    if (await act("discard")) toast("Discarded all unsaved changes. Undo brings them back.");
  };
  const status = el("span", { id: "draft-status" });
  const discard = el("button", { id: "discard", class: "tool", title: "Go back to the files on disk", onclick: discardAll }, "Discard");
  // Save is never disabled: a change that is still being typed is not in the draft yet.
  const saveButton = el("button", { id: "save", class: "tool", title: "Save and reload (Ctrl+S)", onclick: save }, "Save");
  subscribe(["draft"], ({ draft }) => {
    const errors = draft?.blocked ? draft.faults.filter((fault) => fault.severity === "error").length : 0;
    const files = draft?.files ?? [];
    const saved = files.length === 0 ? "No unsaved changes" : `Unsaved changes${files.length > 1 ? ` in ${files.length} files` : ""}`;
    setText(status, errors > 0 ? `${errors} ${errors === 1 ? "error" : "errors"} to mend before saving` : saved);
    status.title = files.map(({ name, state }) => `${name} (${state})`).join("\n");
    status.classList.toggle("failing", errors > 0);
    saveButton.classList.toggle("primary", files.length > 0);
    discard.disabled = files.length === 0;
  });
  bindKeys("Edit", ["Ctrl+S"], "Save and reload", save, "edit");
  return [status, discard, saveButton];
}
