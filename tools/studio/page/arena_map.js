// Draws the arena and what is in it.
import { shortened } from "./panel.js";

/** @typedef {import("./protocol").Arena} Arena */
/** @typedef {import("./protocol").Scene} Scene */
/** @typedef {import("./protocol").Point} Point */
/** @typedef {import("./panel.js").Surface} Surface */
/** @typedef {{scale: number, left: number, top: number}} View */

const margin = 6;
/** Half the height of a name, with its outline. */
const halfLine = 7;
const raysOfCone = 360;
/** In a larger crowd, only the watched agent is named. */
const mostNames = 40;
/** Among so few, things are named at any scale. */
const fewNames = 8;
/** The pixels that a cell needs before there is room for scores and for the names of things. */
const roomyCell = 14;

/** @type {(arena: Arena, box: {width: number, height: number}) => View} */
export function fit(arena, { width, height }) {
  const scale = Math.max(1e-6, Math.min((width - 2 * margin) / arena.width, (height - 2 * margin) / arena.height));
  const [x, y] = arena.corner ?? [0, 0];
  return { scale, left: (width - arena.width * scale) / 2 - x * scale, top: (height - arena.height * scale) / 2 - y * scale };
}

/** @type {(view: View, point: Point) => Point} */
export const toScreen = (view, [x, y]) => [view.left + x * view.scale, view.top + y * view.scale];

/** @type {(surface: Surface, view: View, arena: Arena, scene: Scene | undefined, watched: number | null) => void} */
export function drawArena(surface, view, arena, scene, watched) {
  const { pen, colour } = surface;
  const corner = toScreen(view, arena.corner ?? [0, 0]);
  /** @type {[number, number, number, number]} */
  const bounds = [...corner, arena.width * view.scale, arena.height * view.scale];
  pen.fillStyle = colour("bg");
  pen.fillRect(...bounds);
  pen.save();
  pen.beginPath();
  pen.rect(...bounds);
  pen.clip();
  if (scene) drawCones(surface, view, arena, scene);
  pen.translate(...corner);
  pen.scale(arena.cell * view.scale, arena.cell * view.scale);
  pen.fillStyle = colour("muted");
  pen.globalAlpha = 0.55;
  pen.fill(wallsOf(arena));
  pen.restore();
  if (arena.corner) drawScale(surface, view, bounds);
  if (!scene) return;

  const cell = view.scale; // the arena's cells are a metre wide
  const walker = scene.actors.find((actor) => actor.agent === watched);
  drawQuery(surface, view, scene, cell);
  drawPath(surface, view, walker && scene.path.length > 0 ? [walker.at, ...scene.path] : scene.path);
  drawActors(surface, view, scene, cell, watched);
}

/** @type {(surface: Surface, view: View, bounds: number[]) => void} */
function drawScale({ pen, colour }, { scale }, [left, top, width, height]) {
  const most = width / 4 / scale;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find((times) => times * power <= most) ?? 1);
  pen.fillStyle = colour("muted");
  pen.fillRect(left + 5, top + height - 8, metres * scale, 1.5);
  pen.fillText(`${metres} m`, left + 9 + metres * scale, top + height - 8);
}

/** @type {WeakMap<Arena, Path2D>} */
const walls = new WeakMap();

