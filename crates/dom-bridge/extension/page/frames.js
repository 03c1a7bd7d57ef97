// Pairs each iframe element with the driver's name for the frame inside it.
//
// Chromium has no call for that. So each frame gives the driver a token that its parent can know
// too, and the driver tells the parents whose each token is. The token is the frame's place among
// `window[0]`, `window[1]`… Frames in shadow roots have none, and post their parent a message.

/** How long a frame waits for its parent to take its message, in milliseconds. */
const ANNOUNCE_WAIT = 1000;

/** The tokens that frames have posted. @type {WeakMap<MessageEventSource, string>} */
const postedTokens = new WeakMap();
/** The child frames' places when the pairing began. @type {Map<Window, string>} */
let placesBefore = new Map();
/** @type {WeakMap<Window, string>} */
const frameNames = new WeakMap();
/** The driver's name for each token. @type {Map<string, string>} */
let tokenOwners = new Map();
/** @type {(() => void) | undefined} */
let onAcknowledged;

addEventListener("message", (event) => {
  const { waypostFrame, waypostHeard } = Object(event.data);
  if (waypostHeard === DOCUMENT_TOKEN) onAcknowledged?.();
  if (!event.source || typeof waypostFrame !== "string" || waypostFrame.includes("/")) return;
  postedTokens.set(event.source, waypostFrame);
  event.source.postMessage({ waypostHeard: waypostFrame }, { targetOrigin: "*" });
});

/** @param {Window} frame @returns {Window[]} */
function childFrames(frame) {
  const children = [];
  // `length` may be a variable of the page's, and another origin's window throws past its end.
  try {
    for (let child; (child = frame[children.length]);) children.push(child);
  } catch {
    return children;
  }
  return children;
}

/** Its way down from the top frame, such as "/0/2/". @param {Window} frame @returns {string | undefined} */
function framePlace(frame) {
  if (frame === top) return "/";
  const index = frame.parent === frame ? -1 : childFrames(frame.parent).indexOf(frame);
  const above = index < 0 ? undefined : framePlace(frame.parent);
  return above && `${above}${index}/`;
}

/** @returns {Map<Window, string>} */
function childPlaces() {
  const own = framePlace(window);
  return new Map(own ? childFrames(window).map((child, index) => [child, `${own}${index}/`]) : []);
}

function beginPairing() {
  placesBefore = childPlaces();
}

/** @returns {Promise<string>} */
async function announce() {
  const place = framePlace(window);
  if (place) return place;
  await new Promise((resolve) => {
    onAcknowledged = () => resolve(undefined);
    setTimeout(resolve, ANNOUNCE_WAIT);
    parent.postMessage({ waypostFrame: DOCUMENT_TOKEN }, "*");
  });
  return DOCUMENT_TOKEN;
}

/** @param {{names: Record<string, string>}} request */
function learnFrames({ names }) {
  tokenOwners = new Map(Object.entries(names));
  for (const [frame, place] of childPlaces()) {
    // A place that has changed meanwhile may have been another frame's when that gave it.
    const name = placesBefore.get(frame) === place && tokenOwners.get(place);
    if (name) frameNames.set(frame, name);
  }
  placesBefore.clear();
}

/** @param {Element} element @returns {element is HTMLIFrameElement} */
function isFrame(element) {
  return element.localName === "iframe" || element.localName === "frame";
}

/** @param {Element} element @returns {string | undefined} */
function frameInside(element) {
  const inner = isFrame(element) ? element.contentWindow : null;
  if (!inner) return undefined;
  return frameNames.get(inner) ?? tokenOwners.get(postedTokens.get(inner) ?? "");
}
