// Draws the part of a layout that is in view, so that the cost does not grow with the graph.
/* global BOX, LANE_HEAD, paint, touches */
/* exported Stage, byId, make */

/**
 * @typedef {object} Scene What a stage shows.
 * @property {Layout} layout
 * @property {{ from: Box, to: Box, color: string }[]} accents Edges that are drawn over the others.
 * @property {boolean} hasFocus Whether the other edges step back.
 * @property {(box: Box) => HTMLElement} makeBox
 * @property {(lane: Lane) => HTMLElement} makeLane
 *
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Area
 */

const ZOOM = { least: 0.3, most: 1.6 };

/** A box is revealed with the start of its edges. */
const SIDE_ROOM = 24;

/** @type {(id: string) => HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * All text enters the page here, as text.
 * @type {(tag: string, classes: string, ...content: (string | Node)[]) => HTMLElement}
 */
function make(tag, classes, ...content) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...content);
  return element;
}

class Stage {
  viewport = byId("viewport");
  canvas = /** @type {HTMLCanvasElement} */ (byId("edges"));
  zoom = 1;
  /** @type {Scene | null} */
  scene = null;
  /** @type {Map<Box, HTMLElement>} */
  boxes = new Map();
  /** @type {Map<Lane, HTMLElement>} */
  lanes = new Map();

  constructor() {
    const { viewport } = this;
    viewport.style.setProperty("--width", `${BOX.width}px`);
    viewport.style.setProperty("--height", `${BOX.height}px`);
    viewport.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(viewport);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    viewport.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { left, top } = viewport.getBoundingClientRect();
      this.zoomTo(this.zoom * Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    }, { passive: false });
    this.canvas.addEventListener("pointerdown", (event) => this.canvas.setPointerCapture(event.pointerId));
    this.canvas.addEventListener("pointermove", (event) => {
      if (event.buttons === 1 && event.pointerType === "mouse") viewport.scrollBy(-event.movementX, -event.movementY);
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    const [box, lane] = [focusedIn(this.boxes), focusedIn(this.lanes)];
    this.scene = scene;
    for (const elements of [this.boxes, this.lanes]) {
      elements.forEach((element) => element.remove());
      elements.clear();
    }
    this.draw();
    if (box) this.boxes.get(scene.layout.boxOf[box.members[0]])?.focus({ preventScroll: true });
    if (lane) this.focusLane(lane.group);
  }

  /** @param {number} group */
  focusLane(group) {
    this.lanes.forEach((element, lane) => lane.group === group && element.focus({ preventScroll: true }));
  }

  /** @param {Box} box */
  focusBox(box) {
    this.reveal(box);
    this.boxes.get(box)?.focus({ preventScroll: true });
  }

  /** @returns {Box | undefined} The one at the top left of the view, or else the first of all. */
  firstBox() {
    return [...this.boxes.keys()].sort((a, b) => a.y - b.y || a.x - b.x)[0] ?? this.scene?.layout.boxes[0];
  }

  /** @returns {Box | undefined} */
  focusedBox() {
    return focusedIn(this.boxes);
  }

  /**
   * Puts the top of a lane so far below the top of the view.
   * @type {(lane: Lane, offset: number) => void}
   */
  place(lane, offset) {
    this.viewport.scrollTop = (lane.top - offset) * this.zoom;
    this.draw();
  }

  /**
   * Keeps the point `x`, `y` of the viewport where it is.
   * @param {number} zoom
   */
  zoomTo(zoom, x = this.viewport.clientWidth / 2, y = this.viewport.clientHeight / 2) {
    const { scrollLeft, scrollTop } = this.viewport;
    const factor = Math.min(Math.max(zoom, ZOOM.least), ZOOM.most) / this.zoom;
    this.zoom *= factor;
    this.draw();
    this.viewport.scrollTo((scrollLeft + x) * factor - x, (scrollTop + y) * factor - y);
  }

  /** Fits it all in the view, unless that takes a zoom below `least`. */
  fit(least = 0) {
    if (!this.scene) return;
    const [{ width, height }, { offsetWidth, offsetHeight }] = [this.scene.layout, this.viewport];
    const room = 18;
    const zoom = Math.min(1, (offsetWidth - room) / width, (offsetHeight - room) / height);
    this.zoomTo(zoom < least ? 1 : zoom, 0, 0);
  }

  /**
   * Scrolls only along an axis on which the box is out of view.
   * @param {Box} box
   */
  reveal(box) {
    const { left, top, right, bottom } = this.area();
    const start = (/** @type {number[]} */ [at, size, from, to]) =>
      this.zoom * (at < from || at + size > to ? at + (size - to + from) / 2 : from);
    this.viewport.scrollTo(start([box.x - SIDE_ROOM, BOX.width + 2 * SIDE_ROOM, left, right]), start([box.y, BOX.height, top, bottom]));
    this.draw();
  }

  /**
   * Reveals the nearest of some boxes, if none of them is wholly in view.
   * @param {Box[]} boxes
   */
  revealAny(boxes) {
    const { left, top, right, bottom } = this.area();
    const distance = (/** @type {Box} */ { x, y }) =>
      Math.max(0, left - x, x + BOX.width - right) + Math.max(0, top - y, y + BOX.height - bottom) * (right - left);
    if (boxes.length > 0) this.reveal(boxes.reduce((best, box) => (distance(box) < distance(best) ? box : best)));
  }

  /** @returns {Area} What is in view, in the layout's units. */
  area() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.viewport;
    const [left, top] = [scrollLeft / this.zoom, scrollTop / this.zoom];
    return { left, top, right: left + clientWidth / this.zoom, bottom: top + clientHeight / this.zoom };
  }

