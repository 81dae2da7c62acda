// One row of the form. It outlives changes of the draft, and holds what is typed until the server has taken it.

import { el, fill, messageOf, setText } from "./dom.js";
import { controlFor, focusControl } from "./editor-controls.js";
import { NoAnswer, sendEdit } from "./editor-draft.js";
import { expectation } from "./editor-fields.js";
import { likelyNode, restartedBetween, sameNode } from "./editor-identity.js";
import { workingMod } from "./editor-mod.js";
import { unquote } from "./editor-values.js";
import { store } from "./store.js";

/** @typedef {import("./editor-controls.js").Field} Field */
/** @typedef {import("./protocol").Tree} Tree */
/** @typedef {import("./protocol").TreeNode} TreeNode */

/** @param {TreeNode} node */
export const idOf = (node) => node.id ?? node.path;

const resetHelp = {
  plain: "Remove the field, so that its default applies",
  own: "Take back your patch's setting, so that the value from before it applies",
  patched: "Take back your mod's setting if it has one, or else let the default apply",
};

export class Row {
  /** Whether the control holds something that has not been sent, or was refused. */
  typed = false;
  /** Edits on their way. */
  #sending = 0;
  #turns = 0;
  #sent = Promise.resolve();
  /** The field and the value that the control shows. */
  #shown = "";
  /** The value that was typed over, or undefined if that may have been another node's. @type {string | null | undefined} */
  #known;
  /** Another value, which the user has been told of and may now overwrite. @type {string | null | undefined} */
  #told;
  /** Whether the latest try to send found no studio. */
  #unanswered = false;
  #slot = el("fieldset");
  #takes = el("small");
  #complaint = el("span", { class: "field-fault", role: "alert" });
  #patch = el("span", { class: "hint node-patch" });
  #clear = el("button", { class: "link field-clear", onclick: () => this.#reset() }, "reset");
  /** @type {() => string | null} */
  #read = () => null;

  /**
   * @param {Tree} tree
   * @param {TreeNode} node
   * @param {Field} field
   */
  constructor(tree, node, field) {
    this.tree = tree.id;
    /** The drawing that the node is from. */
    this.drawn = tree;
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
    // Leaving the field or saving sends it too, but does not overwrite another's value.
    const insist = () => {
      if (this.#told !== undefined) this.#known = this.#told;
      send();
    };
    element.addEventListener("input", () => {
      this.typed = true;
      this.#complain("");
    });
    element.addEventListener("change", ({ target }) => {
      if (isText(target)) return;
      try {
        this.#read();
        insist();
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
      if (event.key === "Enter" && !event.shiftKey && (isText(event.target) || (this.#told !== undefined && !(event.target instanceof HTMLButtonElement)))) {
        event.preventDefault();
        insist();
      } else if (event.key === "Escape") {
        this.typed = false;
        this.#complain("");
        if (event.target instanceof HTMLElement) event.target.blur();
        event.preventDefault();
      }
    });
  }

  /**
   * Goes on with the same node in a later drawing, and tells whether there is one.
   * @param {Tree} tree
   */
  follow(tree) {
    if (tree === this.drawn) return true;
    const same = sameNode(this.node, this.drawn, tree);
    const node = same ?? likelyNode(this.node, this.drawn, tree);
    if (!node) return false;
    const restarted = restartedBetween(this.drawn, tree);
    [this.node, this.drawn] = [node, tree];
    if (!same) this.#known = this.#told = undefined;
    if (restarted && this.typed && (this.#unanswered || !same)) void this.send().catch(() => {}); // the row shows why
    return true;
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
    // A file is named after its mod's folder, which mostly has the mod's name.
    const ownPatch = patch?.file.startsWith(`${workingMod()}/`);
    this.#clear.hidden = this.#written === null || Boolean((field.required && !ownPatch) || node.locked);
    this.#clear.title = patch ? resetHelp[ownPatch ? "own" : "patched"] : resetHelp.plain;
    this.element.classList.toggle("missing", Boolean(field.required) && this.#written === null);
    if (this.busy) return;
    [this.#known, this.#told] = [this.#written, undefined];
    if (this.#shown !== JSON.stringify([field, this.#written])) this.#build();
  }

  #build() {
    const focused = [...this.#slot.elements].findIndex((control) => control === document.activeElement);
    const { element, read } = controlFor(this.field, this.#written);
    [this.#read, this.#known, this.#told] = [read, this.#written, undefined];
    this.#shown = JSON.stringify([this.field, this.#written]);
    fill(this.#slot, element);
    const successor = this.#slot.elements[focused];
    if (successor instanceof HTMLElement) successor.focus();
  }

  #reset() {
    [this.#read, this.#known] = [() => null, this.#written];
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
      await this.#write(value, this.#sending === 1);
      [this.#known, this.#told, this.#unanswered] = [this.#written, undefined, false];
      if (this.#complaint.textContent && !this.typed) this.#complain("");
      this.#shown = JSON.stringify([this.field, value]);
    } catch (error) {
      // The refusal of a value that has since been typed over no longer holds.
      if (turn === this.#turns && !this.typed) {
        this.typed = true;
        this.#unanswered = error instanceof NoAnswer;
        this.#complain(messageOf(error));
      }
      throw error;
    } finally {
      this.#sending--;
      this.show(this.node, this.field);
    }
  }

  /**
   * @param {string | null} value
   * @param {boolean} first whether no other value of this row is on its way, which this one is to replace
   * @returns {Promise<void>}
   */
  async #write(value, first) {
    if (first && value === this.#written) return;
    if (first && this.#known !== this.#written) {
      this.#told = this.#written;
      const cause = this.#known === undefined ? "The tree changed while the studio was down, so this may be another node." : "It was changed elsewhere while you typed.";
      throw new Error(`${cause} It is now ${unquote(this.#written) === "" ? "empty" : (this.#written ?? "not set")}. Enter overwrites that, and Escape keeps it.`);
    }
    const id = idOf(this.node);
    try {
      await sendEdit({ op: "set", node: id, field: this.field.name, value }, first);
    } catch (error) {
      // With the refusal came the latest draft, which may show a restart or another's value.
      if (id === idOf(this.node) && (!first || this.#known === this.#written)) throw error;
      await this.#write(value, true);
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
