// Relays DevTools commands for `waypost script`, the only thing that attaches the debugger.

/** The debugger's bar moves the page as it comes and goes, so it stays until calls pause this long. */
const LINGER_MS = 15_000;
/** The bar slides in within this time of the attach. */
const BAR_MS = 600;
const CONSOLE_LIMIT = 1000;

/**
 * @typedef {object} Attachment
 * @property {Promise<void>} ready
 * @property {number} busy Commands that have not been answered.
 * @property {ReturnType<typeof setTimeout>} [timer]
 * @property {unknown[]} lines The latest console events.
 * @property {number} count All console events so far.
 */

/** @type {Map<number | undefined, Attachment>} */
const attachments = new Map();

chrome.debugger.onDetach.addListener(({ tabId }) => {
  clearTimeout(attachments.get(tabId)?.timer);
  attachments.delete(tabId);
});

chrome.debugger.onEvent.addListener(({ tabId }, method, params) => {
  const attachment = attachments.get(tabId);
  if (!attachment || method !== "Runtime.consoleAPICalled") return;
  attachment.count += 1;
  if (attachment.lines.push(params) > CONSOLE_LIMIT) attachment.lines.shift();
});

/** @param {number} tabId */
async function attach(tabId) {
  try {
    // An attachment outlives the worker that made it.
    await chrome.debugger.detach({ tabId }).catch(() => {});
    await chrome.debugger.attach({ tabId }, "1.3");
    await new Promise((settled) => setTimeout(settled, BAR_MS));
  } catch (error) {
    attachments.delete(tabId);
    throw error;
  }
}

/** Puts off the detach from a tab, if it is attached. @param {string | undefined} tab */
export function stayAttached(tab) {
  const tabId = Number(tab);
  const attachment = attachments.get(tabId);
  if (!attachment) return;
  clearTimeout(attachment.timer);
  attachment.timer = setTimeout(() => {
    if (attachment.busy) return stayAttached(tab);
    attachments.delete(tabId);
    chrome.debugger.detach({ tabId }).catch(() => {});
  }, LINGER_MS);
}

/** @param {{tab: string, method: string, params: Record<string, unknown>, ms: number}} command */
export async function sendCommand({ tab, method, params, ms }) {
  const tabId = Number(tab);
  const attachment = attachments.get(tabId) ?? {
    ready: attach(tabId),
    busy: 0,
    lines: [],
    count: 0,
  };
  attachments.set(tabId, attachment);
  attachment.busy += 1;
  let timer;
  try {
    await attachment.ready;
    // A promise that never settles must not hold the debugger after its caller has left.
    const abandoned = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new Error("the page did not answer")), ms + LINGER_MS);
    });
    return await Promise.race([chrome.debugger.sendCommand({ tabId }, method, params), abandoned]);
  } finally {
    clearTimeout(timer);
    attachment.busy -= 1;
    stayAttached(tab);
  }
}

/** The console events after the first `since`. @param {{tab: string, since: number | null}} params */
export function consoleOutput({ tab, since }) {
  const { lines, count } = attachments.get(Number(tab)) ?? { lines: [], count: 0 };
  const fresh = count - (since ?? count);
  return { count, events: fresh > 0 ? lines.slice(-fresh) : [] };
}
