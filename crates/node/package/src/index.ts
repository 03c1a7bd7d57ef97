/**
 * Finds and drives anything in a window: through its accessibility tree, its DOM or its pixels.
 *
 *     const editor = new Waypost().window("Editor");
 *     await editor.getByLabel("Title").fill("Quarterly report");
 *     await editor.getByText("Export").click();
 *
 * @module
 */

export { Computer, type Outcome, type Vendor } from "./computer.js";
export {
  AmbiguousError,
  CoveredError,
  DisabledError,
  EngineFailedError,
  EngineUnavailableError,
  InvalidInputError,
  InvalidSelectorError,
  NotFoundError,
  PermissionDeniedError,
  ScriptError,
  StaleRefError,
  TimedOutError,
  UnresponsiveError,
  UnsupportedError,
  WaypostError,
} from "./errors.js";
export { Locator, literal } from "./locator.js";
export type * from "./options.js";
export type * from "./replies.js";
export { Waypost } from "./waypost.js";
