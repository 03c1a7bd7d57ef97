// Pages often hide a real field and paint something else in its place: a label for a check box, a
// frame for a list's input, the lines of a code editor. That something is the field's face.

/** A field no wider or taller than this is not what the user sees. */
const SLIVER = 6;
/** The tallest frame around a one-line field, with room for a few rows of chips. */
const TALLEST_FRAME = 100;
/** How many levels above its field a frame may be. */
const FRAME_DEPTH = 4;
const TOGGLES = "input[type=checkbox],input[type=radio],input[type=file]";
const FIELD_TAGS = `input:not([type=hidden]),select,textarea,[role=checkbox],[role=combobox],
  [role=radio],[role=slider],[role=spinbutton],[role=switch],[role=textbox]`;

/** Whether it has a box that nothing hides. @param {Element} element @param {boolean} opaque */
function isVisible(element, opaque) {
  if (element.checkVisibility) {
    return element.checkVisibility({ checkOpacity: opaque, checkVisibilityCSS: true });
  }
  // Chromium before 105, as in QtWebEngine 5.
  const isClear = (/** @type {Element} */ next) => getComputedStyle(next).opacity === "0";
  return (
    element.getClientRects().length > 0 &&
    getComputedStyle(element).visibility === "visible" &&
    !(opaque && [...lineage(element)].some(isClear))
  );
}

/** @param {Element} element */
function isPainted(element) {
  const boxed = [...lineage(element)].find((next) => getComputedStyle(next).display !== "contents");
  return Boolean(boxed && isVisible(boxed, true));
}

/** Whether the user can see it, and it is large enough to click. @param {Element} element */
function hasOwnFace(element) {
  const { x, width, height } = element.getBoundingClientRect();
  return Math.min(width, height) > SLIVER && x + width + scrollX > 0 && isPainted(element);
}

/**
 * The ancestors of a field that are a part of the same widget, nearest first: small containers that
 * hold no other field. @param {Element} field @returns {Element[]}
 */
function framesOf(field) {
  if (!field.matches(FIELD_TAGS)) return [];
  const isTall = field.matches("textarea,[aria-multiline=true]");
  const isRival = (/** @type {Element} */ other) =>
    !other.contains(field) &&
    !field.contains(other) &&
    !other.matches("[aria-hidden=true]") &&
    isVisible(other, false);
  const frames = [];
  for (const frame of [...lineage(parentOf(field))].slice(0, FRAME_DEPTH)) {
    if (frame === document.body || frame.matches("dialog,form,[role=dialog]")) break;
    if (!isTall && frame.getBoundingClientRect().height > TALLEST_FRAME) break;
    if ([...frame.querySelectorAll(FIELD_TAGS)].some(isRival)) break;
    frames.push(frame);
  }
  return frames;
}

/** Whether a hidden field is a widget's, and no trap for robots. @param {Element} field */
function isWidgetInput(field) {
  const isWorked = field.matches("textarea,input[type=range],input[role],[role=textbox]");
  const isSkipped = field.matches("[aria-hidden=true],[tabindex='-1']");
  return (isWorked || field.matches(TOGGLES)) && !isSkipped && isVisible(field, false);
}

/** The element that stands for it on the screen. @param {Element} element @param {Pass} pass */
function faceOf(element, pass) {
  if (!element.matches(FIELD_TAGS) || hasOwnFace(element)) return element;
  const label = element.matches(TOGGLES) ? labelsOf(element, pass).find(isPainted) : undefined;
  return label ?? (isWidgetInput(element) ? framesOf(element).find(hasOwnFace) : null) ?? element;
}

/**
 * Whether `part` belongs to the same widget as `field`, so that it is no cover of it: a placeholder,
 * a switch's track. @param {Element} field @param {Element | null} part
 */
function isPartOf(field, part) {
  const path = [...lineage(part)];
  const frame = framesOf(field).find((next) => path.includes(next));
  if (!frame) return false;
  const isSeparate = (/** @type {Element} */ next) =>
    SELF_NAMED.has(roleOf(next)) || getComputedStyle(next).position === "fixed";
  return !path.slice(0, path.indexOf(frame)).some(isSeparate);
}
