// The Blackboard panel: the tree's keys by the file that declares them, and the details of one.

import { el, fill, toastError } from "./dom.js";
import { ask, menuBelow, nameOf, sees, sendAndTell } from "./editor-ask.js";
import { registerPending } from "./editor-draft.js";
import { KeyForm } from "./editor-key-form.js";
import { modOf, workingMod } from "./editor-mod.js";
import { stepped } from "./editor-popup.js";
import { toolButton } from "./icons.js";
import { store, subscribe } from "./store.js";

/** @typedef {import("./protocol").Draft} Draft */
/** @typedef {import("./protocol").KeyDeclaration} Key */
/** @typedef {Draft["blackboards"][number]} Blackboard */
/** @typedef {{file: string, mod: string, title: string, blackboard?: Blackboard, keys: Key[]}} Group */

const list = el("div", { class: "key-list" });
const details = el("div", { class: "key-details" });
/** @type {KeyForm | null} */
let form = null;
let drawn = "";

/** @param {HTMLElement} place */
export function mount(place) {
  const files = el("button", { id: "blackboard-files", class: "tool", title: "Blackboard files", "aria-haspopup": "menu" }, "Files…");
  files.addEventListener("click", () => menuBelow(files, fileChoices()));
  place.append(el("header", null, el("h2", null, "Blackboard"), files, toolButton("new-key", "plus", "New key", () => open(null))), list, details);
  list.addEventListener("keydown", (event) => {
    const rows = [...list.querySelectorAll("button")];
    rows[stepped(event, rows.findIndex((row) => row === event.target), rows.length)]?.focus();
    if (event.key === "Delete" || event.key === "Backspace") event.preventDefault(); // they would delete the selected node
  });
  registerPending(async () => form?.flush());
  subscribe(["draft", "treeID", "mod"], () => draw());
}

/**
 * Shows a key's details, unless those that are open have something that cannot be sent.
 * @param {string | null} name null for a new key
 * @param {string} [blackboard]
 */
async function open(name, blackboard) {
  try {
    await form?.flush();
  } catch {
    return; // the form says why
  }
  if (name !== null && name === form?.name) return;
  const opened = new KeyForm(name, blackboard, (closed) => form === opened && draw(closed));
  form = opened;
  fill(details, form.element);
  draw();
  if (name === null) form.focus();
}

/** @param {boolean} [closed] whether to close the details */
function draw(closed) {
  if (form && (closed || !form.refresh())) {
    const hadFocus = details.contains(document.activeElement);
    form = null;
    fill(details);
    if (hadFocus) /** @type {HTMLElement | null} */ (list.querySelector('[aria-pressed="true"]'))?.focus();
  }
  const groups = store.draft ? groupsOf(store.draft) : [];
  const focused = list.querySelector(":focus")?.getAttribute("data-key");
  const now = JSON.stringify([groups, workingMod()]);
  if (now !== drawn) fill(list, groups.map(drawGroup));
  drawn = now;
  for (const row of list.querySelectorAll("button")) {
    const chosen = String(row.dataset.key === form?.name);
    if (row.dataset.key === undefined) continue;
    if (row.dataset.key === focused) row.focus();
    if (chosen === "true" && row.ariaPressed !== chosen) row.scrollIntoView({ block: "nearest" });
    row.ariaPressed = chosen;
  }
}

/** @param {Draft} draft */
function groupsOf({ tree, blackboards }) {
  /** @type {Map<string, Group>} */
  const groups = new Map([[tree.file, { file: tree.file, mod: modOf(tree.id), title: "This tree", keys: [] }]]);
  /** @type {(file: string, mod: string) => Group} */
  const groupOf = (file, mod) => {
    const blackboard = blackboards.find((other) => other.file === file);
    const stem = file.replace(/^.*\/|\.toml$/gi, "");
    const title = `${blackboard ? "Blackboard" : /(^|\/)patches\//i.test(file) ? "Patch" : "Tree"} ${stem}`;
    const group = groups.get(file) ?? { file, mod, title, blackboard, keys: [] };
    groups.set(file, group);
    return group;
  };
  for (const key of tree.keys) groupOf(key.file ?? tree.file, key.mod ?? "").keys.push(key);
  for (const { file, id, used } of blackboards) if (used) groupOf(file, modOf(id));
  return [...groups.values()];
}

