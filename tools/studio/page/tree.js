// The tree view. A tree is drawn once; each poll then changes only the classes and texts that differ.

import { enterSubtree, toggleBreakpoint } from "./actions.js";
import { el, setText } from "./dom.js";
import { bindKeys } from "./keyboard.js";
import { store, subscribe, update } from "./store.js";
import { mount as mountBar } from "./tree-bar.js";
import { Camera } from "./tree-camera.js";
import { acceptDrags } from "./tree-drag.js";
import { draw } from "./tree-drawing.js";
import { abortableBy, branchOf, neighbour } from "./tree-model.js";

const canvas = el("div", { class: "tree-canvas" });
let drawing = draw(canvas, null, false);
/** @type {Camera} */
let camera;
/** The elements that have each class. @type {Map<string, Set<Element>>} */
const marked = new Map();
/** The running branch that the camera last went to. @type {import("./tree-drawing.js").Stack | undefined} */
let followed;
/** The tree that the camera was last fitted to. @type {string | undefined} */
let fitted;

/**
 * @param {HTMLElement} frame
 * @param {HTMLElement} bar
 */
export function mount(frame, bar) {
  const empty = el("p", { class: "tree-empty" }, "There is no tree to show.");
  frame.append(canvas, empty);
  camera = new Camera(frame, canvas, () => update({ follow: false }));
  acceptDrags(frame, canvas, camera, () => drawing);
  mountBar(bar, { fit: () => camera.fit(drawing.bounds), zoom: (factor) => camera.zoom(factor) });
  frame.addEventListener("click", onClick);
  // Pressing on a node sends the field that was being typed, and the redraw can swallow the click.
  frame.addEventListener("pointerup", (event) => {
    if (store.mode === "edit" && event.button === 0 && !camera.panned && pathAt(event)) update({ selected: pathAt(event) });
  });
  frame.addEventListener("dblclick", (event) => enterSubtree(pathAt(event)));
  bindArrows();

  subscribe(["tree", "project"], () => (empty.hidden = !store.project || Boolean(store.tree?.root)));
  subscribe(["tree", "mode"], redraw);
  subscribe(["state"], () => showState(true));
  subscribe(["selected"], showSelection);
  subscribe(["follow"], () => {
    followed = undefined;
    if (store.follow) camera.makeReadable();
    showState(true);
  });
  new ResizeObserver(() => {
    if (store.follow) refit();
  }).observe(frame);
}

/** @param {Event} event */
function pathAt({ target }) {
  return (target instanceof Element && target.closest("[data-path]")?.getAttribute("data-path")) || null;
}

/** @param {MouseEvent} event */
function onClick(event) {
  if (camera.panned && event.isTrusted) return;
  const path = pathAt(event);
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (button?.matches(".node-break")) toggleBreakpoint(path);
  else if (button?.matches(".node-enter")) enterSubtree(path);
  else if (path !== null || event.target === event.currentTarget) update({ selected: path });
}

function bindArrows() {
  const directions = /** @type {const} */ ({ "↑": "up", "↓": "down", "←": "left", "→": "right" });
  bindKeys("Tree", Object.keys(directions), "Select a neighbour", (key) => {
    const next = neighbour(store.tree, store.selected, directions[/** @type {keyof typeof directions} */ (key)]);
    if (next) update({ selected: next.path });
  });
  bindKeys("Tree", ["Escape"], "Select nothing", () => update({ selected: null }));
}

function redraw() {
  drawing = draw(canvas, store.tree?.root ?? null, store.mode === "edit");
  followed = undefined;
  if (store.tree?.id !== fitted) refit();
  fitted = store.tree?.id;
  showState(false);
  showSelection();
}

function refit() {
  const root = drawing.stacks.get(store.tree?.root?.path ?? "")?.box;
  if (!root) return;
  camera.fit(drawing.bounds, { readable: true, centre: root.x + root.width / 2 });
  followed = undefined;
  showState(false);
  revealSelection(false);
}

/** @param {boolean} glide */
function showState(glide) {
  const state = store.mode === "watch" ? store.state : null;
  /** @type {<T extends import("./protocol").Place>(places: T[] | undefined) => T[]} */
  const here = (places) => (places ?? []).filter((place) => place.tree === store.tree?.id);
  /** @param {import("./protocol").Place[] | undefined} places */
  const partsAt = (places) => here(places).flatMap((place) => drawing.parts.get(place.node) ?? []);

  const running = here(state?.active).flatMap((place) => drawing.stacks.get(place.node) ?? []);
  const lit = mark("active", [...partsAt(state?.active), ...running.flatMap((stack) => [stack.element, stack.edge])]);
  // Siblings' edges overlap, so a lit one must be drawn last.
  for (const edge of lit) if (edge instanceof SVGElement) edge.parentNode?.append(edge);
  mark("live", partsAt(state?.live));
  mark("breakpoint", partsAt(state?.breakpoints.flatMap((point) => (point.agent === store.agent && point.place) || [])));

  const texts = new Map(here(state?.shows).map((show) => [show.node, show.text.split("\n", 1)[0]]));
  for (const [path, element] of drawing.shows) setText(element, texts.get(path) ?? "");

  // While a node is selected its reader decides what is in sight.
  const task = running.find((stack) => stack.node.kind === "task");
  if (!store.follow || store.selected !== null || !task || task === followed) return;
  followed = task;
  camera.reveal(task.box, drawing.bounds, glide);
}

function showSelection() {
  const part = drawing.parts.get(store.selected ?? "");
  mark("selected", part ? [part] : []);
  mark("abortable", abortableBy(store.tree, store.selected).flatMap((path) => drawing.parts.get(path) ?? []));
  followed = undefined;
  revealSelection(true);
}

/** @param {boolean} glide */
function revealSelection(glide) {
  const stack = drawing.stacks.get(branchOf(store.tree, store.selected)?.node.path ?? "");
  if (stack) camera.reveal(stack.box, drawing.bounds, glide);
}

/**
 * Gives a class to these elements and no others, and returns those that lacked it.
 * @param {string} name
 * @param {Element[]} elements
 */
function mark(name, elements) {
  const [before, now] = [marked.get(name) ?? new Set(), new Set(elements)];
  const added = elements.filter((element) => !before.has(element));
  for (const element of before) if (!now.has(element)) element.classList.remove(name);
  for (const element of added) element.classList.add(name);
  marked.set(name, now);
  return added;
}
