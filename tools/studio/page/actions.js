// What buttons, keys and clicks ask for.

import { post } from "./api.js";
import { toastError } from "./dom.js";
import { store, update } from "./store.js";
import { findNode } from "./tree-model.js";

/** @param {import("./protocol").Control} request */
export async function control(request) {
  if (store.project?.source !== "host") return;
  try {
    const clock = await post("control", request);
    if (store.state) update({ state: { ...store.state, clock } });
  } catch (error) {
    toastError(error);
  }
}

export function togglePause() {
  const paused = !store.state?.clock.paused;
  if (!paused) update({ frame: null });
  void control({ paused });
}

/**
 * Moves through the history, or from its end runs the host on.
 * @param {number} frames negative goes back
 */
export function step(frames) {
  const clock = store.state?.clock;
  if (!clock) return;
  if (store.frame === null && frames > 0) return void control({ paused: true, step: frames });
  const frame = Math.max((store.frame ?? clock.frame) + frames, clock.oldest);
  update({ frame: frame < clock.frame ? frame : null });
}

/** @param {string | null} path in the drawn tree */
export function hasBreakpoint(path) {
  return store.state?.breakpoints.some((point) => isAt(point, path)) ?? false;
}

/** @type {(point: import("./protocol").Breakpoint, path: string | null) => boolean} */
const isAt = ({ agent, place }, path) => agent === store.agent && place?.tree === store.tree?.id && place?.node === path;

/** @param {string | null} path in the drawn tree */
export function toggleBreakpoint(path) {
  const { state, tree, agent, project } = store;
  if (!state || !tree || path === null || project?.source !== "host") return;
  const others = state.breakpoints.filter((point) => !isAt(point, path));
  void setBreakpoints(hasBreakpoint(path) ? others : [...others, { agent, place: { tree: tree.id, node: path } }]);
}

/** @param {import("./protocol").Breakpoint[]} wanted */
export async function setBreakpoints(wanted) {
  try {
    const breakpoints = await post("breakpoints", wanted);
    if (store.state) update({ state: { ...store.state, breakpoints } });
  } catch (error) {
    toastError(error);
  }
}

/**
 * @param {string} treeID
 * @param {string[]} trail
 * @param {string | null} selected
 */
export function openTree(treeID, trail = [], selected = null) {
  update({ treeID, trail, selected });
}

/** @param {string | null} path of a task that runs a tree */
export function enterSubtree(path) {
  const subtree = findNode(store.tree, path)?.node.subtree;
  if (subtree && store.tree) openTree(subtree, [...store.trail, store.tree.id]);
}

export function leaveSubtree() {
  const caller = store.trail.at(-1);
  if (caller) openTree(caller, store.trail.slice(0, -1));
}

/** The trees that the agent is in, outermost first. */
function runningTrees() {
  return [...new Set(store.state?.active.map((place) => place.tree))];
}

/** @param {import("./protocol").Place} place */
export function openPlace({ tree, node }) {
  if (tree === store.treeID) return update({ selected: node });
  openTree(tree, trailTo(tree), node);
}

/** @param {string} tree */
export function trailTo(tree) {
  const way = [store.trail, runningTrees()].find((trees) => trees.includes(tree));
  const own = store.state?.agent?.tree;
  return way?.slice(0, way.indexOf(tree)) ?? (own && own !== tree ? [own] : []);
}

/**
 * Shows an agent as it is now, and one of its nodes.
 * @param {number} agent
 * @param {import("./protocol").Place} [place]
 */
export function openPlaceOf(agent, place) {
  update({ agent, frame: null, ...(place && { treeID: place.tree, trail: [], selected: place.node, keepTree: true }) });
}

/** @param {"watch" | "edit"} mode */
export function setMode(mode) {
  if (mode === "watch" || store.project?.editable) update({ mode });
}
