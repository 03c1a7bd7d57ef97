// What calls take.

/** Milliseconds, as in Playwright, or text such as "1.5s". */
export type Timeout = number | string;
export type Engine = "auto" | "tree" | "dom" | "ocr" | "omniparser" | "gemini";
export type Button = "left" | "middle" | "right";
export type Direction = "up" | "down" | "left" | "right";
/** Keys to hold down: "ctrl,shift" or ["ctrl", "shift"]. */
export type Keys = string | readonly string[];
export type Pair = readonly [number, number];
/** A place on an element: [dx, dy] from its middle, or percentages such as ["10%", "50%"]. */
export type Offset = Pair | readonly [string, string];

/** What every call takes. */
export interface CallOptions {
  timeout?: Timeout;
  /** Cancels the call, which then leaves no key or button held. */
  signal?: AbortSignal;
}

export interface PointerOptions extends CallOptions {
  modifiers?: Keys;
}

export interface ClickOptions extends PointerOptions {
  button?: Button;
  clickCount?: number;
}

export interface WaypostOptions {
  timeout?: Timeout;
  via?: Engine;
  /** Whether each action's reply lists what it changed, at the cost of extra looks. */
  changes?: boolean;
  /** A call stops waiting once the window has been quiet for this long. */
  patience?: Timeout;
  /** Those of the settings file, and `gemini_key` and `openai_key`. */
  settings?: Record<string, string>;
}

export interface SnapshotOptions extends CallOptions {
  /** Engines to run on the whole window too. */
  include?: readonly Engine[];
  /** Only this element's inside. */
  selector?: string;
  /** Only what can be acted on. */
  interactive?: boolean;
  /** A file for a picture with every element boxed. */
  annotate?: string;
  /** A file for a recording. */
  save?: string;
}
