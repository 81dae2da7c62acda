// What the panels share.
import { setText } from "./dom.js";
import { store, update } from "./store.js";

/**
 * Runs load now, and again whenever it has rested, never twice at once.
 * @param {number} rest in milliseconds
 * @param {() => Promise<void>} load
 * @returns {() => void} asks for a run without waiting for the rest to end
 */
export function poll(rest, load) {
  let [running, again, timer] = [false, false, 0];
  async function run() {
    if (running) {
      again = true;
      return;
    }
    clearTimeout(timer);
    [running, again] = [true, false];
    // A lost server is reported once, by the poll for the state, and not by every panel.
    if (!document.hidden) await load().catch(() => {});
    running = false;
    timer = setTimeout(run, again ? 0 : rest);
  }
  timer = setTimeout(run);
  return run;
}

/**
 * Shows the nearest frame that the history holds. The latest frame is the live view.
 * @param {number} frame
 */
export function scrubTo(frame) {
  const clock = store.state?.clock;
  if (!clock) return;
  const held = Math.max(clock.oldest, Math.round(frame));
  update({ frame: held >= clock.frame ? null : held });
}

/**
 * Fits a canvas to its box and clears it, for drawing in CSS pixels with the theme's colours.
 * @param {HTMLCanvasElement} canvas
 * @returns null while the canvas is hidden
 */
export function beginDrawing(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pen = canvas.getContext("2d");
  if (!pen || width === 0 || height === 0) return null;
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  const style = getComputedStyle(canvas);
  pen.font = `11px ${style.fontFamily}`;
  pen.textBaseline = "middle";
  /** @type {Record<string, string>} */
  const colours = {};
  return { pen, width, height, colour: (/** @type {string} */ name) => (colours[name] ??= style.getPropertyValue(`--${name}`)) };
}

/** @typedef {NonNullable<ReturnType<typeof beginDrawing>>} Surface */

/**
 * Redraws a canvas when its size changes.
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} draw
 * @returns {() => void} asks for a redraw, of which there is at most one for each frame of the screen
 */
export function keepDrawn(canvas, draw) {
  let asked = false;
  function redraw() {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  }
  new ResizeObserver(redraw).observe(canvas);
  return redraw;
}

/**
 * Shows a tooltip above the pointer, or hides it if there is no text.
 * @param {HTMLElement} tip
 * @param {MouseEvent} event
 * @param {string} text
 */
export function showTip(tip, event, text) {
  tip.hidden = text === "";
  if (tip.hidden) return;
  setText(tip, text);
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 10, innerWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${Math.max(4, event.clientY - tip.offsetHeight - 10)}px`;
}

/** @type {(pen: CanvasRenderingContext2D, text: string, room: number) => string} */
export function shortened(pen, text, room) {
  const needed = pen.measureText(text).width;
  if (needed <= room) return text;
  const kept = Math.floor((text.length * (room - 12)) / needed);
  return kept < 2 ? "" : `${text.slice(0, kept)}…`;
}
