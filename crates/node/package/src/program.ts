#!/usr/bin/env node
// The `waypost` command: runs the package's own program.

import { spawn } from "node:child_process";
import { constants } from "node:os";

import { programPath } from "./files.js";

const program = spawn(programPath, process.argv.slice(2), { stdio: "inherit" });
// The program lets go of what it holds before it ends, so it gets each signal and is waited for.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => program.kill(signal));
}
program.on("exit", (status, signal) => {
  process.exitCode = status ?? 128 + (signal ? constants.signals[signal] : 0);
});
