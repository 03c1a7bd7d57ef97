// What is inside an element, exactly: its text with its own spacing, or a table's cells.

const CELLS = words("cell columnheader gridcell rowheader");
const TABLES = words("grid table treegrid");
/** The widest cell that is padded out, as in HTML itself. */
const WIDEST_SPAN = 1000;

/** @param {Element} element */
function isRendered(element) {
  return getComputedStyle(element).display !== "none";
}

/** @param {Element} element @returns {string} */
function shownText(element) {
  const text = element instanceof HTMLElement ? element.innerText : element.textContent;
  return (text ?? "").replaceAll("\u00a0", " ");
}

/**
 * The lines that an editor or a terminal paints for its hidden field. They are the children of
 * whatever holds the most text, and an editor recycles them in any order.
 * @param {Element} face
 */
function paintedLines(face) {
  const top = (/** @type {Element} */ line) => line.getBoundingClientRect().top;
  let holder = face;
  for (;;) {
    const blocks = [...holder.children].filter((child) => isRendered(child) && !isInline(child));
    const isColumn = blocks.length > 1 && new Set(blocks.map(top)).size === blocks.length;
    const isLine = (/** @type {Element} */ block) => [...block.children].every(isTextRun);
    if (isColumn && blocks.every(isLine)) {
      const lines = blocks.sort((one, other) => top(one) - top(other));
      return lines.map((line) => shownText(line).replace(/\n$/, "")).join("\n");
    }
    const size = (/** @type {Element} */ block) => shownText(block).trim().length;
    const [largest] = blocks.filter(size).sort((one, other) => size(other) - size(one));
    if (!largest) return shownText(holder);
    holder = largest;
  }
}

/** @param {Element} element */
function isTextRun(element) {
  return element.localName === "span" || element.localName === "br";
}

/** @param {Target} target */
function textInside(target) {
  const element = resolveTarget(target);
  const face = faceOf(element, newPass());
  return face === element ? shownText(element) : paintedLines(face).trimEnd();
}

/**
 * The nearest descendants with one of these roles, but for those of a table inside.
 * @param {Element} element @param {Set<string>} roles @returns {Element[]}
 */
function nearestOf(element, roles) {
  return childrenOf(element).flatMap((child) => {
    if (!(child instanceof Element) || !isRendered(child)) return [];
    const role = roleOf(child);
    if (roles.has(role)) return [child];
    return TABLES.has(role) ? [] : nearestOf(child, roles);
  });
}

/** @param {Element} cell */
function cellText(cell) {
  const field = cell.querySelector("input,select,textarea");
  const value = field && fieldValue(field, roleOf(field));
  return (value ?? shownText(cell)).trim();
}

/** A cell that spans several places has its text in the first. @param {Target & {limit: number}} request */
function tableCells(request) {
  const table = resolveTarget(request);
  const all = nearestOf(table, words("row"));
  if (!all.length) return null;
  /** @type {string[][]} */
  const rows = [];
  /** For each column, the first row that no cell from above reaches. @type {number[]} */
  const freeFrom = [];
  let count = 0;
  for (const [index, row] of all.entries()) {
    /** @type {string[]} */
    const texts = [];
    for (const cell of nearestOf(row, CELLS)) {
      while ((freeFrom[texts.length] ?? 0) > index) texts.push("");
      const span = (/** @type {string} */ name) =>
        Number(cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`)) || 1;
      for (let column = 0; column < Math.min(span("colspan"), WIDEST_SPAN); column++) {
        freeFrom[texts.length] = index + span("rowspan");
        texts.push(column ? "" : cellText(cell));
      }
    }
    if ((count += texts.length) > request.limit) {
      return { rows, left_out: `rows ${index + 1} to ${all.length}` };
    }
    rows.push(texts);
  }
  const claimed = Number(table.getAttribute("aria-rowcount"));
  const isVirtual = claimed > rows.length || claimed < 0;
  return { rows, left_out: isVirtual ? "rows that the page has not made; scroll for them" : null };
}
