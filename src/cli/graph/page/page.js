// What is folded, searched for and selected, and what each control does to that.
/* global Finder, Panel, Stage, boxLabel, boxTowards, byId, counted, layOut, make, membersOf, pileOf */

/** A graph with more lanes than this starts with its modules folded. */
const MOST_LANES_AT_FIRST = 40;

/** Text is still easy to read at this zoom. */
const LEAST_FIRST_ZOOM = 0.92;

/** @type {Page} */
const page = JSON.parse(byId("data").textContent ?? "");
const references = page.cycles.flatMap((cycle) => cycle.references);
const finder = new Finder(page);
const search = /** @type {HTMLInputElement} */ (byId("search"));
const stage = new Stage();
const panel = new Panel(page, visit);

/** @type {Folding} */
const folding = { groups: new Set(), openPiles: new Set() };
/** @type {Layout} */
let layout;
/** @type {number | null} */
let selected = null;

/**
 * A group, and each that it is in.
 * @type {(group: number | null) => number[]}
 */
function groupsAround(group) {
  return group === null ? [] : [group, ...groupsAround(page.groups[group].parent)];
}

/** @type {(number: number) => number[]} */
function requirementsOf(number) {
  const inCycle = references.filter(([from]) => from === number).map(([, to]) => to);
  return [...new Set([...membersOf(page, [page.nodes[number].requires]), ...inCycle])];
}

/** @type {(number: number) => number[]} */
function dependentsOf(number) {
  const holds = page.sets.map((runs) => runs.some(([start, end]) => start <= number && number < end));
  page.includes.forEach((included, set) => (holds[set] ||= included.some((other) => holds[other])));
  const inCycle = new Set(references.filter(([, to]) => to === number).map(([from]) => from));
  return page.nodes.flatMap((node, at) => (holds[node.requires] || node.provider === number || inCycle.has(at) ? [at] : []));
}

/**
 * Selects a node as a step in the browser's history.
 * @param {number} number
 */
function visit(number) {
  if (history.state !== number) history.pushState(number, "");
  select(number);
}

/**
 * Unfolds whatever hides a node, and shows it.
 * @param {number} number
 */
function select(number) {
  const node = page.nodes[number];
  if (!node) return;
  if (layout.boxOf[number].form !== "node") {
    groupsAround(node.group).forEach((group) => folding.groups.delete(group));
    layout = layOut(page, folding);
  }
  if (layout.boxOf[number].form === "pile") {
    folding.openPiles.add(pileOf(node));
    layout = layOut(page, folding);
  }
  selected = number;
  render();
  stage.focusBox(layout.boxOf[number]);
}

/** @param {() => unknown} change */
function refold(change) {
  change();
  layout = layOut(page, folding);
  if (selected !== null && layout.boxOf[selected].form !== "node") selected = null;
  render();
}

/**
 * Folds or unfolds so that a group's lane stays where it is on the screen, with one of its boxes in view.
 * @type {(group: number, change: () => unknown) => void}
 */
function refoldAround(group, change) {
  const laneNow = () => groupsAround(group).flatMap((it) => layout.lanes.find((lane) => lane.group === it) ?? [])[0];
  const offset = Math.max(0, laneNow().top - stage.area().top);
  refold(change);
  const lane = laneNow();
  stage.place(lane, offset);
  stage.revealAny(layout.boxes.filter((box) => groupsAround(box.group).includes(lane.group)));
}

/** @param {number} group */
function toggle(group) {
  refoldAround(group, () => folding.groups.delete(group) || folding.groups.add(group));
  if (!stage.focusedBox()) stage.focusLane(group);
}

/** @type {() => number} */
function topmostGroup() {
  const { top } = stage.area();
  return layout.lanes.find((lane) => lane.top + lane.height > top)?.group ?? 0;
}

function foldModules() {
  page.groups.forEach((group, number) => group.parent === 0 && folding.groups.add(number));
}

function render() {
  const { boxOf } = layout;
  const boxesOf = (/** @type {number[]} */ numbers) => new Set(numbers.map((number) => boxOf[number]));
  const found = finder.find(search.value);
  const matches = boxesOf(found);
  /** @type {Scene["accents"]} */
  let accents = [];
  /** The boxes that are not dimmed, if any are. */
  let lit = search.value.trim() ? matches : null;
  if (selected !== null) {
    const [node, own] = [page.nodes[selected], boxOf[selected]];
    const [requirements, dependents] = [requirementsOf(selected), dependentsOf(selected)];
    const provider = node.provider === null ? [] : [boxOf[node.provider]];
    accents = [
      ...provider.map((from) => ({ from, to: own, color: "--provider" })),
      ...[...boxesOf(requirements)].map((from) => ({ from, to: own, color: "--requirement" })),
      ...[...boxesOf(dependents)].map((to) => ({ from: own, to, color: "--dependent" })),
    ];
    lit = new Set([own, ...accents.flatMap(({ from, to }) => [from, to])]);
    const pileUp = () => {
      refold(() => folding.openPiles.delete(pileOf(node)));
      stage.focusBox(layout.boxOf[own.members[0]]);
    };
    panel.showNode(selected, requirements, dependents, folding.openPiles.has(pileOf(node)) ? pileUp : null);
  } else if (lit) {
    panel.showMatches(found);
  } else {
    panel.showOverview();
  }
  /** @type {HTMLButtonElement} */ (byId("back")).disabled = history.state === null;
  const cycles = references.map(([to, from]) => ({ from: boxOf[from], to: boxOf[to], color: "--cycle" }));
  stage.show({
    layout,
    accents: accents.concat(cycles.filter(({ from, to }) => from !== to || from.form === "node")),
    hasFocus: lit !== null,
    makeLane,
    makeBox(box) {
      const element = makeBox(box);
      element.classList.toggle("match", matches.has(box));
      element.classList.toggle("dimmed", lit !== null && !lit.has(box));
      element.classList.toggle("selected", selected !== null && box === boxOf[selected]);
      return element;
    },
  });
}

