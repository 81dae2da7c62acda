// Steps from one abort of the watched agent to another.

import { control } from "./actions.js";
import { get, post } from "./api.js";
import { el, toast, toastError } from "./dom.js";
import { bindKeys } from "./keyboard.js";
import { scrubTo } from "./panel.js";
import { store, subscribe, update } from "./store.js";

/** Each step begins where the one before it ended. */
let queue = Promise.resolve();

export function abortButtons() {
  const step = (/** @type {boolean} */ forth) => void (queue = queue.then(() => stepToAbort(forth)).catch(toastError));
  const previous = el("button", { id: "previous-abort", title: "Previous abort (<)", ariaLabel: "Previous abort", onclick: () => step(false) }, "‹");
  const next = el("button", { id: "next-abort", ariaLabel: "Next abort", onclick: () => step(true) }, "›");
  subscribe(["state", "frame"], ({ state, frame, project }) => {
    const waits = isWaiting();
    next.ariaPressed = String(waits);
    next.title = waits ? "Running until the next abort; click to pause" : frame === null && project?.source === "host" ? "Run until the next abort (>)" : "Next abort (>)";
    previous.disabled = next.disabled = !state?.agent;
  });
  bindKeys("Run", ["<", ">"], "Previous or next abort", (key) => step(key === ">"), "watch");
  return el("span", { class: "abort-steps" }, "Aborts", previous, next);
}

const isWaiting = () => store.frame === null && !store.state?.clock.paused && store.state?.clock.untilAbort === store.agent;

/** @param {boolean} forth */
async function stepToAbort(forth) {
  const { agent, frame, state, project } = store;
  if (!state?.agent) return;
  if (forth && isWaiting()) return control({ paused: true });
  if (forth && frame === null && project?.source === "host") {
    if (state.clock.ended) return toast(`There is no later abort. ${state.clock.ended}`);
    const clock = await post("until-abort", { agent });
    if (store.state) update({ state: { ...store.state, clock } });
    return;
  }
  /** @type {import("./protocol").Timeline} */
  const { marks } = await get("timeline", { agent });
  if (agent !== store.agent) return;
  const from = frame ?? state.clock.frame;
  const aborts = marks.filter(({ kind }) => kind === "abort").map((mark) => mark.frame);
  const target = forth ? aborts.find((at) => at > from) : aborts.findLast((at) => at < from);
  if (target !== undefined) scrubTo(target);
  else if (forth && frame !== null) update({ frame: null });
  else toast(`The history of ${state.agent.name} has no ${forth ? "later" : "earlier"} abort.`);
}
