// What a node or a box says of itself.
/* global make */
/* exported STATUSES, addressOf, boxLabel, classesOf, counted, signOf */

/** The sign of each status in a diff, as in its text, in the order in which they are listed. */
const STATUSES = new Map([["removed", "-"], ["added", "+"], ["changed", "~"], ["forgotten", "."], ["moved", ">"], ["affected", "*"]]);

/** A name that is cut keeps so many characters of its end, where keys mostly differ. */
const KEPT_AT_END = 9;

/** @type {(count: number, noun: string) => string} */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {(page: Page, node: GraphNode) => string} */
function addressOf(page, node) {
  const module = page.groups[node.group].address;
  return `${module}${module && "."}${node.block}${node.key}`;
}

/** @type {(node: GraphNode) => string} */
function signOf(node) {
  return STATUSES.get(node.status) ?? "";
}

/** @type {(nodes: GraphNode[]) => string} */
function classesOf(nodes) {
  return [
    nodes.some((node) => node.isPlaceholder) ? "placeholder" : "",
    nodes.some((node) => node.isInCycle) ? "cycle" : "",
    nodes.some((node) => node.hasFailed || node.errors.length > 0) ? "failed" : "",
    [...STATUSES.keys()].find((status) => nodes.some((node) => node.status === status)) ?? "",
  ].join(" ");
}

/**
 * What colour alone must not say: the status of one node, or how many of several have each.
 * @type {(nodes: GraphNode[]) => string}
 */
function badgeOf(nodes) {
  const statuses = [...STATUSES].flatMap(([status, sign]) => {
    const count = nodes.filter((node) => node.status === status).length;
    return count === 0 ? [] : [nodes.length === 1 ? `${sign} ${status}` : `${sign}${count}`];
  });
  return [...statuses, ...(nodes.some((node) => node.errors.length > 0) ? ["! error"] : [])].join(" ");
}

/** @type {(page: Page, box: Box) => { classes: string, title: string, content: HTMLElement[] }} */
function boxLabel(page, box) {
  const nodes = box.members.map((member) => page.nodes[member]);
  const [first, group] = [nodes[0], page.groups[box.group]];
  const [, type, name] = /^(provider|[^[]*)\.(.*)$/s.exec(first.block) ?? ["", "", first.block];
  const { classes, above, below, title } = {
    node: { classes: first.kind, above: type, below: name + first.key, title: addressOf(page, first) },
    pile: {
      classes: `pile ${first.kind}`,
      above: type,
      below: `${name} × ${nodes.length.toLocaleString("en")}`,
      title: addressOf(page, { ...first, key: "" }),
    },
    module: { classes: "pile module", above: counted(nodes.length, "node"), below: group.label, title: group.address || group.label },
  }[box.form];
  const [letters, badge] = [[...below], badgeOf(nodes)];
  const parts = [letters.slice(0, -KEPT_AT_END), letters.slice(-KEPT_AT_END)].map((part) => make("span", "", part.join("")));
  const content = [make("small", "", above), make("span", "name", ...parts), ...(badge ? [make("b", "badge", badge)] : [])];
  return { classes: `${classes} ${classesOf(nodes)}`, title, content };
}
