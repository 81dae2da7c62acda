// Between the fields of a key's form and the TOML text of its declaration.

import { itemsOf, numberOf, quote, unquote } from "./editor-values.js";

/** @typedef {"name" | "type" | "values" | "default" | "scope" | "squad" | "note"} Field */
/** @typedef {Record<Field, string>} Typed */

export const types = ["bool", "int", "float", "string", "enum", "vector", "tags", "actor", "object", "class", "table"];

/** What an empty default stands for, or how to write one. A type that is missing takes none. */
export const defaultHints = /** @type {Record<string, string>} */ ({
  bool: "false", int: "0", float: "0", string: "empty", enum: "the first", vector: "x, y or x, y, z", tags: "a.b, c", class: "unset", table: "{ a = 1 }",
});

/** A mistake in one field. */
export class Mistake extends Error {
  /**
   * @param {Field} field
   * @param {string} message
   */
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

/** @param {string} text */
const commaParts = (text) => text.split(",").map((part) => part.trim()).filter(Boolean);

/**
 * Lines and commas separate an enum's values, but one that was declared with a comma in it stays whole.
 * @param {string} text
 * @param {string[]} declared
 */
export function valuesIn(text, declared) {
  return text.split("\n").flatMap((line) => (line && declared.includes(line) ? [line] : commaParts(line)));
}

/**
 * @param {import("./protocol").KeyDeclaration} key
 * @returns {Typed}
 */
export function typedOf({ name, type, values = [], fields = {} }) {
  const squad = unquote(fields.shared);
  const items = type === "table" ? null : itemsOf(fields.default ?? null);
  const scopes = { squad: squad !== null, shared: fields.shared === "true", private: fields.private === "true" };
  return {
    name, type, values: values.join("\n"),
    default: items?.map((item) => unquote(item) ?? item).join(", ") ?? unquote(fields.default) ?? fields.default ?? "",
    scope: Object.entries(scopes).find(([, is]) => is)?.[0] ?? "agent",
    squad: squad ?? "", note: unquote(fields.note) ?? "",
  };
}

/** @type {(type: string, text: string) => string | null} */
function defaultOf(type, text) {
  if (text === "" || !(type in defaultHints)) return null;
  if (type === "int" || type === "float") return numberOf(text, { types: [type] });
  if (type === "bool" || type === "table") return text;
  if (type === "tags") return `[${commaParts(text).map(quote).join(", ")}]`;
  if (type !== "vector") return quote(text);
  const parts = commaParts(text.replace(/^\s*\[|\]\s*$/g, ""));
  if (parts.length < 2 || parts.length > 3) throw new Error("It takes two or three numbers, with commas between them.");
  return `[${parts.map((part) => numberOf(part, { types: ["float"] })).join(", ")}]`;
}

/**
 * The TOML text of the fields that were changed, or null for those to remove.
 * @param {Typed} now
 * @param {Typed | null} before null for a new key
 * @param {string[]} declaredValues
 * @throws {Mistake}
 */
export function changedFields(now, before, declaredValues) {
  /** @type {Record<string, string | null>} */
  const fields = {};
  /** @param {Field} field */
  const changed = (field) => now[field] !== before?.[field];
  if (changed("type")) fields.type = quote(now.type);
  if (now.type === "enum" && (changed("type") || changed("values"))) {
    const values = valuesIn(now.values, declaredValues);
    if (values.length === 0) throw new Mistake("values", "An enum needs values, with commas between them or one on each line.");
    fields.values = `[${values.map(quote).join(", ")}]`;
  }
  try {
    if (changed("default")) fields.default = defaultOf(now.type, now.default);
  } catch (error) {
    throw new Mistake("default", /** @type {Error} */ (error).message);
  }
  if (changed("scope") || changed("squad")) {
    if (now.scope === "squad" && !now.squad) throw new Mistake("squad", "Choose the key that tells an agent's squad.");
    fields.shared = { shared: "true", squad: quote(now.squad) }[now.scope] ?? null;
    fields.private = now.scope === "private" ? "true" : null;
  }
  if (changed("note")) fields.note = now.note ? quote(now.note) : null;
  return fields;
}
