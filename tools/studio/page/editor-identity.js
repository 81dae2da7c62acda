// Finds a node of one draft again in a later one. Its id tells, but ids end with the studio that gave them.

import { findNode, indexOf } from "./tree-model.js";

/** @typedef {import("./protocol").Tree} Tree */
/** @typedef {import("./protocol").TreeNode} TreeNode */

/** @param {Tree} tree */
const nodesOf = (tree) => [...indexOf(tree).values()].map(({ node }) => node);

/** @param {TreeNode} node */
const contentOf = ({ kind, type, name, fields }) => JSON.stringify([kind, type, name, name ? null : fields]);

/** @param {Tree} tree */
const shapeOf = (tree) => JSON.stringify(nodesOf(tree).map(({ path, type, fields }) => [path, type, fields]));

/**
 * Whether two drawings come from different runs of the studio. An id names its run before the hyphen.
 * @type {(before: Tree, now: Tree) => boolean}
 */
export const restartedBetween = (before, now) => before.root?.id?.split("-")[0] !== now.root?.id?.split("-")[0];

/**
 * The node that is surely the same. After a restart that is the one at its path, if the tree
 * is unchanged or no other node could be taken for it.
 * @type {(node: TreeNode, before: Tree, now: Tree) => TreeNode | undefined}
 */
export function sameNode(node, before, now) {
  if (!restartedBetween(before, now)) return nodesOf(now).find(({ id }) => id === node.id);
  const there = findNode(now, node.path)?.node;
  if (!there || contentOf(there) !== contentOf(node)) return undefined;
  const alone = [before, now].every((tree) => nodesOf(tree).filter((other) => contentOf(other) === contentOf(node)).length === 1);
  return alone || shapeOf(before) === shapeOf(now) ? there : undefined;
}

/**
 * The node that may be the same, where a restart has left no way to be sure.
 * @type {(node: TreeNode, before: Tree, now: Tree) => TreeNode | undefined}
 */
export function likelyNode(node, before, now) {
  if (!restartedBetween(before, now)) return undefined;
  const alike = nodesOf(now).filter((other) => contentOf(other) === contentOf(node));
  const there = findNode(now, node.path)?.node;
  return alike.length === 1 ? alike[0] : (there?.type === node.type ? there : undefined);
}
