// Finds nodes by words of their addresses.
/* global addressOf */
/* exported Finder */

class Finder {
  /** @param {Page} page */
  constructor(page) {
    this.addresses = page.nodes.map((node) => addressOf(page, node));
    this.texts = page.nodes.map((node, number) =>
      `${page.groups[node.group].stack} ${node.status} ${this.addresses[number]}`.toLowerCase());
  }

  /**
   * Those that have every word, the closest first.
   * @type {(query: string) => number[]}
   */
  find(query) {
    const words = query.toLowerCase().split(" ").filter(Boolean);
    if (words.length === 0) return [];
    /** @type {number[][]} */
    const ranks = [[], [], [], [], []];
    this.texts.forEach((text, number) => {
      if (words.every((word) => text.includes(word))) ranks[rankOf(this.addresses[number], query.trim())].push(number);
    });
    return ranks.flat();
  }
}

/**
 * The address itself; in another case; its last names; whole names or a key anywhere in it; anything else.
 * @type {(address: string, query: string) => number}
 */
function rankOf(address, query) {
  const [text, wanted] = [address.toLowerCase(), query.toLowerCase()];
  const isWhole = () => [`.${wanted}.`, `.${wanted}[`, `["${wanted}"]`].some((part) => `.${text}`.includes(part));
  return address === query ? 0 : text === wanted ? 1 : text.endsWith(`.${wanted}`) ? 2 : isWhole() ? 3 : 4;
}
