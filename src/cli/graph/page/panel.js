// The panel beside the graph: an overview, the results of a search, or one node.
/* global STATUSES, addressOf, byId, classesOf, counted, make, signOf */
/* exported Panel */

/** A list shows this many more at each click. */
const LIST_STEP = 40;

/** @type {Record<string, string>} */
const KIND_NAMES = {
  resource: "resource",
  data: "data source",
  ephemeral: "ephemeral resource",
  provider: "provider",
};

/**
 * Lets an address wrap at its dots.
 * @type {(address: string) => (string | Node)[]}
 */
function breakable(address) {
  return address.split(/(?=\.)/).flatMap((part) => [part, make("wbr", "")]);
}

class Panel {
  /**
   * @param {Page} page
   * @param {(node: number) => void} select
   */
  constructor(page, select) {
    this.page = page;
    this.select = select;
  }

  showOverview() {
    const { nodes, cycles, diagnostics, warnings, otherChanges } = this.page;
    const where = (/** @type {(node: GraphNode) => boolean} */ holds) => [...nodes.keys()].filter((number) => holds(nodes[number]));
    const capital = (/** @type {string} */ word) => word[0].toUpperCase() + word.slice(1);
    this.fill(
      make("h2", "", "Overview"),
      make("p", "", "Click a node for its value, its source, what it requires and what requires it."),
      make("p", "", "In the graph, the arrow keys move, Enter opens, + and − zoom, and Backspace goes back."),
      this.section("Warnings", warnings, (text) => diagnosticText([false, text])),
      ...[...STATUSES.keys()].map((status) => this.links(capital(status), where((node) => node.status === status))),
      this.section("Other changes", otherChanges, (text) => make("pre", "", text)),
      this.section("Cycles", cycles, (cycle) => this.loop(cycle)),
      this.links("Failed", where((node) => node.errors.length > 0 && !node.isInCycle)),
      this.links("Placeholders", where((node) => node.isPlaceholder)),
      this.section("Diagnostics", diagnostics, diagnosticText),
    );
  }

  /** @type {(cycle: Cycle) => HTMLElement} */
  loop(cycle) {
    return make("div", "loop", this.links(`Cycle ${this.page.cycles.indexOf(cycle) + 1}`, cycle.members));
  }

  /** @param {number[]} matches */
  showMatches(matches) {
    this.fill(make("h2", "", counted(matches.length, "result")), this.links("Results", matches));
  }

  /** @type {(number: number, requirements: number[], dependents: number[], pileUp: (() => void) | null) => void} */
  showNode(number, requirements, dependents, pileUp) {
    const node = this.page.nodes[number];
    const tags = [
      [node.kind, KIND_NAMES[node.kind]],
      ["placeholder", node.isPlaceholder && "placeholder"],
      ["cycle", node.isInCycle && "in a cycle"],
      ["failed", node.hasFailed && "failed"],
      [node.status, node.status && `${signOf(node)} ${node.status}`],
    ].flatMap(([classes, text]) => (text ? [make("span", `tag ${classes}`, text)] : []));
    const { stack } = this.page.groups[node.group];
    const awaited = node.waitsFor ? `wait for ${node.waitsFor}` : "are not known yet";
    this.fill(
      make("h2", "", ...breakable(addressOf(this.page, node))),
      stack ? make("p", "", `In ${stack}`) : "",
      ...tags,
      node.isPlaceholder ? make("p", "", `Its instances ${awaited}.`) : "",
      pileUp ? make("div", "", action("Pile up this block's instances", pileUp)) : "",
      this.section("Errors", node.errors.map((position) => this.page.diagnostics[position]), diagnosticText),
      ...this.page.cycles.filter(({ members }) => members.includes(number)).map((cycle) => this.loop(cycle)),
      textSection("Change", node.change),
      textSection("Source", node.source.replace("  ", "\n")),
      textSection("Value", node.value),
      this.links("Provider", node.provider === null ? [] : [node.provider]),
      this.links("Requires", requirements),
      this.links("Required by", dependents),
    );
  }

  /** @param {(string | Node)[]} content */
  fill(...content) {
    byId("panel").replaceChildren(...content);
    byId("panel").scrollTo(0, 0);
  }

  /** @type {(title: string, numbers: number[]) => HTMLElement | string} */
  links(title, numbers) {
    return this.section(title, numbers, (number) => {
      const node = this.page.nodes[number];
      const link = make("button", `link ${node.kind} ${classesOf([node])}`, ...breakable(addressOf(this.page, node)));
      if (node.status) link.dataset.sign = signOf(node);
      link.dataset.stack = this.page.groups[node.group].stack;
      link.addEventListener("click", () => this.select(number));
      return link;
    });
  }

  /** @type {<T>(title: string, items: T[], create: (item: T) => HTMLElement) => HTMLElement | string} */
  section(title, items, create) {
    if (items.length === 0) return "";
    const list = make("div", "");
    const extend = () => {
      list.append(...items.slice(list.childElementCount, list.childElementCount + LIST_STEP).map(create));
      more.hidden = list.childElementCount === items.length;
    };
    const more = action("Show more", () => {
      const first = list.childElementCount;
      extend();
      /** @type {HTMLElement} */ (list.children[first]).focus();
    });
    extend();
    const section = make("section", "", make("h3", "", `${title} · ${items.length.toLocaleString("en")}`), list, more);
    section.ariaLabel = title;
    return section;
  }
}

/** @type {(diagnostic: [boolean, string]) => HTMLElement} */
function diagnosticText([isError, text]) {
  return make("pre", isError ? "failed" : "placeholder", text);
}

/** @type {(title: string, text: string) => HTMLElement | string} */
function textSection(title, text) {
  if (!text) return "";
  const section = make("section", "", make("h3", "", title), make("pre", "", text));
  section.ariaLabel = title;
  return section;
}

/** @type {(label: string, act: () => void) => HTMLElement} */
function action(label, act) {
  const button = make("button", "action", label);
  button.addEventListener("click", act);
  return button;
}
