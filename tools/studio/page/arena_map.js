// Draws the arena and what is in it.

/** @typedef {import("./protocol").Arena} Arena */
/** @typedef {import("./protocol").Scene} Scene */
/** @typedef {import("./protocol").Point} Point */
/** @typedef {import("./panel.js").Surface} Surface */
/** @typedef {{scale: number, left: number, top: number}} View */

const margin = 6;
/** In a larger crowd, only the watched agent is named. */
const mostNames = 40;
/** The pixels that a cell needs before there is room for scores and for the names of things. */
const roomyCell = 14;

/** @type {(arena: Arena, box: {width: number, height: number}) => View} */
export function fit(arena, { width, height }) {
  const scale = Math.max(1e-6, Math.min((width - 2 * margin) / arena.width, (height - 2 * margin) / arena.height));
  return { scale, left: (width - arena.width * scale) / 2, top: (height - arena.height * scale) / 2 };
}

/** @type {(view: View, point: Point) => Point} */
export const toScreen = (view, [x, y]) => [view.left + x * view.scale, view.top + y * view.scale];

/** @type {(surface: Surface, view: View, arena: Arena, scene: Scene | undefined, watched: number | null) => void} */
export function drawArena(surface, view, arena, scene, watched) {
  const { pen, colour } = surface;
  /** @type {[number, number, number, number]} */
  const bounds = [view.left, view.top, arena.width * view.scale, arena.height * view.scale];
  pen.fillStyle = colour("bg");
  pen.fillRect(...bounds);
  pen.save();
  pen.beginPath();
  pen.rect(...bounds);
  pen.clip();
  if (scene) drawCones(surface, view, scene);
  pen.translate(view.left, view.top);
  pen.scale(arena.cell * view.scale, arena.cell * view.scale);
  pen.fillStyle = colour("muted");
  pen.globalAlpha = 0.55;
  pen.fill(wallsOf(arena));
  pen.restore();
  if (!scene) return;

  const cell = arena.cell * view.scale;
  drawQuery(surface, view, scene, cell);
  drawPath(surface, view, scene.path);
  drawActors(surface, view, scene, cell, watched);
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

/** @type {(surface: Surface, view: View, scene: Scene) => void} */
function drawCones({ pen, colour }, view, scene) {
  pen.fillStyle = colour("active");
  pen.globalAlpha = 0.2;
  for (const cone of scene.cones) {
    const [x, y] = toScreen(view, cone.at);
    pen.beginPath();
    pen.moveTo(x, y);
    pen.arc(x, y, Math.max(0, cone.range * view.scale), cone.facing - cone.halfAngle, cone.facing + cone.halfAngle);
    pen.fill();
  }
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
function drawActors({ pen, colour, width }, view, scene, cell, watched) {
  const radius = Math.max(3, Math.min(7, cell * 0.4));
  const rank = (/** @type {Scene["actors"][number]} */ actor) => (actor.agent <= 0 ? 0 : actor.agent === watched ? 2 : 1);
  pen.lineJoin = "round";
  for (const actor of scene.actors.toSorted((a, b) => rank(a) - rank(b))) {
    const [x, y] = toScreen(view, actor.at);
    const ink = colour(["muted", "text", "accent"][rank(actor)]);
    pen.fillStyle = ink;
    if (rank(actor) === 0) {
      pen.fillRect(x - radius / 2, y - radius / 2, radius, radius);
    } else {
      // A drop that points where the actor faces.
      pen.beginPath();
      pen.arc(x, y, radius, actor.facing + 1, actor.facing - 1);
      pen.lineTo(x + Math.cos(actor.facing) * radius * 1.9, y + Math.sin(actor.facing) * radius * 1.9);
      pen.fill();
    }
    const named = rank(actor) === 2 || (scene.actors.length <= mostNames && (rank(actor) === 1 || cell >= roomyCell));
    if (!named) continue;
    const length = pen.measureText(actor.name).width;
    /** @type {Point} */
    const at = [Math.max(2, Math.min(x - length / 2, width - length - 2)), y + (rank(actor) === 0 ? 1 : -1) * (radius + 8)];
    pen.strokeStyle = colour("bg");
    pen.lineWidth = 3;
    pen.strokeText(actor.name, ...at);
    pen.fillText(actor.name, ...at);
  }
}
