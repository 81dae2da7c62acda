// Chooses the piece of a game's own world to draw, since such a world has no edges.

/** @typedef {import("./protocol").Arena} Arena */
/** @typedef {import("./protocol").Point} Point */

/** In metres: the least width that is shown, and how far from the watched agent an actor still counts. */
const [leastSide, farthest] = [12, 500];
const mostCells = 96;
/** The height of a piece, for a width of 1. */
const shape = 0.75;

/**
 * Keeps the last piece while it holds everyone and is not much too large, so that the map stands still.
 * @param {Arena | null} last
 * @param {import("./protocol").Scene} scene
 * @param {number} watched
 * @returns {Arena | null} without rows, if it is a new piece
 */
export function extentOf(last, { actors, alone }, watched) {
  const centre = actors.find((actor) => actor.agent === watched) ?? actors[0];
  if (!centre) return last;
  const points = actors.map(({ at }) => at).filter(([x, y]) => Math.hypot(x - centre.at[0], y - centre.at[1]) <= farthest);
  const [across, down] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    return { low: Math.min(...values), high: Math.max(...values) };
  });
  const margin = 0.15 * Math.max(leastSide, across.high - across.low, down.high - down.low);
  const width = Math.max(leastSide, across.high - across.low + 2 * margin, (down.high - down.low + 2 * margin) / shape);
  const height = width * shape;
  if (last?.corner) {
    const [left, top] = last.corner;
    const holds = across.low >= left && across.high <= left + last.width && down.low >= top && down.high <= top + last.height;
    if (holds && (alone || last.width <= 4 * width)) return last;
  }
  // Cells of a power of two, on multiples of their size, meet the edges of a world's tiles.
  const cell = 2 ** Math.ceil(Math.log2(width / mostCells));
  const snapped = (/** @type {number} */ metres) => Math.ceil(metres / cell) * cell;
  /** @type {Point} */
  const corner = [snapped((across.low + across.high - width) / 2), snapped((down.low + down.high - height) / 2)];
  return { corner, width: snapped(width), height: snapped(height), cell, rows: [] };
}
