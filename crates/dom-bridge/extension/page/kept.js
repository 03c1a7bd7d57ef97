// Keeps the last readings while nothing changes. The driver watches the window's repaints, and says
// by a query's `epoch` that there were none; this file watches what need not repaint.

/** How many different queries have their readings kept. */
const KEPT_READINGS = 3;

/** @type {Map<string, object>} */
const keptReadings = new Map();
let keptState = "";
// It stops at the first mutation, so a page that nobody reads pays nothing.
const mutationWatcher = new MutationObserver(forgetReadings);

function forgetReadings() {
  mutationWatcher.disconnect();
  keptReadings.clear();
}

/** What a script can change with no mutation, and that would be painted only a frame later. */
function stateOfPage() {
  const fields = [...document.querySelectorAll("input,textarea,select")].map((field) => [
    isSecret(field) || Reflect.get(field, "value"),
    Reflect.get(field, "checked"),
  ]);
  const focus = document.activeElement && numberOf(document.activeElement);
  return JSON.stringify([fields, focus, scrollX, scrollY, innerWidth, innerHeight]);
}

/** @param {Query} query @returns {Promise<object>} */
async function readKept(query) {
  if (!query.epoch) return (await read(query)).reading;
  const [key, state] = [JSON.stringify(query), query.epoch + stateOfPage()];
  if (state !== keptState || mutationWatcher.takeRecords().length) forgetReadings();
  const kept = keptReadings.get(key);
  if (kept) return kept;
  const { reading, roots } = await read(query);
  if (keptReadings.size >= KEPT_READINGS) keptReadings.clear();
  // A frame's place in the driver is learnt later, with no mutation.
  const hasNewFrame = reading.nodes.some((node) => node.inset && !node.inset.frame);
  if (!reading.loading && !reading.woke && !hasNewFrame) {
    const all = { attributes: true, characterData: true, childList: true, subtree: true };
    for (const root of roots) mutationWatcher.observe(root, all);
    keptReadings.set(key, reading);
    keptState = state;
  }
  return reading;
}
