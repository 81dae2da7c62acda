// Menus, questions and lasting notices for the edits of keys, blackboard files and trees.

import { byID, el, messageOf } from "./dom.js";
import { sendEdit } from "./editor-draft.js";
import { popup, stepped } from "./editor-popup.js";
import { store, subscribe } from "./store.js";

/** @typedef {import("./protocol").Edit} Edit */
/** @typedef {{label: string, action: () => unknown, refusal?: string | false}} Choice */

const notice = el("div", { id: "edit-notice", class: "draft-message edit-only", role: "status", hidden: true });
let noticeRevision = 0;
subscribe(["draft"], ({ draft }) => {
  if (draft?.revision !== noticeRevision) notice.hidden = true;
});

/**
 * Sends an edit. Its notice may list files to see to, so it stays until the next step.
 * @param {Edit} edit
 */
export async function sendAndTell(edit) {
  const draft = await sendEdit(edit);
  if (!draft.notice) return draft;
  for (const toast of [...byID("toasts").children]) if (toast.textContent === draft.notice) toast.remove();
  notice.replaceChildren(el("span", null, draft.notice), el("button", { onclick: () => (notice.hidden = true) }, "Close"));
  [notice.hidden, noticeRevision] = [false, draft.revision];
  byID("draft-messages").before(notice);
  return draft;
}

/** @param {string} id such as "mod:name" */
export const nameOf = (id) => id.slice(id.indexOf(":") + 1);

/**
 * Whether the files of a mod may name the trees and blackboards of another.
 * @type {(mod: string, other: string) => boolean}
 */
export const sees = (mod, other) => mod === other || Boolean(store.project?.mods.find(({ name }) => name === mod)?.depends.includes(other));

/**
 * Opens a menu below a button. A choice with a refusal cannot be taken, and says why.
 * @param {Element} button
 * @param {Choice[]} choices
 */
export function menuBelow(button, choices) {
  const items = choices.map(({ label, action, refusal }) => el("button", {
    role: "menuitem", disabled: Boolean(refusal), title: refusal || null, onclick: () => {
      menu.close();
      action();
    },
  }, label));
  const enabled = items.filter((item) => !item.disabled);
  const { left, bottom } = button.getBoundingClientRect();
  const menu = popup({ x: left, y: bottom + 2 }, {}, el("div", { class: "choices", role: "menu" }, items));
  menu.addEventListener("keydown", (event) => enabled[stepped(event, enabled.findIndex((item) => item.matches(":focus")), enabled.length)]?.focus());
}

/**
 * Asks before an edit. If that is refused, the dialog stays open with the reason.
 * @param {object} question
 * @param {string} question.title
 * @param {string} question.verb for its button
 * @param {string} [question.about]
 * @param {string} [question.name] what the field for a name starts with, if there is one
 * @param {{label: string, none: string, ids: string[], chosen?: string}} [question.base] a choice of something to build on
 * @param {(name: string, base: string | undefined) => Edit} question.edit
 * @param {(name: string) => unknown} [question.done]
 */
export function ask({ title, verb, about, name, base, edit, done }) {
  const input = el("input", { name: "name", value: name, autocomplete: "off", spellcheck: false, "aria-describedby": "ask-fault" });
  const select = el("select", { name: "base" }, el("option", { value: "" }, base?.none), (base?.ids ?? []).map((id) => (
    el("option", { value: id, selected: id === base?.chosen }, id))));
  const fault = el("p", { id: "ask-fault", class: "key-fault", role: "alert" });
  const confirm = el("button", { class: "primary" }, verb);
  const form = el("form", null,
    el("strong", null, title),
    name !== undefined && el("label", null, "Name", input),
    fault,
    base && el("label", null, base.label, select),
    about && el("p", { class: "hint" }, about),
    el("footer", null, el("button", { type: "button", onclick: () => dialog.close() }, "Cancel"), confirm));
  const dialog = el("dialog", { id: "ask", "aria-label": title, onclose: () => dialog.remove() }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await sendAndTell(edit(input.value.trim(), select.value || undefined));
      dialog.close();
      done?.(input.value.trim());
    } catch (error) {
      fault.textContent = messageOf(error);
      input.ariaInvalid = "true";
      input.focus();
    }
    confirm.disabled = false;
  });
  document.body.append(dialog);
  dialog.showModal();
  input.select();
}
