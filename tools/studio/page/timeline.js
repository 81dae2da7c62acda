// What the watched agent did and when. Clicking or dragging shows an earlier frame.
import { openPlace } from "./actions.js";
import { get } from "./api.js";
import { el, setText } from "./dom.js";
import { beginDrawing, keepDrawn, poll, scrubTo, showTip } from "./panel.js";
import { store, subscribe } from "./store.js";
import { abortButtons } from "./timeline_aborts.js";
import { describe, drawTimeline, frameAt, snappedFrameAt, spanAt } from "./timeline_chart.js";

/** @typedef {import("./protocol").Timeline} Timeline */

const shortestView = 30;
const help = "Drag or use the arrow keys to scrub, hold Alt not to snap to marks, scroll to zoom, double-click to go to a task";

/** @param {HTMLElement} element */
export function mount(element) {
  const canvas = el("canvas", { class: "timeline-chart", tabIndex: 0, role: "slider", ariaLabel: "Frame" });
  const tip = el("div", { class: "panel-tip", hidden: true });
  const position = el("span", { class: "timeline-position" });
  const legend = ["running", "succeeded", "failed", "aborted"].map((kind) => el("span", { class: `swatch swatch-${kind}` }, kind));
  const hint = el("span", { class: "timeline-hint" });
  element.append(el("div", { class: "panel-canvas" }, canvas), el("footer", { class: "timeline-foot" }, abortButtons(), position, hint, ...legend), tip);

  /** @type {import("./timeline_chart.js").Chart} */
  const chart = { timeline: { spans: [], marks: [] }, from: 0, to: 1, now: 0, cursor: 0, hz: 30, width: 1, height: 1 };
  /** How many frames are in view. */
  let zoom = Infinity;
  let dragging = false;

  // The view follows the clock, but holds still under the pointer and around a scrubbed frame.
  function placeView() {
    const clock = store.state?.clock;
    if (!clock) return;
    Object.assign(chart, { now: clock.frame, cursor: store.frame ?? clock.frame, hz: store.project?.hz || 30 });
    if (dragging || (store.frame !== null && chart.from <= store.frame && store.frame <= chart.to && chart.to > 1)) return;
    const length = Math.max(shortestView, Math.min(zoom, clock.frame - clock.oldest));
    chart.from = Math.max(clock.oldest, Math.min(clock.frame - length, chart.cursor - length / 2));
    chart.to = chart.from + length;
  }

  const redraw = keepDrawn(canvas, () => {
    const surface = beginDrawing(canvas);
    if (surface) drawTimeline(surface, Object.assign(chart, { width: surface.width, height: surface.height }));
  });

  function showHint() {
    const abort = chart.timeline.marks.find(({ kind, frame }) => kind === "abort" && frame === chart.cursor)?.text;
    setText(hint, abort ?? (store.frame === null ? "Drag to scrub" : ""));
    hint.title = abort ?? help;
    hint.classList.toggle("abort", abort !== undefined);
  }

  let loaded = "";
  const refresh = poll(250, async () => {
    const { agent, state } = store;
    if (!state?.agent) return;
    // A paused run changes only when a key is written.
    const wanted = JSON.stringify([agent, state.clock.frame, state.clock.generation, state.keys]);
    if (wanted === loaded) return;
    /** @type {Timeline} */
    const timeline = await get("timeline", { agent: state.agent.id });
    if (agent !== store.agent || agent !== state.agent.id || state.clock.host !== store.state?.clock.host) return;
    [loaded, chart.timeline] = [wanted, timeline];
    showHint();
    redraw();
  });

  const scrubToPointer = (/** @type {PointerEvent} */ event) => scrubTo((event.altKey ? frameAt : snappedFrameAt)(chart, event.offsetX));
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    dragging = true;
    canvas.setPointerCapture(event.pointerId);
    scrubToPointer(event);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (dragging) scrubToPointer(event);
    showTip(tip, event, dragging ? "" : describe(chart, event.offsetX, event.offsetY));
  });
  canvas.addEventListener("lostpointercapture", () => (dragging = false));
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
  canvas.addEventListener("dblclick", (event) => {
    const span = spanAt(chart, event.offsetX, event.offsetY);
    if (span) openPlace(span);
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const held = chart.now - (store.state?.clock.oldest ?? 0);
    zoom = Math.max(shortestView, (chart.to - chart.from) * (event.deltaY > 0 ? 1.25 : 0.8));
    if (zoom >= held) zoom = Infinity;
    chart.to = 0; // lets go of the view
    placeView();
    redraw();
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    const stride = event.shiftKey ? chart.hz : 1;
    const target = { ArrowLeft: chart.cursor - stride, ArrowRight: chart.cursor + stride, Home: 0, End: Infinity }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    scrubTo(target);
  });

  let subject = "";
  subscribe(["agent", "state"], ({ agent, state }) => {
    if (subject === `${agent} ${state?.clock.host}`) return;
    subject = `${agent} ${state?.clock.host}`;
    chart.to = 0; // lets go of the view
    [loaded, chart.timeline] = ["", { spans: [], marks: [] }];
    refresh();
  });
  subscribe(["state", "frame", "theme"], () => {
    placeView();
    const behind = (chart.now - chart.cursor) / chart.hz;
    setText(position, store.frame === null ? `Frame ${chart.now}` : `Frame ${store.frame} (−${behind.toFixed(1)} s)`);
    showHint();
    canvas.ariaValueMin = String(store.state?.clock.oldest ?? 0);
    canvas.ariaValueMax = String(chart.now);
    canvas.ariaValueNow = String(chart.cursor);
    redraw();
  });
}