/** @param {Group} group */
function drawGroup({ file, mod, title, blackboard, keys }) {
  const more = blackboard && el("button", { class: "link", "aria-label": `Actions for ${title}`, "aria-haspopup": "menu" }, "…");
  more?.addEventListener("click", () => blackboard && menuBelow(more, blackboardChoices(blackboard)));
  return el("section", { "data-file": file },
    el("h3", { title: file }, el("span", null, title), el("small", { class: mod === workingMod() ? "" : "foreign" }, mod), more),
    keys.length === 0 && el("p", { class: "hint" }, "No keys of its own."),
    keys.map((key) => drawKey(key, mod === workingMod() ? blackboard : undefined)));
}

/** @type {(key: Key, blackboard?: Blackboard) => HTMLElement} */
function drawKey({ name, type, fields = {}, faults = [] }, blackboard) {
  // A key that the tree overrides opens as the tree has it.
  const isOverridden = () => JSON.stringify(blackboard?.keys.find((key) => key.name === name)?.fields ?? {}) !== JSON.stringify(fields);
  const choose = () => void open(name, isOverridden() ? undefined : blackboard?.id);
  const scope = fields.private === "true" ? "private" : { true: "shared", false: "" }[fields.shared ?? "false"] ?? "squad";
  const severity = faults.some((fault) => fault.severity === "error") ? "error" : faults[0]?.severity;
  // Leaving a field may draw the list again before the mouse is released.
  return el("button", { class: "key-item", title: name, "data-key": name, "data-type": type, "data-fault": severity, onmousedown: choose, onclick: choose },
    el("span", null, name), el("small", null, scope ? `${scope} ${type}` : type));
}

/** @type {(blackboard: string, used: boolean) => unknown} */
const use = (blackboard, used) => sendAndTell({ op: "use-blackboard", blackboard, used }).catch(toastError);

/** @returns {import("./editor-ask.js").Choice[]} */
function fileChoices() {
  const mod = workingMod();
  const known = (store.draft?.blackboards ?? []).filter(({ id }) => sees(mod, modOf(id)));
  const create = () => ask({
    title: `New blackboard in ${mod}`, verb: "Create", name: "", about: "This tree will use it, and others can too.",
    base: { label: "Parent", none: "none", ids: known.map(({ id }) => id) },
    edit: (name, parent) => ({ op: "new-blackboard", name, parent }),
    done: (name) => use(`${mod}:${name}`, true),
  });
  return [
    { label: "New blackboard…", action: create },
    ...known.map(({ id, used }) => ({ label: `${used ? "Stop using" : "Use"} ${id}`, action: () => use(id, !used) })),
  ];
}

/** @type {(blackboard: Blackboard) => import("./editor-ask.js").Choice[]} */
function blackboardChoices({ id: blackboard, used }) {
  const refusal = modOf(blackboard) !== workingMod() && `It belongs to ${modOf(blackboard)}, and you work in ${workingMod()}.`;
  const rename = () => ask({
    title: `Rename ${blackboard}`, verb: "Rename", name: nameOf(blackboard), edit: (to) => ({ op: "rename-blackboard", blackboard, to }),
  });
  const remove = () => ask({
    title: `Delete ${blackboard}?`, verb: "Delete", about: "All trees that use it lose its keys.", edit: () => ({ op: "delete-blackboard", blackboard }),
  });
  return [
    { label: "New key", action: () => open(null, blackboard), refusal },
    { label: "Stop using", action: () => use(blackboard, false), refusal: !used && "It is the parent of a blackboard that the tree uses." },
    { label: "Rename…", action: rename, refusal },
    { label: "Delete…", action: remove, refusal },
  ];
}
