// One row of the form. It outlives changes of the draft, and holds what is typed until the server has taken it.

import { el, fill, messageOf, setText } from "./dom.js";
import { controlFor, focusControl } from "./editor-controls.js";
import { sendEdit } from "./editor-draft.js";
import { expectation } from "./editor-fields.js";
import { store } from "./store.js";

/** @typedef {import("./editor-controls.js").Field} Field */
/** @typedef {import("./protocol").TreeNode} TreeNode */

/** @param {TreeNode} node */
export const idOf = (node) => node.id ?? node.path;

export class Row {
  /** Whether the control holds something that has not been sent, or was refused. */
  typed = false;
  /** Edits on their way. */
  #sending = 0;
  #turns = 0;
  #sent = Promise.resolve();
  /** The field and the value that the control shows. */
  #shown = "";
  #slot = el("fieldset");
  #takes = el("small");
  #complaint = el("span", { class: "field-fault", role: "alert" });
  #patch = el("span", { class: "hint node-patch" });
  #clear = el("button", { class: "link field-clear", title: "Remove the field, so that its default applies", onclick: () => this.#reset() }, "reset");
  /** @type {() => string | null} */
  #read = () => null;

  /**
   * @param {string} tree
   * @param {TreeNode} node
   * @param {Field} field
   */
  constructor(tree, node, field) {
    this.tree = tree;
    this.node = node;
    this.field = field;
    this.element = el("div", { class: "field", "data-field": field.name },
      el("span", { class: "field-name" }, field.name, this.#takes, this.#clear),
      this.#slot, this.#complaint, this.#patch, field.doc && el("span", { class: "hint" }, field.doc));
    this.#listen();
  }

  get busy() {
    return this.typed || this.#sending > 0;
  }

  get #written() {
    return this.node.fields?.[this.field.name] ?? null;
  }

  #listen() {
    const { element } = this;
    const send = () => void this.send().catch(() => {}); // the row shows why
    element.addEventListener("input", () => {
      this.typed = true;
      this.#complain("");
    });
    element.addEventListener("change", ({ target }) => {
      if (isText(target)) return;
      try {
        this.#read();
        send();
      } catch {
        // The rest of the row is still to be filled in.
      }
    });
    // Safari gives a button no focus, so a press on one would count as leaving the row.
    element.addEventListener("mousedown", (event) => {
      if (event.target instanceof HTMLButtonElement) event.preventDefault();
    });
    // Replacing a control takes the focus away for a moment, so look at where it has ended up.
    element.addEventListener("focusout", () => setTimeout(() => {
      if (element.contains(document.activeElement)) return;
      if (this.typed && !this.#complaint.textContent) send();
      else if (!this.busy) this.#build();
    }));
    element.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "Enter" && !event.shiftKey && isText(event.target)) {
        event.preventDefault();
        send();
      } else if (event.key === "Escape") {
        this.typed = false;
        this.#complain("");
        if (event.target instanceof HTMLElement) event.target.blur();
        event.preventDefault();
      }
    });
  }

  /**
   * Shows the node as it is now, unless that would overwrite something.
   * @param {TreeNode} node
   * @param {Field} field
   */
  show(node, field) {
    this.node = node;
    this.field = field;
    const patch = node.patched?.find(({ name }) => name === field.name);
    setText(this.#patch, patch ? `Set by the patch ${patch.file}:${patch.line}` : "");
    setText(this.#takes, expectation(field));
    this.#slot.disabled = Boolean(node.locked);
    this.#clear.hidden = this.#written === null || Boolean(field.required || node.locked);
    this.element.classList.toggle("missing", Boolean(field.required) && this.#written === null);
    if (!this.busy && this.#shown !== JSON.stringify([field, this.#written])) this.#build();
  }

  #build() {
    const focused = [...this.#slot.elements].findIndex((control) => control === document.activeElement);
    const { element, read } = controlFor(this.field, this.#written);
    this.#read = read;
    this.#shown = JSON.stringify([this.field, this.#written]);
    fill(this.#slot, element);
    const successor = this.#slot.elements[focused];
    if (successor instanceof HTMLElement) successor.focus();
  }

  #reset() {
    this.#read = () => null;
    this.typed = true;
    void this.send().catch(() => {}).then(() => {
      this.typed = false;
      this.#build();
    });
  }

  /** Sends what is typed, and waits for all that is on its way. It is rejected if the value is refused. */
  send() {
    if (this.typed) this.#sent = this.#post();
    return this.busy ? this.#sent : Promise.resolve();
  }

  async #post() {
    this.typed = false;
    const turn = ++this.#turns;
    this.#sending++;
    try {
      if (this.tree !== store.treeID) throw new Error(`It was typed in ${this.tree}, and not sent before you left that tree.`);
      const value = this.#read();
      if (value !== this.#written || this.#sending > 1) await sendEdit({ op: "set", node: idOf(this.node), field: this.field.name, value });
      if (this.#complaint.textContent && !this.typed) this.#complain("");
      this.#shown = JSON.stringify([this.field, value]);
    } catch (error) {
      // The refusal of a value that has since been typed over no longer holds.
      if (turn === this.#turns && !this.typed) {
        this.typed = true;
        this.#complain(messageOf(error));
      }
      throw error;
    } finally {
      this.#sending--;
      this.show(this.node, this.field);
    }
  }

  /** @param {string} text */
  #complain(text) {
    setText(this.#complaint, text);
    for (const control of this.#slot.querySelectorAll("[name]")) control.ariaInvalid = text ? "true" : null;
  }

  focus() {
    if (!this.element.contains(document.activeElement)) focusControl(this.#slot);
  }

  /** What the row's boxes hold. */
  get text() {
    return [...this.#slot.elements].filter(isText).map((box) => box.value).join(" ").trim();
  }
}

/**
 * @param {unknown} target
 * @returns {target is HTMLInputElement | HTMLTextAreaElement}
 */
function isText(target) {
  return target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type === "text");
}
