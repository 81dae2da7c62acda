// Buttons with drawn icons, which unlike symbol characters look the same in every font.

import { el, svg } from "./dom.js";

const shapes = {
  play: "M4 2.5v11l9-5.5z",
  pause: "M5 3v10M11 3v10",
  forward: "M3 3v10l7-5zM13 3v10",
  back: "M13 3v10L6 8zM3 3v10",
  plus: "M3 8h10M8 3v10",
  minus: "M3 8h10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  target: "M8 1v3M8 12v3M1 8h3M12 8h3M8 3.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9",
  descend: "M3 2v8h10M10 6.5l3.5 3.5l-3.5 3.5",
  theme: "M8 2a6 6 0 1 0 0 12a6 6 0 1 0 0-12v12M10 3v10M12 4v8",
  help: "M5 5.5a3 3 0 1 1 4.5 2.6Q8 9 8 10.5M8 13.5v.1",
  undo: "M6 2.5L2.5 6L6 9.5M3 6h7a3.5 3.5 0 0 1 0 7H7",
  redo: "M10 2.5L13.5 6L10 9.5M13 6H6a3.5 3.5 0 0 0 0 7h3",
  earlier: "M13 8H3M7 4L3 8l4 4",
  later: "M3 8h10M9 4l4 4l-4 4",
  outward: "M8 13V3M4 7l4-4l4 4",
  inward: "M8 3v10M4 9l4 4l4-4",
  up: "M4 10l4-4l4 4",
  down: "M4 6l4 4l4-4",
  fold: "M4.5 2L8 5.5L11.5 2M4.5 14L8 10.5l3.5 3.5M2 8h12",
  unfold: "M4.5 5L8 1.5L11.5 5M4.5 11L8 14.5l3.5-3.5M2 8h12",
  layout: "M1.5 3h13M6 3v10h8.5M6 8h8.5",
  left: "M2 2.5h12v11H2zM6 2.5v11",
  bottom: "M2 2.5h12v11H2zM2 9.5h12",
  right: "M2 2.5h12v11H2zM10 2.5v11",
  remove: "M2.5 4h11M6 4V2h4v2M4 4l.7 10h6.6L12 4",
};

/** @param {keyof typeof shapes} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: shapes[name] }));
}

/**
 * @param {string} id
 * @param {keyof typeof shapes} shape
 * @param {string} title
 * @param {() => unknown} action
 * @param {string} [label]
 */
export function toolButton(id, shape, title, action, label) {
  return el("button", { id, class: "tool", title, "aria-label": label ? null : title, onclick: () => void action() }, icon(shape), label);
}
