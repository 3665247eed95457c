// Where everything stands: a lane for each module, and a column for each depth of dependency.
/* exported BOX, LANE_HEAD, PITCH, boxTowards, layOut, membersOf, pileOf */

/**
 * @typedef {object} Page What `html.rs` writes.
 * @property {string} title
 * @property {Group[]} groups Each before its parts. The first is the root module.
 * @property {GraphNode[]} nodes
 * @property {[number, number][][]} sets Sets of requirements, as runs of node numbers.
 * @property {number[][]} includes For each set, the earlier ones whose members it has too.
 * @property {Cycle[]} cycles
 * @property {[boolean, string][]} diagnostics Whether each is an error, and its text.
 * @property {string | null} verdict What a diff comes to; null if this is no diff.
 * @property {string[]} warnings Of a diff.
 * @property {string[]} otherChanges What differs and is no node, such as an output.
 *
 * @typedef {object} Cycle
 * @property {number[]} members In the order of a walk around it.
 * @property {[number, number][]} references From the node that waits.
 *
 * @typedef {object} Group A module instance, a call that has several, or one of several stacks.
 * @property {string} label
 * @property {string} stack Empty if there is only one.
 * @property {string} address
 * @property {number | null} parent
 *
 * @typedef {object} GraphNode
 * @property {number} group
 * @property {string} block Its address inside its module, without the key.
 * @property {string} key
 * @property {string} kind
 * @property {number} depth
 * @property {number} requires Its position in `sets`.
 * @property {number | null} provider
 * @property {boolean} isPlaceholder
 * @property {boolean} isInCycle
 * @property {boolean} hasFailed
 * @property {string} waitsFor
 * @property {string} source
 * @property {string} value
 * @property {number[]} errors Positions in `diagnostics`.
 * @property {string} status In a diff; empty if it is the same.
 * @property {string} change
 *
 * @typedef {object} Box One node, a pile of a block's instances, or a folded module.
 * @property {"node" | "pile" | "module"} form
 * @property {number[]} members
 * @property {number} group
 * @property {number} depth
 * @property {number} x
 * @property {number} y
 *
 * @typedef {{ group: number, level: number, count: number, top: number, height: number }} Lane
 *
 * @typedef {object} Start The right side of some boxes in one column.
 * @property {number} x
 * @property {number[]} rows The middle of each, from the top.
 *
 * @typedef {object} Needs All that a box requires. Boxes with the same requirements share it.
 * @property {Start[]} starts
 * @property {Area} bounds
 *
 * @typedef {{ groups: Set<number>, openPiles: Set<string> }} Folding
 *
 * @typedef {object} Layout
 * @property {Box[]} boxes
 * @property {Box[]} boxOf For each node.
 * @property {Lane[]} lanes
 * @property {{ needs: Needs, to: Box }[]} edges
 * @property {number} width
 * @property {number} height
 */

const BOX = { width: 184, height: 40 };
const PITCH = { x: 228, y: 56 };
const MARGIN = 24;
const LANE_HEAD = 38;

/** More instances of one block than this are piled up. */
const LARGEST_UNPILED = 6;

/** A box that requires more boxes than this gets one edge for each column of them. */
const MOST_EDGES = 16;

/**
 * The nodes in any of the sets, in order.
 * @type {(page: Page, sets: number[]) => number[]}
 */
function membersOf(page, sets) {
  const all = new Set(sets);
  for (const set of all) page.includes[set].forEach((included) => all.add(included));
  const members = [];
  let next = 0;
  for (const [start, end] of [...all].flatMap((set) => page.sets[set]).sort((a, b) => a[0] - b[0])) {
    for (next = Math.max(next, start); next < end; next++) members.push(next);
  }
  return members;
}

/** @type {(node: GraphNode) => string} */
function pileOf(node) {
  return `${node.group} ${node.block}`;
}

/** @type {(page: Page, folding: Folding) => Layout} */
function layOut(page, folding) {
  /** For each group, the outermost folded group that it is or is in. @type {(number | null)[]} */
  const folds = [];
  page.groups.forEach(({ parent }, group) => {
    folds.push((parent === null ? null : folds[parent]) ?? (folding.groups.has(group) ? group : null));
  });
  const boxOf = boxNodes(page, folds, folding.openPiles);
  const boxes = [...new Set(boxOf)];
  const depths = [...new Set(boxes.map((box) => box.depth))].sort((a, b) => a - b);
  const columns = new Map(depths.map((depth, column) => [depth, column]));
  for (const box of boxes) box.x = MARGIN + (columns.get(box.depth) ?? 0) * PITCH.x;
  const lanes = stackLanes(page, folds, boxes, boxOf);
  const height = lanes.reduce((sum, lane) => sum + lane.height, 0);
  const width = 2 * MARGIN + (depths.length - 1) * PITCH.x + BOX.width;
  return { boxes, boxOf, lanes, edges: connect(page, boxes, boxOf), width, height };
}

