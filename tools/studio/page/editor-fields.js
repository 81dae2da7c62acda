// Which fields a node has, and what each of them takes.

import { fits } from "./editor-controls.js";
import { canUse, marked, modOf, workingMod } from "./editor-mod.js";
import { quote, unquote } from "./editor-values.js";
import { store } from "./store.js";
import { shortName, typeOf } from "./tree-model.js";

/** @typedef {import("./editor-controls.js").Field} Field */
/** @typedef {import("./protocol").KeyDeclaration} KeyDeclaration */
/** @typedef {import("./protocol").TreeNode} TreeNode */

/** Fields that the tree's shape, or a row of their own, stands for. */
const notParameters = ["type", "name", "note", "children", "decorators", "services", "of"];

/** @param {string[] | undefined} values */
const choicesOf = (values) => (values?.length ? values.map((value) => ({ value: quote(value), label: value })) : undefined);

/** @param {KeyDeclaration} key */
const valuesOf = ({ type, values }) => ({ types: [type], choices: choicesOf(values) });

/**
 * @param {TreeNode} node
 * @param {KeyDeclaration[] | undefined} subtreeKeys those of the tree that it runs
 * @returns {Field[]}
 */
export function fieldsOf(node, subtreeKeys) {
  const type = typeOf(store.project, node);
  const declared = store.tree?.keys ?? [];
  const keys = declared.filter(({ mod }) => canUse(mod)).map(({ name, type, mod }) => ({ name, type, label: marked(name, mod) }));

  /** @type {(param: import("./protocol").Param) => Field} */
  const fieldOf = (param) => {
    /** @type {Field} */
    const field = { ...param, form: "value", choices: choicesOf(param.values), keys: param.literal ? undefined : keys };
    if (param.form === "key") {
      return { ...field, form: "choice", choices: keys.filter((key) => fits(param, key)).map(({ name, label }) => ({ value: quote(name), label })) };
    }
    if (param.form === "tree") return { ...field, types: ["tree"], choices: treeChoices() };
    if (param.form === "other") return { ...field, form: "rows", rows: subtreeKeys?.map((key) => ({ name: key.name, form: "value", ...valuesOf(key) })) };
    if (param.name === "aborts" && node.kind === "decorator") return { ...field, choices: choicesOf(type?.aborts) ?? field.choices };
    if (type?.script) return field;
    if (node.type === "If" && param.name === "test") return { ...field, form: "expression", keys };
    const subject = param.name === "value" && declared.find(({ name }) => name === unquote(node.fields?.key));
    if (!subject) return field;
    // A test may compare an int with a fraction.
    return subject.type === "int" && node.kind === "decorator" ? { ...field, types: ["float"] } : { ...field, ...valuesOf(subject) };
  };

  const known = type?.params.map(fieldOf) ?? [];
  // What a decorator aborts matters more than its optional fields.
  const aborts = node.kind === "decorator" ? known.findIndex(({ name }) => name === "aborts") : -1;
  if (aborts >= 0) {
    const moved = known.splice(aborts, 1);
    known.splice(known.findLastIndex(({ required }) => required) + 1, 0, ...moved);
  }
  /** A field that the type does not know is listed too, so that it can be removed. @type {Field[]} */
  const others = Object.keys(node.fields ?? {}).filter((name) => !known.some((field) => field.name === name)).map((name) => ({ name, form: "toml", types: [] }));
  return [
    ...[...known, ...others].filter(({ name }) => !notParameters.includes(name)),
    { name: "name", form: "name", types: [], default: node.fields?.name === undefined && node.name ? quote(node.name) : undefined },
    { name: "note", form: "note", types: [] },
  ];
}

function treeChoices() {
  return (store.draft?.trees ?? store.project?.trees ?? []).filter((id) => id !== store.treeID && canUse(modOf(id))).map((id) => (
    { value: quote(modOf(id) === workingMod() ? shortName(id) : id), label: marked(shortName(id), modOf(id)) }));
}

/**
 * What a field takes, in a few words.
 * @param {Field} field
 */
export function expectation({ form, types, min, max }) {
  const names = types.length === 0 || types.length > 4 ? "any" : types.join(" or ");
  if (form !== "value") return { choice: `${names} key`, expression: "Lua", toml: "TOML", rows: "", name: "", note: "" }[form];
  if (min !== undefined && max !== undefined) return `${names}, ${min} to ${max}`;
  return names + (min === undefined ? "" : ` ≥ ${min}`) + (max === undefined ? "" : ` ≤ ${max}`);
}
