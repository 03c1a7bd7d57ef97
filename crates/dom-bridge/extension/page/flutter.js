// Flutter paints on a canvas, and builds elements for its widgets only once it is asked to.

/** How long Flutter gets to build them, in milliseconds. */
const FLUTTER_WAIT = 2000;
/** @type {WeakSet<Element>} */
const pressedPlaceholders = new WeakSet();

/** @param {number} milliseconds @returns {Promise<void>} */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Whether Flutter describes what it paints. */
function hasFlutterSemantics() {
  return document.getElementsByTagName("flt-semantics").length > 0;
}

/** Turns Flutter's semantics on, once, and says whether this call did. */
async function wakeFlutter() {
  const [placeholder] = document.getElementsByTagName("flt-semantics-placeholder");
  if (!(placeholder instanceof HTMLElement) || pressedPlaceholders.has(placeholder)) return false;
  pressedPlaceholders.add(placeholder);
  placeholder.click();
  const end = performance.now() + FLUTTER_WAIT;
  while (!hasFlutterSemantics() && performance.now() < end) await pause(25);
  return true;
}

/** Whether it is a canvas that Flutter's semantics account for. @param {Element} element */
function isExplainedCanvas(element) {
  const root = rootOf(element);
  const flutter = root instanceof ShadowRoot && root.host.localName === "flt-glass-pane";
  return flutter && hasFlutterSemantics();
}
