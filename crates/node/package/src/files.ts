// Where the package keeps what was built for this system.

import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const system = `${process.platform}-${process.arch}`;

function nativeFile(name: string): string {
  const path = fileURLToPath(new URL(`../native/${system}/${name}`, import.meta.url));
  if (!existsSync(path)) throw new Error(`this copy of waypost was not built for ${system}`);
  return path;
}

export const addonPath = nativeFile("waypost.node");
export const programPath = nativeFile(process.platform === "win32" ? "waypost.exe" : "waypost");
