// One node as it is drawn. Its size is worked out from its text, so that a tree is laid out without any elements.

import { el } from "./dom.js";
import { shortName, titleOf } from "./tree-model.js";

/** @typedef {import("./protocol").TreeNode} TreeNode */
/**
 * @typedef {object} Look
 * @property {boolean} compact whether the tree runs from left to right
 * @property {boolean} editing
 * @property {string | null} mod the mod whose nodes are not marked, or null to mark none
 */
/**
 * @typedef {object} Card
 * @property {TreeNode} node
 * @property {boolean} displaced whether a patch has taken it out
 * @property {boolean} inline whether its details stand beside its name
 * @property {string} caption
 * @property {string} mod
 * @property {string} type if the name does not say it
 * @property {string[]} details
 * @property {number} headWidth
 * @property {string[]} beside the details that stand beside the name
 * @property {string[][]} rows the details that stand under the name
 * @property {boolean} shows whether it has a place for a run-time description
 * @property {number} width the least that it needs
 * @property {number} top within its stack
 * @property {number} height
 */

// These follow tree.css.
const [rowHeight, sidePadding, gap, faultRows] = [15, 16, 6, 3];
const fonts = { title: "700 12px", small: "11px", badge: "10px" };
/** Names are whole up to this width, which is some 70 letters. */
const maxTitleWidth = 480;
const [maxInlineWidth, maxDetailWidth, maxDetailRows] = [260, 150, 4];
const abortLabels = { self: "aborts self", lower_priority: "aborts lower", both: "aborts both" };
const glyphs = /** @type {Record<string, string>} */ ({
  Selector: "?", RandomSelector: "?", UtilitySelector: "?", Sequence: "→", RandomSequence: "→", SimpleParallel: "⇉",
});

const pen = el("canvas").getContext("2d");
const family = getComputedStyle(document.body).fontFamily;
/** @type {Map<string, number>} */
const widths = new Map();

/** @type {(text: string, font?: keyof typeof fonts) => number} */
function widthOf(text, font = "small") {
  let width = widths.get(font + text);
  if (width === undefined && pen) {
    pen.font = `${fonts[font]} ${family}`;
    widths.set(font + text, (width = Math.ceil(pen.measureText(text.slice(0, 200)).width) + 1));
  }
  return width ?? 0;
}

/** @type {(texts: string[]) => number} */
const rowWidth = (texts) => texts.reduce((sum, text) => sum + widthOf(text) + gap, 0);

/** @type {(node: TreeNode) => string} */
const enterLabel = (node) => `${shortName(node.subtree ?? "")} ›`;

/** A compact composite leaves its type to its glyph, if that says it all. @type {(node: TreeNode, look: Look) => string} */
const typeLabel = (node, look) => (titleOf(node) === node.type || (look.compact && ["Selector", "Sequence"].includes(node.type)) ? "" : node.type);

/**
 * @param {TreeNode} node
 * @param {Look} look
 * @param {{inline: boolean, displaced: boolean, caption: string}} place
 * @returns {Card}
 */
export function planCard(node, look, { inline, displaced, caption }) {
  const details = node.lines.filter((line) => !line.startsWith("aborts = ") && !(node.subtree && line.startsWith("tree = ")))
    .map((line) => (node.type === "If" && luaOf(line)) || plain(line));
  const mod = (look.mod !== null && !displaced && node.mod !== look.mod && node.mod) || "";
  const type = typeLabel(node, look);
  let head = Math.min(widthOf(titleOf(node), "title"), maxTitleWidth) + (node.kind === "composite" ? 17 : 0);
  if (node.order >= 0 && !displaced) head += gap + Math.max(16, widthOf(String(node.order), "badge") + 6);
  if (mod) head += gap + widthOf(mod, "badge") + 10;
  const aborts = node.aborts ? [abortLabels[node.aborts]] : [];
  const enter = node.subtree && !displaced ? widthOf(enterLabel(node)) + 14 : 0;
  const width = inline
    ? head + rowWidth([...(type ? [type] : []), ...aborts]) + Math.min(rowWidth(details), maxInlineWidth) + (enter && enter + gap)
    : Math.max(head, widthOf(type), enter, Math.min(rowWidth(details), maxDetailWidth), rowWidth(aborts));
  return {
    node, displaced, inline, caption, mod, type, details, headWidth: head, beside: [], rows: [], top: 0, height: 0,
    shows: !look.editing && !displaced && node.kind !== "composite",
    width: sidePadding + Math.max(width, caption ? widthOf(caption) : 0, node.faults?.length ? maxDetailWidth : 0),
  };
}

