// The bar above the tree: the way into it, the tree picker, the search, and the buttons of the view and the panels.

import { enterSubtree, leaveSubtree, openTree } from "./actions.js";
import { el, fill } from "./dom.js";
import { toolButton } from "./icons.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe } from "./store.js";
import { shortName } from "./tree-model.js";
import { makeSearch } from "./tree-search.js";
import { remember, setting } from "./tree-settings.js";

const zoomStep = 1.25;

/**
 * @param {HTMLElement} element
 * @param {import("./tree.js").View} view
 */
export function mount(element, view) {
  const crumbs = el("span", { id: "breadcrumb" });
  element.append(crumbs, treePicker(), el("span", { class: "spacer" }), makeSearch(view),
    el("span", { class: "button-group" },
      toolButton("fold-all", "fold", "Fold all branches (Shift+Z)", () => view.foldAll(true)),
      toolButton("unfold-all", "unfold", "Unfold all branches (Shift+X)", () => view.foldAll(false)),
      toolButton("layout", "layout", "Left to right, or top down (V)", view.turn)),
    el("span", { class: "button-group" },
      toolButton("zoom-out", "minus", "Zoom out (-)", () => view.zoom(1 / zoomStep)),
      toolButton("zoom-in", "plus", "Zoom in (+)", () => view.zoom(zoomStep)),
      toolButton("fit", "fit", "Show the whole tree (F)", view.fit)),
    panelButtons());

  subscribe(["trail"], ({ trail }) => fill(crumbs, trail.flatMap((id, depth) => [
    el("button", { class: "link", title: id, onclick: () => openTree(id, trail.slice(0, depth)) }, shortName(id)), "›",
  ])));

  bindKeys("Tree", ["Enter"], "Open the selected subtree", () => enterSubtree(store.selected));
  bindKeys("Tree", ["U"], "Up to the calling tree", leaveSubtree);
  bindKeys("Tree", ["Z"], "Fold or unfold the branch", view.foldSelected);
  bindKeys("Tree", ["Shift+Z", "Shift+X"], "Fold all, or unfold all", (key) => view.foldAll(key === "Shift+Z"));
  bindKeys("Tree", ["V"], "Left to right, or top down", view.turn);
  bindKeys("Tree", ["F"], "Show the whole tree", view.fit);
  bindKeys("Tree", ["+", "=", "-"], "Zoom in or out", (key) => view.zoom(key === "-" ? 1 / zoomStep : zoomStep));
}

function treePicker() {
  const picker = el("select", { id: "tree-picker", "aria-label": "Tree", onchange: () => {
    openTree(picker.value);
    picker.blur();
  } });
  let listed = "";
  subscribe(["project", "draft", "mode", "treeID"], ({ project, draft, mode, treeID }) => {
    const trees = (mode === "edit" && draft?.trees) || project?.trees || [];
    if (listed !== trees.join("\n")) fill(picker, trees.map((id) => el("option", { value: id }, id)));
    listed = trees.join("\n");
    picker.value = treeID ?? "";
  });
  return picker;
}

function panelButtons() {
  const sides = /** @type {const} */ (["left", "bottom", "right"]);
  const buttons = sides.map((side, i) => {
    const apply = () => {
      button.setAttribute("aria-expanded", String(setting(side, true)));
      document.body.classList.toggle(`no-${side}`, !setting(side, true));
    };
    const toggle = () => {
      remember(side, !setting(side, true));
      apply();
    };
    const button = toolButton(`toggle-${side}`, side, `Show or hide the ${side} panel (${i + 1})`, toggle);
    apply();
    return button;
  });
  bindKeys("Page", ["1", "2", "3"], "Left, bottom or right panel", (key) => buttons[Number(key) - 1].click());
  return el("span", { class: "button-group" }, buttons);
}
