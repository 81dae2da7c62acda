// What the watched agent has to do with others: squads, claims, calls in flight and events.

import { openPlace } from "./actions.js";
import { el, fill } from "./dom.js";
import { scrubTo } from "./panel.js";
import { store, subscribe, update } from "./store.js";

/** @typedef {import("./protocol").Groups} Groups */
/** @typedef {import("./dom.js").Child} Child */

/** @param {HTMLElement} place */
export function mount(place) {
  const unknown = el("p", { class: "hint" }, "Squads, claims, calls and events are not known for this frame, since no page was open.");
  const sections = [section("Squads", squads), section("Claims", claims), section("Calls in flight", calls), section("Events", events)];
  place.append(unknown, ...sections.map(({ element }) => element));
  let used = false;
  // A row that is replaced between the press and the release would lose the click.
  let pressed = false;
  place.addEventListener("pointerdown", () => (pressed = true));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (pressed = false));
  subscribe(["state"], ({ state }) => {
    if (pressed) return;
    for (const { show } of sections) show(state?.groups);
    used ||= sections.some(({ element }) => !element.hidden);
    unknown.hidden = !state?.agent || state.agent.state === "removed" || state.groups !== undefined;
    place.hidden = !used || (unknown.hidden && !state?.groups);
  });
}

/**
 * A section shows from when it first has a row, so that the panel does not jump.
 * @param {string} title
 * @param {(groups: Groups) => HTMLElement[]} rowsOf
 */
function section(title, rowsOf) {
  const list = el("ul");
  const element = el("details", { open: true, hidden: true, dataset: { group: title } }, el("summary", null, el("h2", null, title)), list);
  let used = false;
  /** @param {Groups | undefined} groups */
  function show(groups) {
    const rows = groups ? rowsOf(groups) : [];
    used ||= rows.length > 0;
    element.hidden = !used || !groups;
    const fresh = el("ul", null, rows.length > 0 ? rows : note("none"));
    if (!fresh.isEqualNode(list)) fill(list, [...fresh.children]); // an equal list keeps the focus and the selection
  }
  return { element, show };
}

const note = (/** @type {string} */ text) => el("li", { class: "hint" }, text);

/** @type {(count: number | undefined, text?: string) => HTMLElement[]} */
const more = (count, text = "more") => (count ? [note(`${count} ${text}`)] : []);

/** @param {import("./protocol").NamedAgent} agent */
function agentLink({ id, name }) {
  if (id === store.state?.agent?.id) return el("b", null, name);
  return el("button", { class: "link", dataset: { agent: id }, onclick: () => update({ agent: id }) }, name);
}

/** @param {import("./protocol").AgentList} list */
function names({ agents = [], more }) {
  /** @type {Child[]} */
  const all = [...agents.map(agentLink), ...(more ? [`${more} more`] : [])];
  return all.flatMap((name, i) => [i > 0 && (i === all.length - 1 ? " and " : ", "), name]);
}

/** @param {Groups} groups */
function squads({ squads = [], moreSquads }) {
  return [...squads.map(({ selector, name, keys, members }) =>
    el("li", null, el("code", null, `${selector} = ${name}`), ": ", names(members), el("small", null, `shares ${keys.join(", ")}`))), ...more(moreSquads)];
}

/** @param {Groups} groups */
function claims({ claims = [], moreClaims, ownClaims }) {
  const rows = claims.map(({ name, slots, holders, waiters }) =>
    el("li", null, el("code", null, name), " is held by ", names(holders), slots > 1 && ` (${slots} slots)`,
      waiters.agents && el("small", null, names(waiters), waiters.agents.length > 1 ? " wait" : " waits")));
  return [...rows, ...more(moreClaims), ...(ownClaims && rows.length > 0 ? [note("In a crowd, only this agent's are listed.")] : [])];
}

/** @param {Groups} groups */
function calls({ calls = [], moreCalls }) {
  const rows = calls.map((call) =>
    el("li", null, el("button", { class: "link", dataset: { tree: call.tree, node: call.node }, onclick: () => openPlace(call) }, call.label),
      " waits for ", call.function ? el("code", null, call.function) : "the game"));
  return [...rows, ...more(moreCalls, rows.length > 0 ? "more, of all agents" : "of other agents")];
}

/** @param {Groups} groups */
function events({ events = [], moreEvents, since }) {
  const rows = events.toReversed().map(({ frame, name, payload, mod, by, handledBy }) =>
    el("li", null, el("button", { class: "link", title: "Go to this frame", disabled: frame < (store.state?.clock.oldest ?? 0), onclick: () => scrubTo(frame) }, frame), " ", el("code", null, name),
      el("small", null, by && [agentLink(by), " in "], mod ?? "the game", " → ", handledBy?.join(", ") ?? "no handler"),
      payload !== "{}" && el("small", { class: "payload", title: payload }, payload)));
  return [...rows, ...more(moreEvents, `more since frame ${since}`)];
}
