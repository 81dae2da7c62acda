// The list of agents. The server searches and pages it, so its size does not matter here.
import { get } from "./api.js";
import { el, setText, toastError } from "./dom.js";
import { poll } from "./panel.js";
import { store, subscribe, update } from "./store.js";

/** @typedef {import("./protocol").AgentRow} AgentRow */
/** @typedef {import("./protocol").AgentPage} AgentPage */

/** @param {HTMLElement} element */
export function mount(element) {
  const search = el("input", { type: "search", class: "agents-search", placeholder: "Search agents", ariaLabel: "Search agents" });
  const list = el("div", { class: "agents-list" });
  /** The watched agent, while the list lacks it. */
  const pinned = makeRow();
  pinned.element.classList.add("pinned");
  const range = el("span", { class: "agents-range" });
  const previous = el("button", { class: "agents-previous", title: "Previous page" }, "‹");
  const next = el("button", { class: "agents-next", title: "Next page" }, "›");
  element.append(el("header", { class: "panel-head" }, el("h2", {}, "Agents"), range, previous, next), search, list);

  /** @type {AgentPage} */
  let page = { total: 0, offset: 0, agents: [] };
  /** The offset of each page up to the current one, since only the server knows a page's size. */
  let offsets = [0];
  /** @type {ReturnType<typeof makeRow>[]} */
  const rows = [];

  function draw() {
    // Rows are reused, so that a refresh takes neither the focus nor a click away.
    while (rows.length < page.agents.length) {
      const row = makeRow();
      rows.push(row);
      list.append(row.element);
    }
    for (const row of rows.splice(page.agents.length)) row.element.remove();
    const watched = store.state?.agent;
    if (watched?.id === store.agent && !page.agents.some(({ id }) => id === watched.id)) {
      pinned.show(watched, false);
      if (!pinned.element.isConnected) element.append(pinned.element);
    } else {
      pinned.element.remove();
    }
    // Only the watched agent's row goes back in time.
    page.agents.forEach((agent, i) => (watched?.id === agent.id ? rows[i].show(watched, false) : rows[i].show(agent, store.frame !== null)));

    const past = page.offset + page.agents.length;
    const whole = page.agents.length === page.total;
    const total = page.total.toLocaleString("en");
    setText(range, whole ? total : `${page.offset + 1}–${past} of ${total}`);
    previous.hidden = next.hidden = whole;
    previous.disabled = offsets.length === 1;
    next.disabled = past >= page.total;
    list.dataset.empty = search.value ? "No agent matches." : "There are no agents.";
  }

  const refresh = poll(1000, async () => {
    const [q, offset] = [search.value, offsets.at(-1) ?? 0];
    /** @type {AgentPage} */
    const reply = await get("agents", { q, offset });
    if (q !== search.value || offset !== offsets.at(-1)) return;
    page = reply;
    if (page.agents.length === 0 && offset > 0) turnTo([0]);
    draw();
  });

  /** @param {number[]} trail */
  function turnTo(trail) {
    offsets = trail;
    list.scrollTop = 0;
    refresh();
  }

  search.addEventListener("input", () => turnTo([0]));
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) chooseFound().catch(toastError);
  });

  /** The list may still be that of an earlier search, so this asks for itself. */
  async function chooseFound() {
    const q = search.value;
    /** @type {AgentPage} */
    const found = await get("agents", { q });
    const agent = found.exact ?? found.agents[0]?.id;
    if (agent !== undefined && q === search.value) update({ agent });
  }

  previous.addEventListener("click", () => turnTo(offsets.length > 1 ? offsets.slice(0, -1) : [0]));
  next.addEventListener("click", () => {
    if (page.offset === offsets.at(-1)) turnTo([...offsets, page.offset + page.agents.length]);
  });
  subscribe(["agent", "state", "frame"], draw);
}

function makeRow() {
  const name = el("span", { class: "agent-name" });
  const task = el("span", { class: "agent-task" });
  const element = el("button", { class: "agent-row" }, name, task);
  element.addEventListener("click", () => update({ agent: Number(element.dataset.agent) }));
  return {
    element,
    /**
     * @param {AgentRow} agent
     * @param {boolean} later whether it is of the latest frame, while the page shows an earlier one
     */
    show(agent, later) {
      const label = agent.name || `agent ${agent.id}`;
      setText(name, label);
      const doing = agent.state === "running" ? agent.task.split("/").at(-1) ?? "" : agent.state;
      setText(task, later ? `now: ${doing}` : doing);
      element.classList.toggle("later", later);
      const title = `${label} (${agent.id}) runs ${agent.tree}\n${agent.task}`;
      if (element.title !== title) element.title = title;
      if (element.dataset.agent !== String(agent.id)) element.dataset.agent = String(agent.id);
      if (element.dataset.state !== agent.state) element.dataset.state = agent.state;
      element.classList.toggle("watched", agent.id === store.agent);
    },
  };
}
