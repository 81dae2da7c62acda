// The banners over the tree: a lost connection, old code, a view that is not to be had, and a breakpoint.

import { openPlaceOf, togglePause } from "./actions.js";
import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { scrubTo } from "./panel.js";
import { store, subscribe, update } from "./store.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {HTMLElement} element */
export function mount(element) {
  /**
   * Adds a banner that is shown while there is a subject, and drawn again only when that changes.
   * @template T
   * @param {string} name
   * @param {() => T | null | undefined | false} subjectNow
   * @param {(subject: T) => Child[]} draw
   */
  function banner(name, subjectNow, draw) {
    const row = el("div", { class: `banner banner-${name}` });
    element.append(row);
    let shown = "";
    subscribe(["state", "trouble", "mode", "missing"], () => {
      const subject = subjectNow() || null;
      if (JSON.stringify(subject) === shown) return;
      shown = JSON.stringify(subject);
      fill(row, subject ? draw(subject) : []);
      element.hidden = !element.querySelector(".banner:not(:empty)");
    });
  }

  const watching = () => store.mode === "watch" && !store.trouble;
  banner("trouble", () => store.trouble, (text) => [text]);
  banner("stale", () => !store.trouble && store.state?.stale, staleCode);
  banner("missing", () => watching() && store.missing && { ...store.missing, paused: store.state?.clock.paused }, missingView);
  banner("hit", () => watching() && store.state?.clock.paused && store.state.clock.hit, breakpointHit);
}

/** @param {import("./protocol").LogLine} failure */
function staleCode({ id, text, file, line }) {
  const code = el("code");
  if (file && line) {
    // The banner says enough without the line.
    get("source", { id, file, line }).then(({ first, lines }) => code.append(lines[line - first]?.trim() ?? ""), () => {});
  }
  return [el("strong", null, "The game runs the old code"), el("span", { title: text }, `The reload failed: ${text.split("\n")[0]}`), code];
}

/** @param {{agent: string, frame?: number, paused?: boolean}} missing */
function missingView({ agent, frame, paused }) {
  if (frame === undefined) return [`There is no ${agent}.`];
  return [
    el("strong", null, `Frame ${frame}`), el("span", null, `is not in the history of ${agent}, so nothing is shown of it.`),
    // In a run that goes on, the oldest frame is the next to go.
    paused && el("button", { onclick: () => scrubTo(0) }, "Oldest frame"),
    el("button", { onclick: () => update({ frame: null }) }, "Latest frame"),
  ];
}

/** @param {NonNullable<import("./protocol").Clock["hit"]>} hit */
function breakpointHit({ agent, name, text, place }) {
  return [
    el("strong", null, "Breakpoint"), el("span", null, `${name}: ${text}`),
    el("button", { onclick: () => openPlaceOf(agent, place) }, "Show"), el("button", { onclick: togglePause }, "Resume"),
  ];
}
