// The searchable list of node types: in the side panel, and at the cursor.

import { el, fill } from "./dom.js";
import { addAtSelection } from "./editor-draft.js";
import { canUse, workingMod } from "./editor-mod.js";
import { popup, stepped } from "./editor-popup.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe, update } from "./store.js";

/** @typedef {import("./protocol").NodeType} NodeType */

const headings = { composite: "Composites", task: "Tasks", decorator: "Decorators", service: "Services" };

/** @param {HTMLElement} element */
export function mount(element) {
  const { search, list, render } = typeList("palette", () => true, (type) => {
    void addAtSelection(type);
    if (search.value) leave();
  });
  const leave = () => {
    search.value = "";
    search.blur();
    render();
  };
  search.placeholder = "Search types (A)";
  search.addEventListener("keydown", ({ key }) => key === "Escape" && leave());
  list.addEventListener("dragstart", ({ target, dataTransfer }) => {
    const { type, kind } = /** @type {HTMLElement} */ (target).dataset;
    dataTransfer?.setData("application/x-btlua-type", type ?? "");
    update({ dragged: { kind: /** @type {NodeType["kind"]} */ (kind), type } });
  });
  element.append(el("h2", null, "Add a node"), search, list,
    el("p", { class: "hint" }, "Click to add at the selection, or drag onto the tree."));
  subscribe(["project", "mod", "treeID"], render);
  bindKeys("Edit", ["A"], "Search types in the side panel", () => search.focus(), "edit");
}

/**
 * Lets the designer pick a type at a point of the page.
 * @param {import("./editor-popup.js").Point} at
 * @param {string} title
 * @param {(type: NodeType) => boolean} offers
 * @param {(type: NodeType) => unknown} pick
 */
export function pickType(at, title, offers, pick) {
  const { search, list, doc, render } = typeList("picker", offers, (type) => {
    dialog.close();
    pick(type);
  });
  search.addEventListener("keydown", ({ key }) => key === "Escape" && dialog.close());
  const dialog = popup(at, { id: "picker", "aria-label": title }, el("div", null, el("h2", null, title), search, list, doc));
  render();
}

/**
 * A search box over a list, in which the arrow keys move and Enter picks.
 * @param {"palette" | "picker"} id
 * @param {(type: NodeType) => boolean} offers
 * @param {(type: NodeType) => unknown} pick
 */
function typeList(id, offers, pick) {
  const list = el("div", { id: `${id}-list`, class: "palette-list", role: "listbox", "aria-label": "Node types" });
  const doc = el("p", { class: "hint" });
  const search = el("input", {
    id: `${id}-search`, type: "search", placeholder: "Search types", autocomplete: "off",
    role: "combobox", "aria-label": "Search node types", "aria-controls": list.id, "aria-expanded": "true",
  });
  /** @type {{type: NodeType, element: HTMLElement}[]} */
  let items = [];
  let current = 0;

  /** @param {number} index */
  const highlight = (index) => {
    current = index;
    items.forEach(({ element }, i) => (element.ariaSelected = String(i === index)));
    search.setAttribute("aria-activedescendant", items[index]?.element.id ?? "");
    doc.textContent = items[index]?.type.doc ?? "";
  };
  const render = () => {
    const word = search.value.trim().toLowerCase();
    items = matches(word).filter(offers).map((type, i) => ({ type, element: el("button", {
      id: `${id}-${i}`, class: "palette-item", role: "option", tabIndex: -1, draggable: id === "palette",
      "data-type": type.name, "data-kind": type.kind, title: `${type.name} (${type.kind})\n${type.doc}`,
      onclick: () => pick(type), onpointermove: () => highlight(i),
    }, el("span", null, type.name), el("small", null, remark(type, word !== ""))) }));
    fill(list, items.flatMap(({ type, element }, i) => [!word && type.kind !== items[i - 1]?.type.kind && el("h2", null, headings[type.kind]), element]),
      items.length === 0 && el("p", { class: "hint" }, "No type matches."));
    highlight(0);
  };
  search.addEventListener("input", () => {
    render();
    list.scrollTop = 0;
  });
  search.addEventListener("keydown", (event) => {
    const next = stepped(event, current, items.length);
    if (next >= 0) {
      highlight(next);
      items[next].element.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && items[current]) {
      event.preventDefault();
      pick(items[current].type);
    }
  });
  return { search, list, doc, render };
}

/** @type {(type: NodeType, withKind: boolean) => string} */
function remark({ kind, script, mod }, withKind) {
  return [script && (mod && mod !== workingMod() ? mod : "Lua"), withKind && kind].filter(Boolean).join(" ");
}

/**
 * The types that match, best first: by whole name, start of name, part of name, then description.
 * With no word, all of them by kind.
 * @param {string} word
 */
function matches(word) {
  /** @param {NodeType} type */
  const rank = (type) => {
    if (!word) return Object.keys(headings).indexOf(type.kind);
    const name = type.name.toLowerCase();
    return [name === word, name.startsWith(word), name.includes(word), type.doc.toLowerCase().includes(word)].indexOf(true);
  };
  return (store.project?.types ?? []).filter((type) => canUse(type.mod) && rank(type) >= 0)
    .sort((a, b) => rank(a) - rank(b) || (word ? a.name.length - b.name.length : 0) || a.name.localeCompare(b.name));
}
