// The watched agent's keys, each with a field to write it and a breakpoint.
import { setBreakpoints } from "./actions.js";
import { post } from "./api.js";
import { el, setText, toastError } from "./dom.js";
import { store, subscribe } from "./store.js";

/** @typedef {import("./protocol").KeyRow} KeyRow */
/** @typedef {import("./protocol").Breakpoint} Breakpoint */

/** @type {Record<string, string>} */
const examples = { int: "3", float: "0.5", vector: "[1, 2, 0]", actor: "an actor's name", tags: '["A", "B"]', table: "{ a = 1 }" };

/** The characters that fit beside a key's name. A longer value gets the panel's whole width. */
const shortText = 16;

/** @param {HTMLElement} element */
export function mount(element) {
  const note = el("span", { class: "keys-note" });
  const list = el("div", { class: "keys" });
  list.dataset.empty = "There are no keys.";
  element.append(el("header", { class: "panel-head" }, el("h2", {}, "Blackboard"), note), list);

  let shape = "";
  /** @type {ReturnType<typeof makeRow>[]} */
  let rows = [];
  subscribe(["state", "frame", "project"], () => {
    const keys = store.state?.keys ?? [];
    const agent = store.state?.agent?.id ?? -1;
    const wanted = JSON.stringify([agent, keys.map((key) => [key.name, key.type, key.values, key.mod])]);
    if (wanted !== shape) {
      shape = wanted;
      rows = keys.map((key) => makeRow(agent, key));
      list.replaceChildren(...rows.map((row) => row.element));
    }
    list.dataset.empty = store.missing ? "Nothing is known of them." : "There are no keys.";
    const locked = whyReadOnly();
    setText(note, locked);
    keys.forEach((key, i) => rows[i].show(key, locked !== ""));
  });
}

function whyReadOnly() {
  if (store.project?.source === "trace") return "read-only: a trace";
  if (store.frame !== null) return `read-only: frame ${store.state?.frame}`;
  return store.state?.agent?.state === "removed" ? "read-only: removed" : "";
}

/**
 * @param {number} agent
 * @param {KeyRow} key
 */
