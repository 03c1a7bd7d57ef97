// Accessible names, after the W3C's Accessible Name Computation, and the text that elements show.

/** How deep a name is followed into an element's content. */
const NAME_DEPTH = 64;
const CAPTIONS = ":scope>legend,:scope>figcaption,:scope>caption";

/** @param {string} text */
function tidy(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * An element's `labels` searches the whole document each time, so they are indexed once.
 * @param {Element} element @param {Pass} pass @returns {HTMLLabelElement[]}
 */
function labelsOf(element, pass) {
  if (!("labels" in element)) return [];
  const root = rootOf(element);
  let index = pass.labels.get(root);
  if (!index) {
    index = new Map();
    for (const label of root.querySelectorAll("label")) {
      if (label.control) index.set(label.control, [...(index.get(label.control) ?? []), label]);
    }
    pass.labels.set(root, index);
  }
  return index.get(element) ?? [];
}

/** Text from a style sheet, without icon fonts' glyphs. @param {Element} element @param {string} side */
function generatedText(element, side) {
  const quoted = /^"([^"\\]*)"$/.exec(getComputedStyle(element, side).content);
  return quoted?.[1]?.replace(/\p{Co}/gu, "") ?? "";
}

/** @param {Element} element */
function isInline(element) {
  const { display } = getComputedStyle(element);
  return (display === "inline" || display === "contents") && element.localName !== "br";
}

/** The name that its own markup gives it, or "". @param {Element} element @returns {string} */
function statedName(element) {
  const label = element.getAttribute("aria-label")?.trim();
  if (label) return label;
  if (element instanceof HTMLInputElement) {
    if (element.type === "submit") return element.getAttribute("value") ?? "Submit";
    if (element.type === "reset") return element.getAttribute("value") ?? "Reset";
    if (element.type === "button") return element.value;
  }
  if (element instanceof HTMLOptionElement) return element.label;
  if (element instanceof SVGElement)
    return element.querySelector(":scope>title")?.textContent ?? "";
  return element.getAttribute("alt") ?? "";
}

/**
 * The text of what is rendered inside it. Fields are left out, and with them any secret.
 * @param {Element} element @param {number} depth @returns {string}
 */
function contentOf(element, depth = 0) {
  if (depth > NAME_DEPTH || LEAVES.has(element.localName)) return "";
  let text = generatedText(element, "::before");
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += child.data;
    else if (child instanceof Element) text += partOf(child, depth + 1);
  }
  return text + generatedText(element, "::after");
}

/** What it adds to the name of an ancestor. @param {Element} element @param {number} depth */
function partOf(element, depth) {
  if (UNRENDERED.has(element.localName) || element.localName === "select") return "";
  const { display, visibility } = getComputedStyle(element);
  if (display === "none" || visibility === "hidden") return "";
  if (element.getAttribute("aria-hidden") === "true") return "";
  const stated = statedName(element);
  if (stated) return ` ${stated} `;
  return isInline(element) ? contentOf(element, depth) : ` ${contentOf(element, depth)} `;
}

/** The name that other elements or its markup give it. @param {Element} element @param {Pass} pass */
function givenName(element, pass) {
  const spoken = (/** @type {Element | null} */ source) =>
    source ? statedName(source) || contentOf(source) : "";
  const ids = element.getAttribute("aria-labelledby")?.trim().split(/\s+/) ?? [];
  // A hidden fieldset only draws a frame around a field, with a gap as wide as the field's label.
  const captioned = element.matches("fieldset:not([aria-hidden=true]),figure,table");
  return (
    tidy(ids.map((id) => spoken(rootOf(element).getElementById(id))).join(" ")) ||
    tidy(statedName(element)) ||
    tidy(labelsOf(element, pass).map(spoken).join(" ")) ||
    (captioned ? tidy(spoken(element.querySelector(CAPTIONS))) : "")
  );
}

/** Whether nothing but running text is inside it. @param {Element} element */
function holdsOnlyText(element) {
  if (shadowOf(element) || element.querySelector(CONTROLS)) return false;
  return [...element.children].every((child) => isInline(child) || child.localName === "br");
}

/** Its text nodes that are not blank. @param {Element} element @returns {Text[]} */
function ownText(element) {
  if (LEAVES.has(element.localName) || element.localName === "select") return [];
  return childrenOf(element).flatMap((child) =>
    child instanceof Text && /\S/.test(child.data) ? [child] : [],
  );
}

/** The sentence that its own text is part of: blocks inside it are not. @param {Element} element */
function runningText(element) {
  const parts = childrenOf(element).map((child) => {
    if (child instanceof Text) return child.data;
    if (!(child instanceof Element)) return "";
    return isInline(child) ? partOf(child, 1) : " ";
  });
  return parts.join("");
}

/**
 * Its name, and whether that is made of all the text inside it.
 * @param {Element} element @param {string} role @param {Pass} pass
 * @returns {{name: string, whole: boolean}}
 */
function nameOf(element, role, pass) {
  const given = givenName(element, pass);
  if (given) return { name: given, whole: false };
  const plain = !role || TEXT_NAMED.has(role);
  if (SELF_NAMED.has(role) || (plain && (role || isClickable(element)) && holdsOnlyText(element))) {
    // A label that is hidden from screen readers is still what the user sees.
    const shown = () => (element instanceof HTMLElement ? tidy(element.innerText) : "");
    const name = tidy(contentOf(element)) || element.getAttribute("title") || shown();
    if (name) return { name, whole: true };
  }
  if (!FIELDS.has(role) && ownText(element).length) {
    return { name: tidy(runningText(element)), whole: false };
  }
  const hints = ["title", "placeholder", "aria-placeholder"].map((key) =>
    element.getAttribute(key),
  );
  return { name: tidy(hints.find(Boolean) ?? ""), whole: false };
}
