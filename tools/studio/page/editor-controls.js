// The controls that show a TOML value in the way that fits its type, and read it back.

import { el, fill } from "./dom.js";
import { entriesOf, isNumber, itemsOf, keyIn, numberOf, quote, tableOf, unquote } from "./editor-values.js";

/** @typedef {{value: string, label: string}} Choice value is TOML text */
/** @typedef {{name: string, type: string, label: string}} KeyChoice */
/**
 * What a field takes.
 * @typedef {object} Field
 * @property {string} name
 * @property {"value" | "choice" | "name" | "note" | "expression" | "rows" | "toml"} form
 * @property {string[]} types none stands for any
 * @property {Choice[]} [choices] the only literals that it takes
 * @property {KeyChoice[]} [keys] those that it may read, if they fit; missing if it takes only literals
 * @property {Field[]} [rows] the entries that a table may have, if they are known
 * @property {string} [default] TOML text
 * @property {boolean} [required]
 * @property {number} [min]
 * @property {number} [max]
 * @property {string} [doc]
 */
/** @typedef {{element: HTMLElement, read: () => string | null}} Control read gives TOML text or null for none, or throws */
/** @typedef {(field: Field, toml: string | null) => Control} Maker */

/** @type {(field: {types: string[]}, ...wanted: string[]) => boolean} */
const takes = ({ types }, ...wanted) => types.length === 0 || types.some((type) => wanted.includes(type));

/** @type {(field: {types: string[]}, key: KeyChoice) => boolean} */
export const fits = (field, { type }) => takes(field, type) || (type === "int" && takes(field, "float"));

/** @param {HTMLElement} element */
export function focusControl(element) {
  const control = element.querySelector("[name]") ?? element.querySelector("button");
  if (control instanceof HTMLElement) control.focus();
}

/** @type {(field: Field, text: string, placeholder?: string) => HTMLInputElement | HTMLTextAreaElement} */
function textBox(field, text, placeholder) {
  const props = {
    name: field.name, "aria-label": field.name, value: text, spellcheck: field.form === "note", autocomplete: "off",
    placeholder: placeholder ?? (field.required ? "required" : (unquote(field.default) ?? field.default)),
  };
  const long = text.includes("\n") || field.form === "note" || field.form === "expression";
  return long ? el("textarea", { ...props, rows: Math.min(text.split("\n").length + 1, 8) }) : el("input", { ...props, type: "text" });
}

/** @type {Maker} */
function text(field, toml) {
  const escaped = field.form === "value"; // a single leading dollar would name a key
  const content = unquote(toml) ?? "";
  const box = textBox(field, escaped ? content.replace(/^\$\$/, "$") : content);
  return { element: box, read: () => {
    if (box.value === "") return content === "" ? toml : null;
    return quote(escaped && box.value.startsWith("$") ? `$${box.value}` : box.value);
  } };
}

/** @type {Maker} */
function number(field, toml) {
  // An input of the type "number" would hide what it cannot read, such as 2,5.
  const box = textBox(field, toml ?? "");
  box.inputMode = "decimal";
  return { element: box, read: () => (box.value.trim() ? numberOf(box.value, field) : null) };
}

/** @type {Maker} */
function bool(field, toml) {
  const shown = toml ?? field.default;
  const box = el("input", { type: "checkbox", name: field.name, "aria-label": field.name, checked: shown === "true", indeterminate: !shown });
  return { element: box, read: () => (box.indeterminate ? null : String(box.checked)) };
}

/** @type {Maker} */
function vector(field, toml) {
  const [items, defaults] = [itemsOf(toml), itemsOf(field.default ?? null)];
  const boxes = ["x", "y", "z"].map((axis, i) => textBox({ ...field, name: `${field.name}.${axis}` }, items?.[i] ?? "", defaults?.[i] ?? axis));
  return { element: el("span", { class: "field-line" }, boxes), read: () => {
    const [x, y, z] = boxes.map((box) => box.value.trim());
    if (!x && !y && !z) return null;
    if (!x || !y) throw new Error("A vector needs x and y.");
    return `[${[x, y, z].filter(Boolean).map((part) => numberOf(part, { types: [] })).join(", ")}]`;
  } };
}

