// What calls answer. The fields are those of `waypost --json`, and are only ever added to.

/** A place on the screen, in the system's input units. */
export interface Point {
  x: number;
  y: number;
}

/** An area of the screen, in the system's input units. */
export interface Rect extends Point {
  width: number;
  height: number;
}

/** One thing on the screen. `"@" + ref` is a selector for it. */
export interface Element {
  ref: string;
  role: string;
  name: string;
  source: string;
  confidence: number;
  bounds: Rect;
  point: Point;
  value?: string;
  states?: string[];
  icon?: string;
  parent?: string;
  blocked?: boolean;
  moreBelow?: boolean;
}

/** One engine's part in a call. */
export interface Attempt {
  engine: string;
  outcome: string;
  ms: number;
  reason?: string;
  tokens?: number;
}

/** One thing that an action changed. `was` is the earlier name, if that differs. */
export interface Change {
  kind: "added" | "removed" | "changed";
  role: string;
  name: string;
  ref?: string;
  value?: string;
  states?: string[];
  was?: string;
}

/** A top-level window. Its `frame` includes the title bar. */
export interface Window {
  id: number;
  title: string;
  app: string;
  process: string;
  kind: string;
  bounds: Rect;
  frame: Rect;
  active: boolean;
  modal: boolean;
  hidden: boolean;
  maximized?: boolean;
  pid: number | null;
}

/** A part of a window, with how it can be read and why. */
export interface Region {
  surface: string;
  bounds: Rect;
  evidence: string;
}

/** The answer of a call that finds or acts. It has `changes` only if they were asked for. */
export interface Reply {
  route: Attempt[];
  surface?: string;
  effect?: string;
  match?: string;
  element?: Element;
  elements?: Element[];
  text?: string;
  changes?: Change[];
  window?: Window;
  remedy?: string;
  notes?: string[];
  rows?: string[][];
}

/** How each region of a window can be read. */
export interface Classification {
  surface: string;
  window: Window;
  regions: Region[];
  route: Attempt[];
  loading?: boolean;
  truncated?: boolean;
  remedy?: string;
  notes?: string[];
}

/** A window's regions and its elements, each after its parent. */
export interface Snapshot extends Classification {
  elements: Element[];
}

/** A picture. A screen point is the corner of `bounds` plus a pixel over `scale`. */
export interface Screenshot {
  png: Uint8Array;
  bounds: Rect;
  scale: number;
}
