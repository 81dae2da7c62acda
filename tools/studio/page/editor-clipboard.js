// Copies and pastes nodes as TOML text. The browser's own events carry it, so no permission is needed.

import { toast, toastError } from "./dom.js";
import { sendEdit } from "./editor-draft.js";
import { idOf } from "./editor-row.js";
import { bindKeys } from "./keyboard.js";
import { store } from "./store.js";
import { findNode, titleOf } from "./tree-model.js";

/** @typedef {import("./protocol").TreeNode} TreeNode */

/** What this tab copied last. A menu cannot read the clipboard, so it pastes this. @type {{of: string, title: string, text: string} | null} */
export let copied = null;
/** A copy that waits for the server. @type {Promise<void> | null} */
let copying = null;
/** Whether the next copy event is the one that writeClipboard has asked for. */
let writing = false;
/** Whether the server answered too late for the last copy. The next try then does not ask it again. */
let late = false;

const selectedNode = () => findNode(store.tree, store.selected)?.node;

/** @param {ClipboardEvent} event */
function isForTree({ target }) {
  const inField = target instanceof Element && target.closest("input, textarea");
  return store.mode === "edit" && !inField && !document.querySelector("dialog[open]");
}

export function listenToClipboard() {
  for (const op of /** @type {const} */ (["copy", "cut"])) {
    document.addEventListener(op, (event) => {
      const node = selectedNode();
      if (writing) event.clipboardData?.setData("text/plain", copied?.text ?? "");
      else if (node && isForTree(event) && !getSelection()?.toString()) copy(node, op);
      else return;
      event.preventDefault();
    });
  }
  document.addEventListener("paste", (event) => {
    if (!isForTree(event)) return;
    event.preventDefault();
    const [node, text] = [selectedNode(), event.clipboardData?.getData("text/plain") ?? ""];
    // The clipboard does not yet hold a copy that is on its way.
    if (copying) void copying.then(() => paste(node, copied?.text ?? text), () => {});
    else paste(node, text);
  });
  // Listed as one name, which no key has: a binding would keep the browser from sending its events.
  bindKeys("Edit", ["Ctrl+C, X, V"], "Copy, cut, paste", () => {}, "edit");
  bindKeys("Edit", ["Ctrl+D"], "Duplicate the node", () => duplicate(selectedNode()), "edit");
}

/** A browser allows this for some seconds after a key or a click. */
function writeClipboard() {
  writing = true;
  const written = document.execCommand("copy");
  writing = false;
  return written;
}

/**
 * A node is cut only once the clipboard has it.
 * @param {TreeNode} node
 * @param {"copy" | "cut"} op
 */
export function copy(node, op) {
  const tree = store.treeID;
  const version = () => JSON.stringify([tree, store.mod, idOf(node), store.draft?.revision]);
  const run = async () => {
    await new Promise((resolve) => setTimeout(resolve)); // a browser refuses a copy from within a copy event
    if (!late || copied?.of !== version()) {
      const draft = await sendEdit({ op: "copy", node: idOf(node) });
      copied = { of: version(), title: titleOf(node), text: draft.copied ?? "" };
    }
    late = !writeClipboard();
    if (late) return toast(`The browser did not let ${titleOf(node)} onto the clipboard. Please ${op} it again.`, "error");
    if (op === "cut" && tree === store.treeID) await sendEdit({ op: "cut", node: idOf(node) });
    else toast(`Copied ${titleOf(node)}.`);
  };
  const running = (copying = run());
  void running.catch(toastError).finally(() => copying === running && (copying = null));
}

/**
 * @param {TreeNode | undefined} node with none, the root stands in
 * @param {string} text
 */
export function paste(node, text) {
  const target = node ?? store.tree?.root;
  sendEdit({ op: "paste", node: target ? idOf(target) : "", text }).catch(toastError);
}

/** @param {TreeNode | undefined} node */
export function duplicate(node) {
  if (node) sendEdit({ op: "duplicate", node: idOf(node) }).catch(toastError);
}
