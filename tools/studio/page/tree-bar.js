// The bar above the tree: the way into it, the tree picker, and the view's buttons.

import { enterSubtree, leaveSubtree, openRunningTask, openTree } from "./actions.js";
import { el, fill } from "./dom.js";
import { toolButton } from "./icons.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe, update } from "./store.js";
import { shortName } from "./tree-model.js";

const zoomStep = 1.25;

/**
 * @param {HTMLElement} element
 * @param {{fit: () => void, zoom: (factor: number) => void}} view
 */
export function mount(element, view) {
  const toggleFollow = () => update({ follow: !store.follow });
  const fit = () => {
    update({ follow: false });
    view.fit();
  };
  const crumbs = el("span", { id: "breadcrumb" });
  const picker = el("select", { id: "tree-picker", "aria-label": "Tree", onchange: () => {
    openTree(picker.value);
    picker.blur();
  } });
  const follow = toolButton("follow", "target", "Keep the running task in sight (L)", toggleFollow, "Follow");
  const running = toolButton("running-task", "descend", "Open the subtree of the running task (R)", openRunningTask, "Running task");
  for (const button of [follow, running]) button.classList.add("watch-only");
  element.append(crumbs, picker, el("span", { class: "spacer" }), running, follow, el("span", { class: "button-group" },
    toolButton("zoom-out", "minus", "Zoom out (-)", () => view.zoom(1 / zoomStep)),
    toolButton("zoom-in", "plus", "Zoom in (+)", () => view.zoom(zoomStep)),
    toolButton("fit", "fit", "Show the whole tree (F)", fit)));

  subscribe(["project"], ({ project }) => fill(picker, (project?.trees ?? []).map((id) => el("option", { value: id }, id))));
  subscribe(["project", "treeID"], ({ treeID }) => (picker.value = treeID ?? ""));
  subscribe(["follow"], () => follow.setAttribute("aria-pressed", String(store.follow)));
  subscribe(["trail"], ({ trail }) => fill(crumbs, trail.flatMap((id, depth) => [
    el("button", { class: "link", title: id, onclick: () => openTree(id, trail.slice(0, depth)) }, shortName(id)), "›",
  ])));

  bindKeys("Tree", ["Enter"], "Open the selected subtree", () => enterSubtree(store.selected));
  bindKeys("Tree", ["U"], "Up to the calling tree", leaveSubtree);
  bindKeys("Tree", ["R"], "Go to the running task", openRunningTask, "watch");
  bindKeys("Tree", ["L"], "Follow the running task", toggleFollow, "watch");
  bindKeys("Tree", ["F"], "Show the whole tree", fit);
  bindKeys("Tree", ["+", "=", "-"], "Zoom in or out", (key) => view.zoom(key === "-" ? 1 / zoomStep : zoomStep));
}
