// The menu that makes, extends, renames and deletes trees.

import { el } from "./dom.js";
import { ask, menuBelow, nameOf, sees } from "./editor-ask.js";
import { modOf, workingMod } from "./editor-mod.js";
import { store } from "./store.js";

const needsRestart = "If agents have it as their own tree, the game keeps the old trees until you restart the run, and a saved game loses those agents.";

/** @param {HTMLElement} place */
export function mount(place) {
  const button = el("button", { id: "tree-menu", class: "tool", title: "Make, extend, rename or delete a tree", "aria-haspopup": "menu" }, "Tree…");
  button.addEventListener("click", () => {
    const [id, mod] = [store.treeID ?? "", workingMod()];
    const foreign = modOf(id) !== mod && `It belongs to ${modOf(id)}, and you work in ${mod}.`;
    menuBelow(button, [
      { label: "New tree…", action: () => newTree() },
      { label: "Extend this tree…", action: () => newTree(id), refusal: !sees(mod, modOf(id)) && `${mod} does not depend on ${modOf(id)}.` },
      { label: "Rename…", action: () => renameTree(id), refusal: foreign },
      { label: "Delete…", action: () => deleteTree(id), refusal: foreign },
    ]);
  });
  place.append(button);
}

/** @param {string} [chosen] the tree to extend */
function newTree(chosen) {
  const mod = workingMod();
  ask({
    title: `New tree in ${mod}`, verb: "Create", name: "",
    base: { label: "Extends", none: "nothing", ids: (store.draft?.trees ?? []).filter((id) => sees(mod, modOf(id))), chosen },
    about: "A tree that extends another follows it, and keeps only your changes.",
    edit: (name, base) => ({ op: "new-tree", name, extends: base }),
  });
}

/** @param {string} id */
function renameTree(id) {
  ask({
    title: `Rename ${id}`, verb: "Rename", name: nameOf(id),
    about: `The trees, patches and scenes that use it follow; Lua and the game's code do not. ${needsRestart}`,
    edit: (to) => ({ op: "rename-tree", to }),
  });
}

/** @param {string} id */
function deleteTree(id) {
  ask({
    title: `Delete ${id}?`, verb: "Delete",
    about: `Its file is deleted when you save. ${needsRestart}`,
    edit: () => ({ op: "delete-tree" }),
  });
}
