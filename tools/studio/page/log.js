// The watched agent's logs and messages, and anyone's errors with their source.
import { openPlace } from "./actions.js";
import { get } from "./api.js";
import { el, messageOf } from "./dom.js";
import { scrubTo } from "./panel.js";
import { store, subscribe } from "./store.js";

/** @typedef {import("./protocol").LogLine} LogLine */

/** @param {HTMLElement} element */
export function mount(element) {
  const list = el("div", { class: "log-lines", role: "log" });
  list.dataset.empty = "Nothing has been logged.";
  element.append(list);

  let following = true;
  const follow = () => {
    if (following) list.scrollTop = list.scrollHeight;
  };
  list.addEventListener("scroll", () => (following = list.scrollHeight - list.scrollTop - list.clientHeight < 8));
  new ResizeObserver(follow).observe(list);

  /** @type {Map<number, HTMLElement>} */
  const rows = new Map();
  subscribe(["state"], () => {
    const lines = store.state?.log ?? [];
    const kept = new Set(lines.map((line) => line.id));
    for (const [id, row] of rows) {
      if (kept.has(id)) continue;
      row.remove();
      rows.delete(id);
    }
    if (rows.size === lines.length) return;
    // Rows that stay are not touched, so that an open error stays open.
    /** @type {HTMLElement | null} */
    let after = null;
    for (const line of lines.toReversed()) {
      /** @type {HTMLElement} */
      const row = rows.get(line.id) ?? list.insertBefore(makeRow(line), after);
      rows.set(line.id, row);
      after = row;
    }
    if (!list.querySelector("details[open]")) follow();
  });
}

/** @param {LogLine} line */
function makeRow(line) {
  const frame = el("button", { class: "log-frame", title: "Go back to this frame" }, String(line.frame));
  frame.addEventListener("click", (event) => {
    event.preventDefault();
    event.stopPropagation();
    scrubTo(line.frame);
  });
  const expands = Boolean(line.file || line.traceback?.length);
  const where = line.file ? `${line.file}:${line.line ?? 0}` : (line.place?.node ?? "");
  const head = el(
    expands ? "summary" : "div",
    { class: "log-head" },
    frame,
    el("span", { class: "log-kind" }, line.kind),
    el("span", { class: "log-text" }, line.text),
    !line.text.startsWith(`${where}:`) && el("span", { class: "log-where", title: where }, where.split("/").at(-1)),
  );
  const { place } = line;
  if (place) {
    head.classList.add("leads");
    head.addEventListener("click", () => openPlace(place));
  }
  const row = el(expands ? "details" : "div", { class: `log-line log-${line.kind}` }, head);
  row.addEventListener("toggle", () => expand(row, line), { once: true });
  return row;
}

/**
 * @param {HTMLElement} row
 * @param {LogLine} line
 */
async function expand(row, line) {
  const code = el("div", { class: "log-source" });
  row.append(code);
  if (line.traceback?.length) row.append(el("pre", { class: "log-traceback" }, line.traceback.join("\n")));
  if (!line.file) return;
  try {
    /** @type {import("./protocol").Source} */
    const source = await get("source", { id: line.id, file: line.file, line: line.line ?? 1 });
    source.lines.forEach((text, i) => {
      const number = source.first + i;
      code.append(el("div", { class: number === line.line ? "culprit" : "" }, el("span", {}, String(number)), text));
    });
    row.scrollIntoView({ block: "nearest" });
    code.querySelector(".culprit")?.scrollIntoView({ block: "nearest" });
  } catch (error) {
    code.append(`The source cannot be shown: ${messageOf(error)}`);
  }
}
