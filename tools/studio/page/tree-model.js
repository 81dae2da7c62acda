// Questions about a tree, with no drawing.

/** @typedef {import("./protocol").Tree} Tree */
/** @typedef {import("./protocol").TreeNode} TreeNode */
/** @typedef {import("./protocol").Kind} Kind */
/** @typedef {{node: TreeNode, parent: TreeNode | null}} Entry The parent of a decorator or a service is the node that it is on. */

/** @type {WeakMap<Tree, Map<string, Entry>>} */
const indexes = new WeakMap();

/**
 * The nodes of a tree by path, parents first.
 * @param {Tree | null} tree
 * @returns {Map<string, Entry>}
 */
export function indexOf(tree) {
  if (!tree?.root) return new Map();
  const known = indexes.get(tree);
  if (known) return known;
  /** @type {Map<string, Entry>} */
  const index = new Map();
  /** @type {(node: TreeNode, parent: TreeNode | null) => void} */
  const visit = (node, parent) => {
    index.set(node.path, { node, parent });
    for (const inner of [...node.decorators, ...node.services, ...node.children]) visit(inner, node);
  };
  visit(tree.root, null);
  indexes.set(tree, index);
  return index;
}

/** @type {(tree: Tree | null, path: string | null) => Entry | undefined} */
export const findNode = (tree, path) => (path === null ? undefined : indexOf(tree).get(path));

/** @type {(kind: Kind) => boolean} */
export const isBranch = (kind) => kind === "composite" || kind === "task";

/** @type {(node: TreeNode) => string} */
export const titleOf = (node) => node.name || node.type;

/** @type {(id: string) => string} */
export const shortName = (id) => id.slice(id.indexOf(":") + 1);

/**
 * The list of a parent in which nodes of a kind stand.
 * @param {TreeNode} parent
 * @param {Kind} kind
 */
export function listFor(parent, kind) {
  if (isBranch(kind)) return parent.children;
  return kind === "decorator" ? parent.decorators : parent.services;
}

/**
 * A branch with what is stacked on it, from the top down.
 * @param {TreeNode} branch
 * @returns {TreeNode[]}
 */
export function stackOf(branch) {
  /** @type {(node: TreeNode) => TreeNode[]} */
  const withOperands = (node) => [node, ...[...node.decorators, ...node.children].flatMap(withOperands)];
  return [...branch.decorators.flatMap(withOperands), branch, ...branch.services];
}

/** All that a branch holds, in the order in which it is drawn. @type {(branch: TreeNode) => TreeNode[]} */
export const nodesIn = (branch) => [...stackOf(branch), ...branch.children.flatMap(nodesIn)];

/**
 * The composite or task that a node is, or is on.
 * @param {Tree | null} tree
 * @param {string | null} path
 */
export function branchOf(tree, path) {
  let entry = findNode(tree, path);
  while (entry?.parent && !isBranch(entry.node.kind)) entry = findNode(tree, entry.parent.path);
  return entry;
}

/**
 * The paths of the branches that a decorator can abort. An observer outlives its parent, so
 * lower_priority reaches all that comes later, up to a composite with decorator_scope.
 * @param {Tree | null} tree
 * @param {string | null} path
 */
export function abortableBy(tree, path) {
  const aborts = findNode(tree, path)?.node.aborts;
  let entry = branchOf(tree, path);
  if (!aborts || !entry) return [];
  const branches = aborts === "lower_priority" ? [] : [entry.node];
  while (aborts !== "self" && entry?.parent) {
    const { children, lines, path: above } = /** @type {TreeNode} */ (entry.parent);
    branches.push(...children.slice(children.indexOf(entry.node) + 1));
    entry = lines.includes("decorator_scope = true") ? undefined : findNode(tree, above);
  }
  /** @type {(node: TreeNode) => string[]} */
  const paths = (node) => [node.path, ...node.children.flatMap(paths)];
  return branches.flatMap(paths);
}

/**
 * The node that an arrow key leads to.
 * @param {Tree | null} tree
 * @param {string | null} path
 * @param {"up" | "down" | "left" | "right"} direction
 * @param {boolean} compact whether children stand to the right of their parent, and not below it
 * @returns {TreeNode | undefined}
 */
export function neighbour(tree, path, direction, compact) {
  const branch = branchOf(tree, path);
  if (!branch) return tree?.root ?? undefined;
  const { node, parent } = branch;
  const stack = stackOf(node);
  const level = stack.findIndex((part) => part.path === path);
  if (compact) {
    if (direction === "left") return parent ?? undefined;
    if (direction === "right") return node.children[0];
    const step = direction === "up" ? -1 : 1;
    const beside = stack[level + step] ? undefined : branchBeside(tree, branch, step);
    return beside ? stackOf(beside).at(step < 0 ? -1 : 0) : stack[level + step];
  }
  if (direction === "up") return stack[level - 1] ?? (parent ? stackOf(parent).at(-1) : undefined);
  if (direction === "down") return stack[level + 1] ?? node.children.map(stackOf)[0]?.[0];
  return parent?.children[parent.children.indexOf(node) + (direction === "left" ? -1 : 1)];
}

/**
 * The next or previous sibling of a branch, or else of its nearest ancestor that has one.
 * @type {(tree: Tree | null, branch: Entry | undefined, step: number) => TreeNode | undefined}
 */
function branchBeside(tree, branch, step) {
  if (!branch?.parent) return undefined;
  const { children, path } = branch.parent;
  return children[children.indexOf(branch.node) + step] ?? branchBeside(tree, findNode(tree, path), step);
}

/**
 * A tree may name a type with or without its mod.
 * @param {import("./protocol").Project | null} project
 * @param {TreeNode} node
 */
export function typeOf(project, node) {
  const types = project?.types.filter((type) => type.kind === node.kind) ?? [];
  return types.find((type) => type.name === node.type) ?? types.find((type) => shortName(type.name) === shortName(node.type));
}
