// The searchable list of node types.

import { el, fill } from "./dom.js";
import { addAtSelection } from "./editor-draft.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe, update } from "./store.js";

/** @typedef {import("./protocol").NodeType} NodeType */

const headings = { composite: "Composites", task: "Tasks", decorator: "Decorators", service: "Services" };

/** @param {HTMLElement} element */
export function mount(element) {
  const list = el("div", { class: "palette-list" });
  const search = el("input", { id: "palette-search", type: "search", placeholder: "Search types (A)", "aria-label": "Search node types" });
  element.append(el("h2", null, "Add a node"), search, list,
    el("p", { class: "hint" }, "Click to add at the selection, or drag onto the tree."));

  const render = () => {
    const found = matches(search.value);
    if (search.value.trim()) return fill(list, found.map(item), found.length === 0 && el("p", { class: "hint" }, "No type matches."));
    fill(list, Object.entries(headings).flatMap(([kind, heading]) => [
      el("h2", null, heading), ...found.filter((type) => type.kind === kind).map(item),
    ]));
  };
  search.addEventListener("input", render);
  search.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter" && key !== "Escape") return;
    const [best] = matches(search.value);
    if (key === "Enter" && search.value.trim() && best) void addAtSelection(best);
    search.value = "";
    search.blur();
    render();
  });
  subscribe(["project"], render);
  bindKeys("Edit", ["A"], "Search types; Enter adds the first", () => search.focus(), "edit");
}

/**
 * The types that match, best first: by whole name, start of name, part of name, then description.
 * @param {string} query
 */
function matches(query) {
  const word = query.trim().toLowerCase();
  /** @param {NodeType} type */
  const rank = (type) => {
    const name = type.name.toLowerCase();
    return [name === word, name.startsWith(word), name.includes(word), type.doc.toLowerCase().includes(word)].indexOf(true);
  };
  return (store.project?.types ?? []).filter((type) => rank(type) >= 0).sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
}

/** @param {NodeType} type */
function item(type) {
  return el("button", {
    class: "palette-item",
    "data-type": type.name,
    "data-kind": type.kind,
    title: `${type.name} (${type.kind})\n${type.doc}`,
    draggable: true,
    onclick: () => addAtSelection(type),
    ondragstart: (/** @type {DragEvent} */ event) => {
      event.dataTransfer?.setData("application/x-btlua-type", type.name);
      update({ dragged: { kind: type.kind, type: type.name } });
    },
  }, el("span", null, type.name), type.script && el("small", null, "Lua"));
}
