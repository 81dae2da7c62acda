// Keeps the view in the page's address, so that a reload or a link brings it back.

import { store, subscribe, update } from "./store.js";

/** Browsers refuse a page that rewrites its address too often, as scrubbing would. */
const restMilliseconds = 250;

export function keepViewInAddress() {
  read();
  let known = location.href;
  addEventListener("hashchange", () => {
    known = location.href;
    read();
  });
  let resting = false;
  const write = () => {
    const address = addressOfView();
    // An address that the user has just changed is yet to be read, and must not be overwritten.
    if (resting || address === location.href || location.href !== known) return;
    history.replaceState(null, "", address);
    known = location.href;
    resting = true;
    setTimeout(() => {
      resting = false;
      write();
    }, restMilliseconds);
  };
  subscribe(["agent", "frame", "treeID", "selected", "mode"], write);
}

function addressOfView() {
  const { agent, frame, treeID, selected, mode } = store;
  const view = { agent: agent || null, frame, tree: treeID, node: selected, mode: mode === "edit" ? mode : null };
  const address = new URL(location.href);
  address.searchParams.delete("token"); // the server leaves one that it had no need of
  address.hash = Object.entries(view)
    .flatMap(([name, value]) => (value === null ? [] : `${name}=${encodeURIComponent(value).replace(/%2F|%3A/g, decodeURIComponent)}`))
    .join("&");
  return address.href;
}

function read() {
  const view = new URLSearchParams(location.hash.slice(1));
  /** @type {(name: string, digits: number) => number | null} */
  const whole = (name, digits) => (new RegExp(`^\\d{1,${digits}}$`).test(view.get(name) ?? "") ? Number(view.get(name)) : null);
  const treeID = view.get("tree");
  update({
    agent: whole("agent", 9) ?? store.agent,
    frame: whole("frame", 15),
    mode: view.get("mode") === "edit" && store.project?.editable !== false ? "edit" : "watch",
    ...(treeID && { treeID, trail: [], selected: view.get("node"), keepTree: true }),
  });
}
