// The native half, crates/node/src/lib.rs, and the waiting for its calls.

import { createRequire } from "node:module";

import { InvalidInputError, errorOf } from "./errors.js";
import { addonPath, programPath } from "./files.js";

interface Canceller {
  cancel(): void;
}

type Answer = Promise<{ json: string; png?: Uint8Array } | null>;

export interface NativeComputer {
  tool(): string;
  run(call: string | null, confirmed: boolean, canceller: Canceller): Answer;
  release(): void;
}

export interface Router {
  onFile(path: string, isRecording: boolean): Router;
  computer(vendor: string, common: string): NativeComputer;
  call(name: string, fields: string, canceller: Canceller): Answer;
}

export const native: {
  Canceller: new () => Canceller;
  Router: new (settings: string, changes: boolean) => Router;
  declareProgram(path: string): void;
  literal(text: string): string;
} = createRequire(import.meta.url)(addonPath);

native.declareProgram(programPath);

/** What `make` gives, with a refusal of its arguments as an error of ours. */
export function checked<T>(make: () => T): T {
  try {
    return make();
  } catch (error) {
    throw new InvalidInputError(error instanceof Error ? error.message : String(error));
  }
}

/** The reply of the call that `start` starts; an error is thrown. */
export async function finish<T>(
  start: (canceller: Canceller) => Answer,
  signal?: AbortSignal,
): Promise<T> {
  signal?.throwIfAborted();
  const canceller = new native.Canceller();
  const cancel = () => canceller.cancel();
  signal?.addEventListener("abort", cancel);
  const answer = await start(canceller).finally(() => signal?.removeEventListener("abort", cancel));
  if (!answer) throw signal?.reason;
  const { ok, ...reply } = JSON.parse(answer.json);
  if (!ok) throw errorOf(reply);
  for (const element of reply.elements ?? []) {
    if (element.more_below) element.moreBelow = true;
    delete element.more_below;
  }
  return answer.png ? { ...reply, png: answer.png } : reply;
}
