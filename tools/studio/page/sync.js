// Keeps the store's project, state and tree up to date with the server.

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
  if (state.clock.generation !== generation) {
    update({ project: await get("project") });
    generation = state.clock.generation;
  }
  if (agent !== store.agent) return;
  update({ state });
  pointAtAgent(state.agent);
}

/** @param {import("./protocol").AgentRow | null} agent */
function pointAtAgent(agent) {
  const trees = store.project?.trees ?? [];
  const now = agent ? `${agent.id} ${agent.tree}` : watched;
  const lost = !trees.includes(store.treeID ?? "");
  if (!lost && (now === watched || store.mode === "edit")) return;
  watched = now;
  const treeID = agent && trees.includes(agent.tree) ? agent.tree : (trees[0] ?? null);
  if (treeID !== store.treeID) update({ treeID, trail: [], selected: null });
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
  const tree = mode === "edit" && draft?.tree.id === treeID ? draft.tree : loadedTree;
  const gone = tree?.id === treeID && !findNode(tree, selected);
  update({ tree, selected: gone ? null : selected });
}
