// A tree from afar, with each branch as a block: in the minimap, and in the view when its text would be too small.

import { el } from "./dom.js";
import { beginDrawing, shortened } from "./panel.js";
import { firstIndex, stacksIn } from "./tree-layout.js";
import { titleOf } from "./tree-model.js";

/** @typedef {import("./tree-layout.js").Box} Box */
/** @typedef {import("./tree-layout.js").Layout} Layout */
/** @typedef {import("./tree-layout.js").Stack} Stack */
/** @typedef {import("./tree-drawing.js").Marks} Marks */

/** Blocks closer than this many pixels are drawn as one. */
const grainPixels = 3;

/** A stack, stretched along its whole branch. @type {(stack: Stack, layout: Layout) => Box} */
export function blockOf({ box, start, end }, { look }) {
  return look.compact ? { ...box, y: start, height: end - start } : { ...box, x: start, width: end - start };
}

/**
 * Paints a part of a tree over a whole canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {Layout} layout
 * @param {Marks} marks
 * @param {Box} area
 * @param {Box} [view] is outlined; without one, the blocks have names
 */
export function paintMap(canvas, layout, marks, area, view) {
  const surface = beginDrawing(canvas);
  if (!surface) return;
  const { pen, colour } = surface;
  const { compact } = layout.look;
  const [scaleX, scaleY] = [surface.width / area.width, surface.height / area.height];
  const grain = grainPixels / (compact ? scaleY : scaleX);
  /** @type {(box: Box, least: number) => [number, number, number, number]} */
  const pixels = ({ x, y, width, height }, least) =>
    [(x - area.x) * scaleX, (y - area.y) * scaleY, Math.max(width * scaleX - 1, least), Math.max(height * scaleY - 1, least)];

  const stacks = stacksIn(layout, area, grain);
  for (const stack of stacks) {
    pen.fillStyle = colour(stack.node.kind);
    pen.globalAlpha = stack.displaced ? 0.1 : 0.35;
    pen.fillRect(...pixels(blockOf(stack, layout), 2));
  }
  /** @type {(marked: Stack[], name: string) => void} */
  const highlight = (marked, name) => {
    pen.fillStyle = colour(name);
    for (const stack of marked) {
      pen.globalAlpha = stack.children.length > 0 || !view ? 0.55 : 1;
      pen.fillRect(...pixels(stack.children.length > 0 && name !== "active" ? stack.box : blockOf(stack, layout), 3));
    }
  };
  highlight([...marks.active].flatMap((path) => layout.byKey.get(path) ?? []), "active");
  highlight(thinned(marks.matching, grain), "match");
  highlight(thinned(layout.faulty, grain), "failed");
  highlight([...marks.selected].flatMap((path) => layout.stacks.get(path) ?? []), "text");
  pen.globalAlpha = 1;

  if (view) {
    const [x, y, width, height] = pixels(view, 4);
    const [left, top] = [Math.max(x, 1), Math.max(y, 1)];
    pen.strokeStyle = colour("accent");
    pen.lineWidth = 1.5;
    pen.strokeRect(left, top, Math.min(x + width, surface.width - 1) - left, Math.min(y + height, surface.height - 1) - top);
    return;
  }
  for (const stack of stacks) {
    const [x, y, width, height] = pixels(blockOf(stack, layout), 0);
    if (height < 10 || width < 24) continue;
    const left = Math.max(x, 0) + 3;
    pen.fillStyle = colour(stack.displaced ? "muted" : "text");
    pen.fillText(shortened(pen, titleOf(stack.node), x + width - left + (compact ? 14 : 0)), left, Math.min(Math.max(y, 0) + 8, y + height - 5));
  }
}

/** Of stacks in order, leaves one in each grain. @type {(stacks: Stack[], grain: number) => Stack[]} */
function thinned(stacks, grain) {
  const kept = [];
  for (let i = 0; i < stacks.length;) {
    const next = stacks[i].start + grain;
    kept.push(stacks[i]);
    i = Math.max(i + 1, firstIndex(stacks, ({ start }) => start >= next));
  }
  return kept;
}

/**
 * Makes the minimap, in which a press or a drag moves the view.
 * @param {() => Box} bounds
 * @param {(x: number, y: number) => void} goTo
 */
export function makeMinimap(bounds, goTo) {
  const canvas = el("canvas", { id: "minimap", title: "The whole tree. Press or drag to move the view." });
  /** @param {PointerEvent} event */
  const point = (event) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    /** @type {(part: number) => number} */
    const within = (part) => Math.min(Math.max(part, 0), 1);
    goTo(within((event.clientX - left) / width) * bounds().width, within((event.clientY - top) / height) * bounds().height);
  };
  canvas.addEventListener("pointerdown", (event) => {
    event.stopPropagation();
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    point(event);
  });
  canvas.addEventListener("pointermove", (event) => canvas.hasPointerCapture(event.pointerId) && point(event));
  return canvas;
}
