// Keyboard shortcuts, and the sheet that lists them.

import { el } from "./dom.js";
import { store } from "./store.js";

/** @type {{group: string, keys: string[], help: string, action: (key: string) => unknown, mode?: "watch" | "edit"}[]} */
const bindings = [];
const keyNames = /** @type {Record<string, string>} */ ({ " ": "Space", ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" });
const turnedKeys = /** @type {Record<string, string>} */ ({ "Shift+←": "Shift+↑", "Shift+↑": "Shift+←", "Shift+→": "Shift+↓", "Shift+↓": "Shift+→" });

/**
 * The keys that move a node are bound for a tree drawn from the top down, and turn with it.
 * @type {(key: string, group: string) => string}
 */
export const asDrawn = (key, group) => (group === "Edit" && document.body.dataset.layout === "compact" && turnedKeys[key]) || key;

/**
 * @param {string} group its heading in the sheet
 * @param {string[]} keys such as "F", "Ctrl+Shift+Z" or "Shift+←"; Ctrl stands for Command too
 * @param {string} help
 * @param {(key: string) => unknown} action
 * @param {"watch" | "edit"} [mode] the only mode in which it works
 */
export function bindKeys(group, keys, help, action, mode) {
  bindings.push({ group, keys, help, action, mode });
}

export function listenToKeys() {
  bindKeys("Page", ["?"], "Show these shortcuts", showShortcuts);
  // A clicked button gives up the focus, or else Space would press it again instead of pausing.
  document.addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
  });
  document.addEventListener("keydown", (event) => {
    const key = nameOf(event);
    if (event.defaultPrevented || belongsToTarget(key, event.target)) return;
    const binding = bindings.find(({ group, keys, mode }) => keys.includes(asDrawn(key, group)) && (mode ?? store.mode) === store.mode);
    if (!binding) return;
    event.preventDefault();
    binding.action(asDrawn(key, binding.group));
  });
}

/** @param {KeyboardEvent} event */
function nameOf({ key = "", ctrlKey, metaKey, altKey, shiftKey }) {
  const isSymbol = /^[^a-z ]$/i.test(key); // whether it takes Shift depends on the keyboard
  const name = keyNames[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !isSymbol && "Shift", name].filter(Boolean).join("+");
}

/** @type {(key: string, target: EventTarget | null) => boolean} */
function belongsToTarget(key, target) {
  if (document.querySelector("dialog[open]")) return true;
  if (!(target instanceof Element)) return false;
  if (target.matches("input, textarea, select")) return key !== "Ctrl+S";
  return target.matches("button, summary, a") && (key === "Space" || key === "Enter");
}

export function showShortcuts() {
  const groups = [...new Set(bindings.map(({ group }) => group))].map((name) => el("section", null,
    el("h2", null, name),
    bindings.filter(({ group }) => group === name).map(({ keys, help }) => el("p", null,
      help, el("span", null, keys.flatMap((key) => [" ", el("kbd", null, asDrawn(key, name))]))))));
  const sheet = el("dialog", { id: "shortcuts", onclose: () => sheet.remove(), onclick: () => sheet.close() },
    el("header", null, el("strong", null, "Keyboard shortcuts"), el("button", null, "Close")),
    el("div", { class: "groups" }, groups),
    el("p", { class: "hint" }, "Drag to pan, and double-click a subtree to open it. The wheel zooms; in a left-to-right tree it scrolls, and zooms with Ctrl."));
  document.body.append(sheet);
  sheet.showModal();
}