/** @param {Arena} arena */
function wallsOf(arena) {
  const known = walls.get(arena);
  if (known) return known;
  const path = new Path2D();
  arena.rows.forEach((row, y) => {
    for (const run of row.matchAll(/#+/g)) path.rect(run.index, y, run[0].length, 1);
  });
  walls.set(arena, path);
  return path;
}

/** @type {(pen: CanvasRenderingContext2D, at: Point, radius: number) => void} */
function circle(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @type {(surface: Surface, view: View, arena: Arena, scene: Scene) => void} */
function drawCones({ pen, colour }, view, arena, scene) {
  pen.fillStyle = colour("active");
  pen.globalAlpha = 0.28;
  for (const cone of scene.cones) {
    pen.beginPath();
    pen.moveTo(...toScreen(view, cone.at));
    for (let ray = 0; ray <= raysOfCone; ray++) {
      const angle = cone.facing + cone.halfAngle * ((2 * ray) / raysOfCone - 1);
      // In a game's own world, ground that cannot be walked on need not block the view.
      const length = arena.corner ? cone.range : lengthOfRay(arena, cone.at, angle, cone.range);
      pen.lineTo(...toScreen(view, [cone.at[0] + Math.cos(angle) * length, cone.at[1] + Math.sin(angle) * length]));
    }
    pen.fill();
  }
}

/**
 * How far a line of sight goes before a wall, the edge of the map or its range.
 * @type {(arena: Arena, from: Point, angle: number, range: number) => number}
 */
function lengthOfRay({ rows, cell }, [x, y], angle, range) {
  const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
  let [column, row] = [Math.floor(x / cell), Math.floor(y / cell)];
  let length = 0;
  while (length < range && rows[row]?.[column] === ".") {
    const across = dx === 0 ? Infinity : ((column + (dx > 0 ? 1 : 0)) * cell - x) / dx;
    const down = dy === 0 ? Infinity : ((row + (dy > 0 ? 1 : 0)) * cell - y) / dy;
    length = Math.min(across, down, range);
    if (across < down) column += Math.sign(dx);
    else row += Math.sign(dy);
  }
  return length;
}

/** @type {(surface: Surface, view: View, scene: Scene, cell: number) => void} */
function drawQuery({ pen, colour }, view, scene, cell) {
  const items = scene.query?.items ?? [];
  const radius = Math.max(1.5, Math.min(9, cell * 0.42));
  pen.save();
  pen.font = pen.font.replace("11px", "9px");
  pen.textAlign = "center";
  for (const { at, score, chosen } of items) {
    const point = toScreen(view, at);
    // Size and hue both tell the score, from small and red to large and green.
    pen.fillStyle = score === null ? colour("muted") : `hsl(${score * 130} 65% 52% / 0.8)`;
    circle(pen, point, score === null ? radius / 4 : radius * (0.6 + 0.4 * score));
    pen.fill();
    if (chosen) {
      pen.strokeStyle = colour("text");
      pen.lineWidth = 1.5;
      circle(pen, point, radius + 2);
      pen.stroke();
    }
    if (score !== null && cell >= roomyCell) {
      pen.fillStyle = colour("text");
      pen.fillText(String(Math.round(score * 100)), ...point);
    }
  }
  pen.restore();
}

/** @type {(surface: Surface, view: View, path: Point[]) => void} */
function drawPath({ pen, colour }, view, path) {
  const goal = path.at(-1);
  if (!goal) return;
  pen.strokeStyle = colour("accent");
  pen.lineWidth = 1.5;
  pen.setLineDash([4, 3]);
  pen.beginPath();
  for (const point of path) pen.lineTo(...toScreen(view, point));
  pen.stroke();
  pen.setLineDash([]);
  circle(pen, toScreen(view, goal), 2.5);
  pen.stroke();
}

/** @type {(surface: Surface, view: View, scene: Scene, cell: number, watched: number | null) => void} */
function drawActors({ pen, colour, width, height }, view, scene, cell, watched) {
  const radius = Math.max(3, Math.min(7, cell * 0.4));
  const rank = (/** @type {Scene["actors"][number]} */ actor) => (actor.agent <= 0 ? 0 : actor.agent === watched ? 2 : 1);
  pen.lineJoin = "round";
  const actors = scene.actors.toSorted((a, b) => rank(a) - rank(b));
  const inkOf = (/** @type {Scene["actors"][number]} */ actor) => colour(["muted", "text", "accent"][rank(actor)]);
  const scored = new Set(scene.query?.items.filter((item) => item.score !== null).map((item) => String(item.at)));
  for (const actor of actors) {
    const [x, y] = toScreen(view, actor.at);
    pen.fillStyle = inkOf(actor);
    if (rank(actor) === 0) {
      if (!scored.has(String(actor.at))) pen.fillRect(x - radius / 2, y - radius / 2, radius, radius);
    } else {
      // A drop that points where the actor faces.
      pen.beginPath();
      pen.arc(x, y, radius, actor.facing + 1, actor.facing - 1);
      pen.lineTo(x + Math.cos(actor.facing) * radius * 1.9, y + Math.sin(actor.facing) * radius * 1.9);
      pen.fill();
    }
  }

  /** The names so far: one that would overlap a more important one is left out. @type {[number, number, number][]} */
  const taken = [];
  for (const actor of actors.toReversed()) {
    const [x, y] = toScreen(view, actor.at);
    const named = rank(actor) === 2 || (scene.actors.length <= mostNames && (rank(actor) === 1 || cell >= roomyCell || scene.actors.length <= fewNames));
    if (!named) continue;
    const name = shortened(pen, actor.name, width - 4);
    const length = pen.measureText(name).width;
    // A name changes sides where the canvas ends.
    const step = (rank(actor) === 0 ? 1 : -1) * (radius + 8);
    const inside = (/** @type {number} */ level) => Math.max(halfLine, Math.min(level, height - halfLine));
    /** @type {Point} */
    const at = [Math.max(2, Math.min(x - length / 2, width - length - 2)), inside(inside(y + step) === y + step ? y + step : y - step)];
    if (taken.some(([left, right, level]) => at[0] < right && left < at[0] + length && Math.abs(level - at[1]) < 11)) continue;
    taken.push([at[0], at[0] + length, at[1]]);
    pen.fillStyle = inkOf(actor);
    pen.strokeStyle = colour("bg");
    pen.lineWidth = 3;
    pen.strokeText(name, ...at);
    pen.fillText(name, ...at);
  }
}
