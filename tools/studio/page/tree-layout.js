// Places a tree from the top down or from left to right, and finds what lies in a part of it.
// Siblings follow each other "along" one axis, and generations "across" it.

import { fitCard, planCard } from "./tree-card.js";
import { isBranch, nodesIn, stackOf } from "./tree-model.js";

/** @typedef {import("./protocol").TreeNode} TreeNode */
/** @typedef {import("./tree-card.js").Look} Look */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/**
 * A composite or a task, with its decorators and services.
 * @typedef {object} Stack
 * @property {TreeNode} node
 * @property {string} key its path, unless it is displaced
 * @property {boolean} displaced
 * @property {import("./tree-card.js").Card[]} cards
 * @property {Stack | null} parent
 * @property {Stack[]} children
 * @property {TreeNode[]} hidden the nodes that are folded into it
 * @property {Box} box
 * @property {number} start where its whole branch begins, along
 * @property {number} end
 */
/**
 * @typedef {object} Layout
 * @property {Look} look
 * @property {Stack | null} root
 * @property {Map<string, Stack>} stacks by the path of each node: the stack that shows or hides it
 * @property {Map<string, Stack>} byKey
 * @property {Stack[]} faulty in order
 * @property {Box} bounds
 */

const spacings = {
  tall: { sibling: 14, level: 44, padding: 4, card: 3, minWidth: 120 },
  compact: { sibling: 3, level: 30, padding: 2, card: 1, minWidth: 60 },
};
/** The room that the count of a folded branch takes. */
const foldRoom = { width: 190, height: 26 };
/** The room for the run-time description to the right of a compact task. */
const showRoom = 70;
const cornerRadius = 6;

/**
 * @param {TreeNode | null} root
 * @param {Look} look
 * @param {(key: string, displaced: boolean) => boolean} isFolded
 * @returns {Layout}
 */
export function layOut(root, look, isFolded) {
  /** @type {Layout} */
  const layout = { look, root: null, stacks: new Map(), byKey: new Map(), faulty: [], bounds: { x: 0, y: 0, width: 0, height: 0 } };
  const spacing = look.compact ? spacings.compact : spacings.tall;

  /** @type {(node: TreeNode, parent: Stack | null, key: string, displaced: boolean, caption?: string) => Stack} */
  function build(node, parent, key, displaced, caption = "") {
    const nodes = stackOf(node);
    const inline = look.compact && node.kind !== "composite";
    const folded = node.children.length > 0 && isFolded(key, displaced);
    const cards = nodes.map((part, i) => planCard(part, look, { inline, displaced, caption: i === 0 ? caption : "" }));
    for (const gone of nodes.flatMap((part) => part.displaced ?? [])) {
      if (!isBranch(gone.node.kind)) cards.push(planCard(gone.node, look, { inline, displaced: true, caption: captionOf(gone) }));
    }
    const hidden = folded ? node.children.flatMap(nodesIn) : [];
    /** @type {Stack} */
    const stack = { node, key, displaced, cards, parent, children: [], hidden, box: sizeOf(cards), start: 0, end: 0 };
    layout.byKey.set(key, stack);
    if (!displaced) {
      const held = [...nodes, ...hidden];
      for (const { path } of held) layout.stacks.set(path, stack);
      if (held.some((part) => part.faults?.length)) layout.faulty.push(stack);
    }
    if (folded) return stack;

    /** @type {(owner: TreeNode, ownerKey: string, how: string) => Stack[]} */
    const displacedAt = (owner, ownerKey, how) => (owner.displaced ?? []).flatMap((gone, i) =>
      (gone.how === how && isBranch(gone.node.kind) ? [build(gone.node, stack, `${ownerKey}\n${i}`, true, captionOf(gone))] : []));
    for (const child of node.children) {
      const childKey = displaced ? `${key}\n${child.path}` : child.path;
      stack.children.push(build(child, stack, childKey, displaced), ...displacedAt(child, childKey, "replaced"));
    }
    stack.children.push(...displacedAt(node, key, "removed"), ...(parent ? [] : displacedAt(node, key, "replaced")));
    return stack;
  }

  /** @param {import("./tree-card.js").Card[]} cards */
  function sizeOf(cards) {
    const width = Math.max(spacing.minWidth, ...cards.map((card) => card.width));
    let top = spacing.padding;
    for (const card of cards) {
      fitCard(card, width, look);
      card.top = top;
      top += card.height + spacing.card;
    }
    return { x: 0, y: 0, width: width + 2 * spacing.padding, height: top - spacing.card + spacing.padding };
  }

  /** @type {(stack: Stack, start: number, across: number) => void} */
  function place(stack, start, across) {
    const { box, children } = stack;
    const [length, depth] = look.compact ? [box.height, box.width] : [box.width, box.height];
    let end = start - spacing.sibling;
    for (const child of children) {
      place(child, end + spacing.sibling, across + depth + spacing.level);
      end = child.end;
    }
    if (!look.compact && end < start + length) for (const child of children) shift(child, Math.round((start + length - end) / 2));
    stack.start = start;
    stack.end = Math.max(end, start + length) + (look.compact && children.length > 0 ? spacing.sibling : 0);
    if (look.compact) [box.x, box.y] = [across, start];
    else {
      const centre = children.length > 0 ? (middle(children[0].box) + middle(children[children.length - 1].box)) / 2 : 0;
      [box.x, box.y] = [Math.round(Math.min(Math.max(centre - length / 2, start), stack.end - length)), across];
    }
    const folded = stack.hidden.length > 0;
    const beyond = folded ? foldRoom.width : Number(!look.editing) * showRoom;
    layout.bounds.width = Math.max(layout.bounds.width, box.x + box.width + (look.compact ? beyond : 0));
    layout.bounds.height = Math.max(layout.bounds.height, box.y + box.height + (folded && !look.compact ? foldRoom.height : 0));
  }

  if (root) place((layout.root = build(root, null, root.path, false)), 0, 0);
  return layout;
}

