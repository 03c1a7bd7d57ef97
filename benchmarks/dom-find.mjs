// Times a warm DOM find on a page of 5,000 rows beside Playwright's getByRole, in the same tab.
//
//   scripts/desktop node benchmarks/dom-find.mjs [PROGRAM]
//
// Waypost's time is that of a whole run of the program, start-up and handshake included.
// Playwright's is that of one call on an open connection. Exits with 1 if Waypost is slower.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

import { chromium } from "playwright-core";

const [ROWS, WARM_UPS, ROUNDS] = [5000, 3, 21];
const program = process.argv[2] ?? "target/release/waypost";
const run = promisify(execFile);

/** @param {number} row */
const rowHtml = (row) =>
  `<tr><td>Order ${row}</td><td><a href="#${row}">Customer ${row % 97}</a></td>
   <td>${row * 3}.50</td><td><button>Edit order ${row}</button></td></tr>`;

/** Serves `html` on a free port. @param {string} html */
async function serve(html) {
  const server = createServer((_, response) => response.end(html)).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, port: /** @type {import("node:net").AddressInfo} */ (server.address()).port };
}

/** @param {number[]} times */
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1] ?? NaN;

const folder = await mkdtemp(join(tmpdir(), "waypost-dom-"));
const rows = Array.from({ length: ROWS }, (_, row) => rowHtml(row)).join("");
const site = await serve(`<!doctype html><title>Orders</title><table>${rows}</table>`);
const spare = await serve("");
spare.server.close();
const env = { ...process.env, XDG_CONFIG_HOME: folder, WAYPOST_BRIDGE_PORT: String(spare.port) };
await run(program, ["extension", "install", join(folder, "extension")], { env });

const browser = await chromium.launchPersistentContext(join(folder, "profile"), {
  executablePath: (await run("sh", ["-c", "command -v chromium"])).stdout.trim(),
  headless: false,
  viewport: null,
  ignoreDefaultArgs: ["--disable-extensions"],
  args: ["--disable-gpu", "--disable-quic", `--load-extension=${join(folder, "extension")}`],
});
try {
  const page = browser.pages()[0] ?? (await browser.newPage());
  await page.goto(`http://127.0.0.1:${site.port}/`);
  /** Each gives the name or the width of what it found. @type {Record<string, (name: string) => Promise<unknown>>} */
  const finders = {
    waypost: async (name) => {
      const where = ["--window", "Orders", "--via", "dom", "--timeout", "60s", "--json"];
      const { stdout } = await run(program, ["find", `role:button name="${name}"`, ...where], {
        env,
      });
      return JSON.parse(stdout).element.name === name;
    },
    playwright: (name) => page.getByRole("button", { name, exact: true }).boundingBox(),
  };
  /** @type {Record<string, number[]>} */
  const times = {};
  for (let round = -WARM_UPS; round < ROUNDS; round++) {
    const name = `Edit order ${((round + WARM_UPS) * 1237) % ROWS}`;
    for (const [finder, find] of Object.entries(finders)) {
      const start = performance.now();
      if (!(await find(name))) throw new Error(`${finder} did not find ${name}`);
      if (round >= 0) (times[finder] ??= []).push(performance.now() - start);
    }
  }
  const [ours, theirs] = [median(times.waypost ?? []), median(times.playwright ?? [])];
  console.log(`median of ${ROUNDS} interleaved finds among ${ROWS} rows`);
  console.log(`waypost find --via dom  ${ours.toFixed(0)} ms`);
  console.log(`Playwright getByRole    ${theirs.toFixed(0)} ms`);
  console.log(`ratio                   ${(ours / theirs).toFixed(2)}`);
  process.exitCode = ours <= theirs ? 0 : 1;
} finally {
  await browser.close();
  site.server.close();
  await rm(folder, { recursive: true });
}
