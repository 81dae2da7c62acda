// The banner over the tree: a lost connection, or the breakpoint that paused the run.

import { openPlace, togglePause } from "./actions.js";
import { el, fill } from "./dom.js";
import { subscribe, update } from "./store.js";

/** @param {HTMLElement} element */
export function mount(element) {
  let shown = "";
  subscribe(["state", "trouble", "mode"], ({ state, trouble, mode }) => {
    const hit = mode === "watch" && state?.clock.paused ? state.clock.hit : undefined;
    const now = JSON.stringify(trouble ?? hit ?? "");
    if (now === shown) return;
    shown = now;
    element.hidden = !trouble && !hit;
    if (trouble || !hit) return fill(element, trouble);
    const show = () => {
      update({ agent: hit.agent, frame: null });
      if (hit.breakpoint.place) openPlace(hit.breakpoint.place);
    };
    fill(element, el("strong", null, "Breakpoint"), el("span", null, hit.text),
      el("button", { onclick: show }, "Show"), el("button", { onclick: togglePause }, "Resume"));
  });
}
