// Calls operations by name, with one router's window, engine and timeout.

import { type Router, finish } from "./native.js";
import type { CallOptions, Timeout } from "./options.js";
import type { Reply } from "./replies.js";

type Fields = Record<string, unknown>;

export function duration(timeout: Timeout | undefined): string | undefined {
  return typeof timeout === "number" ? String(Math.ceil(timeout)) : timeout;
}

export class Caller {
  constructor(
    readonly router: Router,
    readonly defaults: Fields,
  ) {}

  with(defaults: Fields, router = this.router): Caller {
    return new Caller(router, { ...this.defaults, ...defaults });
  }

  call<T = Reply>(operation: string, fields: Fields, options: CallOptions = {}): Promise<T> {
    const timeout = duration(options.timeout) ?? this.defaults.timeout;
    const text = JSON.stringify({ ...this.defaults, ...fields, timeout });
    return finish((canceller) => this.router.call(operation, text, canceller), options.signal);
  }
}
