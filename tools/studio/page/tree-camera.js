// Pans and zooms the drawn tree.

/** @typedef {import("./tree-drawing.js").Box} Box */

const margin = 18;
const [leastScale, readableScale, greatestScale] = [0.02, 0.85, 2];
/** A tree that fits at this scale opens whole, though its text is a little small. */
const wholeScale = 0.72;
/** A press that moves fewer pixels than this is a click. */
const clickSlack = 4;

export class Camera {
  #x = 0;
  #y = 0;
  #scale = 1;
  #frame;
  #canvas;
  /** Whether the latest press was a pan, and so no click. */
  panned = false;

  /**
   * @param {HTMLElement} frame
   * @param {HTMLElement} canvas what moves inside the frame
   * @param {() => void} onPan is told when the user moves the view
   */
  constructor(frame, canvas, onPan) {
    this.#frame = frame;
    this.#canvas = canvas;
    frame.addEventListener("wheel", (event) => {
      event.preventDefault();
      const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (sideways) {
        this.#move(this.#x - event.deltaX, this.#y, false);
        onPan();
        return;
      }
      const { left, top } = frame.getBoundingClientRect();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 30;
      this.zoom(Math.exp(-pixels / (event.ctrlKey ? 150 : 600)), event.clientX - left, event.clientY - top);
    }, { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#beginPan(event, onPan));
  }

  /**
   * @param {PointerEvent} press
   * @param {() => void} onPan
   */
  #beginPan(press, onPan) {
    this.panned = false;
    if (press.button === 0 && press.target instanceof Element && press.target.closest("[draggable=true]")) return;
    const [x, y] = [this.#x, this.#y];
    const gesture = new AbortController();
    addEventListener("pointermove", (event) => {
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
      if (!this.panned && Math.hypot(dx, dy) < clickSlack) return;
      this.panned = true;
      onPan();
      this.#move(x + dx, y + dy, false);
    }, { signal: gesture.signal });
    for (const end of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(end, () => gesture.abort(), { signal: gesture.signal });
  }

  /**
   * Zooms about a point of the frame.
   * @param {number} factor
   */
  zoom(factor, x = this.#frame.clientWidth / 2, y = this.#frame.clientHeight / 2) {
    const scale = Math.min(Math.max(this.#scale * factor, leastScale), greatestScale);
    const ratio = scale / this.#scale;
    this.#scale = scale;
    this.#move(x - (x - this.#x) * ratio, y - (y - this.#y) * ratio, false);
  }

  /**
   * Shows the whole tree, or with readable as much of its top as can be read.
   * @param {Box} bounds
   * @param {{readable?: boolean, centre?: number}} [options] centre is the x to keep in the middle if not all fits
   */
  fit(bounds, { readable = false, centre = bounds.width / 2 } = {}) {
    const [width, height] = [this.#frame.clientWidth, this.#frame.clientHeight];
    const whole = Math.min((width - 2 * margin) / bounds.width, (height - 2 * margin) / bounds.height, 1.1);
    const scale = (this.#scale = readable && whole < wholeScale ? readableScale : Math.max(whole, leastScale));
    const x = width / 2 - (scale > whole && bounds.width * scale > width - 2 * margin ? centre : bounds.width / 2) * scale;
    this.#move(x, Math.max(margin, (height - bounds.height * scale) / 2), false);
  }

  /**
   * Pans no further than it takes to show a box with some of its surroundings.
   * @param {Box} box
   * @param {Box} bounds of the tree, beyond which there is nothing to show
   * @param {boolean} glide
   */
  reveal(box, bounds, glide) {
    /** @type {(offset: number, start: number, size: number, end: number, room: number) => number} */
    const shift = (offset, start, size, end, room) => {
      const before = margin + Math.min(start * this.#scale, room / 6);
      const after = margin + Math.min((end - start - size) * this.#scale, room / 6);
      const [from, to] = [start * this.#scale, (start + size) * this.#scale];
      if (offset + from >= 0 && offset + to <= room) return offset;
      return Math.max(Math.min(offset, room - after - to), before - from);
    };
    const x = shift(this.#x, box.x, box.width, bounds.width, this.#frame.clientWidth);
    const y = shift(this.#y, box.y, box.height, bounds.height, this.#frame.clientHeight);
    if (x !== this.#x || y !== this.#y) this.#move(x, y, glide);
  }

  /** Zooms in if text is too small to read. */
  makeReadable() {
    if (this.#scale < readableScale) this.zoom(readableScale / this.#scale);
  }

  /** @param {MouseEvent} event */
  pointOf(event) {
    const { left, top } = this.#frame.getBoundingClientRect();
    return { x: (event.clientX - left - this.#x) / this.#scale, y: (event.clientY - top - this.#y) / this.#scale };
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {boolean} glide
   */
  #move(x, y, glide) {
    [this.#x, this.#y] = [x, y];
    this.#canvas.classList.toggle("gliding", glide);
    this.#canvas.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${this.#scale})`;
  }
}
