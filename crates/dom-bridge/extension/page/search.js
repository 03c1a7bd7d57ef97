// Picks the elements that could match a query, without asking for any style or layout.
//
// The choice errs towards too many: the matcher in Rust decides.

/** The attributes that can become part of a name. */
const NAMING = ["aria-label", "alt", "title", "placeholder", "aria-placeholder", "label"];

/** Drops at least what `waypost_core::text::fold` drops or changes. @param {string} text */
function squash(text) {
  const lower = /^[ -~]*$/.test(text)
    ? text.toLowerCase()
    : text.normalize("NFKD").toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ");
  return lower.replace(/[\s\p{M}\p{Cf}\ufffc_~&'"‘’ʼ“”‐‑–—−.:-]+/gu, "");
}

/**
 * One element of the flat tree, with the span of its subtree in the document's squashed text.
 * @typedef {{element: Element, parent: number, start: number, end: number}} Entry
 */

/**
 * Lists the flat tree in document order.
 * @param {boolean} withText @returns {{entries: Entry[], text: string, roots: ParentNode[]}}
 */
function flatten(withText) {
  /** @type {Entry[]} */
  const entries = [];
  /** @type {ParentNode[]} */
  const roots = [document];
  let text = "";
  /** @type {Entry[]} */
  const open = [];
  /** @type {{nodes: Node[], next: number, owner: number}[]} */
  const stack = [{ nodes: [...document.children], next: 0, owner: -1 }];
  for (let level = stack[0]; level; level = stack[stack.length - 1]) {
    const node = level.nodes[level.next++];
    if (!node) {
      stack.pop();
      const closed = open.pop();
      if (closed) closed.end = text.length;
    } else if (node instanceof Text) {
      if (withText) text += squash(node.data);
    } else if (node instanceof Element) {
      const tag = node.localName;
      if (UNRENDERED.has(tag)) {
        if (withText && tag === "title") text += squash(node.textContent ?? "");
        continue;
      }
      const entry = { element: node, parent: level.owner, start: text.length, end: 0 };
      if (withText && node.hasAttributes()) {
        for (const key of node.getAttributeNames()) {
          if (NAMING.includes(key)) text += squash(node.getAttribute(key) ?? "");
        }
      }
      const nodes = LEAVES.has(tag) ? [] : childrenOf(node);
      const home = nodes[0]?.parentNode;
      if (home instanceof ShadowRoot && home.host === node) roots.push(home);
      stack.push({ nodes, next: 0, owner: entries.length });
      open.push(entry);
      entries.push(entry);
    }
  }
  return { entries, text, roots };
}

/**
 * A test for whether a span of `text` holds every word of one of `texts`.
 * @param {string} text @param {string[]} texts @returns {(entry: Entry) => boolean}
 */
function spanTest(text, texts) {
  const sought = texts.map((wanted) =>
    wanted.split(/\s+/).map((word) => ({ word: squash(word), next: -1 })),
  );
  // Entries come in document order, so each word's search only ever moves forward.
  return ({ start, end }) =>
    sought.some((parts) =>
      parts.every((part) => {
        if (part.next < start) {
          const found = text.indexOf(part.word, start);
          part.next = found < 0 ? Infinity : found;
        }
        return part.next + part.word.length <= end;
      }),
    );
}

/** Whether its name or value can come from outside its subtree's text. @param {Entry} entry */
function isNamedElsewhere({ element, start, end }) {
  if ("labels" in element && (element.localName !== "button" || element.id)) return true;
  if (start === end && (element.localName === "button" || element.localName === "a")) return true;
  if (!element.hasAttributes()) return false;
  return element.hasAttribute("aria-labelledby") || element.hasAttribute("aria-valuenow");
}

/**
 * The positions of the selectors that each element matches. A selector stays within one root.
 * @param {string[]} selectors @param {ParentNode[]} roots @returns {Map<Element, number[]>}
 */
function cssMatches(selectors, roots) {
  const proofs = new Map();
  selectors.forEach((selector, position) => {
    try {
      for (const element of roots.flatMap((root) => [...root.querySelectorAll(selector)])) {
        proofs.set(element, [...(proofs.get(element) ?? []), position]);
      }
    } catch {
      throw new Refusal("invalid_selector", `${JSON.stringify(selector)} is not a CSS selector`);
    }
  });
  return proofs;
}
