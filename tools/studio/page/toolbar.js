// The bar at the top: the clock's controls, the mode and the theme.

import { control, setBreakpoints, setMode, step, toggleBreakpoint } from "./actions.js";
import { el, fill, setText } from "./dom.js";
import { icon, toolButton } from "./icons.js";
import { bindKeys, showShortcuts } from "./keyboard.js";
import { mountRun, resumeOrPause } from "./run.js";
import { store, subscribe, update } from "./store.js";

const speeds = [0.1, 0.25, 0.5, 1, 2, 4, 8];
const themeSetting = "btlua-studio-theme";

/** @param {HTMLElement} element */
export function mount(element) {
  const title = el("span");
  element.append(
    el("div", { class: "brand" }, el("img", { src: "icon.svg", alt: "", width: 20, height: 20 }), el("strong", null, "btlua"), title),
    ...clockControls(), el("span", { class: "spacer" }), breakpointCount(), modeSwitch(), themeButton(),
    toolButton("help", "help", "Keyboard shortcuts (?)", showShortcuts));
  subscribe(["project"], ({ project }) => {
    if (!project) return;
    title.textContent = title.title = project.title;
    document.title = `${project.title} · btlua studio`;
    document.body.dataset.source = project.source;
  });
}

function clockControls() {
  const goLive = () => update({ frame: null });
  const pause = toolButton("pause", "pause", "Pause or resume (Space)", resumeOrPause, "Pause");
  const speed = el("select", { id: "speed", class: "host-only", "aria-label": "Speed", onchange: () => {
    void control({ speed: Number(speed.value) });
    speed.blur();
  } });
  const clock = el("span", { id: "clock" });
  const live = el("button", { id: "live", class: "tool primary", title: "Leave the history (End)", onclick: goLive });
  pause.classList.add("host-only");

  let shown = { paused: false, speed: NaN };
  subscribe(["state", "frame"], ({ state, frame, project }) => {
    live.hidden = frame === null;
    if (!state || !project) return;
    const now = state.clock;
    if (now.paused !== shown.paused) fill(pause, icon(now.paused ? "play" : "pause"), now.paused ? "Resume" : "Pause");
    if (now.speed !== shown.speed) {
      const choices = [...new Set([...speeds, now.speed])].sort((a, b) => a - b);
      fill(speed, choices.map((value) => el("option", { value, selected: value === now.speed }, `${value}×`)));
    }
    shown = now;
    pause.classList.toggle("primary", now.paused && !now.ended);
    setText(live, project.source === "host" ? "Back to live" : "To the end");
    setText(clock, frame === null ? `frame ${now.frame} · ${now.time.toFixed(1)} s` : `frame ${state.frame} of ${now.frame}`);
  });

  bindKeys("Run", ["Space"], "Pause or resume", resumeOrPause);
  bindKeys("Run", [",", "."], "One frame back or on", (key) => step(key === "," ? -1 : 1));
  bindKeys("Run", ["[", "]"], "Slower or faster", (key) => {
    const next = key === "[" ? speeds.findLast((value) => value < shown.speed) : speeds.find((value) => value > shown.speed);
    if (next) void control({ speed: next });
  });
  bindKeys("Run", ["End"], "Back to live", goLive);
  bindKeys("Run", ["B"], "Breakpoint on the selected node", () => toggleBreakpoint(store.selected), "watch");
  const steps = el("span", { class: "button-group" },
    toolButton("step-back", "back", "One frame back (,)", () => step(-1)),
    toolButton("step", "forward", "One frame on (.)", () => step(1)));
  return [pause, mountRun(), steps, speed, clock, live];
}

function breakpointCount() {
  const button = el("button", { id: "clear-breakpoints", class: "tool", onclick: () => setBreakpoints([]) });
  subscribe(["state"], ({ state }) => {
    const count = state?.breakpoints.length ?? 0;
    button.hidden = count === 0;
    setText(button, count === 1 ? "Clear 1 breakpoint" : `Clear ${count} breakpoints`);
  });
  return button;
}

function modeSwitch() {
  const watch = el("button", { id: "mode-watch", class: "tool", title: "Watch the run (E)", onclick: () => setMode("watch") }, "Watch");
  const edit = el("button", { id: "mode-edit", class: "tool", onclick: () => setMode("edit") }, "Edit");
  subscribe(["mode", "project", "draft"], ({ mode, project, draft }) => {
    document.body.dataset.mode = mode;
    watch.setAttribute("aria-pressed", String(mode === "watch"));
    edit.setAttribute("aria-pressed", String(mode === "edit"));
    edit.disabled = !project?.editable;
    edit.title = edit.disabled ? "These trees cannot be edited here" : "Edit this tree (E)";
    setText(edit, draft?.dirty ? "Edit •" : "Edit");
  });
  bindKeys("Page", ["E"], "Watch or edit", () => setMode(store.mode === "edit" ? "watch" : "edit"));
  return el("span", { class: "button-group" }, watch, edit);
}

function themeButton() {
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const choose = () => {
    const chosen = withStorage((storage) => storage.getItem(themeSetting));
    update({ theme: (chosen ? chosen === "dark" : systemDark.matches) ? "dark" : "light" });
  };
  const toggle = () => {
    update({ theme: store.theme === "dark" ? "light" : "dark" });
    withStorage((storage) => storage.setItem(themeSetting, store.theme));
  };
  choose();
  systemDark.addEventListener("change", choose);
  subscribe(["theme"], ({ theme }) => (document.documentElement.dataset.theme = theme));
  bindKeys("Page", ["T"], "Light or dark", toggle);
  return toolButton("theme", "theme", "Light or dark (T)", toggle);
}

/**
 * A browser may deny storage; the theme then lasts only as long as the page.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
