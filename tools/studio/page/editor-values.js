// Between what a designer types in a field and the TOML text of the file.

const stringPattern = /"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'/;
const tokenPattern = new RegExp(`${stringPattern.source}|#.*|[^]`, "g");
const escapes = /** @type {Record<string, string>} */ ({ b: "\b", t: "\t", n: "\n", f: "\f", r: "\r", e: "\x1b" });

/**
 * JSON's strings are TOML's too, but for the delete character.
 * @param {string} text
 */
export function quote(text) {
  return JSON.stringify(text).replaceAll("\x7f", "\\u007f");
}

/**
 * The content of a TOML string, or null for any other value.
 * @param {string | null | undefined} toml
 */
export function unquote(toml) {
  const [, marks, content] = /^("""|'''|"|')([^]*)\1$/.exec(toml ?? "") ?? [];
  if (!marks) return null;
  const text = content.replaceAll("\r\n", "\n").replace(/^\n/, "");
  if (marks[0] === "'") return text;
  return text.replace(/\\(?:(x\w{2}|u\w{4}|U\w{8})|\s+|(.))/g, (_, code, letter = "") => (
    code ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (escapes[letter] ?? letter)));
}

/**
 * The key that a value such as "$enemy" reads, or null for a literal.
 * @param {string | null} toml
 */
export function keyIn(toml) {
  return /^\$([^$].*)/.exec(unquote(toml) ?? "")?.[1] ?? null;
}

/**
 * Splits at a separator that is outside of all strings and brackets, and drops comments.
 * @type {(text: string, separator: string) => string[]}
 */
function split(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(tokenPattern)) {
    if (token === "[" || token === "{") depth++;
    if (token === "]" || token === "}") depth--;
    if (token === separator && depth === 0) parts.push("");
    else if (token[0] !== "#") parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/**
 * The items of an array, or null for any other value.
 * @param {string | null} toml
 */
export function itemsOf(toml) {
  return toml?.startsWith("[") ? split(toml.slice(1, -1), ",") : null;
}

/**
 * The names and values of an inline table, or null for any other value and for one with dotted keys.
 * @param {string} toml
 * @returns {[string, string][] | null}
 */
export function entriesOf(toml) {
  if (!toml.startsWith("{")) return null;
  const entries = split(toml.slice(1, -1), ",").map((entry) => split(entry, "="));
  if (entries.some(([name]) => split(name, ".").length > 1)) return null;
  return entries.map(([name, value]) => [unquote(name) ?? name, value]);
}

/** @param {[string, string][]} entries */
export function tableOf(entries) {
  return `{ ${entries.map(([name, value]) => `${/^[\w-]+$/.test(name) ? name : quote(name)} = ${value}`).join(", ")} }`;
}

/** @param {string} toml */
export const isNumber = (toml) => /^[+-]?(inf|\d[\d_]*(\.[\d_]+)?(e[+-]?\d+)?)$/i.test(toml);

/**
 * @param {string} typed
 * @param {{types: string[], min?: number, max?: number}} limits
 * @throws {Error} if it is no number, or not within the limits
 */
export function numberOf(typed, { types, min = -Infinity, max = Infinity }) {
  const text = typed.trim().replace(/(?<=\d)_(?=\d)/g, "");
  if (/^[+-]?\d+,\d+$/.test(text)) throw new Error(`Write a number without a comma, such as ${text.replace(",", ".")}.`);
  if (!/^[+-]?(inf|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)$/.test(text)) throw new Error("It takes a number.");
  const value = Number(text.replace("inf", "Infinity"));
  if (types.includes("int") && !types.includes("float") && !Number.isInteger(value)) throw new Error("It takes a whole number.");
  if (value < min) throw new Error(`It must be at least ${min}.`);
  if (value > max) throw new Error(`It must be at most ${max}.`);
  // The digits are kept as typed, since JavaScript would round a long number.
  return text.replace(/^([+-]?)0*(?=\d)/, "$1").replace(/^([+-]?)\./, "$10.").replace(/\.(?!\d)/, "");
}
