// A small dialog at a point of the page, which Escape or a click beside it closes.

import { el } from "./dom.js";

/** @typedef {{x: number, y: number}} Point */

const margin = 8;

/**
 * @param {Point} at
 * @param {Record<string, unknown>} props
 * @param {...HTMLElement} children
 */
export function popup(at, props, ...children) {
  const dialog = el("dialog", { class: "popup", ...props, onclose: () => dialog.remove() }, children);
  dialog.addEventListener("pointerdown", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("contextmenu", (event) => event.preventDefault()); // the menu key sends one as it comes up
  document.body.append(dialog);
  dialog.showModal();
  dialog.style.left = `${Math.max(margin, Math.min(at.x, innerWidth - dialog.offsetWidth - margin))}px`;
  dialog.style.top = `${Math.max(margin, Math.min(at.y, innerHeight - dialog.offsetHeight - margin))}px`;
  return dialog;
}

/**
 * The place in a list that an arrow key leads to, or -1 for any other key.
 * @type {(event: KeyboardEvent, at: number, length: number) => number}
 */
export function stepped(event, at, length) {
  if ((event.key !== "ArrowDown" && event.key !== "ArrowUp") || length === 0) return -1;
  event.preventDefault();
  return (at + (event.key === "ArrowDown" ? 1 : length - 1)) % length;
}
