// The details of one key. A field of a key that exists is sent when it is left; a new key is sent as a whole.

import { el, fill, messageOf, toast } from "./dom.js";
import { nameOf, sendAndTell } from "./editor-ask.js";
import { changedFields, defaultHints, Mistake, typedOf, types, valuesIn } from "./editor-key-fields.js";
import { modOf, workingMod } from "./editor-mod.js";
import { store } from "./store.js";

/** @typedef {import("./editor-key-fields.js").Field} Field */
/** @typedef {import("./editor-key-fields.js").Typed} Typed */

/** @type {Record<Field, string>} */
const labels = { name: "Name", type: "Type", values: "Values", default: "Default", scope: "One for", squad: "Squad by", note: "Note" };
const fieldNames = /** @type {Field[]} */ (Object.keys(labels));
const scopes = [["agent", "each agent"], ["shared", "all agents (shared)"], ["squad", "each squad"], ["private", "each call (private)"]];

/**
 * Fills a list, which also gets the chosen value if it lacks that.
 * @param {HTMLSelectElement} select
 * @param {string[][]} options values with their labels
 * @param {string} value
 */
function offer(select, options, value) {
  const all = options.some(([other]) => other === value) ? options : [...options, [value]];
  if (select.dataset.options !== JSON.stringify(all)) fill(select, all.map(([value, label]) => el("option", { value }, label ?? value)));
  select.dataset.options = JSON.stringify(all);
  select.value = value;
}

