// Between what a designer types in a field and the TOML text of the file.

/** @typedef {import("./protocol").Param} Param */

const numberPattern = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const textTypes = ["string", "enum", "class"];

/**
 * JSON's strings are TOML's too, but for the delete character.
 * @param {string} text
 */
export function quote(text) {
  return JSON.stringify(text).replaceAll("\x7f", "\\u007f");
}

/**
 * The content of a one-line TOML string, or null for any other value.
 * @param {string} toml
 * @returns {string | null}
 */
export function unquote(toml) {
  if (/^'[^']*'$/.test(toml)) return toml.slice(1, -1);
  try {
    return toml.startsWith('"') ? JSON.parse(toml) : null;
  } catch {
    return null; // a form that JSON lacks is shown as it is written
  }
}

/** @type {(param: Param, ...types: string[]) => boolean} */
export function takes(param, ...types) {
  return param.types.length === 0 || param.types.some((type) => type === "any" || types.includes(type));
}

/**
 * @param {Param} param
 * @param {string} typed
 * @returns {string | null} null for an empty field
 * @throws {Error} if the parameter cannot take it
 */
export function toTOML(param, typed) {
  const text = typed.trim();
  if (text === "") return null;
  if (param.form === "key") return quote(text.replace(/^\$/, ""));
  if (param.form === "tree" || text.startsWith("$")) return quote(text);
  if (param.form === "other" || /^(".*"|'.*')$/s.test(text)) return text;
  if (takes(param, "bool") && /^(true|false)$/.test(text)) return text;
  if (takes(param, "int", "float") && numberPattern.test(text)) return number(param, text);
  if (takes(param, "vector", "tags", "table") && /^[[{]/.test(text)) return text;
  const parts = text.split(",").map((part) => part.trim());
  if (takes(param, "vector") && [2, 3].includes(parts.length) && parts.every((part) => numberPattern.test(part))) {
    return `[${parts.map(Number).join(", ")}]`;
  }
  if (takes(param, ...textTypes)) return quote(typed);
  if (takes(param, "tags")) return `[${parts.map(quote).join(", ")}]`;
  throw new Error(`It takes ${expectation(param)}.`);
}

/** @type {(param: Param, text: string) => string} */
function number(param, text) {
  const value = Number(text);
  const whole = Number.isInteger(value) || takes(param, "float");
  if (!whole || !Number.isFinite(value) || value < (param.min ?? -Infinity) || value > (param.max ?? Infinity)) {
    throw new Error(`It takes ${expectation(param)}.`);
  }
  return /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) ? text : String(value);
}

/**
 * A string loses its quotes unless it would then be read as something else.
 * @param {Param} param
 * @param {string | undefined} toml
 */
export function fromTOML(param, toml = "") {
  const content = unquote(toml);
  try {
    return content !== null && !content.includes("\n") && toTOML(param, content) === quote(content) ? content : toml;
  } catch {
    return toml;
  }
}

/**
 * What a parameter takes, in a few words.
 * @param {Param} param
 */
export function expectation({ form, types, min, max }) {
  if (form !== "value") return { key: "key", tree: "tree", other: "TOML" }[form];
  const names = types.length === 0 || types.length > 4 ? "any" : types.join(" or ");
  if (min !== undefined && max !== undefined) return `${names}, ${min} to ${max}`;
  return names + (min === undefined ? "" : ` ≥ ${min}`) + (max === undefined ? "" : ` ≤ ${max}`);
}
