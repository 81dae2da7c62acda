// The run as a whole: the Restart button, and the banner that says why the run stands still.

import { togglePause } from "./actions.js";
import { post } from "./api.js";
import { byID, el, fill, messageOf } from "./dom.js";
import { toolButton } from "./icons.js";
import { store, subscribe, update } from "./store.js";

const banner = el("div", { id: "run-banner", role: "status", hidden: true });
const button = toolButton("restart", "undo", "Start the run again, with the mods as they are on disk", restart, "Restart");

/** Why the last restart failed, until that is dismissed or another is tried. */
let refusal = "";
let [restarting, triedToResume, shown] = [false, false, ""];

/** Puts the banner below the tree, and returns the button. */
export function mountRun() {
  byID("stage").append(banner);
  subscribe(["state", "trouble"], show);
  return button;
}

/** Resumes or pauses, or says why the run cannot go on. */
export function resumeOrPause() {
  if (!store.state?.clock.ended) return togglePause();
  triedToResume = true;
  show();
}

async function restart() {
  if (restarting || !store.state?.clock.canRestart) return;
  [restarting, refusal] = [true, ""];
  show();
  try {
    const clock = await post("restart", {});
    triedToResume = false;
    update({ frame: null, state: { ...store.state, clock } });
  } catch (error) {
    refusal = messageOf(error);
  }
  restarting = false;
  show();
}

function show() {
  const clock = store.trouble ? undefined : store.state?.clock;
  button.hidden = !store.state?.clock.canRestart;
  button.disabled = restarting;
  triedToResume &&= Boolean(clock?.ended);
  const [headline, text] = news(clock);
  const now = JSON.stringify([headline, text, clock?.canRestart]);
  if (now === shown) return;
  shown = now;
  banner.hidden = headline === "";
  banner.classList.toggle("refused", refusal !== "");
  const dismiss = () => {
    refusal = "";
    show();
  };
  fill(banner, el("strong", null, headline), el("span", null, text),
    clock?.canRestart && el("button", { class: "primary", onclick: restart }, "Restart"),
    refusal !== "" && el("button", { onclick: dismiss }, "Dismiss"));
}

/** @param {import("./protocol").Clock | undefined} clock */
function news(clock) {
  if (refusal) return ["Not restarted", refusal];
  if (clock?.ended) return [triedToResume ? "Cannot resume" : "The run has ended", clock.ended];
  if (clock?.allStopped) return ["Paused", "Every agent has stopped. Resume lets the clock run on."];
  return ["", ""];
}
