// Which branches of each tree are folded.

import { branchOf, findNode, indexOf } from "./tree-model.js";

/** @typedef {import("./protocol").Tree} Tree */

/**
 * By tree, the keys of the stacks that are not as they began, each with its node's id if a draft gave one.
 * A live branch begins unfolded, and a displaced one folded.
 * @type {Map<string, Map<string, string | undefined>>}
 */
const toggled = new Map();

/** @param {Tree} tree */
function toggledIn({ id }) {
  const keys = toggled.get(id) ?? new Map();
  toggled.set(id, keys);
  return keys;
}

/** @type {(tree: Tree, key: string, displaced: boolean) => boolean} */
export const isFolded = (tree, key, displaced) => toggledIn(tree).has(key) !== displaced;

/** @type {(tree: Tree, key: string) => void} */
export function toggleFold(tree, key) {
  if (!toggledIn(tree).delete(key)) toggledIn(tree).set(key, findNode(tree, key)?.node.id);
}

/** Folds every branch but the root, so that each opens one level at a time. @param {Tree} tree */
export function foldAll(tree) {
  const branches = [...indexOf(tree).values()].filter(({ node, parent }) => parent && node.kind === "composite" && node.children.length > 0);
  toggled.set(tree.id, new Map(branches.map(({ node }) => [node.path, node.id])));
}

/** @param {Tree} tree */
export function unfoldAll(tree) {
  toggled.delete(tree.id);
}

/** Unfolds the branches that hide a node, and tells whether there were any. @type {(tree: Tree, path: string | null) => boolean} */
export function unfoldTo(tree, path) {
  let changed = false;
  for (let above = branchOf(tree, path)?.parent; above; above = findNode(tree, above.path)?.parent) {
    if (toggledIn(tree).delete(above.path)) changed = true;
  }
  return changed;
}

/** Keeps each fold on its node in a new version of a tree, in which an edit may have changed paths. @param {Tree} tree */
export function carryFolds(tree) {
  if (!tree.root?.id || toggledIn(tree).size === 0) return;
  const paths = new Map([...indexOf(tree).values()].map(({ node }) => [node.id, node.path]));
  const keys = [...toggledIn(tree)].flatMap(([key, id]) => (id === undefined ? key : (paths.get(id) ?? [])));
  toggled.set(tree.id, new Map(keys.map((key) => [key, findNode(tree, key)?.node.id])));
}
