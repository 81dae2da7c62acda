// The tree view. A tree is laid out once for each version and fold; a poll or a pan then touches only what is in view.

import { enterSubtree, toggleBreakpoint } from "./actions.js";
import { byID, el } from "./dom.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe, update } from "./store.js";
import { mount as mountBar } from "./tree-bar.js";
import { Camera } from "./tree-camera.js";
import { acceptDrags } from "./tree-drag.js";
import { Drawing } from "./tree-drawing.js";
import { carryFolds, foldAll, isFolded, toggleFold, unfoldAll, unfoldTo } from "./tree-folds.js";
import { makePathBar } from "./tree-follow.js";
import { layOut, stacksIn } from "./tree-layout.js";
import { blockOf, makeMinimap, paintMap } from "./tree-map.js";
import { abortableBy, branchOf, findNode, indexOf, neighbour } from "./tree-model.js";
import { remember, setting } from "./tree-settings.js";

/** @typedef {import("./tree-layout.js").Stack} Stack */
/** @typedef {typeof view} View */

/** A tree of more nodes opens from left to right, and has elements only for what is in view. */
const largeTree = 30;

const canvas = el("div", { class: "tree-canvas" });
const farView = el("canvas", { class: "tree-far" });
const minimap = makeMinimap(() => layout.bounds, (x, y) => {
  update({ follow: false });
  camera.centre(x, y);
});
const drawing = new Drawing(canvas);
let layout = layOut(null, { compact: false, editing: false, mod: null }, () => false);
/** @type {Camera} */
let camera;
/** @type {import("./tree-drawing.js").Marks} */
const marks = {
  active: new Set(), live: new Set(), breakpoint: new Set(), selected: new Set(), abortable: new Set(), match: new Set(),
  shows: new Map(), matching: [], hidingMatch: new Set(),
};
/** The tree that the camera was last fitted to. @type {string | undefined} */
let fitted;
/** The mode that the layout was made for. */
let drawnMode = store.mode;
/** It is chosen when a tree opens, so that it does not change under an edit. */
let compact = false;
/** Whether the running task is to be unfolded as soon as its tree is drawn. */
let unfoldRunning = false;
let paintAsked = false;

/** What the bars can ask of the view. */
const view = {
  /** @param {number} factor */
  zoom: (factor) => camera.zoom(factor),
  fit() {
    update({ follow: false });
    camera.fit();
  },
  turn() {
    if (!store.tree) return;
    remember(`compact ${store.tree.id}`, (compact = !compact));
    arrange();
    refit();
  },
  /** @param {boolean} folded */
  foldAll(folded) {
    if (!store.tree) return;
    (folded ? foldAll : unfoldAll)(store.tree);
    arrange();
    selectWhatShows();
    refit();
  },
  /** A task folds the branch that it is in. */
  foldSelected() {
    const branch = branchOf(store.tree, store.selected);
    const folding = branch?.node.children.length ? branch.node : branch?.parent;
    if (folding) fold(folding.path);
  },
  /** Selects a node and brings it into view, even if it is selected already. @param {string} path */
  show(path) {
    if (!findNode(store.tree, path)) return;
    camera.makeReadable();
    update({ selected: path, follow: false });
    showSelection();
  },
  /** @param {boolean} unfold */
  showRunning(unfold) {
    unfoldRunning = unfold;
    camera.makeReadable();
    showState(true);
  },
  /** @param {string[]} paths in order */
  markMatches(paths) {
    marks.match = new Set(paths);
    placeMatches();
  },
};

/**
 * @param {HTMLElement} frame
 * @param {HTMLElement} bar
 */
