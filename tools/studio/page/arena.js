// The world from above. Clicking an actor watches its agent.
import { get } from "./api.js";
import { extentOf } from "./arena_extent.js";
import { drawArena, fit, toScreen } from "./arena_map.js";
import { el, setText, toastError } from "./dom.js";
import { beginDrawing, keepDrawn, poll, showTip } from "./panel.js";
import { store, subscribe, update } from "./store.js";

/** How near the pointer must be to pick something, in pixels. */
const reach = 10;
/** How often a game is asked for its ground, which may change, in milliseconds. */
const groundRest = 2000;

/** @param {HTMLElement} element */
export function mount(element) {
  const canvas = el("canvas", { class: "arena-map", role: "img", ariaLabel: "The world from above" });
  const tip = el("div", { class: "panel-tip", hidden: true });
  const heading = el("h2", {}, "World");
  const note = el("span", { class: "arena-note" });
  const enlarge = el("button", { class: "arena-enlarge" }, "Enlarge");
  const frame = el(
    "div",
    { class: "arena-frame" },
    el("header", { class: "panel-head" }, heading, note, enlarge),
    el("div", { class: "panel-canvas" }, canvas),
    tip,
  );
  element.append(frame);

  /** @type {import("./protocol").Arena | null} */
  let arena = null;
  let view = { scale: 1, left: 0, top: 0 };

  const redraw = keepDrawn(canvas, () => {
    const surface = beginDrawing(canvas);
    if (!surface) return;
    const scene = store.state?.scene;
    const pastGround = store.frame !== null && arena?.corner && arena.rows.length > 0;
    const notes = [scene?.alone && "others not remembered", pastGround && "ground as of now", scene?.query && `query ${scene.query.name}`];
    setText(note, (note.title = notes.filter(Boolean).join(" · ")));
    if (arena) {
      view = fit(arena, surface);
      drawArena(surface, view, arena, scene, store.agent);
    } else {
      surface.pen.fillStyle = surface.colour("muted");
      surface.pen.fillText("There is no world to draw.", 10, 16);
    }
  });

  /**
   * @template {{at: import("./protocol").Point}} T
   * @param {T[] | undefined} things
   * @param {MouseEvent} event
   */
  function nearest(things, event) {
    let [best, least] = [/** @type {T | undefined} */ (undefined), reach];
    for (const thing of (arena && things) ?? []) {
      const [x, y] = toScreen(view, thing.at);
      const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
      if (distance < least) [best, least] = [thing, distance];
    }
    return best;
  }
  const agentAt = (/** @type {MouseEvent} */ event) => nearest(store.state?.scene?.actors.filter((actor) => actor.agent > 0), event);

  canvas.addEventListener("click", (event) => {
    const actor = agentAt(event);
    if (actor) update({ agent: actor.agent });
  });
  canvas.addEventListener("pointermove", (event) => {
    const scene = store.state?.scene;
    const actor = agentAt(event) ?? nearest(scene?.actors, event);
    const item = nearest(scene?.query?.items, event);
    const lines = [];
    if (actor) lines.push(`${actor.name || `actor ${actor.id}`}${actor.class && ` (${actor.class})`}`);
    if (item) lines.push(item.score === null ? "filtered out" : `score ${item.score.toFixed(2)}${item.chosen ? ", chosen" : ""}`);
    canvas.classList.toggle("leads", actor !== undefined && actor.agent > 0);
    showTip(tip, event, lines.join("\n"));
  });
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));

  /** @param {boolean} large */
  function setLarge(large) {
    frame.classList.toggle("enlarged", large);
    setText(enlarge, large ? "Shrink" : "Enlarge");
  }
  enlarge.addEventListener("click", () => setLarge(!frame.classList.contains("enlarged")));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") setLarge(false);
  });

  /** @param {import("./protocol").Arena | null} next */
  function setArena(next) {
    arena = next;
    enlarge.hidden = !arena;
    setText(heading, arena && !arena.corner ? "Arena" : "World");
    element.classList.toggle("arena-absent", !arena);
    if (arena) element.style.setProperty("--shape", String(arena.height / arena.width));
    redraw();
  }

  /** Whether the world is a game's own, and whether it may have a ground. */
  let [ownWorld, hasGround] = [false, true];
  const loadGround = poll(groundRest, async () => {
    const piece = arena;
    if (!piece?.corner || !hasGround || store.trouble || !canvas.checkVisibility()) return;
    const { corner: [left, top], cell } = piece;
    const rows = await get("ground", { left, top, cell, columns: piece.width / cell, rows: piece.height / cell, agent: store.agent });
    hasGround = rows !== null;
    if (rows && piece === arena) setArena({ ...piece, rows });
  });

  function followScene() {
    const scene = store.state?.scene;
    const piece = ownWorld && scene ? extentOf(arena, scene, store.agent) : arena;
    if (piece === arena) return redraw();
    setArena(piece);
    loadGround();
  }

  subscribe(["project"], async () => {
    if (!store.project) return;
    const found = await get("arena").catch(toastError);
    [ownWorld, hasGround] = [found === null, true];
    setArena(found ?? null);
    followScene();
  });
  subscribe(["state", "agent", "theme"], followScene);
}
