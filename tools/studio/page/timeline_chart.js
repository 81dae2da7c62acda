// Draws a timeline, and finds what lies under the pointer.
import { shortened } from "./panel.js";

/** @typedef {import("./protocol").Timeline} Timeline */
/** @typedef {import("./panel.js").Surface} Surface */
/**
 * The frames from..to fill the width.
 * @typedef {{timeline: Timeline, from: number, to: number, now: number, cursor: number, hz: number, width: number, height: number}} Chart
 */

const margin = 12;
const rulerBottom = 17;
const lanesTop = 32;
const tallestLane = 26;
const narrowestSpan = 2;
/** How near to a mark the pointer has to be, in pixels. */
const reach = 6;
const spanColours = { running: "accent", succeeded: "ok", failed: "failed", aborted: "aborted" };
const markColours = { abort: "aborted", set: "muted", message: "accent", error: "failed" };

/** @type {(chart: Chart, frame: number) => number} */
const xOf = (chart, frame) => margin + ((frame - chart.from) / (chart.to - chart.from)) * (chart.width - 2 * margin);

/** @type {(chart: Chart, x: number) => number} */
export const frameAt = (chart, x) => chart.from + ((x - margin) / (chart.width - 2 * margin)) * (chart.to - chart.from);

/**
 * The frame of the nearest mark within reach, or else the frame at x. Writes give way to the rarer marks.
 * @type {(chart: Chart, x: number) => number}
 */
export function snappedFrameAt(chart, x) {
  const distance = (/** @type {{frame: number}} */ mark) => Math.abs(xOf(chart, mark.frame) - x);
  const near = chart.timeline.marks.filter((mark) => distance(mark) <= reach).sort((a, b) => distance(a) - distance(b));
  return (near.find(({ kind }) => kind !== "set") ?? near[0])?.frame ?? frameAt(chart, x);
}

/** @param {Chart} chart */
function laneHeight(chart) {
  const lanes = chart.timeline.spans.reduce((most, span) => Math.max(most, span.lane + 1), 1);
  return Math.max(3, Math.min(tallestLane, (chart.height - lanesTop) / lanes));
}

/**
 * @param {Chart} chart
 * @param {Timeline["spans"][number]} span
 */
function extent(chart, span) {
  const left = xOf(chart, span.from);
  return [Math.max(0, left), Math.min(chart.width, Math.max(left + narrowestSpan, xOf(chart, span.to ?? chart.now)))];
}

/** @type {(chart: Chart, x: number, y: number) => Timeline["spans"][number] | undefined} */
export function spanAt(chart, x, y) {
  const lane = Math.floor((y - lanesTop) / laneHeight(chart));
  const under = chart.timeline.spans.filter((span) => {
    const [left, right] = extent(chart, span);
    return span.lane === lane && left - 1 <= x && x <= right + 1;
  });
  return under.find((span) => span.to === span.from) ?? under.at(-1);
}

/**
 * The tooltip for a point, or "" for none.
 * @type {(chart: Chart, x: number, y: number) => string}
 */
export function describe(chart, x, y) {
  if (y < lanesTop) {
    const near = chart.timeline.marks.filter((mark) => Math.abs(xOf(chart, mark.frame) - x) <= reach);
    const lines = near.slice(0, 8).map((mark) => `Frame ${mark.frame}: ${mark.text}`);
    if (near.length > lines.length) lines.push(`and ${near.length - lines.length} more`);
    return lines.join("\n");
  }
  const span = spanAt(chart, x, y);
  if (!span) return "";
  const seconds = (((span.to ?? chart.now) - span.from) / chart.hz).toFixed(2);
  const frames = span.to === undefined ? `since frame ${span.from}` : `frames ${span.from}–${span.to}`;
  return `${span.label}: ${span.result ?? "running"}\n${frames} (${seconds} s)\n${span.tree} ${span.node}`;
}

/** @type {(surface: Surface, chart: Chart) => void} */
export function drawTimeline(surface, chart) {
  drawRuler(surface, chart);
  drawSpans(surface, chart);
  drawMarks(surface, chart);
  const { pen, colour, height } = surface;
  const x = Math.round(xOf(chart, chart.cursor));
  pen.fillStyle = colour("text");
  pen.fillRect(x - 1, 0, 2, height);
  pen.fillRect(x - 4, 0, 8, 6);
}

/** @type {(surface: Surface, chart: Chart) => void} */
function drawRuler({ pen, colour, width, height }, chart) {
  const least = ((chart.to - chart.from) * 70) / width;
  const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  const stride = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  for (let frame = Math.ceil(chart.from / stride) * stride; frame <= chart.to; frame += stride) {
    const x = Math.round(xOf(chart, frame));
    pen.fillStyle = colour("line");
    pen.fillRect(x, 3, 1, height);
    pen.fillStyle = colour("muted");
    if (x + 4 + pen.measureText(String(frame)).width < width) pen.fillText(String(frame), x + 4, 9);
  }
}

/** @type {(surface: Surface, chart: Chart) => void} */
function drawSpans({ pen, colour }, chart) {
  const lane = laneHeight(chart);
  for (const span of chart.timeline.spans) {
    const [left, right] = extent(chart, span);
    if (right <= left) continue;
    const [top, width, height] = [lanesTop + span.lane * lane, Math.max(narrowestSpan, right - left - 1), lane - 2];
    pen.fillStyle = colour(spanColours[span.result ?? "running"]);
    pen.globalAlpha = 0.3;
    pen.fillRect(left, top, width, height);
    pen.globalAlpha = 1;
    pen.fillRect(left, top, narrowestSpan, height);
    pen.fillRect(left, top + height - 2, width, 2);
    if (width < 24 || height < 12) continue;
    pen.fillStyle = colour("text");
    pen.fillText(shortened(pen, span.label, width - 7), left + 5, top + height / 2);
  }
}

/** @type {(surface: Surface, chart: Chart) => void} */
function drawMarks({ pen, colour }, chart) {
  const { marks } = chart.timeline;
  // Writes are the most common and the least important, so they go underneath.
  pen.fillStyle = colour(markColours.set);
  for (const mark of marks) if (mark.kind === "set") pen.fillRect(xOf(chart, mark.frame) - 1, lanesTop - 8, 2, 5);
  for (const mark of marks) {
    if (mark.kind === "set") continue;
    const x = xOf(chart, mark.frame);
    pen.fillStyle = colour(markColours[mark.kind]);
    pen.beginPath();
    if (mark.kind === "message") {
      pen.rect(x - 2, rulerBottom + 2, 4, 4);
    } else if (mark.kind === "error") {
      pen.arc(x, rulerBottom + 7, 5, 0, 2 * Math.PI);
    } else {
      pen.moveTo(x - 5, rulerBottom + 2);
      pen.lineTo(x + 5, rulerBottom + 2);
      pen.lineTo(x, lanesTop - 2);
    }
    pen.fill();
  }
}
