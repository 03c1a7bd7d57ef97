// Pairs each iframe element with the driver's name for the frame inside it.
//
// Chromium has no call for that. So a frame posts a token to its parent and gives the driver the
// same token, and the driver tells the parent whose it is. No frame can speak for another.

/** How long a frame waits for its parent to take its token, in milliseconds. */
const ANNOUNCE_WAIT = 1000;

/** @type {WeakMap<MessageEventSource, string>} */
const frameTokens = new WeakMap();
/** @type {Map<string, string>} */
const frameNames = new Map();
/** @type {(() => void) | undefined} */
let onAcknowledged;

addEventListener(
  "message",
  (event) => {
    const { waypostFrame, waypostHeard } = Object(event.data);
    if (!event.source || typeof (waypostFrame ?? waypostHeard) !== "string") return;
    event.stopImmediatePropagation();
    if (waypostHeard === DOCUMENT_TOKEN) onAcknowledged?.();
    if (typeof waypostFrame !== "string") return;
    frameTokens.set(event.source, waypostFrame);
    event.source.postMessage({ waypostHeard: waypostFrame }, { targetOrigin: "*" });
  },
  true,
);

/** @returns {Promise<string>} */
async function announce() {
  if (parent !== window) {
    await new Promise((resolve) => {
      onAcknowledged = () => resolve(undefined);
      setTimeout(resolve, ANNOUNCE_WAIT);
      parent.postMessage({ waypostFrame: DOCUMENT_TOKEN }, "*");
    });
  }
  return DOCUMENT_TOKEN;
}

/** @param {{names: Record<string, string>}} request */
function learnFrames({ names }) {
  frameNames.clear();
  for (const [token, name] of Object.entries(names)) frameNames.set(token, name);
}

/** @param {Element} element @returns {element is HTMLIFrameElement} */
function isFrame(element) {
  return element.localName === "iframe" || element.localName === "frame";
}

/** @param {Element} element @returns {string | undefined} */
function frameInside(element) {
  const inner = isFrame(element) ? element.contentWindow : null;
  return frameNames.get((inner && frameTokens.get(inner)) ?? "");
}
