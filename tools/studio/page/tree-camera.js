// Pans and zooms the drawn tree.

/** @typedef {import("./tree-layout.js").Box} Box */

const margin = 18;
const [readableScale, greatestScale] = [0.85, 2];
/** A tree that fits at this scale opens whole, though its text is a little small. */
const wholeScale = 0.72;
/** Below this scale a large tree is drawn as blocks, and shrinks only along its longer side. */
const farScale = 0.6;
/** A press that moves fewer pixels than this is a click. */
const clickSlack = 4;
/** The minimap of a large compact tree covers this much of the frame's right side. */
const minimapWidth = 72;
const glideMilliseconds = 250;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Camera {
  #x = 0;
  #y = 0;
  #scale = 1;
  /** @type {{x: number, y: number, request: number} | null} */
  #glide = null;
  #frame;
  #onMove;
  /** What is drawn. */
  subject = { bounds: { x: 0, y: 0, width: 0, height: 0 }, compact: false, large: false };
  /** Whether the latest press was a pan, and so no click. */
  panned = false;

  /**
   * @param {HTMLElement} frame
   * @param {() => void} onMove is told of every change of the view
   * @param {() => void} onPan is told when the user moves the view
   */
  constructor(frame, onMove, onPan) {
    this.#frame = frame;
    this.#onMove = onMove;
    frame.addEventListener("wheel", (event) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
      const sideways = Math.abs(dx) > Math.abs(dy);
      // A compact tree is long like a document, and scrolls like one.
      if (sideways || (this.subject.compact && !event.ctrlKey && !event.metaKey)) {
        onPan();
        this.scroll(sideways ? dx : 0, sideways ? 0 : dy);
        return;
      }
      const { left, top } = frame.getBoundingClientRect();
      this.zoom(Math.exp(-dy / (event.ctrlKey && Math.abs(dy) < 50 ? 150 : 600)), event.clientX - left, event.clientY - top);
    }, { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#beginPan(event, onPan));
  }

  /** Whether the tree is to be drawn as blocks. */
  get far() {
    return this.subject.large && this.#scale < farScale;
  }

  get #scales() {
    if (!this.far) return [this.#scale, this.#scale];
    return this.subject.compact ? [farScale, this.#scale] : [this.#scale, farScale];
  }

  /** The part of the drawing that is in the frame. @returns {Box} */
  get view() {
    const [x, y] = this.#scales;
    return { x: -this.#x / x, y: -this.#y / y, width: this.#frame.clientWidth / x, height: this.#frame.clientHeight / y };
  }

  get transform() {
    return `translate(${Math.round(this.#x)}px, ${Math.round(this.#y)}px) scale(${this.#scale})`;
  }

  get #clearWidth() {
    return this.#frame.clientWidth - (this.subject.compact && this.subject.large ? minimapWidth : 0);
  }

  get #wholeScale() {
    const { bounds, compact, large } = this.subject;
    const [x, y] = [(this.#frame.clientWidth - 2 * margin) / bounds.width, (this.#frame.clientHeight - 2 * margin) / bounds.height];
    const along = compact ? y : x;
    return Math.max(large && along < farScale ? along : Math.min(x, y, compact ? 1 : 1.1), 1e-4);
  }

  /**
   * @param {PointerEvent} press
   * @param {() => void} onPan
   */
  #beginPan(press, onPan) {
    this.panned = false;
    if (press.button > 1 || (press.button === 0 && press.target instanceof Element && press.target.closest("[draggable=true]"))) return;
    const [x, y] = [this.#x, this.#y];
    const gesture = new AbortController();
    addEventListener("pointermove", (event) => {
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
      if (!this.panned && Math.hypot(dx, dy) < clickSlack) return;
      this.panned = true;
      onPan();
      this.#move(x + dx, y + dy);
    }, { signal: gesture.signal });
    for (const end of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(end, () => gesture.abort(), { signal: gesture.signal });
  }

  /**
   * Moves the view by pixels of the screen, but not so far that the tree is lost.
   * @param {number} dx
   * @param {number} dy
   */
  scroll(dx, dy) {
    const [x, y] = this.#scales;
    const { width, height } = this.subject.bounds;
    /** @type {(offset: number, by: number, size: number, room: number) => number} */
    const held = (offset, by, size, room) => Math.min(Math.max(offset - by, Math.min(offset, room * 0.7 - size)), Math.max(offset, margin));
    this.#move(held(this.#x, dx, width * x, this.#frame.clientWidth), held(this.#y, dy, height * y, this.#frame.clientHeight));
  }

  /**
   * Makes up for a change of layout, which has moved what the user looks at.
   * @param {number} dx in pixels of the drawing
   * @param {number} dy
   */
  shift(dx, dy) {
    const [x, y] = this.#scales;
    this.#move(this.#x - dx * x, this.#y - dy * y);
  }

  /**
   * Zooms about a point of the frame.
   * @param {number} factor
   */
  zoom(factor, x = this.#frame.clientWidth / 2, y = this.#frame.clientHeight / 2) {
    const before = this.#scales;
    this.#scale = Math.min(Math.max(this.#scale * factor, Math.min(this.#wholeScale / 2, this.#scale)), greatestScale);
    const after = this.#scales;
    this.#move(x - ((x - this.#x) * after[0]) / before[0], y - ((y - this.#y) * after[1]) / before[1]);
  }

  /**
   * Shows the whole tree, or with a root as much around that as can be read.
   * @param {Box} [root]
   */
  fit(root) {
    const { bounds, compact, large } = this.subject;
    const whole = this.#wholeScale;
    const wide = Math.min(Math.max((this.#frame.clientWidth - 2 * margin) / bounds.width, readableScale), 1);
    this.#scale = root && whole < wholeScale ? (compact ? wide : readableScale) : whole;
    const [x, y] = this.#scales;
    const [left, top] = [(this.#frame.clientWidth - bounds.width * x) / 2, (this.#frame.clientHeight - bounds.height * y) / 2];
    const aroundRoot = root && !compact && left < 0 && this.#frame.clientWidth / 2 - (root.x + root.width / 2) * x;
    this.#move(aroundRoot || (root && compact ? margin : Math.max(margin, left)), compact && large ? margin : Math.max(margin, top));
  }

  /**
   * Puts a point of the drawing in the middle, on each axis on which the tree does not fit.
   * @param {number} x
   * @param {number} y
   */
  centre(x, y) {
    const [scaleX, scaleY] = this.#scales;
    const { width, height } = this.subject.bounds;
    /** @type {(at: number, size: number, room: number) => number} */
    const offset = (at, size, room) => Math.min(Math.max(room / 2 - at, room - margin - size), margin);
    this.#move(offset(x * scaleX, width * scaleX, this.#frame.clientWidth), offset(y * scaleY, height * scaleY, this.#frame.clientHeight));
  }

  /**
   * Pans no further than it takes to show a box with some of its surroundings.
   * @param {Box} box
   * @param {boolean} glide
   */
  reveal(box, glide) {
    /** @type {(offset: number, scale: number, start: number, size: number, end: number, room: number) => number} */
    const shift = (offset, scale, start, size, end, room) => {
      const before = margin + Math.min(start * scale, room / 6);
      const after = margin + Math.min((end - start - size) * scale, room / 6);
      const [from, to] = [start * scale, (start + size) * scale];
      if (offset + from >= 0 && offset + to <= room) return offset;
      return Math.max(Math.min(offset, room - after - to), before - from);
    };
    const [scaleX, scaleY] = this.#scales;
    const { bounds } = this.subject;
    const goal = this.#glide ?? { x: this.#x, y: this.#y };
    const x = shift(goal.x, scaleX, box.x, box.width, bounds.width, this.#clearWidth);
    const y = shift(goal.y, scaleY, box.y, box.height, bounds.height, this.#frame.clientHeight);
    if (x === goal.x && y === goal.y) return;
    if (glide && !calm.matches) this.#glideTo(x, y);
    else this.#move(x, y);
  }

  /** Zooms in if text is too small to read. */
  makeReadable() {
    if (this.#scale < wholeScale) this.zoom(readableScale / this.#scale);
  }

  /** @param {MouseEvent} event */
  pointOf(event) {
    const { left, top } = this.#frame.getBoundingClientRect();
    const [x, y] = this.#scales;
    return { x: (event.clientX - left - this.#x) / x, y: (event.clientY - top - this.#y) / y };
  }

  /**
   * Glides step by step, and not by a CSS transition, since what comes into view on the way must be drawn.
   * @param {number} x
   * @param {number} y
   */
  #glideTo(x, y) {
    const [fromX, fromY, began] = [this.#x, this.#y, performance.now()];
    const step = () => {
      const left = Math.max(1 - (performance.now() - began) / glideMilliseconds, 0) ** 2;
      this.#move(x + (fromX - x) * left, y + (fromY - y) * left);
      if (left > 0) this.#glide = { x, y, request: requestAnimationFrame(step) };
    };
    step();
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #move(x, y) {
    if (this.#glide) cancelAnimationFrame(this.#glide.request);
    [this.#x, this.#y, this.#glide] = [x, y, null];
    this.#onMove();
  }
}