export function mount(frame, bar) {
  const empty = el("p", { class: "tree-empty" }, "There is no tree to show.");
  frame.append(farView, canvas, empty, minimap);
  camera = new Camera(frame, askPaint, () => update({ follow: false }));
  acceptDrags(frame, canvas, camera, () => layout);
  mountBar(bar, view);
  frame.after(makePathBar(view));
  frame.addEventListener("click", onClick);
  // Pressing on a node sends the field that was being typed, and the redraw can swallow the click.
  frame.addEventListener("pointerup", (event) => {
    if (store.mode === "edit" && event.button === 0 && !camera.panned && pathAt(event)) update({ selected: pathAt(event) });
  });
  frame.addEventListener("contextmenu", (event) => pathAt(event) && update({ selected: pathAt(event) }));
  frame.addEventListener("dblclick", (event) => enterSubtree(pathAt(event)));
  farView.addEventListener("pointermove", (event) => (farView.title = blockAt(event)?.key ?? ""));
  bindArrows();

  subscribe(["tree", "project"], () => (empty.hidden = !store.project || Boolean(store.tree?.root)));
  subscribe(["tree", "mode"], redraw);
  subscribe(["state"], () => showState(true));
  subscribe(["selected"], showSelection);
  subscribe(["theme", "dragged"], askPaint);
  let width = 0;
  new ResizeObserver(() => {
    // A banner changes only the height, and must not undo a zoom.
    if (store.follow && width !== frame.clientWidth) refit();
    width = frame.clientWidth;
    paint();
  }).observe(frame);
}

/** @param {Event} event */
function pathAt({ target }) {
  return (target instanceof Element && target.closest("[data-path]")?.getAttribute("data-path")) || null;
}

/** @param {MouseEvent} event */
function onClick(event) {
  if (camera.panned && event.isTrusted) return;
  if (event.target === farView) return view.show(blockAt(event)?.key ?? "");
  const path = pathAt(event);
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (button?.dataset.fold !== undefined) fold(button.dataset.fold);
  else if (button?.matches(".node-break")) toggleBreakpoint(path);
  else if (button?.matches(".node-enter")) enterSubtree(path);
  else if (path !== null || event.target === event.currentTarget) update({ selected: path });
}

/** The branch under the pointer, in a tree that is seen from afar. @param {MouseEvent} event */
function blockAt(event) {
  const { x, y } = camera.pointOf(event);
  return stacksIn(layout, { x, y, width: 0, height: 0 }).findLast((found) => {
    const block = blockOf(found, layout);
    return !found.displaced && x >= block.x && y >= block.y;
  });
}

function bindArrows() {
  const directions = /** @type {const} */ ({ "↑": "up", "↓": "down", "←": "left", "→": "right" });
  bindKeys("Tree", Object.keys(directions), "Select a neighbour", (key) => {
    const next = neighbour(store.tree, store.selected, directions[/** @type {keyof typeof directions} */ (key)], compact);
    if (next) update({ selected: next.path });
  });
  bindKeys("Tree", ["Escape"], "Select nothing", () => update({ selected: null }));
}

function redraw() {
  const { tree } = store;
  const opened = tree?.id !== fitted;
  fitted = tree?.id;
  if (tree) carryFolds(tree);
  if (tree && opened) compact = setting(`compact ${tree.id}`, indexOf(tree).size > largeTree);
  const anchor = !opened && drawnMode !== store.mode ? middleTask() : undefined;
  drawnMode = store.mode;
  arrange();
  if (opened) refit();
  else if (anchor) keepInView(anchor);
  showState(false);
  showSelection();
  paint();
}

/** The task that is nearest to the middle of the view. */
function middleTask() {
  const { x, y, width, height } = camera.view;
  /** @param {Stack} stack */
  const distance = ({ box }) => Math.hypot(box.x + box.width / 2 - x - width / 2, box.y + box.height / 2 - y - height / 2);
  const tasks = [...layout.byKey.values()].filter(({ displaced, cards }) => !displaced && cards.some(({ node }) => node.kind === "task"));
  return tasks.sort((a, b) => distance(a) - distance(b))[0];
}

/** The nodes and the frame have other sizes in each mode. @param {Stack} stack of the layout before */
function keepInView({ key, box }) {
  const now = layout.byKey.get(key)?.box ?? box;
  if (camera.subject.large) camera.shift(now.x - box.x, now.y - box.y);
  else camera.fit(layout.root?.box);
  reveal(key, false);
}

function arrange() {
  const { tree, project, mode } = store;
  const mod = tree && (project?.mods?.length ?? 0) > 1 ? tree.id.split(":")[0] : null;
  layout = layOut(tree?.root ?? null, { compact, editing: mode === "edit", mod }, (key, displaced) => tree !== null && isFolded(tree, key, displaced));
  camera.subject = { bounds: layout.bounds, compact, large: indexOf(tree).size > largeTree };
  document.body.dataset.layout = compact ? "compact" : "tall";
  byID("layout").setAttribute("aria-pressed", String(compact));
  placeMatches();
}

