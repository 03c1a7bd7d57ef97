// The flat tree, which runs through shadow roots and slots, and lasting numbers for its elements.

/** A failure that the driver reports under one of Waypost's error codes. */
class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @returns {string} */
function randomToken() {
  return [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
}

/** Tells this document from every other, also from a reload of itself. */
const DOCUMENT_TOKEN = randomToken();

/** Closed roots that the DevTools protocol handed over. @type {WeakMap<Element, ShadowRoot>} */
const adoptedRoots = new WeakMap();
/** The slots of closed roots, which `assignedSlot` hides. @type {WeakMap<Node, Element>} */
const hiddenSlots = new WeakMap();
/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const numbered = new Map();
/** @type {FinalizationRegistry<number>} */
const collected = new FinalizationRegistry((number) => numbered.delete(number));
let lastNumber = 0;

const openAnyRoot = globalThis.chrome?.dom?.openOrClosedShadowRoot;
/** The built-in elements that `attachShadow` accepts. */
const HOSTS = words(`article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p
  section span`);

/** @param {string} list @returns {Set<string>} */
function words(list) {
  return new Set(list.split(/\s+/));
}

/** For selectors that Chromium 87 refuses. @param {Element} element @param {string} selector */
function matchesIfKnown(element, selector) {
  return CSS.supports(`selector(${selector})`) && element.matches(selector);
}

/** @param {Element} element @returns {ShadowRoot | null} */
function shadowOf(element) {
  if (!HOSTS.has(element.localName) && !String(element.localName).includes("-")) return null;
  if (openAnyRoot && element instanceof HTMLElement) return openAnyRoot(element) ?? null;
  return element.shadowRoot ?? adoptedRoots.get(element) ?? null;
}

/** The nodes that are rendered as its children. @param {Element} element @returns {Node[]} */
function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    for (const node of assigned) hiddenSlots.set(node, element);
    if (assigned.length) return assigned;
  }
  const children = [];
  const first = (shadowOf(element) ?? element).firstChild;
  for (let child = first; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @param {Element} element @returns {Element | null} */
function parentOf(element) {
  const parent = element.assignedSlot ?? hiddenSlots.get(element) ?? element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/** The element and then its ancestors. @param {Element | null} element */
function* lineage(element) {
  for (let next = element; next; next = parentOf(next)) yield next;
}

/** @param {Node} node @returns {Document | ShadowRoot} */
function rootOf(node) {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? root : document;
}

/** @param {Element} element @returns {number} */
function numberOf(element) {
  let number = numbers.get(element);
  if (number === undefined) {
    number = ++lastNumber;
    numbers.set(element, number);
    numbered.set(number, new WeakRef(element));
    collected.register(element, number);
  }
  return number;
}

/** @param {Target} target @returns {Element} */
function resolveTarget({ doc, node }) {
  if (doc !== DOCUMENT_TOKEN) {
    throw new Refusal("stale_ref", "the window shows another page than it did");
  }
  const element = numbered.get(node)?.deref();
  if (!element?.isConnected) throw new Refusal("stale_ref", "the element has left the page");
  return element;
}
