// The selected node, and why it is or is not running.

import { enterSubtree, hasBreakpoint, openPlace, toggleBreakpoint } from "./actions.js";
import { get } from "./api.js";
import { el, fill, messageOf, setText } from "./dom.js";
import { store, subscribe, update } from "./store.js";
import { findNode, titleOf, typeOf } from "./tree-model.js";

/** An answer reads the whole history, so a running clock renews it less often than the state. */
const renewMilliseconds = 500;
const abortMeanings = {
  self: "It can abort its own branch, dashed in the tree.",
  lower_priority: "It can abort the later branches, dashed in the tree.",
  both: "It can abort its own branch and the later ones, dashed in the tree.",
};

/** @param {HTMLElement} element */
export function mount(element) {
  const heading = el("div", { class: "about" });
  const now = el("code", { id: "node-now" });
  const why = el("div", { id: "why" });
  const details = el("div", { class: "about" });
  const breakpoint = el("button", { id: "toggle-breakpoint", class: "host-only", onclick: () => toggleBreakpoint(store.selected) });
  element.append(heading, why, now, details);

  subscribe(["tree", "selected"], ({ tree, selected }) => {
    const node = findNode(tree, selected)?.node;
    element.classList.toggle("empty", !node);
    if (!node) {
      fill(heading, el("h2", null, "Why?"), el("p", { class: "hint" }, "Click a node to learn why it is or is not running."));
      return fill(details, legend());
    }
    fill(heading, nodeHeading(node), el("div", { class: "node-actions" },
      breakpoint, node.subtree && el("button", { onclick: () => enterSubtree(node.path) }, "Open subtree")));
    fill(details, describe(node));
    element.scrollTop = 0;
  });
  subscribe(["state", "selected", "tree"], () => setText(breakpoint, hasBreakpoint(store.selected) ? "Remove breakpoint" : "Set breakpoint"));
  subscribe(["state", "selected", "tree"], ({ state, tree, selected }) => {
    setText(now, state?.shows.find((show) => show.tree === tree?.id && show.node === selected)?.text ?? "");
  });
  keepAnswering(why);
}

/** @param {import("./protocol").TreeNode} node */
export function nodeHeading(node) {
  return el("div", { class: "node-heading" },
    el("strong", null, titleOf(node)), el("span", { class: "spacer" }),
    el("span", { class: "kind-tag", "data-kind": node.kind }, node.name ? node.type : node.kind));
}

/** @param {import("./protocol").TreeNode} node */
function describe(node) {
  const doc = typeOf(store.project, node)?.doc;
  return [
    node.note && el("p", { class: "node-note" }, node.note),
    node.lines.length > 0 && el("code", { class: "node-arguments" }, node.lines.join("\n")),
    ...patchNotes(node),
    node.aborts && el("p", { class: "hint" }, abortMeanings[node.aborts]),
    doc && el("p", { class: "hint" }, doc),
    node.mod && el("p", { class: "hint origin" }, `From the mod ${node.mod}`, displacedBy(node)),
    node.file && el("p", { class: "hint" }, `${node.patched ? "The node is at " : ""}${node.file}:${node.line}`),
  ];
}

/** @param {import("./protocol").TreeNode} node */
function displacedBy({ displaced = [] }) {
  return displaced.map(({ by, how, node }) => (how === "replaced" ? `; ${by} put it in place of ${titleOf(node)}` : `; ${by} removed ${titleOf(node)} from it`));
}

/** @param {import("./protocol").TreeNode} node */
export function patchNotes(node) {
  return (node.patched ?? []).map(({ name, file, line }) => el("p", { class: "hint node-patch" }, `${name} is set by the patch ${file}:${line}`));
}

function legend() {
  const kinds = ["composite", "task", "decorator", "service"].map((kind) => el("span", { "data-kind": kind }, el("i"), kind));
  const marks = Object.entries({ running: "running", "can-abort": "can be aborted", observing: "observing", stops: "breakpoint" });
  return el("div", { class: "legend" }, kinds, marks.map(([name, text]) => el("span", { class: name }, el("i"), text)));
}

/**
 * Asks one question at a time, and again whenever the subject or the frame has moved on.
 * @param {HTMLElement} element
 */
function keepAnswering(element) {
  const subjectNow = () => {
    const { agent, tree, selected, mode, state } = store;
    return mode === "watch" && state?.agent && findNode(tree, selected) ? JSON.stringify([agent, tree?.id, selected]) : "";
  };
  let [subject, asked, shown, askedAt, waiting] = ["", "", "", 0, false];

  const renew = async () => {
    if (subject !== subjectNow()) {
      [subject, asked, shown, askedAt] = [subjectNow(), "", "", -Infinity];
      fill(element);
    }
    const { agent, tree, selected, frame, state } = store;
    const moment = JSON.stringify([state?.frame, frame, state?.clock.generation, state?.keys, store.missing]);
    const tooSoon = frame === null && !state?.clock.paused && performance.now() - askedAt < renewMilliseconds;
    if (!subject || waiting || moment === asked || tooSoon) return;

    const about = subject;
    [asked, askedAt, waiting] = [moment, performance.now(), true];
    /** @type {import("./protocol").Answer} */
    const answer = await get("why", { agent, tree: tree?.id, node: selected, frame })
      .catch((error) => ({ running: false, headline: messageOf(error), reasons: [] }));
    waiting = false;
    if (about !== subject) return void renew();
    if (JSON.stringify(answer) === shown) return;
    shown = JSON.stringify(answer);
    showAnswer(element, answer);
  };
  subscribe(["state", "selected", "tree", "mode"], () => void renew());
}

/** @type {(element: HTMLElement, answer: import("./protocol").Answer) => void} */
function showAnswer(element, { running, headline, reasons }) {
  element.classList.toggle("running", running);
  fill(element, el("p", null, headline), el("ul", null, (reasons ?? []).map(({ text, frame, place }) => el("li", null,
    `${text} `,
    place && (place.node !== store.selected || place.tree !== store.treeID) &&
      el("button", { class: "link", title: place.node, onclick: () => openPlace(place) }, "show node"),
    frame !== undefined && frame >= (store.state?.clock.oldest ?? 0) &&
      el("button", { class: "link", title: "Go back to this frame", onclick: () => update({ frame }) }, `frame ${frame}`)))));
}
