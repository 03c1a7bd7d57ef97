// Checks a click as it arrives. The layout may shift between the last hit test and the press, so a
// press that would reach another element is kept from the page, with the rest of its click.

const CLICK_EVENTS = words(`pointerdown mousedown pointerup mouseup click auxclick dblclick
  contextmenu`);
/** How long a guard waits for its press, and then for the rest of one that it has stopped, in ms. */
const PRESS_WAIT = 2000;
const RELEASE_WAIT = 300;

/** @type {{end: () => void, stopped: Promise<string | null>} | undefined} */
let guard;

/** Starts to guard the next click, which is meant for the target. @param {Target} target */
function guardClick(target) {
  guard?.end();
  const element = resolveTarget(target);
  /** @type {(cover: string | null) => void} */
  let tell = () => {};
  let isStopping = false;
  let timer = setTimeout(end, PRESS_WAIT);

  function end() {
    clearTimeout(timer);
    for (const type of CLICK_EVENTS) removeEventListener(type, check, true);
    tell(null);
  }

  /** @param {Event} event */
  function check(event) {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    if (!isStopping) {
      if (event.type !== "pointerdown") return;
      const hit = elementAtMiddle([event.clientX, event.clientY, 0, 0]);
      if (element.isConnected && reach(element, hit) !== "miss") return end();
      isStopping = true;
      tell(inWords(hit));
    }
    event.stopImmediatePropagation();
    // Cancelling the first would leave out the `mousedown` by which the focus is kept from moving.
    if (event.type !== "pointerdown") event.preventDefault();
    clearTimeout(timer);
    timer = setTimeout(end, RELEASE_WAIT);
  }

  for (const type of CLICK_EVENTS) addEventListener(type, check, true);
  guard = { end, stopped: new Promise((resolve) => (tell = resolve)) };
  return true;
}

/** What the guarded press would have reached, if it was stopped. It answers once that arrives. */
function stoppedClick() {
  return guard?.stopped;
}
