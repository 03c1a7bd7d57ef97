// Where elements are painted, in the CSS pixels of this frame's viewport.

/** @type {Box} */
const NO_BOX = [0, 0, 0, 0];

/** @param {DOMRect} rect @returns {Box} */
function boxOf(rect) {
  return [rect.x, rect.y, rect.width, rect.height];
}

/** @param {Box} box */
function isEmpty(box) {
  return box[2] <= 0 || box[3] <= 0;
}

/** @param {Box} a @param {Box} b @returns {Box} */
function overlap(a, b) {
  const [left, top] = [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
  const right = Math.min(a[0] + a[2], b[0] + b[2]);
  const bottom = Math.min(a[1] + a[3], b[1] + b[3]);
  return [left, top, Math.max(0, right - left), Math.max(0, bottom - top)];
}

/** What the viewport shows, without its scroll bars. @returns {Box} */
function viewportBox() {
  const view = visualViewport;
  if (!view) return [0, 0, innerWidth, innerHeight];
  return [view.offsetLeft, view.offsetTop, view.width, view.height];
}

/** The ancestor whose clipping applies to it. @param {Element} element @returns {Element | null} */
function clipperOf(element) {
  const { position } = getComputedStyle(element);
  if (position !== "fixed" && position !== "absolute") return parentOf(element);
  if (matchesIfKnown(element, ":modal") || matchesIfKnown(element, ":popover-open")) return null;
  for (const ancestor of lineage(parentOf(element))) {
    const style = getComputedStyle(ancestor);
    if (style.transform !== "none" || style.filter !== "none") return ancestor;
    if (position === "absolute" && style.position !== "static") return ancestor;
  }
  return null;
}

/**
 * What is left of the viewport for the content of `element`. A width of -1 means that the content
 * is folded away, so that no scrolling would show it.
 * @param {Element | null} element @param {Pass} pass @returns {Box}
 */
function clipInside(element, pass) {
  // The overflow of these two belongs to the viewport.
  if (!element || element === document.body || element === document.documentElement) {
    return viewportBox();
  }
  let clip = pass.clips.get(element);
  if (!clip) {
    clip = clipInside(clipperOf(element), pass);
    const { overflowX, overflowY, display } = getComputedStyle(element);
    const [across, down] = [overflowX !== "visible", overflowY !== "visible"];
    if (clip[2] >= 0 && (across || down) && display !== "inline" && display !== "contents") {
      const { x, y, width, height } = element.getBoundingClientRect();
      const folded = (across && width <= 1) || (down && height <= 1);
      const [left, wide] = across ? [x, width] : [clip[0], clip[2]];
      const [top, high] = down ? [y, height] : [clip[1], clip[3]];
      clip = folded ? [0, 0, -1, 0] : overlap(clip, [left, top, wide, high]);
    }
    pass.clips.set(element, clip);
  }
  return clip;
}

/** The largest of some line boxes: the box around a wrapped link has holes. @param {DOMRect[]} rects */
function largest(rects) {
  const area = (/** @type {Box} */ box) => box[2] * box[3];
  return rects.map(boxOf).reduce((best, box) => (area(box) > area(best) ? box : best), NO_BOX);
}

/**
 * Where it is. `whole` is all of it and `shown` the part in view; both are empty when it is hidden.
 * @param {Element} element @param {boolean} asText @param {Pass} pass
 * @returns {{whole: Box, shown: Box}}
 */
function placeOf(element, asText, pass) {
  const hidden = { whole: NO_BOX, shown: NO_BOX };
  const face = faceOf(element, pass);
  // A see-through check box or <select> over its own picture is still what takes the click.
  const overlaid = () =>
    face.matches(`select,${TOGGLES}`) &&
    isVisible(face, false) &&
    isPainted(parentOf(face) ?? face);
  if (!isPainted(face) && !overlaid()) return hidden;
  const range = document.createRange();
  const lines = (asText ? ownText(face) : []).flatMap((text) => {
    range.selectNode(text);
    return [...range.getClientRects()];
  });
  const whole = largest(asText ? lines : [...face.getClientRects()]);
  const clip = clipInside(asText ? face : clipperOf(face), pass);
  if (clip[2] < 0 || isEmpty(whole) || (whole[2] <= 1 && whole[3] <= 1)) return hidden;
  return { whole, shown: overlap(whole, clip) };
}

/** @param {HTMLElement} frame @returns {WireInset} */
function insetOf(frame) {
  const rect = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const edge = (/** @type {string} */ side) =>
    parseFloat(style.getPropertyValue(`border-${side}-width`)) +
    parseFloat(style.getPropertyValue(`padding-${side}`));
  // Offset sizes are rounded, so a difference of under a pixel is no stretch.
  const stretch = (/** @type {number} */ painted, /** @type {number} */ laidOut) =>
    !laidOut || Math.abs(painted - laidOut) < 1 ? 1 : painted / laidOut;
  const [sx, sy] = [
    stretch(rect.width, frame.offsetWidth),
    stretch(rect.height, frame.offsetHeight),
  ];
  const twisted = [...lineage(frame)].some((ancestor) => {
    const { transform, rotate = "none" } = getComputedStyle(ancestor);
    const { a, b, c, d } = new DOMMatrix(transform);
    return b !== 0 || c !== 0 || a < 0 || d < 0 || !["none", "0deg"].includes(rotate);
  });
  return {
    frame: frameInside(frame),
    content: [
      rect.x + edge("left") * sx,
      rect.y + edge("top") * sy,
      rect.width - (edge("left") + edge("right")) * sx,
      rect.height - (edge("top") + edge("bottom")) * sy,
    ],
    scale: [sx, sy],
    twisted,
  };
}
