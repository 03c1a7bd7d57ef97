// The WebSocket to the bridge. crates/dom-bridge/src/handshake.rs is its other half.

const PROTOCOL = 1;
/** The bridge drops a peer that sends more bytes than this in one message. */
const MESSAGE_LIMIT = 32 * 1024 * 1024;
const RETRY_MS = 1000;
const REFUSED_RETRY_MS = 3000;
const HANDSHAKE_MS = 10_000;
/** The browser stops a worker after 30 s with no message or API call. */
const HEARTBEAT_MS = 20_000;
const IDLE = "Waypost is not running. It connects by itself when a command needs the browser.";

/** @typedef {{port: number, secret: string}} Pairing */
/** @typedef {(method: string, params: unknown) => unknown} Answer */

/** What the popup shows. */
export const status = { connected: false, detail: IDLE };

const encoder = new TextEncoder();

/** @param {ArrayBuffer | Uint8Array} bytes */
function hex(bytes) {
  return [...new Uint8Array(bytes)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {Pairing} pairing @param {string} role @param {string[]} nonces */
async function prove({ secret, port }, role, nonces) {
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), algorithm, false, [
    "sign",
  ]);
  const text = ["waypost", role, port, ...nonces].join(" ");
  return hex(await crypto.subtle.sign("HMAC", key, encoder.encode(text)));
}

/** Read on each try, so that pairing again needs no reload. @returns {Promise<Pairing>} */
async function readPairing() {
  try {
    return await (await fetch("pairing.json", { cache: "no-store" })).json();
  } catch {
    throw new Error("Not paired. Run “waypost extension install DIR” and load that folder.");
  }
}

/** Chromium delays WebSockets by seconds after a few failures, but not fetches. @param {number} port */
async function isListening(port) {
  const signal = AbortSignal.timeout(HANDSHAKE_MS);
  const knock = fetch(`http://127.0.0.1:${port}/`, { method: "HEAD", credentials: "omit", signal });
  return knock.then(Boolean, () => false);
}

/** @param {WebSocket} socket @returns {Promise<any>} */
function nextMessage(socket) {
  return new Promise((resolve, reject) => {
    socket.onmessage = (event) => resolve(event.data);
    socket.onclose = (event) => reject(new Error(event.reason || "The port is not Waypost's."));
  }).then((text) => JSON.parse(text));
}

/** @param {WebSocket} socket @param {Pairing} pairing */
async function shakeHands(socket, pairing) {
  const greeting = await nextMessage(socket);
  const nonce = hex(crypto.getRandomValues(new Uint8Array(32)));
  const nonces = [greeting.nonce, nonce];
  const [proof, expected] = await Promise.all([
    prove(pairing, "browser", nonces),
    prove(pairing, "bridge", nonces),
  ]);
  socket.send(JSON.stringify({ protocol: PROTOCOL, role: "browser", nonce, proof }));
  if ((await nextMessage(socket)).proof !== expected) {
    throw new Error("The program on the port does not know the pairing secret.");
  }
}

/** @param {string} text @param {Answer} answer @returns {Promise<string>} */
async function reply(text, answer) {
  const { id, method, params } = JSON.parse(text);
  try {
    const message = JSON.stringify({ id, result: (await answer(method, params)) ?? null });
    if (message.length * 3 < MESSAGE_LIMIT || encoder.encode(message).length < MESSAGE_LIMIT) {
      return message;
    }
    throw new Error("the answer is over the limit of 32 MiB");
  } catch (error) {
    return JSON.stringify({ id, error: { message: messageOf(error) } });
  }
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Serves one connection until it ends. @param {Pairing} pairing @param {Answer} answer */
async function serve(pairing, answer) {
  const socket = new WebSocket(`ws://127.0.0.1:${pairing.port}/`);
  const impatience = setTimeout(() => socket.close(), HANDSHAKE_MS);
  let heartbeat;
  try {
    await shakeHands(socket, pairing);
    clearTimeout(impatience);
    heartbeat = setInterval(() => socket.send("{}"), HEARTBEAT_MS);
    Object.assign(status, { connected: true, detail: `Waypost is on port ${pairing.port}.` });
    socket.onmessage = async (event) => socket.send(await reply(event.data, answer));
    await new Promise((closed) => (socket.onclose = closed));
  } finally {
    clearInterval(heartbeat);
    socket.close();
  }
}

/** Connects whenever the bridge is up, for as long as the worker lives. @param {Answer} answer */
export async function keepConnected(answer) {
  for (;;) {
    let detail = IDLE;
    try {
      // Any API call keeps the worker alive, so that a new bridge is found within a second.
      await chrome.runtime.getPlatformInfo();
      const pairing = await readPairing();
      if (await isListening(pairing.port)) await serve(pairing, answer);
    } catch (error) {
      detail = messageOf(error);
    }
    Object.assign(status, { connected: false, detail });
    await new Promise((retry) => setTimeout(retry, detail === IDLE ? RETRY_MS : REFUSED_RETRY_MS));
  }
}
