// The one way in. The files of this folder run in each frame, in the order of page/files.json.

/** Whether elements were added since the DevTools protocol last looked for closed roots. */
let rootsUnknown = true;
const rootWatcher = new MutationObserver(() => {
  rootsUnknown = true;
  rootWatcher.disconnect();
});
/** @type {Set<WeakRef<Node>>} */
const watchedRoots = new Set([new WeakRef(document)]);

/** Says whether closed roots must be looked for, and takes it that they now will be. */
function needsRoots() {
  const needed = rootsUnknown;
  rootsUnknown = false;
  for (const reference of watchedRoots) {
    const root = reference.deref();
    if (root) rootWatcher.observe(root, { childList: true, subtree: true });
    else watchedRoots.delete(reference);
  }
  return needed;
}

/** @param {ShadowRoot} root */
function adoptRoot(root) {
  if (adoptedRoots.has(root.host)) return;
  adoptedRoots.set(root.host, root);
  watchedRoots.add(new WeakRef(root));
  forgetReadings();
}

/** Leaves the page once the answer is on its way. @param {{to: string}} request */
function go({ to }) {
  setTimeout(() => {
    if (to === "reload") location.reload();
    else if (to === "back" || to === "forward") history[to]();
    else location.assign(to);
  });
}

/** @type {Record<string, ((request: any) => unknown) | undefined>} */
const OPERATIONS = {
  act,
  adopt: ({ root }) => adoptRoot(root),
  aim,
  announce,
  begin_pairing: beginPairing,
  cells: tableCells,
  frame: nextFrame,
  go,
  guard: guardClick,
  has_focus: hasFocus,
  inspect: (target) => ({ ...inspect(target), view: view() }),
  learn: learnFrames,
  needs_roots: needsRoots,
  painted,
  pointer: () => pointer,
  read: async (query) => ({ ...(await readKept(query)), view: view() }),
  remember: rememberOrigin,
  scroll: scrollToMiddle,
  set_files: setFiles,
  stopped: stoppedClick,
  text: textInside,
  visit: () => ({
    url: location.href,
    document: DOCUMENT_TOKEN,
    loading: document.readyState !== "complete",
  }),
};

/** @param {{op: string}} request @returns {Promise<string>} */
async function serve(request) {
  try {
    const operation = OPERATIONS[request.op];
    if (!operation) throw new Error(`unknown operation ${request.op}`);
    return JSON.stringify({ result: (await operation(request)) ?? null });
  } catch (error) {
    const code = error instanceof Refusal ? error.code : "engine_failed";
    const message = error instanceof Error ? error.message : String(error);
    return JSON.stringify({ error: { code, message } });
  }
}

Reflect.defineProperty(globalThis, Symbol.for("waypost.page.1"), { value: serve });
