// Paints the lanes and the edges that are in view.
/* global BOX, PITCH */
/* exported paint, touches */

/** @typedef {Start & { to: Box }} Edge */

/** More edges than this in view would be a blur, and slow. */
const MOST_DRAWN = 1500;

/** How far from its boxes the bar of a bundle runs. */
const TOOTH = 10;

/** @type {(area: Area, left: number, top: number, right: number, bottom: number) => boolean} */
function touches(area, left, top, right, bottom) {
  return left <= area.right && right >= area.left && top <= area.bottom && bottom >= area.top;
}

/** @type {(canvas: HTMLCanvasElement, scene: Scene, area: Area, lanes: Lane[], zoom: number) => void} */
function paint(canvas, scene, area, lanes, zoom) {
  const [pen, scale] = [canvas.getContext("2d"), zoom * devicePixelRatio];
  if (!pen) return;
  canvas.width = (area.right - area.left) * scale;
  canvas.height = (area.bottom - area.top) * scale;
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
  for (const edge of inView(edgesNear(scene.layout, area), area)) {
    pen.lineWidth = edge.rows.length === 1 ? 1.2 : 2;
    trace(pen, edge, area);
  }
  pen.globalAlpha = 1;
  pen.lineWidth = 2;
  const accents = scene.accents.map(({ from, to, color }) => ({ x: from.x + BOX.width, rows: [middleOf(from)], to, color }));
  for (const edge of inView(accents, area)) {
    pen.strokeStyle = style.getPropertyValue(edge.color);
    trace(pen, edge, area);
  }
}

/** @type {(box: Box) => number} */
function middleOf(box) {
  return box.y + BOX.height / 2;
}

/** @type {(area: Area, from: Area, to: Box) => boolean} */
function crosses(area, { left, top, right, bottom }, to) {
  return touches(area, Math.min(left, to.x), Math.min(top, to.y), Math.max(right, to.x), Math.max(bottom, to.y + BOX.height));
}

/** @type {(area: Area, box: Box) => boolean} */
function shows(area, { x, y }) {
  return touches(area, x, y, x, y + BOX.height);
}

/**
 * All of those that end in the view, and a bounded number of the others.
 * @type {(layout: Layout, area: Area) => Edge[]}
 */
function edgesNear(layout, area) {
  let room = 10 * MOST_DRAWN;
  const near = layout.edges.filter(({ needs, to }) =>
    shows(area, to) || (crosses(area, needs.bounds, to) && (room -= needs.starts.length) > 0));
  // What the members of a pile or a module require of each other is not drawn.
  return near.flatMap(({ needs, to }) => needs.starts
    .map(({ x, rows }) => ({ x, rows: x === to.x + BOX.width ? rows.filter((y) => y !== middleOf(to)) : rows, to }))
    .filter(({ rows }) => rows.length > 0));
}

/**
 * Those that cross the view; in a crowd, those that end in it first.
 * @type {<T extends Edge>(edges: T[], area: Area) => T[]}
 */
function inView(edges, area) {
  const crossing = edges.filter(({ x, rows, to }) =>
    crosses(area, { left: x, right: x, top: rows[0], bottom: rows[rows.length - 1] }, to));
  if (crossing.length <= MOST_DRAWN / 5) return crossing;
  const ending = crossing.filter(({ x, rows, to }) => shows(area, to) || (rows.length === 1 && touches(area, x, rows[0], x, rows[0])));
  return (ending.length > 0 ? ending : crossing).slice(0, MOST_DRAWN);
}

/** @type {(pen: CanvasRenderingContext2D, edge: Edge, area: Area) => void} */
function trace(pen, { x, rows, to }, area) {
  const [endX, endY, top, bottom] = [to.x, middleOf(to), rows[0], rows[rows.length - 1]];
  const y = Math.min(Math.max(endY, top), bottom);
  pen.beginPath();
  // A bundle is a comb, with a tooth for each box that it stands for and none for those between them.
  const startX = top === bottom ? x : x + TOOTH;
  for (const row of rows.filter((row) => row >= area.top && row <= area.bottom)) {
    pen.moveTo(x, row);
    pen.lineTo(startX, row);
  }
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