/** @type {(box: Box) => HTMLElement} */
function makeBox(box) {
  const { classes, title, content } = boxLabel(page, box);
  const element = make("button", `box ${classes}`, ...content);
  // The graph is one stop for Tab. The arrow keys reach every box, in view or not.
  Object.assign(element, { title, tabIndex: -1 });
  element.addEventListener("click", () => (box.form === "module" ? toggle(box.group) : visit(box.members[0])));
  return element;
}

/** @type {(lane: Lane) => HTMLElement} */
function makeLane({ group, count }) {
  const element = make("button", "lane", page.groups[group].label, make("small", "", counted(count, "node")));
  element.title = page.groups[group].address;
  element.ariaExpanded = String(!folding.groups.has(group));
  element.addEventListener("click", () => toggle(group));
  return element;
}

function describePage() {
  const instances = page.nodes.filter((node) => node.kind !== "provider" && node.kind !== "member");
  const placeholders = instances.filter((node) => node.isPlaceholder).length;
  const errors = page.diagnostics.filter(([isError]) => isError).length;
  document.title = `${page.title} · nigari ${page.verdict === null ? "graph" : "diff"}`;
  document.body.classList.toggle("diff", page.verdict !== null);
  byId("title").textContent = page.title;
  byId("counts").textContent = page.verdict ?? [
    counted(instances.length - placeholders, "resource instance"),
    placeholders > 0 && counted(placeholders, "placeholder"),
    errors > 0 && counted(errors, "error"),
  ].filter(Boolean).join(" · ");
}

/** @param {KeyboardEvent} event */
function onKeyInGraph(event) {
  const move = (/** @type {number} */ across, /** @type {number} */ down) => {
    const from = stage.focusedBox();
    const to = from ? boxTowards(layout, from, across, down) : layout.boxOf[selected ?? -1] ?? stage.firstBox();
    if (to) stage.focusBox(to);
  };
  /** @type {Record<string, () => void>} */
  const actions = {
    ArrowLeft: () => move(-1, 0),
    ArrowRight: () => move(1, 0),
    ArrowUp: () => move(0, -1),
    ArrowDown: () => move(0, 1),
    Backspace: () => byId("back").click(),
    "+": () => byId("zoom-in").click(),
    "=": () => byId("zoom-in").click(),
    "-": () => byId("zoom-out").click(),
  };
  if (!(event.key in actions) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  actions[event.key]();
}

function listen() {
  const deselect = () => {
    selected = null;
    render();
  };
  search.addEventListener("input", deselect);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    // Or the key would also press the box that gets the focus.
    event.preventDefault();
    finder.find(search.value).slice(0, 1).forEach(visit);
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      search.value = "";
      deselect();
    } else if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.select();
    }
  });
  addEventListener("popstate", () => (history.state === null ? deselect() : select(history.state)));
  stage.viewport.addEventListener("keydown", onKeyInGraph);
  let pressedAt = { x: 0, y: 0 };
  stage.canvas.addEventListener("pointerdown", ({ x, y }) => (pressedAt = { x, y }));
  stage.canvas.addEventListener("click", ({ x, y }) => Math.hypot(x - pressedAt.x, y - pressedAt.y) < 4 && deselect());
  byId("back").addEventListener("click", () => (selected === null ? select(history.state) : history.back()));
  byId("fold").addEventListener("click", () => refoldAround(topmostGroup(), foldModules));
  byId("unfold").addEventListener("click", () => refoldAround(topmostGroup(), () => folding.groups.clear()));
  byId("zoom-in").addEventListener("click", () => stage.zoomTo(stage.zoom * 1.25));
  byId("zoom-out").addEventListener("click", () => stage.zoomTo(stage.zoom / 1.25));
  byId("fit").addEventListener("click", () => stage.fit());
}

/** Starts at a size that can be read, on what most needs a look. In a diff, what is the same starts folded. */
function showFirstView() {
  const notable = [...page.nodes.keys()].filter((number) => page.nodes[number].status || page.nodes[number].errors.length > 0);
  const open = new Set(notable.flatMap((number) => groupsAround(page.nodes[number].group)));
  refold(() => {
    if (page.verdict !== null && open.size <= MOST_LANES_AT_FIRST) {
      page.groups.forEach((_, group) => group > 0 && !open.has(group) && folding.groups.add(group));
    } else if (page.groups.length > MOST_LANES_AT_FIRST) {
      foldModules();
    }
  });
  stage.fit(LEAST_FIRST_ZOOM);
  const edited = notable.filter((number) => page.nodes[number].status !== "affected");
  stage.revealAny(edited.length > 0 ? edited.map((number) => layout.boxOf[number]) : layout.boxes);
}

// A page that is loaded again may hold other nodes than the history was made of.
history.replaceState(null, "");
describePage();
listen();
showFirstView();
