// What is folded, searched for and selected, and what each control does to that.
/* global Panel, Stage, addressOf, byId, classesOf, counted, layOut, make, membersOf, pileOf */

/** A graph with more lanes than this starts with its modules folded. */
const MOST_LANES_AT_FIRST = 40;

/** Text is still easy to read at this zoom. */
const FIRST_ZOOM = 0.65;

/** @type {Page} */
const page = JSON.parse(byId("data").textContent ?? "");
const searchTexts = page.nodes.map((node) => addressOf(page, node).toLowerCase());
const search = /** @type {HTMLInputElement} */ (byId("search"));
const stage = new Stage();
const panel = new Panel(page, select);

/** @type {Folding} */
const folding = { groups: new Set(), openPiles: new Set() };
/** @type {Layout} */
let layout;
/** @type {number | null} */
let selected = null;

/** @type {() => number[]} */
function matchingNodes() {
  const words = search.value.toLowerCase().split(" ").filter(Boolean);
  if (words.length === 0) return [];
  return [...searchTexts.keys()].filter((number) => words.every((word) => searchTexts[number].includes(word)));
}

/** @type {(number: number) => number[]} */
function requirementsOf(number) {
  const inCycle = page.cycles.filter(([from]) => from === number).map(([, to]) => to);
  return [...new Set([...membersOf(page, [page.nodes[number].requires]), ...inCycle])];
}

/** @type {(number: number) => number[]} */
function dependentsOf(number) {
  const holds = page.sets.map((runs) => runs.some(([start, end]) => start <= number && number < end));
  page.includes.forEach((included, set) => (holds[set] ||= included.some((other) => holds[other])));
  const inCycle = new Set(page.cycles.filter(([, to]) => to === number).map(([from]) => from));
  return page.nodes.flatMap((node, at) => (holds[node.requires] || node.provider === number || inCycle.has(at) ? [at] : []));
}

/**
 * Unfolds whatever hides a node, and shows it.
 * @param {number} number
 */
function select(number) {
  const node = page.nodes[number];
  if (layout.boxOf[number].form !== "node") {
    /** @type {number | null} */
    let group = node.group;
    for (; group !== null; group = page.groups[group].parent) folding.groups.delete(group);
    layout = layOut(page, folding);
  }
  if (layout.boxOf[number].form === "pile") {
    folding.openPiles.add(pileOf(node));
    layout = layOut(page, folding);
  }
  selected = number;
  render();
  stage.reveal(layout.boxOf[number]);
  stage.boxes.get(layout.boxOf[number])?.focus({ preventScroll: true });
}

/** @param {() => unknown} change */
function refold(change) {
  change();
  layout = layOut(page, folding);
  if (selected !== null && layout.boxOf[selected].form !== "node") selected = null;
  render();
}

function foldModules() {
  page.groups.forEach((group, number) => group.parent === 0 && folding.groups.add(number));
}

function render() {
  const { boxOf } = layout;
  const boxesOf = (/** @type {number[]} */ numbers) => new Set(numbers.map((number) => boxOf[number]));
  const found = matchingNodes();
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
      stage.reveal(layout.boxOf[own.members[0]]);
    };
    panel.showNode(selected, requirements, dependents, folding.openPiles.has(pileOf(node)) ? pileUp : null);
  } else if (lit) {
    panel.showMatches(found);
  } else {
    panel.showOverview();
  }
  const cycles = page.cycles.map(([to, from]) => ({ from: boxOf[from], to: boxOf[to], color: "--cycle" }));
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
  const nodes = box.members.map((member) => page.nodes[member]);
  const [first, group] = [nodes[0], page.groups[box.group]];
  const [, type, name] = /^(provider|[^[]*)\.(.*)$/s.exec(first.block) ?? ["", "", first.block];
  const { classes, above, below, title, click } = {
    node: {
      classes: first.kind,
      above: type,
      below: name + first.key,
      title: addressOf(page, first),
      click: () => select(box.members[0]),
    },
    pile: {
      classes: `pile ${first.kind}`,
      above: type,
      below: `${name} × ${nodes.length.toLocaleString("en")}`,
      title: addressOf(page, { ...first, key: "" }),
      click: () => select(box.members[0]),
    },
    module: {
      classes: "pile module",
      above: counted(nodes.length, "node"),
      below: group.label,
      title: group.address,
      click: () => refold(() => folding.groups.delete(box.group)),
    },
  }[box.form];
  const element = make("button", `box ${classes} ${classesOf(nodes)}`, make("small", "", above), make("span", "", below));
  element.title = title;
  element.addEventListener("click", click);
  return element;
}

/** @type {(lane: Lane) => HTMLElement} */
function makeLane({ group, count }) {
  const element = make("button", "lane", page.groups[group].label, make("small", "", counted(count, "node")));
  element.title = page.groups[group].address;
  element.ariaExpanded = String(!folding.groups.has(group));
  element.addEventListener("click", () => refold(() => folding.groups.delete(group) || folding.groups.add(group)));
  return element;
}

function describePage() {
  const instances = page.nodes.filter((node) => node.kind !== "provider" && node.kind !== "member");
  const placeholders = instances.filter((node) => node.isPlaceholder).length;
  const errors = page.diagnostics.filter(([isError]) => isError).length;
  document.title = `${page.title} · nigari graph`;
  byId("title").textContent = page.title;
  byId("counts").textContent = [
    counted(instances.length - placeholders, "resource instance"),
    placeholders > 0 && counted(placeholders, "placeholder"),
    errors > 0 && counted(errors, "error"),
  ].filter(Boolean).join(" · ");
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
    matchingNodes().slice(0, 1).forEach(select);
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
  let pressedAt = { x: 0, y: 0 };
  stage.canvas.addEventListener("pointerdown", ({ x, y }) => (pressedAt = { x, y }));
  stage.canvas.addEventListener("click", ({ x, y }) => Math.hypot(x - pressedAt.x, y - pressedAt.y) < 4 && deselect());
  byId("fold").addEventListener("click", () => refold(foldModules));
  byId("unfold").addEventListener("click", () => refold(() => folding.groups.clear()));
  byId("zoom-in").addEventListener("click", () => stage.zoomTo(stage.zoom * 1.25));
  byId("zoom-out").addEventListener("click", () => stage.zoomTo(stage.zoom / 1.25));
  byId("fit").addEventListener("click", () => stage.fit());
}

describePage();
listen();
refold(() => page.groups.length > MOST_LANES_AT_FIRST && foldModules());
stage.fit(FIRST_ZOOM);