  draw() {
    const { scene, zoom, viewport } = this;
    if (!scene) return;
    resize(byId("extent"), scene.layout.width * zoom, scene.layout.height * zoom);
    resize(byId("stage"), 0, 0);
    resize(byId("stage"), viewport.clientWidth, viewport.clientHeight);
    const area = this.area();
    byId("boxes").style.transform = `scale(${zoom})`;
    byId("lanes").style.transform = `scale(${zoom})`;

    const boxes = scene.layout.boxes.filter(({ x, y }) => touches(area, x, y, x + BOX.width, y + BOX.height));
    keepOnly(boxes, this.boxes, scene.makeBox, byId("boxes"));
    this.boxes.forEach((element, box) => {
      element.style.translate = `${box.x - area.left}px ${box.y - area.top}px`;
      element.style.setProperty("--room", `${area.right - box.x - 8}px`);
    });

    const lanes = scene.layout.lanes.filter(({ top, height }) => top < area.bottom && top + height > area.top);
    keepOnly(lanes, this.lanes, scene.makeLane, byId("lanes"));
    this.lanes.forEach((element, lane) => {
      element.style.translate = `${8 + lane.level * 14}px ${lane.top - area.top + (LANE_HEAD - 24) / 2}px`;
      element.style.setProperty("--room", `${area.right - area.left - 16 - lane.level * 14}px`);
    });
    paint(this.canvas, scene, area, lanes, zoom);
  }
}

/** @type {<T>(shown: Map<T, HTMLElement>) => T | undefined} */
function focusedIn(shown) {
  return [...shown].find(([, element]) => element === document.activeElement)?.[0];
}

/** @type {(element: HTMLElement, width: number, height: number) => void} */
function resize(element, width, height) {
  Object.assign(element.style, { width: `${width}px`, height: `${height}px` });
}

/**
 * The one with the focus stays, or the keyboard would lose its place.
 * @type {<T>(wanted: T[], shown: Map<T, HTMLElement>, create: (item: T) => HTMLElement, into: HTMLElement) => void}
 */
function keepOnly(wanted, shown, create, into) {
  const kept = new Set(wanted);
  shown.forEach((element, item) => {
    if (!kept.has(item) && element !== document.activeElement && shown.delete(item)) element.remove();
  });
  /** @type {HTMLElement | null} */
  let next = null;
  for (const item of wanted.toReversed()) {
    next = shown.get(item) ?? into.insertBefore(create(item), next);
    shown.set(item, next);
  }
}
