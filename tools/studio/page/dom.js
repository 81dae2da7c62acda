// Builds elements. Strings always become text nodes, so that names, notes and logs stay text.

/** @typedef {Node | string | number | null | undefined | false} Child */

const toastMilliseconds = 5000;
const maxErrors = 3;

/**
 * Makes an element. In props, "class" and names with a hyphen are attributes, as is any name that
 * the element lacks; the rest, such as "onclick", are properties. Null and undefined are skipped.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown> | null} [props]
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, props, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(props ?? {})) {
    if (value === undefined || value === null) continue;
    if (name === "dataset") Object.assign(element.dataset, value);
    else if (!(name in element && Reflect.set(element, name, value))) element.setAttribute(name, String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown> | null} [attrs]
 * @param {...(Child | Child[])} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attrs, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attrs ?? {})) {
    if (value !== undefined && value !== null) element.setAttribute(name, String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/**
 * Replaces the children of an element, skipping those that el would.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
}

/** @param {(Child | Child[])[]} children */
function nodesOf(children) {
  return children.flat().flatMap((child) => {
    if (child === null || child === undefined || child === false) return [];
    return [typeof child === "number" ? String(child) : child];
  });
}

/** @param {string} id of an element in index.html */
export function byID(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Leaves equal text alone, which saves a layout and keeps the reader's selection.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Shows a message. An error stays until it is dismissed, and the others pass.
 * @param {string} text
 * @param {string} [kind] "info", "ok", "warning" or "error"
 */
export function toast(text, kind = "info") {
  const shelf = byID("toasts");
  for (const old of [...shelf.children]) if (old.textContent === text) old.remove();
  const note = el("div", { class: `toast ${kind}` }, text);
  shelf.append(note);
  if (kind === "error") {
    note.append(el("button", { class: "dismiss", "aria-label": "Dismiss", onclick: () => note.remove() }));
    for (const old of [...shelf.querySelectorAll(".error")].slice(0, -maxErrors)) old.remove();
  } else {
    note.onclick = () => note.remove();
    setTimeout(() => note.remove(), toastMilliseconds);
  }
}

export function dismissErrors() {
  for (const note of byID("toasts").querySelectorAll(".error")) note.remove();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function toastError(error) {
  toast(messageOf(error), "error");
}
