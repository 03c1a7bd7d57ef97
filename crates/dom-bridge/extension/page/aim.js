// Gets an element ready for the pointer: scrolling, hit tests, and where the pointer really is.

/** The longest wait for a frame to be painted, in milliseconds. A hidden page paints none. */
const PAINT_WAIT = 250;
/** The parts of a box that are tried, as shares of it: all of it, then its sides and corners. */
const SPOTS = /** @type {Box[]} */ ([
  [0, 0, 1, 1],
  [0, 0, 0.3, 1],
  [0.7, 0, 0.3, 1],
  [0, 0, 1, 0.3],
  [0, 0.7, 1, 0.3],
  [0, 0, 0.1, 0.1],
  [0.9, 0.9, 0.1, 0.1],
]);

/** The last real pointer movement, and how many there were. */
const pointer = { count: 0, x: 0, y: 0 };
/** The viewport's measured place, and the layout that it holds for. */
let measured = { layout: "", origin: [0, 0] };

addEventListener(
  "pointermove",
  (event) => {
    if (!event.isTrusted) return;
    Object.assign(pointer, { count: pointer.count + 1, x: event.clientX, y: event.clientY });
  },
  { capture: true, passive: true },
);

function layout() {
  const window = [screenX, screenY, outerWidth, outerHeight];
  return { window, inner: [innerWidth, innerHeight], ratio: devicePixelRatio };
}

/** What the driver needs to turn the top frame's CSS pixels into the screen's. */
function view() {
  return {
    ...layout(),
    pinch: [
      visualViewport?.offsetLeft ?? 0,
      visualViewport?.offsetTop ?? 0,
      visualViewport?.scale ?? 1,
    ],
    origin: measured.layout === JSON.stringify(layout()) ? measured.origin : undefined,
  };
}

/** @param {{origin: number[]}} request */
function rememberOrigin({ origin }) {
  measured = { layout: JSON.stringify(layout()), origin };
}

/** Waits until the page has handled the input that it has been sent. */
async function nextFrame() {
  await Promise.race([new Promise(requestAnimationFrame), pause(PAINT_WAIT)]);
}

/** Waits until the browser routes input by the present layout. */
async function painted() {
  const twoFrames = new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  await Promise.race([twoFrames, pause(PAINT_WAIT)]);
}

/** @param {Target} target */
async function scrollToMiddle(target) {
  const face = faceOf(resolveTarget(target), newPass());
  const boxed = [...lineage(face)].find((next) => next.getClientRects().length);
  boxed?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  await painted();
}

/** The innermost element that a click there would reach. @param {Box} box @returns {Element | null} */
function elementAtMiddle([x, y, width, height]) {
  let hit = document.elementFromPoint(x + width / 2, y + height / 2);
  for (;;) {
    const inner = hit && shadowOf(hit)?.elementFromPoint(x + width / 2, y + height / 2);
    if (!hit || !inner || inner === hit || rootOf(inner) !== shadowOf(hit)) return hit;
    hit = inner;
  }
}

/** @param {Element | null} element */
function inWords(element) {
  if (!element) return "the edge of the page";
  const [firstClass] = element.classList;
  const mark = element.id ? `#${element.id}` : firstClass ? `.${firstClass}` : "";
  const text = tidy(contentOf(element)).slice(0, 60);
  return `<${element.localName}${mark.slice(0, 60)}>${text ? ` ${JSON.stringify(text)}` : ""}`;
}

/**
 * What a click on `hit` does for `element`: it works, or works a control inside, or misses.
 * @param {Element} element @param {Element | null} hit @returns {"own" | "inner" | "miss"}
 */
function reach(element, hit) {
  const path = [...lineage(hit)];
  const depth = path.indexOf(element);
  if (depth >= 0) return path.slice(0, depth).some(isControl) ? "inner" : "own";
  if (path.some((next) => next instanceof HTMLLabelElement && next.control === element)) {
    return hit?.closest("a[href],button") ? "miss" : "own";
  }
  if (isPartOf(element, hit)) return "own";
  // Text that ignores the pointer, or that is slotted, leaves the click to what it is written on.
  const style = getComputedStyle(element);
  const passive = style.pointerEvents === "none" || style.display === "contents";
  if (!passive || !hit || isControl(element)) return "miss";
  return [...lineage(element)].includes(hit) || hit.localName === "flutter-view" ? "own" : "miss";
}

/**
 * The part of `box` whose middle is safe to click, or what covers the element. With `exact`, only
 * the middle of `box` itself is tried; with `strict`, another control inside counts as a cover.
 * @param {Target & {box: Box, exact?: boolean, strict?: boolean}} request
 * @returns {{spot: Box} | {cover: string}}
 */
function aim(request) {
  const element = resolveTarget(request);
  if (document.hidden) return { cover: "another tab" };
  const [x, y, width, height] = request.box;
  const hit = elementAtMiddle(request.box);
  const middle = reach(element, hit);
  if (middle === "miss" && request.exact) return { cover: inWords(hit) };
  if (middle === "inner" && request.strict) {
    const inner = [...lineage(hit)].find(isControl) ?? element;
    // A list item that only wraps its link is that link.
    if (tidy(contentOf(inner)) !== tidy(contentOf(element))) return { cover: inWords(inner) };
  }
  if (middle === "own" || request.exact) return { spot: request.box };
  // The middle of a card may be its "Delete" button, or lie under one that hovering reveals.
  const spots = SPOTS.map(
    ([left, top, wide, high]) =>
      /** @type {Box} */ ([x + left * width, y + top * height, wide * width, high * height]),
  );
  const spot = spots.find((part) => reach(element, elementAtMiddle(part)) === "own");
  return spot || middle === "inner" ? { spot: spot ?? request.box } : { cover: inWords(hit) };
}
