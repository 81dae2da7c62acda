// Keeps the store's project, state and tree up to date with the server.

import { trailTo } from "./actions.js";
import { keepViewInAddress } from "./address.js";
import { get, Refusal } from "./api.js";
import { messageOf, toastError } from "./dom.js";
import { store, subscribe, update } from "./store.js";
import { findNode } from "./tree-model.js";

const pollMilliseconds = 100;
const retryMilliseconds = 1000;

/** The generation that the project was fetched in; null asks for it again. @type {number | null} */
let generation = null;
/** The agent and tree that the view was last pointed at. */
let watched = "";
/** @type {import("./protocol").Tree | null} */
let loadedTree = null;
let wake = () => {};

export function startSync() {
  keepViewInAddress();
  subscribe(["agent", "frame"], () => wake());
  subscribe(["treeID", "project"], () => void loadTree().catch(toastError));
  subscribe(["mode", "draft"], chooseDrawnTree);
  void pollForever();
}

async function pollForever() {
  for (;;) {
    const { agent, frame } = store;
    try {
      if (!document.hidden || !store.state) await poll();
      update({ trouble: null });
    } catch (error) {
      const refused = error instanceof Refusal;
      if (!refused) generation = null; // another run may answer next
      update({ trouble: refused ? messageOf(error) : "The connection to the studio is lost. Trying again…" });
    }
    if (agent !== store.agent || frame !== store.frame) continue;
    await new Promise((resolve) => {
      wake = () => resolve(null);
      setTimeout(resolve, store.trouble ? retryMilliseconds : pollMilliseconds);
    });
  }
}

async function poll() {
  if (store.agent === 0) {
    /** @type {import("./protocol").AgentPage} */
    const page = await get("agents");
    if (store.agent === 0) update({ agent: page.agents[0]?.id ?? 0 });
  }
  const { agent, frame } = store;
  /** @type {import("./protocol").State} */
  const state = await get("state", { agent, frame });
  const { clock } = state;
  if (clock.generation !== generation) {
    /** @type {import("./protocol").Project} */
    const project = await get("project");
    update({ project, mode: project.editable ? store.mode : "watch" });
    generation = clock.generation;
  }
  if (agent !== store.agent) return;
  const restarted = store.state !== null && clock.host !== store.state.clock.host;
  // A frame of another run is none of this one's.
  if (frame !== null && store.frame !== null && (restarted || (frame === store.frame && frame > clock.frame))) return update({ frame: null });
  if (state.agent && frame !== null && frame < clock.oldest) {
    update({ state: unknownAt(frame, state, state.agent), missing: { agent: state.agent.name, frame } });
  } else {
    update({ state, missing: agent !== 0 && !state.agent ? { agent: `agent ${agent}` } : null });
  }
  pointAtAgent(state.agent);
}

/**
 * The server answers with the nearest frame that it has, none of which may pass for the one asked for.
 * @param {number} frame
 * @param {import("./protocol").State} nearest
 * @param {import("./protocol").AgentRow} agent
 * @returns {import("./protocol").State}
 */
function unknownAt(frame, { clock, breakpoints, stale, log }, agent) {
  const then = log.filter((line) => line.frame <= frame);
  return { clock, breakpoints, stale, frame, agent: { ...agent, task: "", state: "unknown" }, active: [], live: [], shows: [], keys: [], log: then };
}

/** @param {import("./protocol").AgentRow | null} agent */
function pointAtAgent(agent) {
  const { project, mode, draft, treeID: shown, keepTree } = store;
  const loaded = project?.trees ?? [];
  // A tree may exist only as a draft, and until that has come, nothing tells.
  const trees = mode === "edit" && draft?.trees ? draft.trees : loaded;
  const lost = shown === null || (!trees.includes(shown) && !loaded.includes(shown) && (mode === "watch" || draft !== null));
  const now = agent ? `${agent.id} ${agent.tree}` : watched;
  if (keepTree) {
    watched = now;
    update({ keepTree: false, trail: shown && !lost && mode === "watch" ? trailTo(shown) : [] });
  }
  if (!lost && (now === watched || mode === "edit")) return;
  watched = now;
  const treeID = agent && trees.includes(agent.tree) ? agent.tree : (trees[0] ?? null);
  update({ treeID, trail: [], selected: treeID === shown ? store.selected : null });
}

async function loadTree() {
  const { treeID, project } = store;
  const tree = treeID && project?.trees.includes(treeID) ? await get("tree", { tree: treeID }) : null;
  if (treeID !== store.treeID || project !== store.project) return;
  loadedTree = tree;
  chooseDrawnTree();
}

function chooseDrawnTree() {
  const { mode, draft, treeID, selected } = store;
  const drafted = mode === "edit" && draft?.tree.id === treeID;
  const tree = drafted ? draft.tree : loadedTree;
  // The selected node may be in a draft that has not come yet.
  const gone = (drafted || mode === "watch") && tree?.id === treeID && !findNode(tree, selected);
  update({ tree, selected: gone ? null : selected });
}
