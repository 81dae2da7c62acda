// What the parts of the page share. They change it with update, and hear of changes by subscribe.

/**
 * @typedef {object} Store
 * @property {import("./protocol").Project | null} project
 * @property {import("./protocol").State | null} state
 * @property {number} agent the id of the watched agent
 * @property {number | null} frame the frame scrubbed to, or null while live
 * @property {string | null} treeID the tree to draw
 * @property {import("./protocol").Tree | null} tree the tree that is drawn
 * @property {boolean} keepTree whether treeID was chosen along with the agent, so that the agent's own tree is not to be opened
 * @property {string[]} trail the trees through which treeID was entered, outermost first
 * @property {string | null} selected the path of a node in the drawn tree
 * @property {boolean} follow whether the view keeps the running task in sight
 * @property {"watch" | "edit"} mode
 * @property {import("./protocol").Draft | null} draft
 * @property {string | null} mod the mod that the designer works in, or null for each tree's own
 * @property {{kind: import("./protocol").Kind, node?: string, type?: string} | null} dragged a node, or a type from the palette
 * @property {"light" | "dark"} theme
 * @property {{agent: string, frame?: number} | null} missing the agent, or the frame of its history, that is asked for and is not there
 * @property {string | null} trouble why the state cannot be fetched, if so
 */

/** @type {Store} */
export const store = {
  project: null,
  state: null,
  agent: 0,
  frame: null,
  treeID: null,
  tree: null,
  keepTree: false,
  trail: [],
  selected: null,
  follow: true,
  mode: "watch",
  draft: null,
  mod: null,
  dragged: null,
  theme: "dark",
  missing: null,
  trouble: null,
};

/** @type {{keys: (keyof Store)[], listener: (store: Store) => void}[]} */
const subscriptions = [];

/**
 * Applies a patch, then calls once each listener to a key whose value is now another.
 * @param {Partial<Store>} patch
 */
export function update(patch) {
  const changed = /** @type {(keyof Store)[]} */ (Object.keys(patch)).filter((key) => store[key] !== patch[key]);
  Object.assign(store, patch);
  for (const { keys, listener } of subscriptions) {
    if (!keys.some((key) => changed.includes(key))) continue;
    try {
      listener(store);
    } catch (error) {
      reportError(error); // one broken panel must not freeze the others
    }
  }
}

/**
 * Calls a listener now, and whenever one of the keys changes.
 * @param {(keyof Store)[]} keys
 * @param {(store: Store) => void} listener
 */
export function subscribe(keys, listener) {
  subscriptions.push({ keys, listener });
  listener(store);
}
