// Lists tabs, and runs the page code in their frames. None of this needs the debugger.

/** @type {Promise<string[]> | undefined} */
let pageFiles;

/** The tab that each window shows, with the window's place. */
export async function listTabs() {
  const windows = await chrome.windows.getAll({ populate: true });
  const shown = windows.flatMap((window) => {
    const tab = window.tabs?.find(({ active }) => active);
    return tab?.id === undefined ? [] : [{ window, tab, id: tab.id }];
  });
  // Without the "tabs" permission, only this list names the browser's own pages. It attaches nothing.
  const targets = shown.every(({ tab }) => tab.url) ? [] : await chrome.debugger.getTargets();
  return Promise.all(
    shown.map(async ({ window, tab, id }) => {
      const { title, url } = tab.url ? tab : (targets.find(({ tabId }) => tabId === id) ?? tab);
      return {
        id: String(id),
        title,
        url,
        window: [window.left, window.top, window.width, window.height].map((side) => side ?? 0),
        focused: window.focused,
        zoom: await chrome.tabs.getZoom(id).catch(() => 1),
      };
    }),
  );
}

/** Runs in the page. @param {unknown} request @returns {Promise<string> | boolean} */
function enter(request) {
  const serve = Reflect.get(globalThis, Symbol.for("waypost.page.1"));
  return serve && request ? serve(request) : Boolean(serve);
}

/** @param {chrome.scripting.InjectionTarget} target @param {unknown} request */
function visit(target, request) {
  return chrome.scripting.executeScript({
    target,
    func: enter,
    args: [request],
    injectImmediately: true,
  });
}

/** @param {number} tabId @param {number} frameId */
async function install(tabId, frameId) {
  pageFiles ??= fetch("page/files.json").then((response) => response.json());
  const files = (await pageFiles).map((name) => `page/${name}.js`);
  const target = { tabId, frameIds: [frameId] };
  await chrome.scripting.executeScript({ target, files, injectImmediately: true });
}

/** Installs the page code in every frame of a tab, and names them. @param {{tab: string}} params */
export async function listFrames({ tab }) {
  const tabId = Number(tab);
  const frames = await visit({ tabId, allFrames: true }, null);
  const bare = frames.filter(({ result }) => !result);
  await Promise.allSettled(bare.map(({ frameId }) => install(tabId, frameId)));
  return frames.map(({ frameId }) => String(frameId));
}

/** @param {{tab: string, frame: string | null, request: unknown}} params */
export async function callFrame({ tab, frame, request }) {
  const [tabId, frameId] = [Number(tab), Number(frame)];
  const call = async () => (await visit({ tabId, frameIds: [frameId] }, request))[0]?.result;
  let result = await call();
  if (result === false) {
    await install(tabId, frameId);
    result = await call();
  }
  if (typeof result !== "string") throw new Error("the page navigated or closed");
  return result;
}