export class KeyForm {
  #tree = store.treeID;
  #controls = {
    name: el("input"), type: el("select"), values: el("textarea", { rows: 2, placeholder: "calm, angry" }),
    default: /** @type {HTMLInputElement | HTMLSelectElement} */ (el("input")), scope: el("select"), squad: el("select"), note: el("input"),
  };
  #defaults = { typed: el("input"), chosen: el("select") };
  #place = el("select", { name: "place" });
  #fault = el("p", { id: "key-fault", class: "key-fault", role: "alert" });
  #faults = el("div");
  #action = el("button");
  /** What the controls were last given. @type {Typed} */
  #shown = typedOf({ name: "", type: "bool" });
  /** @type {Promise<unknown>} */
  #sent = Promise.resolve();
  #sending = 0;
  /** The key as the draft last had it, unless this form has changed it since. @type {Typed | null} */
  #declared = null;
  /** The fields that changed elsewhere while they were typed in, and whether the user has been told. @type {Map<Field, boolean>} */
  #overtaken = new Map();
  #changed;

  /**
   * @param {string | null} name null for a new key
   * @param {string | undefined} blackboard the file to edit, in place of the tree
   * @param {(closed: boolean) => void} changed hears when the form is about another key, or wants to close
   */
  constructor(name, blackboard, changed) {
    this.name = name;
    this.blackboard = blackboard;
    this.#changed = changed;
    this.#controls.default = this.#defaults.typed;
    for (const [name, control] of [...Object.entries(this.#controls), /** @type {const} */ (["default", this.#defaults.chosen])]) {
      Object.assign(control, { name, autocomplete: "off", spellcheck: false }).setAttribute("aria-describedby", "key-fault");
    }
    this.element = el("form", { id: "key-form", "aria-label": "Details of the key" },
      fieldNames.map((field) => el("label", null, el("span", null, labels[field]), this.#controls[field])),
      el("label", null, el("span", null, "Edit in"), this.#place),
      this.#faults,
      el("footer", null, this.#action, el("button", { type: "button", onclick: () => void this.#close() }, "Close")));
    this.element.addEventListener("change", ({ target }) => this.#hear(target));
    this.#controls.values.addEventListener("input", () => this.#fitValues());
    this.element.addEventListener("submit", (event) => event.preventDefault());
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#drop();
      else if (event.key === "Enter" && (this.#overwrite(event.target) || event.target instanceof HTMLInputElement)) this.#send();
      else return;
      event.preventDefault();
    });
    this.#action.addEventListener("click", () => (this.name === null ? this.#send() : void this.#delete()));
    this.#show(this.#shown);
    this.refresh();
  }

  #key() {
    const { tree, blackboards = [] } = store.draft ?? {};
    return (blackboards.find(({ id }) => id === this.blackboard) ?? tree)?.keys.find(({ name }) => name === this.name);
  }

  #declaredValues() {
    return this.#key()?.values ?? [];
  }

  /** Makes the box of values as tall as its lines, with one to spare. */
  #fitValues() {
    this.#controls.values.rows = this.#controls.values.value.split("\n").length + 1;
  }

  #typed() {
    return /** @type {Typed} */ (Object.fromEntries(fieldNames.map((field) => [field, this.#controls[field].value])));
  }

  #isTyped() {
    return fieldNames.some((field) => this.#controls[field].value !== this.#shown[field]);
  }

  /** Gives the controls values, and the kinds that fit the type. @param {Typed} typed */
  #show(typed) {
    const controls = this.#controls;
    const choices = { bool: ["true", "false"], enum: valuesIn(typed.values, this.#declaredValues()) }[typed.type];
    const control = choices ? this.#defaults.chosen : this.#defaults.typed;
    if (control !== controls.default) controls.default.replaceWith(control);
    controls.default = control;
    this.#defaults.typed.placeholder = defaultHints[typed.type] ?? "";
    if (choices) offer(this.#defaults.chosen, [["", `(${defaultHints[typed.type]})`], ...choices.map((value) => [value])], typed.default);
    offer(controls.type, types.map((type) => [type]), typed.type);
    offer(controls.scope, scopes, typed.scope);
    const selectors = store.draft?.tree.keys.filter(({ name, fields }) => name !== this.name && !fields?.shared) ?? [];
    offer(controls.squad, selectors.map(({ name }) => [name]), typed.squad);
    for (const field of fieldNames) if (controls[field].value !== typed[field]) controls[field].value = typed[field];
    this.#fitValues();
    const hidden = { values: typed.type !== "enum", default: !(typed.type in defaultHints), squad: typed.scope !== "squad" };
    for (const [field, is] of Object.entries(hidden)) controls[/** @type {Field} */ (field)].parentElement?.toggleAttribute("hidden", is);
  }

  /** Follows the draft, but keeps what is typed. It returns false if the key or its tree has gone. */
  refresh() {
    const key = this.#key();
    if (this.#sending > 0 && store.treeID === this.#tree) return true;
    if (store.treeID !== this.#tree || (this.name !== null && !key)) {
      if (this.#sending === 0 && this.#isTyped()) toast(`What you typed for the key "${this.#controls.name.value}" was not applied.`, "error");
      return false;
    }
    if (key) {
      const [typed, next] = [this.#typed(), typedOf(key)];
      const kept = fieldNames.filter((field) => typed[field] !== this.#shown[field]);
      for (const field of fieldNames) {
        if (!kept.includes(field)) this.#overtaken.delete(field);
        else if (this.#declared && this.#declared[field] !== next[field]) this.#overtaken.set(field, false);
      }
      this.#declared = next;
      this.#show(next);
      this.#shown = this.#typed(); // a control may not hold all of a text
      this.#show({ ...this.#shown, ...Object.fromEntries(kept.map((field) => [field, typed[field]])) });
    }
    const files = (store.draft?.blackboards ?? []).filter(({ id, used, keys }) => id === this.blackboard ||
      (modOf(id) === workingMod() && (key ? keys.some(({ name, file }) => name === key.name && (used || file === key.file)) : used)));
    offer(this.#place, [["", "this tree"], ...files.map(({ id }) => [id, `blackboard ${nameOf(id)}`])], this.blackboard ?? "");
    this.#place.parentElement?.toggleAttribute("hidden", files.length === 0);
    fill(this.#faults, (key?.faults ?? []).map(({ severity, text }) => el("p", { class: `fault ${severity}` }, text)));
    Object.assign(this.#action, { type: "button", id: key ? "delete-key" : "add-key", className: key ? "" : "primary", textContent: key ? "Delete" : "Add" });
    return true;
  }

  focus() {
    this.#controls.name.focus();
  }

  /** @param {EventTarget | null} control */
  #hear(control) {
    if (control === this.#place) {
      this.blackboard = this.#place.value || undefined;
      return void this.refresh();
    }
    const typed = this.#typed();
    // The server keeps a default that fits the new type. One that is only typed so far is for the old.
    if (control === this.#controls.type) typed.default = this.#shown.default;
    this.#show(typed);
    if (this.name !== null) this.#send();
  }

  /** Lets a field replace another's value that the user has been told of. @param {EventTarget | null} control */
  #overwrite(control) {
    return [...this.#overtaken].some(([field, told]) => told && this.#controls[field] === control && this.#overtaken.delete(field));
  }

  #send() {
    this.flush().catch(() => {}); // the form shows it
  }

  /** Sends what is typed. It is rejected if that is refused. */
  flush() {
    const sent = this.#sent.then(() => this.#apply());
    this.#sent = sent.catch(() => {});
    return sent;
  }

  async #apply() {
    const [typed, before, { blackboard }] = [this.#typed(), this.#shown, this];
    if (!this.#isTyped()) return this.#blame(null);
    const name = typed.name.trim();
    /** @type {Field} */
    let field = "name";
    this.#sending++;
    try {
      if (store.treeID !== this.#tree) throw new Error(`What you typed for the key "${name}" was not applied, because another tree is open now.`);
      const overtaken = [...this.#overtaken.keys()].find((other) => typed[other] !== before[other]);
      if (overtaken) {
        this.#overtaken.set(overtaken, true);
        const now = before[overtaken] ? `"${before[overtaken].replaceAll("\n", ", ")}"` : "empty";
        throw new Mistake(overtaken, `It was changed elsewhere while you typed. It is now ${now}. Enter overwrites that, and Escape keeps it.`);
      }
      const fields = changedFields(typed, this.name === null ? null : before, this.#declaredValues());
      if (this.name === null) {
        await sendAndTell({ op: "add-key", blackboard, name, fields: Object.fromEntries(Object.entries(fields).flatMap(([k, v]) => (v === null ? [] : [[k, v]]))) });
      } else {
        field = fieldNames.find((other) => other !== "name" && typed[other] !== before[other]) ?? "name";
        if (Object.keys(fields).length > 0) await sendAndTell({ op: "set-key", blackboard, name: this.name, fields });
        [this.#shown, field] = [{ ...typed, name: before.name }, "name"];
        if (typed.name !== before.name && name !== this.name) await sendAndTell({ op: "rename-key", blackboard, name: this.name, to: name });
      }
      [this.name, this.#shown, this.#declared] = [name, typed, null];
      this.#blame(null);
    } catch (error) {
      if (!this.element.isConnected) toast(messageOf(error), "error");
      this.#blame(error instanceof Mistake ? error.field : field, messageOf(error));
      throw error;
    } finally {
      this.#sending--;
      this.#changed(false);
    }
  }

  /** @type {(field: Field | null, message?: string) => void} */
  #blame(field, message = "") {
    this.#fault.textContent = message;
    for (const other of fieldNames) this.#controls[other].ariaInvalid = other === field ? "true" : null;
    if (!field) return;
    this.#controls[field].parentElement?.after(this.#fault);
    this.#controls[field].focus();
  }

  async #delete() {
    await this.#sent;
    try {
      this.#show(this.#shown);
      await sendAndTell({ op: "delete-key", blackboard: this.blackboard, name: this.name ?? "" });
    } catch (error) {
      this.#blame("name", messageOf(error));
    }
  }

  /** Takes back what is typed, or else closes. */
  #drop() {
    if (this.name === null || !this.#isTyped()) return this.#changed(true);
    this.#show(this.#shown);
    this.#overtaken.clear();
    this.#blame(null);
  }

  /** What has been refused goes with the form, and so does a new key. */
  async #close() {
    const refused = this.#fault.textContent;
    await this.#sent;
    if (refused || !this.#fault.textContent) this.#changed(true);
  }
}
