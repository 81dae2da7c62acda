// The world from above. Clicking an actor watches its agent.
import { get } from "./api.js";
import { drawArena, fit, toScreen } from "./arena_map.js";
import { el, setText, toastError } from "./dom.js";
import { beginDrawing, keepDrawn, showTip } from "./panel.js";
import { store, subscribe, update } from "./store.js";

/** How near the pointer must be to pick something, in pixels. */
const reach = 10;

/** @param {HTMLElement} element */
export function mount(element) {
  const canvas = el("canvas", { class: "arena-map", role: "img", ariaLabel: "The arena" });
  const tip = el("div", { class: "panel-tip", hidden: true });
  const note = el("span", { class: "arena-note" });
  const enlarge = el("button", { class: "arena-enlarge" }, "Enlarge");
  const frame = el(
    "div",
    { class: "arena-frame" },
    el("header", { class: "panel-head" }, el("h2", {}, "Arena"), note, enlarge),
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
    setText(note, scene?.query ? `query ${scene.query.name}` : "");
    if (arena) {
      view = fit(arena, surface);
      drawArena(surface, view, arena, scene, store.agent);
    } else {
      surface.pen.fillStyle = surface.colour("muted");
      surface.pen.fillText("This run has no arena.", 10, 16);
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
    if (actor) update({ agent: actor.agent, frame: null });
  });
  canvas.addEventListener("pointermove", (event) => {
    const scene = store.state?.scene;
    const actor = agentAt(event) ?? nearest(scene?.actors, event);
    const item = nearest(scene?.query?.items, event);
    const lines = [];
    if (actor) lines.push(actor.class ? `${actor.name} (${actor.class})` : actor.name);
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

  subscribe(["project"], async () => {
    if (!store.project) return;
    arena = await get("arena").catch(toastError) ?? null;
    enlarge.hidden = !arena;
    element.classList.toggle("arena-absent", !arena);
    if (arena) element.style.setProperty("--shape", String(arena.height / arena.width));
    redraw();
  });
  subscribe(["state", "agent", "theme"], redraw);
}
