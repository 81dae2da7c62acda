// Searches the drawn tree's names, types, keys and arguments.

import { el, setText } from "./dom.js";
import { toolButton } from "./icons.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe } from "./store.js";
import { nodesIn } from "./tree-model.js";

/** @typedef {import("./protocol").TreeNode} TreeNode */

/** @type {WeakMap<TreeNode, {path: string, text: string}[]>} */
const texts = new WeakMap();

/** Every node under a root, in the order in which they are drawn. @param {TreeNode} root */
function textsOf(root) {
  const known = texts.get(root) ?? nodesIn(root).map(({ path, name, type, subtree, lines }) => ({
    // Nodes show "key: value" for TOML's `key = "value"`, and either may be typed.
    path, text: [name, type, subtree, ...lines, ...lines.map((line) => line.replace(" = ", ": ").replaceAll('"', ""))].join("\n").toLowerCase(),
  }));
  texts.set(root, known);
  return known;
}

/** @param {{markMatches: (paths: string[]) => void, show: (path: string) => void}} view */
export function makeSearch(view) {
  /** @type {string[]} */
  let matches = [];
  const count = el("output", { id: "tree-matches" });
  const input = el("input", {
    id: "tree-search", placeholder: "Find a node (/)", "aria-label": "Find names, types, keys and arguments in this tree",
    autocomplete: "off", spellcheck: false, oninput: search, onkeydown: onKey,
  });
  const buttons = [
    toolButton("previous-match", "up", "Previous match (Shift+Enter)", () => go(-1)),
    toolButton("next-match", "down", "Next match (Enter)", () => go(1)),
  ];

  function search() {
    const wanted = input.value.trim().toLowerCase();
    const root = store.tree?.root;
    matches = wanted && root ? textsOf(root).filter(({ text }) => text.includes(wanted)).map(({ path }) => path) : [];
    for (const button of buttons) button.disabled = matches.length === 0;
    view.markMatches(matches);
    showCount();
  }

  function showCount() {
    const at = matches.indexOf(store.selected ?? "");
    const found = at >= 0 ? `${at + 1} of ${matches.length}` : `${matches.length || "none"} found`;
    setText(count, input.value.trim() === "" ? "" : found);
  }

  /** Goes on from the selected node, and round at the ends. @param {1 | -1} step */
  function go(step) {
    if (matches.length === 0 || !store.tree?.root) return;
    const order = textsOf(store.tree.root).map(({ path }) => path);
    if (step < 0) order.reverse();
    const [found, from] = [new Set(matches), order.indexOf(store.selected ?? "")];
    view.show(order.find((path, i) => i > from && found.has(path)) ?? matches[step < 0 ? matches.length - 1 : 0]);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.key === "Enter") go(event.shiftKey ? -1 : 1);
    else if (event.key === "Escape") {
      input.value = "";
      input.blur();
      search();
    } else return;
    event.preventDefault();
  }

  subscribe(["tree"], search);
  subscribe(["selected"], showCount);
  bindKeys("Tree", ["/", "Ctrl+F"], "Find a node", () => {
    input.focus();
    input.select();
  });
  bindKeys("Tree", ["F3", "Shift+F3"], "Next or previous match", (key) => go(key === "F3" ? 1 : -1));
  return el("span", { class: "tree-search", role: "search" }, input, count, buttons);
}
