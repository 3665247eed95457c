// The panel beside the graph: an overview, the results of a search, or one node.
/* global byId, make */
/* exported Panel, addressOf, classesOf, counted */

/** A list shows this many more at each click. */
const LIST_STEP = 40;

/** @type {Record<string, string>} */
const KIND_NAMES = {
  resource: "resource",
  data: "data source",
  ephemeral: "ephemeral resource",
  provider: "provider",
};

/** @type {(count: number, noun: string) => string} */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {(page: Page, node: GraphNode) => string} */
function addressOf(page, node) {
  const module = page.groups[node.group].address;
  return `${module}${module && "."}${node.block}${node.key}`;
}

/** @type {(nodes: GraphNode[]) => string} */
function classesOf(nodes) {
  return [
    nodes.some((node) => node.isPlaceholder) ? "placeholder" : "",
    nodes.some((node) => node.isInCycle) ? "cycle" : "",
    nodes.some((node) => node.hasFailed) ? "failed" : "",
  ].join(" ");
}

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
    const numbers = [...this.page.nodes.keys()];
    const diagnostics = this.section("Diagnostics", this.page.diagnostics, ([isError, text]) =>
      make("pre", isError ? "failed" : "placeholder", text));
    this.fill(
      make("h2", "", "Overview"),
      make("p", "", "Click a node for its value, its source, what it requires and what requires it."),
      this.links("In a cycle", numbers.filter((number) => this.page.nodes[number].isInCycle)),
      this.links("Placeholders", numbers.filter((number) => this.page.nodes[number].isPlaceholder)),
      diagnostics,
    );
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
    ].flatMap(([classes, text]) => (text ? [make("span", `tag ${classes}`, text)] : []));
    const awaited = node.waitsFor ? `wait for ${node.waitsFor}` : "are not known yet";
    this.fill(
      make("h2", "", ...breakable(addressOf(this.page, node))),
      ...tags,
      node.isPlaceholder ? make("p", "", `Its instances ${awaited}.`) : "",
      pileUp ? make("div", "", action("Pile up this block's instances", pileUp)) : "",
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
    const more = action("Show more", extend);
    extend();
    const section = make("section", "", make("h3", "", `${title} · ${items.length.toLocaleString("en")}`), list, more);
    section.ariaLabel = title;
    return section;
  }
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