/** @type {Maker} */
function tags(field, toml) {
  const names = (/** @type {string | null} */ list) => (itemsOf(list) ?? [list]).map(unquote).join(", ");
  const box = textBox(field, names(toml), names(field.default ?? null) || "tag, other.tag");
  return { element: box, read: () => {
    const typed = box.value.split(",").map((tag) => tag.trim()).filter(Boolean);
    return typed.length > 0 ? `[${typed.map(quote).join(", ")}]` : null;
  } };
}

/** @type {Maker} */
function raw(field, toml) {
  const box = textBox(field, toml ?? "", field.default ?? "a TOML value");
  box.classList.add("code");
  return { element: box, read: () => box.value.trim() || null };
}

/** @type {Maker} */
function choice({ name, choices = [], required, default: fallback }, toml) {
  const content = unquote(toml);
  const current = content === null ? (toml ?? "") : quote(content);
  const none = fallback ? `default (${unquote(fallback) ?? fallback})` : "not set";
  const all = [{ value: "", label: required ? "choose…" : none }, ...choices];
  if (!all.some(({ value }) => value === current)) all.push({ value: current, label: content ?? current });
  const select = el("select", { name, "aria-label": name },
    all.map(({ value, label }) => el("option", { value, selected: value === current }, label)),
    choices.length === 0 && el("option", { disabled: true }, "there is none that fits"));
  return { element: select, read: () => select.value || null };
}

/** @type {Maker} */
function key(field, toml) {
  const choices = field.keys?.filter((one) => fits(field, one)).map(({ name, label }) => ({ value: quote(`$${name}`), label }));
  return choice({ ...field, choices }, toml);
}

