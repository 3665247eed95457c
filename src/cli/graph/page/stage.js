// Draws the part of a layout that is in view, so that the cost does not grow with the graph.
/* global BOX, LANE_HEAD, PITCH */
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

/** More edges than this in view would be a blur, and slow. */
const MOST_DRAWN = 1500;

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
    this.scene = scene;
    for (const elements of [this.boxes, this.lanes]) {
      elements.forEach((element) => element.remove());
      elements.clear();
    }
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

  fit(least = ZOOM.least) {
    if (!this.scene) return;
    const [{ width, height }, { offsetWidth, offsetHeight }] = [this.scene.layout, this.viewport];
    const room = 18;
    this.zoomTo(Math.max(least, Math.min(1, (offsetWidth - room) / width, (offsetHeight - room) / height)), 0, 0);
  }

  /** @param {Box} box */
  reveal(box) {
    const { left, top, right, bottom } = this.area();
    if (box.x < left || box.x + BOX.width > right || box.y < top || box.y + BOX.height > bottom) {
      const [x, y] = [box.x + (BOX.width - right + left) / 2, box.y + (BOX.height - bottom + top) / 2];
      this.viewport.scrollTo(x * this.zoom, y * this.zoom);
      this.draw();
    }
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
      resize(element, BOX.width, BOX.height);
      element.style.translate = `${box.x - area.left}px ${box.y - area.top}px`;
    });

    const lanes = scene.layout.lanes.filter(({ top, height }) => top < area.bottom && top + height > area.top);
    keepOnly(lanes, this.lanes, scene.makeLane, byId("lanes"));
    this.lanes.forEach((element, lane) => {
      element.style.translate = `${8 + lane.level * 14}px ${lane.top - area.top + (LANE_HEAD - 24) / 2}px`;
    });
    this.paint(scene, area, lanes);
  }

  /** @type {(scene: Scene, area: Area, lanes: Lane[]) => void} */
  paint(scene, area, lanes) {
    const [pen, scale] = [this.canvas.getContext("2d"), this.zoom * devicePixelRatio];
    if (!pen) return;
    this.canvas.width = (area.right - area.left) * scale;
    this.canvas.height = (area.bottom - area.top) * scale;
    pen.setTransform(scale, 0, 0, scale, -area.left * scale, -area.top * scale);
    const style = getComputedStyle(document.documentElement);
    for (const lane of lanes) {
      pen.fillStyle = style.getPropertyValue(lane.level % 2 === 0 ? "--ground" : "--lane");
      pen.fillRect(area.left, lane.top, area.right - area.left, lane.height);
      pen.fillStyle = style.getPropertyValue("--border");
      pen.fillRect(area.left, lane.top + lane.height - 1, area.right - area.left, 1);
    }

    pen.globalAlpha = scene.hasFocus ? 0.25 : 0.8;
    pen.strokeStyle = style.getPropertyValue("--edge");
    for (const edge of inView(scene.layout.edges, area)) {
      pen.lineWidth = edge.top === edge.bottom ? 1.2 : 3;
      trace(pen, edge);
    }
    pen.globalAlpha = 1;
    pen.lineWidth = 2;
    const accents = scene.accents.map(({ from, to, color }) => {
      const y = from.y + BOX.height / 2;
      return { x: from.x + BOX.width, top: y, bottom: y, to, color };
    });
    for (const edge of inView(accents, area)) {
      pen.strokeStyle = style.getPropertyValue(edge.color);
      trace(pen, edge);
    }
  }
}

/** @type {(element: HTMLElement, width: number, height: number) => void} */
function resize(element, width, height) {
  Object.assign(element.style, { width: `${width}px`, height: `${height}px` });
}

/** @type {(area: Area, left: number, top: number, right: number, bottom: number) => boolean} */
function touches(area, left, top, right, bottom) {
  return left <= area.right && right >= area.left && top <= area.bottom && bottom >= area.top;
}

/** @type {<T>(wanted: T[], shown: Map<T, HTMLElement>, create: (item: T) => HTMLElement, into: HTMLElement) => void} */
function keepOnly(wanted, shown, create, into) {
  const kept = new Set(wanted);
  shown.forEach((element, item) => {
    if (!kept.has(item) && shown.delete(item)) element.remove();
  });
  for (const item of wanted) {
    if (!shown.has(item)) shown.set(item, into.appendChild(create(item)));
  }
}

/**
 * Those that cross the view; in a crowd, those that end in it first.
 * @type {<T extends Edge>(edges: T[], area: Area) => T[]}
 */
function inView(edges, area) {
  const crossing = edges.filter(({ x, top, bottom, to }) =>
    touches(area, Math.min(x, to.x), Math.min(top, to.y), Math.max(x, to.x), Math.max(bottom, to.y + BOX.height)));
  if (crossing.length <= MOST_DRAWN / 5) return crossing;
  const ending = crossing.filter(({ x, top, bottom, to }) =>
    touches(area, to.x, to.y, to.x, to.y + BOX.height) || (top === bottom && touches(area, x, top, x, top)));
  return (ending.length > 0 ? ending : crossing).slice(0, MOST_DRAWN);
}

/** @type {(pen: CanvasRenderingContext2D, edge: Edge) => void} */
function trace(pen, { x, top, bottom, to }) {
  const [endX, endY] = [to.x, to.y + BOX.height / 2];
  const y = Math.min(Math.max(endY, top), bottom);
  pen.beginPath();
  // A bundle starts at a bar beside all the boxes that it stands for.
  const startX = top === bottom ? x : x + 8;
  pen.moveTo(startX, top);
  pen.lineTo(startX, bottom);
  pen.moveTo(startX, y);
  const gap = PITCH.x - BOX.width;
  if (endX > startX && endX - startX <= gap) {
    pen.bezierCurveTo(endX - gap * 0.4, y, endX - gap * 0.6, endY, endX, endY);
  } else {
    // It runs between two rows, so that it does not seem to end at a box on its way.
    const between = y + (endY < y ? -PITCH.y : PITCH.y) / 2;
    if (endX > startX) {
      pen.bezierCurveTo(x + gap / 2, y, x + gap / 2, between, x + gap, between);
      pen.lineTo(endX - gap, between);
      pen.bezierCurveTo(endX - gap * 0.4, between, endX - gap * 0.6, endY, endX, endY);
    } else {
      pen.bezierCurveTo(x + 20, y, x + 20, between, x, between);
      pen.lineTo(endX, between);
      pen.bezierCurveTo(endX - 20, between, endX - 20, endY, endX, endY);
    }
  }
  pen.moveTo(endX - 6, endY - 3.5);
  pen.lineTo(endX - 1, endY);
  pen.lineTo(endX - 6, endY + 3.5);
  pen.stroke();
}