function makeRow(agent, key) {
  const field = makeField(key);
  const stop = el("button", { class: "key-breakpoint", title: `Pause when ${key.name} changes` });
  const origin = el("small", { class: "key-origin" });
  const name = el("span", { class: "key-name" }, key.name, el("small", {}, key.type), origin);
  const isTyped = field instanceof HTMLTextAreaElement;
  const box = el("div", { class: "key-value" }, field);
  const element = el("div", { class: "key-row" }, stop, name, box);
  element.dataset.key = key.name;
  field.ariaLabel = key.name;
  const isMine = (/** @type {Breakpoint} */ breakpoint) => breakpoint.agent === agent && breakpoint.key === key.name;

  let latest = key;
  let writes = 0;
  /** Whether the field holds typing that has been neither sent nor given up. */
  let edited = false;
  /** The text that the typing began from. */
  let was = key.text;
  function fill() {
    was = latest.text;
    const text = document.activeElement === field && !field.disabled ? was : rounded(latest);
    if (field instanceof HTMLInputElement) field.checked = was === "true";
    else if (field.value !== text) field.value = text;
    // It stays wide, so that a busy key does not shake the list.
    if (isTyped && text.length > shortText) element.classList.add("wide");
    grow();
  }

  /** The style sheet sizes the field by an unseen copy of its text. */
  function grow() {
    if (isTyped && box.dataset.text !== field.value) box.dataset.text = field.value;
  }

  async function write() {
    const text = field instanceof HTMLInputElement ? String(field.checked) : field.value;
    writes++;
    edited = false;
    try {
      await post("set", { agent, key: key.name, text, was });
      field.ariaInvalid = null;
      // Giving up the focus lets the field follow the key again.
      if (isTyped && field.value === text) field.blur();
    } catch (error) {
      if (isTyped && document.activeElement === field) field.ariaInvalid = "true";
      toastError(error);
    } finally {
      writes--;
    }
  }

  // "change" would miss a value that is typed back in after the game has replaced it.
  field.addEventListener("input", () => (isTyped ? (edited = true) : write()));
  field.addEventListener("input", grow);
  field.addEventListener("focus", () => {
    if (isTyped && !edited && writes === 0) fill(); // an edit begins from the exact value
  });
  box.addEventListener("beforeinput", (event) => {
    if (event.inputType === "insertLineBreak") event.preventDefault(); // Enter sends
  });
  field.addEventListener("blur", () => {
    if (document.activeElement === field) return; // only the window lost the focus
    field.ariaInvalid = null;
    if (edited && !field.disabled && field.isConnected) void write();
    edited = false;
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && edited && !event.isComposing) void write();
    if (event.key !== "Escape") return;
    edited = false;
    fill();
    field.blur();
  });
  stop.addEventListener("click", () => {
    const all = store.state?.breakpoints ?? [];
    void setBreakpoints(all.some(isMine) ? all.filter((other) => !isMine(other)) : [...all, { agent, key: key.name }]);
  });

  return {
    element,
    /**
     * @param {KeyRow} now
     * @param {boolean} readOnly
     */
    show(now, readOnly) {
      latest = now;
      field.disabled = readOnly || key.type === "object";
      const editing = !field.disabled && document.activeElement === field && (isTyped || isOpen(field));
      if (!editing && writes === 0) fill();
      const age = (store.state?.frame ?? 0) - now.changed;
      element.classList.toggle("changed", now.changed > 0 && age < (store.project?.hz ?? 30));
      setText(origin, originOf(now));
      name.title = [
        key.name,
        now.mod && `declared by the mod ${now.mod}`,
        now.shared && "shared by all agents",
        now.squad ? `shared by the squad ${now.squad}` : now.squadKey && `in no squad, since ${now.squadKey} is empty`,
        now.changed > 0 && `changed in frame ${now.changed}`,
      ].filter(Boolean).join("\n");
      field.title = now.text;
      stop.disabled = store.project?.source === "trace";
      stop.ariaPressed = String(store.state?.breakpoints.some(isMine) ?? false);
    },
  };
}

/**
 * Says whose a key is. Where there is only one mod, its name would say nothing.
 * @param {KeyRow} key
 */
function originOf({ mod, shared, squad, squadKey }) {
  const holder = squad ? `squad ${squad}` : squadKey ? "no squad" : shared && "shared";
  return [store.project?.mods.length !== 1 && mod, holder].filter(Boolean).join(" · ");
}

/**
 * Gives a key's text with short numbers, for reading.
 * @param {KeyRow} key
 */
function rounded({ type, text }) {
  const hasNumbers = ["vector", "table", "float", "number"].includes(type) || (type === "" && /^[[{]/.test(text));
  if (!hasNumbers) return text;
  return text.replace(/"(?:[^"\\]|\\.)*"|\d+\.\d{4,}(?![\de])/g, (part) => {
    if (part.startsWith('"')) return part;
    const number = Number(part);
    return String(Number(number < 1 ? number.toPrecision(3) : number.toFixed(2)));
  });
}

/**
 * Whether the user may be choosing from a list. Where the browser cannot tell, the focus decides.
 * @param {HTMLElement} field
 */
function isOpen(field) {
  return field instanceof HTMLSelectElement && (!CSS.supports("selector(:open)") || field.matches(":open"));
}

/** @param {KeyRow} key */
function makeField(key) {
  if (key.type === "bool") return el("input", { type: "checkbox" });
  if (key.values?.length) return el("select", {}, ...key.values.map((value) => el("option", { value }, value)));
  const field = el("textarea", { rows: 1, placeholder: "unset", autocomplete: "off" });
  field.spellcheck = false;
  if (key.type === "int" || key.type === "float") field.inputMode = "decimal";
  field.addEventListener("focus", () => (field.placeholder = examples[key.type] ?? ""));
  field.addEventListener("blur", () => (field.placeholder = "unset"));
  return field;
}
