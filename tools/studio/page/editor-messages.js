// Follows the drafts as other tabs and the disk change them, and shows what must not be missed:
// unsaved changes while watching, a failed save, and files that are in conflict with the disk.

import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { isSending, loadDraft, resolve } from "./editor-draft.js";
import { store, subscribe, update } from "./store.js";

/** @typedef {import("./protocol").DraftStatus} DraftStatus */
/** @typedef {import("./protocol").Conflict} Conflict */

/** Each look makes the server read the mods' files. */
const pollMilliseconds = { edit: 500, watch: 2000 };

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {DraftStatus} */
  let status = { revision: 0, files: [], problems: [] };
  let shown = "";
  const render = () => {
    const now = JSON.stringify([status.files, status.problems, store.mode]);
    if (now !== shown) fill(element, messages(status));
    shown = now;
  };
  subscribe(["draft"], ({ draft }) => {
    status = draft ?? status;
    render();
  });

  let [timer, asking] = [0, false];
  const poll = async () => {
    clearTimeout(timer);
    if (asking) return;
    asking = true;
    const before = status;
    /** @type {DraftStatus | null} */
    const latest = store.project?.editable && !document.hidden ? await get("drafts").catch(() => null) : null; // the page tells of a lost connection already
    if (latest && status === before && !isSending()) {
      status = latest;
      render();
      if (latest.revision !== store.draft?.revision && (store.mode === "edit" || store.draft)) await loadDraft();
    }
    asking = false;
    timer = setTimeout(poll, pollMilliseconds[store.mode]);
  };
  subscribe(["project", "mode"], () => {
    render();
    void poll();
  });
  document.addEventListener("visibilitychange", poll);
}

/** @param {DraftStatus} status */
function messages({ files, problems }) {
  /** @type {(kind: string, text: string, button?: HTMLElement) => HTMLElement} */
  const row = (kind, text, button) => el("div", { class: `draft-message ${kind}` }, el("span", null, text), button);
  const rows = problems.map((problem) => row("problem", problem));
  if (store.mode === "edit") {
    return rows.concat(files.filter((file) => file.conflict).map(({ name }) => row("conflict",
      `${name} has changed on disk, and cannot be merged with your draft.`,
      el("button", { onclick: () => compare(name) }, "Compare"))));
  }
  if (files.length === 0) return rows;
  const names = files.slice(0, 3).map(({ name }) => name).join(", ") + (files.length > 3 ? ` and ${files.length - 3} more` : "");
  return [...rows, row("unsaved", `Unsaved changes to ${names}. The game runs without them.`,
    el("button", { onclick: () => update({ mode: "edit", frame: null }) }, "Edit"))];
}

/** @param {string} file */
async function compare(file) {
  await loadDraft();
  const { draft } = store;
  const conflict = draft?.conflicts.find((other) => other.file === file);
  if (!draft || !conflict) return;
  /** @type {(keep: "draft" | "disk", label: string) => HTMLElement} */
  const choice = (keep, label) => el("button", {
    id: `keep-${keep}`,
    onclick: () => {
      dialog.close();
      void resolve(file, keep, draft.revision);
    },
  }, label);
  /** @type {(side: "draft" | "disk", title: string) => HTMLElement} */
  const heading = (side, title) => el("h2", null, conflict.deleted === side ? `${title}: deleted` : title);
  const dialog = el("dialog", { id: "conflict", "aria-label": `Compare ${file}`, onclose: () => dialog.remove() },
    el("header", null, el("strong", null, file), el("button", { onclick: () => dialog.close() }, "Decide later")),
    el("p", { class: "hint" }, "Choose which of the marked lines to keep. Undo takes it back, and nothing is written until you save."),
    el("div", { class: "sides" }, heading("draft", "Your draft"), heading("disk", "On disk")),
    el("div", { class: "sides differences", tabIndex: 0 }, conflict.differences.flatMap(sideBySide)),
    el("div", { class: "sides" }, choice("draft", "Keep my draft"), choice("disk", "Take the disk's")));
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {Conflict["differences"][number]} difference */
function sideBySide({ line, before, draft, disk, after }) {
  return [el("small", null, `Line ${line}`), ...[draft, disk].map((text) => el("pre", null, before, el("mark", null, text), after))];
}