/** @type {(gone: NonNullable<TreeNode["displaced"]>[number]) => string} */
const captionOf = ({ how, by }) => `${how} by ${by} · does not run`;

/** @type {(box: Box) => number} */
const middle = (box) => box.x + box.width / 2;

/** @type {(stack: Stack, by: number) => void} */
function shift(stack, by) {
  stack.box.x += by;
  stack.start += by;
  stack.end += by;
  for (const child of stack.children) shift(child, by);
}

/**
 * The index of the first item that passes a test, which all later ones pass too.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} test
 */
export function firstIndex(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const half = (low + high) >> 1;
    if (test(items[half])) high = half;
    else low = half + 1;
  }
  return low;
}

/**
 * The stacks whose branches reach into a box, parents first. The cost follows their number, not the size of the tree.
 * @param {Layout} layout
 * @param {Box} box
 * @param {number} grain of the siblings that lie within this distance, one is enough
 */
export function stacksIn({ root, look }, box, grain = 0) {
  const [from, to] = look.compact ? [box.y, box.y + box.height] : [box.x, box.x + box.width];
  /** @type {Stack[]} */
  const found = [];
  /** @param {Stack[]} row */
  const search = (row) => {
    for (let passed = from; ;) {
      const stack = row[firstIndex(row, ({ end }) => end > passed)];
      if (!stack || stack.start > to) return;
      found.push(stack);
      search(stack.children);
      passed = Math.max(stack.end, stack.start + grain);
    }
  };
  search(root ? [root] : []);
  return found;
}

/**
 * The line from a stack's parent to it, as SVG.
 * @type {(stack: Stack, look: Look) => string}
 */
export function edgeTo(stack, { compact }) {
  if (!stack.parent) return "";
  const [from, to] = [stack.parent.box, stack.box];
  const [start, end] = compact ? [portOf(stack.parent), portOf(stack)] : [middle(from), middle(to)];
  const [near, far] = compact ? [from.x + from.width, to.x] : [from.y + from.height, to.y];
  const level = far - (compact ? 11 : spacings.tall.level / 2);
  const radius = Math.min(cornerRadius, Math.abs(end - start) / 2);
  const turn = Math.sign(end - start) * radius;
  /** @type {(along: number, across: number) => string} */
  const at = (along, across) => (compact ? `${across} ${along}` : `${along} ${across}`);
  return `M${at(start, near)}L${at(start, level - radius)}Q${at(start, level)} ${at(start + turn, level)}` +
    `L${at(end - turn, level)}Q${at(end, level)} ${at(end, level + radius)}L${at(end, far)}`;
}

/** The height at which lines meet a compact stack: that of its branch's name. @param {Stack} stack */
export function portOf({ box, cards, node }) {
  return box.y + (cards.find((card) => card.node === node)?.top ?? 0) + 10;
}
