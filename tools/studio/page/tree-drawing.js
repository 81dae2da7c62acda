// Keeps elements for the stacks that are in view, so that the work of a frame follows the window and not the tree.

import { el, setText, svg } from "./dom.js";
import { drawCard } from "./tree-card.js";
import { edgeTo, portOf, stacksIn } from "./tree-layout.js";

/** @typedef {import("./tree-layout.js").Box} Box */
/** @typedef {import("./tree-layout.js").Layout} Layout */
/** @typedef {import("./tree-layout.js").Stack} Stack */
/**
 * What is marked on the nodes, by path. The names of the sets are also classes.
 * @typedef {object} Marks
 * @property {Set<string>} active
 * @property {Set<string>} live
 * @property {Set<string>} breakpoint
 * @property {Set<string>} selected
 * @property {Set<string>} abortable
 * @property {Set<string>} match
 * @property {Map<string, string>} shows run-time descriptions
 * @property {Stack[]} matching the stacks that show or hide a match, in order
 * @property {Set<Stack>} hidingMatch
 */
/** @typedef {{element: HTMLElement, cards: HTMLElement[], fold: HTMLElement | null}} Drawn */

const markClasses = /** @type {const} */ (["active", "live", "breakpoint", "selected", "abortable", "match"]);
/** How far beyond the view stacks are drawn, and how far below its top a compact parent stays. */
const [overscan, stickyGap] = [80, 8];

export class Drawing {
  /** @type {Map<Stack, Drawn>} */
  #drawn = new Map();
  #edges = { displaced: svg("path", { class: "displaced" }), plain: svg("path"), active: svg("path", { class: "active" }) };
  #canvas;

  /** @param {HTMLElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    canvas.append(svg("svg", { class: "edges" }, Object.values(this.#edges)));
  }

  /**
   * @param {Layout} layout
   * @param {Marks} marks
   * @param {Box | null} view null draws nothing
   * @param {{whole: boolean, dragged?: Stack}} keep what has elements even out of view; a drag ends if it loses its element
   */
  show(layout, marks, view, { whole, dragged }) {
    const area = view && { x: view.x - overscan, y: view.y - overscan, width: view.width + 2 * overscan, height: view.height + 2 * overscan };
    const stacks = area ? stacksIn(layout, whole ? layout.bounds : area) : [];
    if (view && layout.look.compact) for (const stack of stacks) slide(stack, view.y + stickyGap);
    const wanted = new Set(dragged ? [...stacks, dragged] : stacks);
    for (const [stack, { element }] of this.#drawn) {
      if (wanted.has(stack)) continue;
      element.remove();
      this.#drawn.delete(stack);
    }
    for (const stack of stacks) {
      let drawn = this.#drawn.get(stack);
      if (!drawn) {
        this.#drawn.set(stack, (drawn = drawStack(stack, layout)));
        this.#canvas.append(drawn.element);
      }
      markStack(stack, drawn, marks);
    }

    // The lines to a first and a last child pass through the view even if they end outside it.
    const ends = new Set([...stacks, ...stacks.flatMap(({ children }) => [...children.slice(0, 1), ...children.slice(-1)])]);
    const lines = {
      displaced: [...ends].filter((stack) => stack.displaced),
      plain: [...ends].filter((stack) => !stack.displaced),
      active: view ? [...marks.active].flatMap((path) => layout.byKey.get(path) ?? []) : [],
    };
    for (const name of /** @type {const} */ (["displaced", "plain", "active"])) {
      const path = lines[name].map((stack) => edgeTo(stack, layout.look)).join("");
      if (this.#edges[name].getAttribute("d") !== path) this.#edges[name].setAttribute("d", path);
    }
  }
}

/**
 * Moves a compact parent down its branch, so that it stays beside the children that are in view.
 * @type {(stack: Stack, top: number) => void}
 */
function slide({ box, start, end, children }, top) {
  if (children.length > 0) box.y = Math.round(Math.max(start, Math.min(top, end - box.height - 3)));
}

/** @type {(stack: Stack, layout: Layout) => Drawn} */
function drawStack(stack, { look }) {
  const { box, hidden, node } = stack;
  const cards = stack.cards.map((card) => drawCard(card, look));
  const faults = stack.displaced ? [] : hidden.flatMap((part) => part.faults ?? []);
  const fold = node.children.length === 0 ? null : el("button", {
    class: "node-fold", tabIndex: -1, "data-fold": stack.key, "aria-expanded": hidden.length === 0, title: hidden.length > 0 ? "Unfold (Z)" : "Fold (Z)",
  }, hidden.length === 0 ? "−" : [
    `+${hidden.length}`,
    el("span", { class: "inside-agent" }, "running"),
    faults.length > 0 && el("span", { class: faults.some((fault) => fault.severity === "error") ? "inside-fault" : "inside-fault warned" }, "fault"),
    el("span", { class: "inside-match" }, "match"),
  ]);
  if (fold && look.compact) fold.style.top = `${portOf(stack) - box.y - 1}px`;
  const element = el("div", { class: stack.displaced ? "stack displaced" : "stack" }, cards, fold);
  Object.assign(element.style, { left: `${box.x}px`, width: `${box.width}px` });
  return { element, cards, fold };
}

/** Touches only what differs. @type {(stack: Stack, drawn: Drawn, marks: Marks) => void} */
function markStack(stack, { element, cards, fold }, marks) {
  if (element.style.top !== `${stack.box.y}px`) element.style.top = `${stack.box.y}px`;
  if (stack.displaced) return;
  element.classList.toggle("active", marks.active.has(stack.key));
  fold?.classList.toggle("hides-match", marks.hidingMatch.has(stack));
  stack.cards.forEach(({ node, displaced, shows }, i) => {
    if (displaced) return;
    for (const name of markClasses) cards[i].classList.toggle(name, marks[name].has(node.path));
    const show = shows && cards[i].querySelector(".node-show");
    if (show) setText(show, marks.shows.get(node.path) ?? "");
  });
}
