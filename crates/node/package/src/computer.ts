// Adapters that carry out the computer-use actions of Anthropic's, OpenAI's and Google's models.

import type { Caller } from "./caller.js";
import { type Failed, type WaypostError, errorOf } from "./errors.js";
import { type NativeComputer, checked, finish } from "./native.js";
import type { Reply, Screenshot } from "./replies.js";

export type Vendor = "anthropic" | "openai" | "gemini";

/** What came of one of the model's calls. */
export interface Outcome<Result> {
  /** What goes back to the model, in its vendor's form, with a new screenshot. */
  result: Result;
  /** What was under each point and what changed, or the error. */
  text: string;
  /** The reply of each action that was done. */
  replies: Reply[];
  /** Why the next action was not done. The model has been told, so this is not thrown. */
  error?: WaypostError;
  png: Uint8Array;
}

type Step = (Reply & { ok: true }) | (Failed & { ok: false });

const living = new Set<WeakRef<NativeComputer>>();
const collected = new FinalizationRegistry<WeakRef<NativeComputer>>((it) => living.delete(it));
process.on("exit", () => living.forEach((computer) => computer.deref()?.release()));

/** One model's hands and eyes. */
export class Computer {
  readonly #native: NativeComputer;

  /** Not for users: see `Waypost.computer`. */
  constructor({ router, defaults }: Caller, vendor: Vendor) {
    this.#native = checked(() => router.computer(vendor, JSON.stringify(defaults)));
    const reference = new WeakRef(this.#native);
    living.add(reference);
    collected.register(this.#native, reference);
  }

  /** The entry for a request's `tools`. It is `any`, so that it fits each SDK's own type. */
  get tool(): any {
    return JSON.parse(this.#native.tool());
  }

  /** The picture that the model's next points are in. Each result has a new one. */
  screenshot(): Promise<Screenshot> {
    return finish((canceller) => this.#native.run(null, false, canceller));
  }

  /**
   * Carries out a `tool_use` block, a `computer_call` item or a `FunctionCall`. One that its vendor
   * marks as unsafe throws `PermissionDeniedError`, unless a person has `confirmed` it.
   */
  async run<Result = any>(
    call: object,
    { confirmed = false, signal }: { confirmed?: boolean; signal?: AbortSignal } = {},
  ): Promise<Outcome<Result>> {
    const { result, text, png, replies } = await finish<
      Omit<Outcome<Result>, "replies"> & { replies: Step[] }
    >((canceller) => this.#native.run(JSON.stringify(call), confirmed, canceller), signal);
    const [error] = replies.flatMap((step) => (step.ok ? [] : [errorOf(step)]));
    return { result, text, png, error, replies: replies.filter((step) => step.ok) };
  }

  /** Lets go of the button and the keys that the model has left down. */
  close(): void {
    this.#native.release();
  }
}
