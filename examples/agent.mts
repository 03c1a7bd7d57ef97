// An agent's loop over MCP: look once, then act and hear what changed.
//
// `npm install @modelcontextprotocol/sdk`, then `node agent.mts TITLE` (Node 22.18 or later).
// You play the model, with lines such as `click Save` and `type Email = ada@example.org`. To use a
// real one, give it `client.listTools()` and call it in `decide`.

import { createInterface } from "node:readline";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

type Call = { name: string; arguments: Record<string, string> };

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function decide(observation: string): Promise<Call | undefined> {
  console.log(observation);
  const line: string = (await lines.next()).value ?? "";
  const [, verb, selector, text = ""] = /^(\w+) (.+?)(?: = (.*))?$/.exec(line) ?? [];
  if (!selector) return undefined;
  return verb === "type"
    ? { name: "type_into_element", arguments: { selector, text } }
    : { name: "click_element", arguments: { selector } };
}

const title = process.argv[2];
const args = title ? ["mcp", "--window", title] : ["mcp"];
// The client passes on few variables by itself, and Waypost needs those of the desktop.
const env = process.env as Record<string, string>;
const client = new Client({ name: "agent", version: "1" });
await client.connect(new StdioClientTransport({ command: "waypost", args, env }));

let call: Call | undefined = { name: "get_window_tree", arguments: {} };
while (call) {
  // An error lists the candidates, so the model can correct itself.
  const [first] = CallToolResultSchema.parse(await client.callTool(call)).content;
  call = await decide(first?.type === "text" ? first.text : "");
}
await client.close();
process.exit();
