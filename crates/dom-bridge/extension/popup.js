// Shows whether the extension is connected to Waypost.

const REFRESH_MS = 500;

async function refresh() {
  /** @type {typeof import("./link.js").status} */
  const { connected, detail } = await chrome.runtime.sendMessage("status");
  const [heading, paragraph] = [document.querySelector("h1"), document.querySelector("p")];
  if (!heading || !paragraph) return;
  const title = connected ? "Connected" : "Not connected";
  heading.classList.toggle("connected", connected);
  if (heading.textContent !== title) heading.textContent = title;
  if (paragraph.textContent !== detail) paragraph.textContent = detail;
}

void refresh();
setInterval(refresh, REFRESH_MS);