/** @type {(page: Page, folds: (number | null)[], openPiles: Set<string>) => Box[]} */
function boxNodes(page, folds, openPiles) {
  /** @type {Map<string, number>} */
  const sizes = new Map();
  for (const pile of page.nodes.map(pileOf)) sizes.set(pile, (sizes.get(pile) ?? 0) + 1);
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  return page.nodes.map((node, number) => {
    const [fold, pile] = [folds[node.group], pileOf(node)];
    const isPiled = (sizes.get(pile) ?? 0) > LARGEST_UNPILED && !openPiles.has(pile);
    const form = fold !== null ? "module" : isPiled ? "pile" : "node";
    const name = `${form} ${{ module: fold, pile, node: number }[form]}`;
    const box = boxes.get(name) ?? { form, members: [], group: fold ?? node.group, depth: 0, x: 0, y: 0 };
    boxes.set(name, box);
    box.members.push(number);
    box.depth = Math.max(box.depth, node.depth);
    return box;
  });
}

/**
 * Gives each box its `y`.
 * @type {(page: Page, folds: (number | null)[], boxes: Box[], boxOf: Box[]) => Lane[]}
 */
function stackLanes(page, folds, boxes, boxOf) {
  const lanes = page.groups.map((_, group) => ({ group, level: 0, count: 0, top: 0, height: LANE_HEAD }));
  for (const node of page.nodes) lanes[node.group].count += 1;
  for (const lane of [...lanes].reverse()) {
    const { parent } = page.groups[lane.group];
    if (parent !== null) lanes[parent].count += lane.count;
  }
  /** @type {Map<string, number>} */
  const filled = new Map();
  // Each cycle has rows of its own, or the edges that close them would run together. What differs stands first.
  const loops = page.cycles.map(({ members }) => members.map((member) => boxOf[member]).filter((box) => box.form === "node"));
  const differs = (/** @type {Box} */ box) => Number(box.members.some((member) => page.nodes[member].status));
  for (const band of [...loops, boxes.toSorted((a, b) => differs(b) - differs(a))]) {
    const floors = new Map(band.map(({ group }) => [group, lanes[group].height]));
    for (const box of band.filter(({ y }) => y === 0)) {
      const [cell, lane] = [`${box.group} ${box.depth}`, lanes[box.group]];
      box.y = Math.max(filled.get(cell) ?? 0, floors.get(box.group) ?? 0);
      filled.set(cell, box.y + PITCH.y);
      lane.height = Math.max(lane.height, box.y + PITCH.y);
    }
  }
  const shown = lanes.filter(({ group }) => (folds[group] ?? group) === group);
  let top = 0;
  for (const lane of shown) {
    const { parent } = page.groups[lane.group];
    lane.level = parent === null ? 0 : lanes[parent].level + 1;
    lane.top = top;
    top += lane.height;
  }
  for (const box of boxes) box.y += lanes[box.group].top;
  return shown;
}

/** @type {(page: Page, boxes: Box[], boxOf: Box[]) => Layout["edges"]} */
function connect(page, boxes, boxOf) {
  /** @type {Map<string, Needs>} */
  const known = new Map();
  return boxes.map((to) => {
    const sets = [...new Set(to.members.map((member) => page.nodes[member].requires))];
    const name = sets.join();
    const needs = known.get(name) ?? needsOf([...new Set(membersOf(page, sets).map((member) => boxOf[member]))]);
    known.set(name, needs);
    return { needs, to };
  });
}

/** @type {(required: Box[]) => Needs} */
function needsOf(required) {
  /** @type {Map<number, Start>} */
  const starts = new Map();
  const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  required.sort((a, b) => a.y - b.y).forEach((box, position) => {
    const [name, x, y] = [required.length > MOST_EDGES ? box.x : position, box.x + BOX.width, box.y + BOX.height / 2];
    const start = starts.get(name) ?? { x, rows: [] };
    starts.set(name, start);
    start.rows.push(y);
    Object.assign(bounds, { left: Math.min(bounds.left, x), right: Math.max(bounds.right, x), top: Math.min(bounds.top, y), bottom: y });
  });
  return { starts: [...starts.values()], bounds };
}

/**
 * The nearest box in a direction. Up and down keep to a column while it lasts, and sideways goes to the next one.
 * @type {(layout: Layout, from: Box, across: number, down: number) => Box}
 */
function boxTowards(layout, from, across, down) {
  let [nearest, least] = [from, Infinity];
  for (const box of layout.boxes) {
    const [x, y] = [box.x - from.x, box.y - from.y];
    const distance = Math.abs(x) * layout.height + Math.abs(y);
    if (x * across + y * down > 0 && distance < least) [nearest, least] = [box, distance];
  }
  return nearest;
}
