// One row of the form: a parameter with the control that suits its type.

import { el, messageOf } from "./dom.js";
import { setField } from "./editor-draft.js";
import { expectation, fromTOML, quote, takes, toTOML, unquote } from "./editor-values.js";
import { store } from "./store.js";
import { shortName } from "./tree-model.js";

/** @typedef {import("./protocol").Param} Param */
/** @typedef {import("./protocol").TreeNode} TreeNode */

/** The settings of every decorator, which take no "$key". */
const literalSettings = ["aborts", "invert"];

/** @type {(node: TreeNode, param: Param) => HTMLElement} */
export function parameterRow(node, param) {
  const written = node.fields?.[param.name];
  const fallback = param.required ? "required" : fromTOML(param, param.default);
  const choices = choicesOf(param);
  if (choices) {
    const current = written === undefined ? "" : canonical(written);
    const all = [...new Set([...choices, ...keysFor(param).map(quote), current])].filter(Boolean);
    const select = el("select", null,
      el("option", { value: "" }, param.required ? "choose…" : `default${fallback && ` (${fallback})`}`),
      all.map((toml) => el("option", { value: toml, selected: toml === current }, unquote(toml) ?? toml)));
    return row(node, param, select, () => select.value || null);
  }
  const input = el("input", { type: "text", defaultValue: fromTOML(param, written), placeholder: fallback, spellcheck: false, autocomplete: "off" });
  const element = row(node, param, input, () => toTOML(param, input.value));
  const suggestions = param.form === "tree" ? treeNames() : keysFor(param);
  input.setAttribute("list", `suggest-${param.name}`);
  element.append(el("datalist", { id: `suggest-${param.name}` }, suggestions.map((value) => el("option", { value }))));
  return element;
}

/** @type {(node: TreeNode, name: "name" | "note") => HTMLElement} */
export function textRow(node, name) {
  const written = node.fields?.[name] === undefined ? "" : (node[name] ?? "");
  const control = name === "name"
    ? el("input", { type: "text", defaultValue: written, placeholder: node.name ?? node.type, spellcheck: false, autocomplete: "off" })
    : el("textarea", { defaultValue: written, rows: 2 });
  return row(node, { name, doc: "", types: ["string"], form: "value", required: false }, control, () => (control.value ? quote(control.value) : null));
}

/**
 * @param {TreeNode} node
 * @param {Param} param
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 * @param {() => string | null} read gives TOML text, or throws
 */
function row(node, param, control, read) {
  const complaint = el("span", { class: "field-fault", role: "alert" });
  control.name = param.name;
  control.disabled = Boolean(node.locked);
  if (param.required && node.fields?.[param.name] === undefined) control.ariaInvalid = "true";
  control.addEventListener("change", () => {
    if (!control.isConnected || control.dataset.retired) return;
    try {
      void setField(node.path, param.name, read());
      [complaint.textContent, control.ariaInvalid] = ["", null];
    } catch (error) {
      [complaint.textContent, control.ariaInvalid] = [messageOf(error), "true"];
    }
  });
  return el("label", { class: "field" },
    el("span", { class: "field-name" }, param.name, el("small", null, expectation(param))),
    control, complaint, param.doc && el("span", { class: "hint" }, param.doc));
}

/**
 * The literals of a parameter that has only a few, as TOML text.
 * @param {Param} param
 */
function choicesOf(param) {
  if (param.form !== "value") return null;
  if (param.values?.length) return param.values.map(quote);
  return param.types.length === 1 && param.types[0] === "bool" ? ["true", "false"] : null;
}

/** @param {string} toml */
function canonical(toml) {
  const content = unquote(toml);
  return content === null ? toml : quote(content);
}

/**
 * The tree's keys that fit a parameter, as it would spell them.
 * @param {Param} param
 */
function keysFor(param) {
  if (param.form === "other" || literalSettings.includes(param.name)) return [];
  const fitting = (store.tree?.keys ?? []).filter(({ type }) => takes(param, type) || (type === "int" && takes(param, "float")));
  return fitting.map(({ name }) => (param.form === "key" ? name : `$${name}`));
}

function treeNames() {
  const own = store.treeID ?? "";
  const mod = own.slice(0, own.indexOf(":") + 1);
  return (store.project?.trees ?? []).filter((id) => id !== own).map((id) => (id.startsWith(mod) ? shortName(id) : id));
}
