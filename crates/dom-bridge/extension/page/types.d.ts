// What the page code and crates/dom-bridge/src/wire.rs say to each other.

/** Left, top, width and height, in the CSS pixels of one frame's viewport. */
type Box = [number, number, number, number];

/** Where an iframe shows its content. */
interface WireInset {
  /** The driver's name for the frame inside, once it has announced itself. */
  frame: string | undefined;
  /** The content box. */
  content: Box;
  /** How CSS transforms and zoom stretch the content. */
  scale: [number, number];
  /** Rotated, mirrored or skewed, so that no box describes it. */
  twisted: boolean;
}

interface WireNode {
  id: number;
  parent?: number;
  role: string;
  name: string;
  value?: string;
  /** The part that is in view, or all of it when none is. */
  rect: Box;
  /** Names of waypost_core::States, joined by "|". */
  states: string;
  attributes: Record<string, string>;
  /** The positions of the CSS selectors that match it. */
  proofs?: number[];
  inset?: WireInset;
}

interface Query {
  texts: string[];
  narrow: boolean;
  css: string[];
  hidden: boolean;
  attributes: boolean;
  limit: number;
  /** Stays the same while the driver knows of no change. Without one, nothing is kept. */
  epoch?: string | null;
}

/** One element of one document. */
interface Target {
  doc: string;
  node: number;
}

/** Caches that hold for one request, during which the page cannot change. */
interface Pass {
  clips: Map<Element, Box>;
  labels: Map<Node, Map<Element, HTMLLabelElement[]>>;
}
