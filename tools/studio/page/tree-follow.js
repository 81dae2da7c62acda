// The strip under the tree: the active path written out, and Follow, which is lit only while it follows.

import { openPlace, openTree } from "./actions.js";
import { el, fill } from "./dom.js";
import { toolButton } from "./icons.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe, update } from "./store.js";
import { shortName } from "./tree-model.js";

/** @typedef {import("./protocol").Place} Place */

/** While Follow goes in and out of subtrees: the tree that it last opened, and for whom. @type {{tree: string | null, agent?: number} | null} */
let led = null;

/** @param {{show: (path: string) => void, showRunning: (unfold: boolean) => void}} view */
export function makePathBar(view) {
  /** @param {boolean} intoSubtrees */
  const startFollowing = (intoSubtrees) => {
    led = intoSubtrees ? { tree: store.treeID, agent: store.state?.agent?.id } : null;
    update({ follow: true });
    keepUp();
  };
  const toggle = () => {
    if (store.follow) return update({ follow: false });
    startFollowing(store.treeID !== store.state?.agent?.tree);
    view.showRunning(false);
  };
  const goToTask = () => {
    update({ selected: null });
    startFollowing(true);
    view.showRunning(true);
  };
  const follow = toolButton("follow", "target", "Keep the running task in sight (L)", toggle, "Follow");
  const running = toolButton("running-task", "descend", "Follow the running task into subtrees (R)", goToTask, "Running task");
  const crumbs = el("ol", { id: "active-path", "aria-label": "Active path" });

  let shown = "";
  subscribe(["state"], ({ state }) => {
    const now = JSON.stringify([state?.active, state?.agent?.state]);
    if (now === shown) return;
    shown = now;
    const places = state?.active ?? [];
    fill(crumbs, places.map((place, i) => crumb(place, places[i - 1], view.show)));
    const none = state?.agent?.state === "unknown" ? "What ran is not known." : "No task is running.";
    if (places.length === 0 && state?.agent) fill(crumbs, el("li", { class: "hint" }, none));
    crumbs.scrollLeft = crumbs.scrollWidth;
  });
  subscribe(["follow"], () => follow.setAttribute("aria-pressed", String(store.follow)));
  subscribe(["selected"], ({ selected }) => selected !== null && update({ follow: false }));
  // A new agent's state comes just before its tree is opened, so this waits for both.
  subscribe(["state", "treeID", "mode"], () => queueMicrotask(keepUp));
  bindKeys("Tree", ["R"], "Follow into subtrees", goToTask, "watch");
  bindKeys("Tree", ["L"], "Follow the running task", toggle, "watch");
  return el("div", { id: "path-bar", class: "watch-only" }, crumbs, running, follow);
}

/** Opens the tree that Follow must show, or puts Follow out if the user has opened another. */
function keepUp() {
  const agent = store.state?.agent;
  if (!store.follow || store.mode !== "watch" || !agent || !store.treeID) return;
  if (led && led.tree !== store.treeID && led.agent === agent.id) led = null;
  if (!led) return update({ follow: store.treeID === agent.tree });
  const trail = [...new Set(store.state?.active.map((place) => place.tree))];
  const tree = trail.pop() ?? store.treeID;
  led = { tree, agent: agent.id };
  if (tree !== store.treeID) openTree(tree, trail);
}

/** @type {(place: Place, before: Place | undefined, show: (path: string) => void) => HTMLElement} */
function crumb(place, before, show) {
  const entered = before !== undefined && before.tree !== place.tree;
  // A parallel's second task does not lie under the first.
  const beside = before !== undefined && !entered && !place.node.startsWith(`${before.node}/`);
  const open = () => (place.tree === store.tree?.id ? show(place.node) : openPlace(place));
  return el("li", { class: beside ? "beside" : null },
    entered && el("span", { class: "path-tree", title: place.tree }, shortName(place.tree)),
    el("button", { class: "link", title: `${place.tree} ${place.node}`, onclick: open }, place.node.slice(place.node.lastIndexOf("/") + 1)));
}