/**
 * Settles a card's rows and height, once the width of its stack is known.
 * @type {(card: Card, width: number, look: Look) => void}
 */
export function fitCard(card, width, look) {
  const { node, inline } = card;
  const texts = card.type ? [card.type, ...card.details] : [...card.details];
  const typeFits = card.type !== "" && card.headWidth + rowWidth([card.type]) <= width - sidePadding;
  card.beside = texts.splice(0, inline ? texts.length : Number(typeFits));
  for (const text of texts) {
    const row = card.rows.at(-1);
    if (row && (rowWidth([...row, text]) - gap <= width - sidePadding || card.rows.length === maxDetailRows)) row.push(text);
    else card.rows.push([text]);
  }
  const below = inline ? 0 : card.rows.length + Number(Boolean(node.aborts)) + Number(card.shows) + (node.subtree && !card.displaced ? 1.4 : 0);
  const fault = node.faults?.length ? Math.min(faultRows, Math.ceil((1.2 * widthOf(node.faults[0].text)) / (width - sidePadding))) : 0;
  card.height = Math.round((1 + below + fault + Number(card.caption !== "")) * rowHeight) + (look.compact ? 4 : 8);
}

/** @type {(card: Card, look: Look) => HTMLElement} */
export function drawCard(card, look) {
  const { node, inline, displaced, type } = card;
  const faults = displaced ? [] : (node.faults ?? []);
  /** @type {(texts: string[]) => HTMLElement} */
  const row = (texts) => el("div", { class: "node-lines" }, texts.map((text, i) => el("span", { class: type && i === 0 && text === type ? "node-type" : null }, text)));
  const extras = [
    node.aborts && el("div", { class: "node-aborts" }, abortLabels[node.aborts]),
    node.subtree && !displaced && el("button", { class: "node-enter", title: "Open this subtree", tabIndex: -1 }, enterLabel(node)),
  ];
  const element = el("div", {
    class: "node",
    "data-path": displaced ? null : node.path,
    "data-kind": node.kind,
    draggable: look.editing && !node.locked && !displaced,
    title: [
      `${titleOf(node)} (${node.type})`, displaced && "A patch has taken this out. It does not run.", card.mod && `From the mod ${card.mod}`,
      ...node.lines, node.note, ...faults.map((fault) => fault.text),
    ].filter(Boolean).join("\n"),
  },
  card.caption !== "" && el("div", { class: "node-caption" }, card.caption),
  el("div", { class: "node-head" },
    el("b", null, node.kind === "composite" && el("i", null, glyphs[node.type] ?? "◆"), titleOf(node)),
    card.beside.length > 0 && row(card.beside),
    inline && extras,
    card.mod !== "" && el("span", { class: "node-mod" }, card.mod),
    node.order >= 0 && !displaced && el("span", { class: "node-order", title: "Execution order" }, node.order)),
  card.rows.map(row),
  !inline && extras,
  card.shows && el("div", { class: "node-show" }),
  faults.length > 0 && el("div", { class: "node-fault" }, faults[0].text),
  !look.editing && !displaced && el("button", { class: "node-break", title: "Toggle breakpoint (B)", tabIndex: -1 }));
  element.style.height = `${card.height}px`;
  element.classList.toggle("inline", inline);
  element.classList.toggle("displaced", displaced);
  element.classList.toggle("faulty", faults.length > 0);
  element.classList.toggle("warned", faults.length > 0 && faults.every((fault) => fault.severity === "warning"));
  return element;
}

/**
 * An If's test as Lua, on one line. What cannot be printed stays escaped.
 * @param {string} line
 */
function luaOf(line) {
  const [, marks, text] = /^test = ("""|'''|"|')(.+)\1$/.exec(line) ?? [];
  if (!marks) return "";
  const lua = marks[0] === "'" ? text : text.replace(/\\(["\\nrt])/g, (_, letter) => ("nrt".includes(letter) ? " " : letter));
  return `test: ${lua.trim()}`;
}

/**
 * Drops TOML's punctuation, for which a node has no room.
 * @param {string} line
 */
function plain(line) {
  return line.replace(/^(\w+) = "([^"]+)"$/, "$1 = $2").replace(/^(\w+) = /, "$1: ");
}
