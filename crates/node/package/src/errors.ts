// An error for each code, all under `WaypostError`.

import type { Attempt, Element } from "./replies.js";

/** A failed call, with the rival or nearest `candidates` and the `route` that was tried. */
export class WaypostError extends Error {
  override readonly name = this.constructor.name;
  readonly code: string = "error";
  candidates: Element[] = [];
  route: Attempt[] = [];
  /** The selector that matched several elements, in an `AmbiguousError`. */
  selector?: string;
}

/** Nothing matches, or no such window exists. */
export class NotFoundError extends WaypostError {
  override readonly code = "not_found";
}

/** Several things match, or the reading is a close call. */
export class AmbiguousError extends WaypostError {
  override readonly code = "ambiguous";
}

/** The element is disabled. */
export class DisabledError extends WaypostError {
  override readonly code = "disabled";
}

/** Something else would receive the input. */
export class CoveredError extends WaypostError {
  override readonly code = "covered";
}

/** The ref no longer names the element that it named. */
export class StaleRefError extends WaypostError {
  override readonly code = "stale_ref";
}

/** The system refuses access; the message holds the remedy. */
export class PermissionDeniedError extends WaypostError {
  override readonly code = "permission_denied";
}

/** The app does not answer. */
export class UnresponsiveError extends WaypostError {
  override readonly code = "unresponsive";
}

/** The call's deadline passed. */
export class TimedOutError extends WaypostError {
  override readonly code = "timeout";
}

/** The engine is not installed, connected or allowed. */
export class EngineUnavailableError extends WaypostError {
  override readonly code = "engine_unavailable";
}

/** The engine ran and failed. */
export class EngineFailedError extends WaypostError {
  override readonly code = "engine_failed";
}

/** A page script threw. */
export class ScriptError extends WaypostError {
  override readonly code = "script_error";
}

/** The selector does not parse. */
export class InvalidSelectorError extends WaypostError {
  override readonly code = "invalid_selector";
}

/** An argument, file or setting is wrong. */
export class InvalidInputError extends WaypostError {
  override readonly code = "invalid_input";
}

/** The platform or element cannot do this. */
export class UnsupportedError extends WaypostError {
  override readonly code = "unsupported";
}

const BY_CODE: Record<string, typeof WaypostError | undefined> = {
  not_found: NotFoundError,
  ambiguous: AmbiguousError,
  disabled: DisabledError,
  covered: CoveredError,
  stale_ref: StaleRefError,
  permission_denied: PermissionDeniedError,
  unresponsive: UnresponsiveError,
  timeout: TimedOutError,
  engine_unavailable: EngineUnavailableError,
  engine_failed: EngineFailedError,
  script_error: ScriptError,
  invalid_selector: InvalidSelectorError,
  invalid_input: InvalidInputError,
  unsupported: UnsupportedError,
};

/** A reply that is an error. */
export interface Failed {
  error: { code: string; message: string; candidates: Element[]; selector?: string };
  route: Attempt[];
}

/** The error for a reply that is one. */
export function errorOf({ error: { code, message, ...details }, route }: Failed): WaypostError {
  return Object.assign(new (BY_CODE[code] ?? WaypostError)(message), { code, route }, details);
}
