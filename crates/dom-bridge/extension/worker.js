// Connects to Waypost's bridge and answers its requests.

import { consoleOutput, sendCommand, stayAttached } from "./debugging.js";
import { keepConnected, status } from "./link.js";
import { callFrame, listFrames, listTabs } from "./tabs.js";

/** @type {Record<string, ((params: any) => unknown) | undefined>} */
const METHODS = {
  call: callFrame,
  console: consoleOutput,
  debug: sendCommand,
  frames: listFrames,
  tabs: listTabs,
};

/** @param {string} method @param {any} params */
function answer(method, params) {
  const handler = METHODS[method];
  if (!handler) throw new Error(`unknown method ${method}`);
  stayAttached(params?.tab);
  return handler(params);
}

// The browser starts a stopped worker again for these events, and that runs this file.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
void chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });

chrome.runtime.onMessage.addListener((_message, _sender, respond) => respond(status));
void keepConnected(answer);
