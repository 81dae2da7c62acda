// The mod that the designer works in: its chooser, and what that mod can know of the others.

import { el, fill, setText } from "./dom.js";
import { store, subscribe, update } from "./store.js";

/** @param {string} id such as "mod:name" */
export const modOf = (id) => id.slice(0, Math.max(id.indexOf(":"), 0));

/** The mod that edits go to. */
export const workingMod = () => store.mod ?? modOf(store.treeID ?? "");

/**
 * Whether the working mod may use what a mod declares: its own, its dependencies' and the game's.
 * @param {string | undefined} mod
 */
export function canUse(mod) {
  const known = new Set([workingMod()]);
  for (const name of known) {
    for (const dependency of store.project?.mods.find((other) => other.name === name)?.depends ?? []) known.add(dependency);
  }
  return !mod || known.has(mod);
}

/**
 * A name, marked if it is another mod's.
 * @type {(name: string, mod: string | undefined) => string}
 */
export const marked = (name, mod) => (mod && mod !== workingMod() ? `${name} (from ${mod})` : name);

/** @param {HTMLElement} place */
export function mount(place) {
  const storageKey = () => `btlua-mod ${location.pathname} ${store.project?.title}`;
  const chooser = el("select", { id: "working-mod", onchange: () => {
    localStorage.setItem(storageKey(), chooser.value);
    update({ mod: chooser.value || null });
  } });
  const note = el("span", { id: "mod-note", role: "status" });
  place.append(el("label", null, "Work in ", chooser), note);

  let remembered = false;
  subscribe(["project"], ({ project }) => {
    if (!project) return;
    const wanted = store.mod ?? (remembered ? null : localStorage.getItem(storageKey()));
    remembered = true;
    place.hidden = project.mods.length < 2;
    fill(chooser, el("option", { value: "" }, "the tree's mod"), project.mods.map(({ name, readOnly }) => (
      el("option", { value: name, disabled: Boolean(readOnly), title: readOnly }, readOnly ? `${name} (read-only)` : name))));
    update({ mod: project.mods.find(({ name, readOnly }) => name === wanted && !readOnly)?.name ?? null });
  });
  subscribe(["project", "mod", "treeID"], () => {
    chooser.value = store.mod ?? "";
    note.title = destination();
    // The bar has little room; the form says it in full.
    setText(note, note.title.startsWith("Edits") ? "as a patch" : note.title && "cannot edit");
  });
}

/** Says where edits go, unless that is the tree's own file. */
export function destination() {
  const [owner, mod] = [modOf(store.treeID ?? ""), workingMod()];
  if (!canUse(owner)) return `${mod} does not depend on ${owner}`;
  if (mod !== owner) return `Edits go to a patch in ${mod}`;
  return store.project?.mods.find(({ name }) => name === mod)?.readOnly ? `${mod} is read-only` : "";
}
