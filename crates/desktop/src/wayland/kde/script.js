// Runs inside KWin 5.27 or 6, and answers one Waypost process, whose name on the bus is PEER.
// A script cannot be called, so it calls Waypost, and each reply is the next request.

/** Added to a native window's number, to keep it apart from those of X windows. */
const NATIVE = Math.pow(2, 48);
/** A popup that is no taller than this may be a tooltip. */
const ONE_LINE = 40;
const MAXIMIZE_AREA = 2;
const IS_KWIN_6 = workspace.windowList !== undefined;
const ACTIVE = IS_KWIN_6 ? "activeWindow" : "activeClient";

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */

/** @type {(rect: Rect) => Rect} */
const plain = (rect) => ({
  x: Math.round(rect.x),
  y: Math.round(rect.y),
  width: Math.round(rect.width),
  height: Math.round(rect.height),
});

/** @type {(window: any) => number} */
const idOf = (window) =>
  window.windowId || NATIVE + parseInt(String(window.internalId).slice(-13, -1), 16);

/** @type {(window: any) => string} */
function kindOf(window) {
  if (window.dock || window.desktopWindow) return "shell";
  if (window.tooltip || window.dndIcon) return "tooltip";
  if (window.popupWindow) return window.frameGeometry.height > ONE_LINE ? "menu" : "popup";
  if (window.dialog || window.utility || window.toolbar || window.transient) return "dialog";
  return window.normalWindow ? "normal" : "popup";
}

/** @type {(window: any) => boolean} */
function isHidden(window) {
  const isHere = IS_KWIN_6
    ? window.desktops.includes(workspace.currentDesktop)
    : window.desktop === workspace.currentDesktop;
  const isInActivity =
    !window.activities.length || window.activities.includes(workspace.currentActivity);
  return window.minimized || window.hidden || !(window.onAllDesktops || isHere) || !isInActivity;
}

/** @type {(window: any) => object} */
function describe(window) {
  const [frame, buffer] = [window.frameGeometry, window.bufferGeometry];
  // What the app draws is the smaller where KWin adds a title bar, and the larger by its shadow.
  const content = window.clientGeometry || (buffer.height < frame.height ? buffer : frame);
  const room = workspace.clientArea(MAXIMIZE_AREA, window);
  return {
    id: idOf(window),
    x11: Boolean(window.windowId),
    title: window.caption,
    app: String(window.resourceClass),
    pid: window.pid > 0 ? window.pid : null,
    kind: kindOf(window),
    bounds: plain(content),
    frame: plain(frame),
    buffer: plain(buffer),
    owner: window.transientFor ? idOf(window.transientFor) : null,
    active: window.active,
    modal: window.modal,
    hidden: isHidden(window),
    maximized: frame.width === room.width && frame.height === room.height,
  };
}

/** @type {Record<string, (window: any, frame: Rect) => unknown>} */
const COMMANDS = {
  activate: (window) => (workspace[ACTIVE] = window),
  frame: (window, frame) => (window.frameGeometry = plain(frame)),
  minimize: (window) => (window.minimized = true),
  maximize: (window) => window.setMaximize(true, true),
  unmaximize: (window) => window.setMaximize(false, false),
  close: (window) => window.closeWindow(),
};

/** @type {(request: any) => object} */
function answer(request) {
  /** @type {any[]} */
  const windows = Array.from(IS_KWIN_6 ? workspace.windowList() : workspace.clientList());
  const named = windows.find((window) => idOf(window) === request.id);
  if (named) COMMANDS[request.op](named, request);
  const listed = request.op === "windows" ? windows.filter((window) => !window.deleted) : [];
  return {
    windows: listed.sort((a, b) => b.stackingOrder - a.stackingOrder).map(describe),
    pointer: { x: Math.round(workspace.cursorPos.x), y: Math.round(workspace.cursorPos.y) },
    is_kwin_6: IS_KWIN_6,
  };
}

/** @type {(last: object) => void} */
function serve(last) {
  callDBus(
    PEER,
    "/",
    "org.waypost.Script",
    "Next",
    JSON.stringify(last),
    (/** @type {string} */ request) => {
      try {
        serve({ Ok: answer(JSON.parse(request)) });
      } catch (error) {
        serve({ Err: String(error) });
      }
    },
  );
}

serve({});