/** @type {Maker} */
function expression(field, toml) {
  const box = textBox(field, unquote(toml) ?? "");
  box.classList.add("code");
  const insert = (/** @type {string} */ name) => {
    box.setRangeText(name, box.selectionStart ?? 0, box.selectionEnd ?? 0, "end");
    box.focus();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const chips = field.keys?.map(({ name, label }) => el("button", { tabIndex: -1, title: "Insert this key", onclick: () => insert(name) }, label));
  return {
    element: el("div", { class: "field-rows" }, box, el("div", { class: "chips" }, chips)),
    read: () => (box.value.trim() ? quote(box.value) : null),
  };
}

/** The kinds of literal, each with the types that it writes and the values that it can show. */
const literals = /** @type {{label: string, types: string[], make: Maker, shows: (toml: string) => boolean}[]} */ ([
  { label: "text", types: ["string", "class", "enum"], make: text, shows: (toml) => unquote(toml) !== null },
  { label: "number", types: ["int", "float"], make: number, shows: isNumber },
  { label: "bool", types: ["bool"], make: bool, shows: (toml) => toml === "true" || toml === "false" },
  { label: "vector", types: ["vector"], make: vector, shows: (toml) => [2, 3].includes(itemsOf(toml)?.length ?? 0) && Boolean(itemsOf(toml)?.every(isNumber)) },
  { label: "tags", types: ["tags"], make: tags, shows: (toml) => (itemsOf(toml) ?? [toml]).every((item) => /^[^,]+$/.test(unquote(item) ?? "")) },
  { label: "TOML", types: ["table"], make: raw, shows: () => true },
]);

/**
 * A literal or a key, with a switch between them. Switching writes nothing until a value is given.
 * @type {Maker}
 */
function value(field, toml) {
  /** @type {typeof literals} */
  const kinds = field.choices ? [{ label: "choice", types: [], make: choice, shows: () => true }] : literals.filter(({ types }) => takes(field, ...types));
  const readsKey = keyIn(toml) !== null;
  const literal = readsKey ? null : toml;
  if (literal !== null && !kinds.some(({ shows }) => shows(literal))) kinds.push(literals[literals.length - 1]);
  let kind = kinds.find(({ shows }) => literal === null || shows(literal));
  const byKey = key(field, readsKey ? toml : null);
  const controls = new Map(kinds.map((one) => [one, one.make(field, one === kind ? literal : null)]));
  let control = byKey;

  const slot = el("span", { class: "field-slot" });
  const kindChooser = el("select", { class: "field-kind", "aria-label": `Type of ${field.name}`, oninput: (/** @type {Event} */ event) => {
    event.stopPropagation();
    kind = kinds[kindChooser.selectedIndex];
    show(false);
  } }, kinds.map((one) => el("option", { selected: one === kind }, one.label)));
  const buttons = ["value", "key"].map((label) => el("button", {
    "data-switch": label,
    title: label === "key" ? "Read a key of the blackboard" : "Give a fixed value",
    onclick: () => {
      show(label === "key");
      focusControl(slot);
    },
  }, label));
  /** @param {boolean} ofKey */
  function show(ofKey) {
    control = (!ofKey && kind && controls.get(kind)) || byKey;
    fill(slot, control.element);
    kindChooser.hidden = ofKey || kinds.length < 2;
    buttons.forEach((button, i) => (button.ariaPressed = String(ofKey === (i === 1))));
  }
  show(readsKey);
  const switchable = kind && (field.keys || readsKey);
  return {
    element: el("span", { class: kinds.length > 1 ? "field-line wide" : "field-line" }, slot, kindChooser, switchable && el("span", { class: "button-group" }, buttons)),
    read: () => control.read(),
  };
}

/**
 * A table, with a row for each entry.
 * @type {Maker}
 */
function rows(field, toml) {
  const written = toml === null ? [] : entriesOf(toml);
  if (!written) return raw(field, toml);
  /** @type {Set<() => [string, string] | null>} */
  const entries = new Set();
  const list = el("div", { class: "field-rows" });
  /** @type {(name: string, written: string | null) => HTMLElement} */
  const addRow = (name, written) => {
    const naming = /** @type {Field} */ ({ name: `${field.name}.name`, form: "name", types: [], required: true });
    const choices = field.rows?.map((row) => ({ value: quote(row.name), label: row.name }));
    const label = choices ? choice({ ...naming, choices }, name ? quote(name) : null) : text({ ...naming, required: false, default: "name" }, name ? quote(name) : null);
    const nameNow = () => unquote(label.read()) ?? "";
    const make = (/** @type {string | null} */ given) => value({
      form: "value", types: [], ...field.rows?.find((row) => row.name === nameNow()), name: `${field.name}.value`, keys: field.keys, required: true,
    }, given);
    let control = make(written);
    if (choices) label.element.addEventListener("input", () => control.element.replaceWith((control = make(null)).element));
    const read = () => {
      const given = control.read();
      if (!nameNow() && given === null) return null;
      if (!nameNow() || given === null) throw new Error("Each row needs a name and a value.");
      return /** @type {[string, string]} */ ([nameNow(), given]);
    };
    const remove = el("button", { class: "link", title: "Remove this row", onclick: () => {
      entries.delete(read);
      add.focus();
      row.remove();
      for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, { bubbles: true }));
    } }, "remove");
    const row = el("div", { class: "field-entry" }, el("span", { class: "field-line" }, label.element, remove), control.element);
    entries.add(read);
    return list.appendChild(row);
  };
  const add = el("button", { class: "link add-row", onclick: () => focusControl(addRow("", null)) }, "Add a row");
  for (const [name, given] of written) addRow(name, given);
  return { element: el("div", { class: "field-rows" }, list, add), read: () => {
    const all = [...entries].map((read) => read()).filter((entry) => entry !== null);
    if (new Map(all).size < all.length) throw new Error("Two rows have the same name.");
    return all.length > 0 ? tableOf(all) : null;
  } };
}

/** @type {Maker} */
export function controlFor(field, toml) {
  return { value, choice, expression, rows, name: text, note: text, toml: raw }[field.form](field, toml);
}