/** Folds or unfolds a stack, which stays where it is on the screen. @param {string} key */
function fold(key) {
  const before = layout.byKey.get(key)?.box;
  if (!store.tree || !before) return;
  toggleFold(store.tree, key);
  arrange();
  const after = layout.byKey.get(key)?.box ?? before;
  camera.shift(after.x - before.x, after.y - before.y);
  selectWhatShows();
}

/** @type {(stack: Stack, path: string | null) => boolean} */
const hides = (stack, path) => !stack.cards.some((card) => !card.displaced && card.node.path === path);

/** A selection that is folded away passes to the branch that hides it. */
function selectWhatShows() {
  const stack = layout.stacks.get(store.selected ?? "");
  if (stack && hides(stack, store.selected)) update({ selected: stack.key });
}

function placeMatches() {
  const found = [...marks.match].flatMap((path) => {
    const stack = layout.stacks.get(path);
    return stack ? [{ stack, hidden: hides(stack, path) }] : [];
  });
  marks.matching = [...new Set(found.map(({ stack }) => stack))];
  marks.hidingMatch = new Set(found.filter(({ hidden }) => hidden).map(({ stack }) => stack));
  askPaint();
}

function refit() {
  if (!layout.root) return;
  camera.fit(layout.root.box);
  reveal(store.selected, false);
  showState(false);
}

/** @param {boolean} glide */
function showState(glide) {
  const state = store.mode === "watch" ? store.state : null;
  /** @type {<T extends import("./protocol").Place>(places: T[] | undefined) => T[]} */
  const here = (places) => (places ?? []).filter((place) => place.tree === store.tree?.id);
  /** @param {import("./protocol").Place[] | undefined} places */
  const pathsOf = (places) => new Set(here(places).map((place) => place.node));
  marks.active = pathsOf(state?.active);
  marks.live = pathsOf(state?.live);
  marks.breakpoint = pathsOf(state?.breakpoints.flatMap((point) => (point.agent === store.agent && point.place) || []));
  marks.shows = new Map(here(state?.shows).map((show) => [show.node, show.text.split("\n", 1)[0]]));
  askPaint();

  const task = [...marks.active].find((path) => findNode(store.tree, path)?.node.kind === "task");
  if (!store.follow || !store.tree || store.tree.id !== store.treeID || task === undefined) return;
  if (unfoldRunning && unfoldTo(store.tree, task)) arrange();
  unfoldRunning = false;
  reveal(task, glide);
}

function showSelection() {
  const { tree, selected } = store;
  marks.selected = new Set(selected === null ? [] : [selected]);
  marks.abortable = new Set(abortableBy(tree, selected));
  if (tree && unfoldTo(tree, selected)) arrange();
  if (selected !== null && camera.far) camera.makeReadable();
  if (!store.follow || store.mode === "edit") reveal(selected, true);
  askPaint();
}

/** Brings into view a node, or the branch that it is folded into. @type {(path: string | null, glide: boolean) => void} */
function reveal(path, glide) {
  const stack = layout.stacks.get(path ?? "");
  if (!stack) return;
  // A compact parent slides along its branch. Once that is out of view, its place is at the start again.
  const { y, height } = camera.view;
  const slid = compact && stack.start < y && y + stack.box.height < stack.end && stack.box.height < height;
  camera.reveal(compact ? { ...stack.box, y: slid ? y + 1 : stack.start } : stack.box, glide);
}

function askPaint() {
  if (paintAsked) return;
  paintAsked = true;
  requestAnimationFrame(() => {
    paintAsked = false;
    paint();
  });
}

function paint() {
  const { view: seen, far, subject: { bounds, large } } = camera;
  farView.hidden = !far;
  const allSeen = seen.x <= 1 && seen.y <= 1 && seen.x + seen.width >= bounds.width - 1 && seen.y + seen.height >= bounds.height - 1;
  minimap.hidden = allSeen || !layout.root;
  if (far) paintMap(farView, layout, marks, seen);
  if (!minimap.hidden) paintMap(minimap, layout, marks, bounds, seen);
  canvas.style.transform = camera.transform;
  drawing.show(layout, marks, far ? null : seen, { whole: !large, dragged: layout.stacks.get(store.dragged?.node ?? "") });
}
