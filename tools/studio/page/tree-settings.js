// Choices about the view that the browser remembers. If it denies storage, they last as long as the page.

const storageKey = "btlua-studio-view";

/** @type {Record<string, unknown>} */
const settings = {};
try {
  Object.assign(settings, JSON.parse(localStorage.getItem(storageKey) ?? "{}"));
} catch { /* the defaults hold */ }

/** @type {(name: string, fallback: boolean) => boolean} */
export function setting(name, fallback) {
  const value = settings[name];
  return typeof value === "boolean" ? value : fallback;
}

/** @type {(name: string, value: boolean) => void} */
export function remember(name, value) {
  settings[name] = value;
  try {
    localStorage.setItem(storageKey, JSON.stringify(settings));
  } catch { /* it is kept in memory */ }
}
