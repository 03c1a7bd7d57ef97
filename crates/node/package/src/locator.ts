// Locators, and the ways to make one.

import { type Caller, duration } from "./caller.js";
import { native } from "./native.js";
import type {
  CallOptions,
  ClickOptions,
  Direction,
  Offset,
  PointerOptions,
  Timeout,
} from "./options.js";
import type { Reply, Screenshot } from "./replies.js";

const LABELLED = ["textbox", "combobox", "spinbutton", "slider", "checkbox", "radio"];

/** The selector that takes `text` literally. */
export function literal(text: string): string {
  return native.literal(text);
}

export function selectorOf(target: Locator | string): string {
  return typeof target === "string" ? literal(target) : target.selector;
}

function byName(name: string, exact = false): string {
  return `name${exact ? "=" : ":"}${literal(name)}`;
}

function byRole(role: string, name?: string, exact?: boolean): string {
  return `role:${literal(role)}${name === undefined ? "" : ` ${byName(name, exact)}`}`;
}

/** The ways to make a locator. Text is taken literally by all but `locator`. */
export abstract class Finder {
  /** What `selector` names. */
  abstract locator(selector: string): Locator;

  /** What has this name or visible text. `exact` demands the same case and every word. */
  getByText(text: string, options: { exact?: boolean } = {}): Locator {
    return this.locator(byName(text, options.exact));
  }

  /** What has this role, under any platform's spelling, and this name if one is given. */
  getByRole(role: string, options: { name?: string; exact?: boolean } = {}): Locator {
    return this.locator(byRole(role, options.name, options.exact));
  }

  /** The field, list, slider or box that this label belongs to. */
  getByLabel(label: string, options: { exact?: boolean } = {}): Locator {
    return this.locator(LABELLED.map((role) => byRole(role, label, options.exact)).join(" || "));
  }
}

/** A way to find an element. It is looked for anew by each call. */
export class Locator extends Finder {
  readonly #caller: Caller;
  readonly #inner: string;
  readonly #outer?: string;

  /** Not for users: see `Waypost.locator`. */
  constructor(caller: Caller, inner: string, outer?: string) {
    super();
    this.#caller = caller;
    this.#inner = inner;
    this.#outer = outer;
  }

  /** The selector that it stands for. */
  get selector(): string {
    return this.#outer === undefined ? this.#inner : `(${this.#outer}) >> (${this.#inner})`;
  }

  #and(term: string): Locator {
    return new Locator(this.#caller, `(${this.#inner}) ${term}`, this.#outer);
  }

  #call<T = Reply>(operation: string, fields: object, options?: CallOptions): Promise<T> {
    return this.#caller.call(operation, { selector: this.selector, ...fields }, options);
  }

  /** What `selector` names inside this. */
  locator(selector: string): Locator {
    return new Locator(this.#caller, selector, this.selector);
  }

  /** One match, from 0 in reading order; a negative index counts from the end. */
  nth(index: number): Locator {
    return this.#and(`nth:${Number(index)}`);
  }

  /** The first match. */
  get first(): Locator {
    return this.nth(0);
  }

  /** The last match. */
  get last(): Locator {
    return this.nth(-1);
  }

  /** The matches that have this inside them. */
  filter({ has }: { has: Locator | string }): Locator {
    return this.#and(`has:(${selectorOf(has)})`);
  }

  /** The nearest match to the right of a locator, or of this text. */
  rightOf(other: Locator | string): Locator {
    return this.#and(`rightof:(${selectorOf(other)})`);
  }

  /** The nearest match to the left of a locator, or of this text. */
  leftOf(other: Locator | string): Locator {
    return this.#and(`leftof:(${selectorOf(other)})`);
  }

  /** The nearest match above a locator, or above this text. */
  above(other: Locator | string): Locator {
    return this.#and(`above:(${selectorOf(other)})`);
  }

  /** The nearest match below a locator, or below this text. */
  below(other: Locator | string): Locator {
    return this.#and(`below:(${selectorOf(other)})`);
  }

  /** The match nearest to a locator, or to this text. */
  near(other: Locator | string): Locator {
    return this.#and(`near:(${selectorOf(other)})`);
  }

  /** Looks once for the one match, which is the reply's `element`. */
  find(options?: CallOptions): Promise<Reply> {
    return this.#call("find", {}, options);
  }

  /** Its value, its name, or the text inside it. */
  async text(options?: CallOptions): Promise<string> {
    return (await this.#call("read", {}, options)).text ?? "";
  }

  /** Its cells in `rows`, also those out of view. The `notes` say what was left out. */
  table(options?: CallOptions): Promise<Reply> {
    return this.#call("read", { table: true }, options);
  }

  /** The cloud model's answer about its picture, and any `earlier` one, if the user allows the cloud. */
  async ask(question: string, options?: CallOptions & { earlier?: string }): Promise<string> {
    const fields = { ask: question, earlier: options?.earlier };
    return (await this.#call("read", fields, options)).text ?? "";
  }

  /** A picture of it, which is also written to `path` if that is given. */
  screenshot(path?: string, options?: CallOptions): Promise<Screenshot> {
    return this.#call("screenshot", { path }, options);
  }

  /** The number of matches now. */
  async count(options?: CallOptions): Promise<number> {
    return (await this.#call<{ count: number }>("find_all", {}, options)).count;
  }

  /** A locator for each match now, which goes stale rather than find another element. */
  async all(options?: CallOptions): Promise<Locator[]> {
    const { elements = [] } = await this.#call("find_all", {}, options);
    return elements.map(({ ref }) => new Locator(this.#caller, `@${ref}`));
  }

  /** Waits until it is in this state. */
  waitFor(
    state: "present" | "enabled" | "gone" = "present",
    options?: CallOptions,
  ): Promise<Reply> {
    return this.#call("wait", { state }, options);
  }

  /** Waits until it is unique, visible, stable, enabled and not covered, and clicks it. */
  click(options: ClickOptions & { offset?: Offset } = {}): Promise<Reply> {
    const { button, clickCount: count, modifiers, offset } = options;
    return this.#call("click", { button, count, with: modifiers, offset }, options);
  }

  /** Clicks it twice. */
  dblclick(options?: CallOptions): Promise<Reply> {
    return this.click({ button: "left", ...options, clickCount: 2 });
  }

  /** Runs its own action, also in a closed menu. */
  invoke(options?: CallOptions): Promise<Reply> {
    return this.#call("invoke", {}, options);
  }

  /** Moves the pointer onto it. */
  hover(options?: CallOptions & { offset?: Offset }): Promise<Reply> {
    return this.#call("hover", { offset: options?.offset }, options);
  }

  /** Sets a field, cell or slider, and reads it back. */
  fill(value: string, options?: CallOptions): Promise<Reply> {
    return this.#call("set", { value }, options);
  }

  /** Types key by key, in place of what it holds or at the end of that. */
  type(text: string, options?: CallOptions & { append?: boolean }): Promise<Reply> {
    return this.#call("type", { text, append: options?.append }, options);
  }

  /** Pastes at its caret, or at its end if it lacks the focus. The clipboard is put back. */
  paste(text: string, options?: CallOptions): Promise<Reply> {
    return this.#call("paste", { text }, options);
  }

  /** Gives it the focus, and presses keys. */
  press(keys: string, options?: CallOptions): Promise<Reply> {
    return this.#call("press", { key: keys }, options);
  }

  /** Checks a box, unless it is checked. */
  check(options?: CallOptions): Promise<Reply> {
    return this.fill("true", options);
  }

  /** Clears a box, unless it is clear. */
  uncheck(options?: CallOptions): Promise<Reply> {
    return this.fill("false", options);
  }

  /** Chooses the option with this text from a drop-down list. */
  selectOption(option: string, options?: CallOptions): Promise<Reply> {
    return this.fill(option, options);
  }

  /** Turns the wheel by `amount` notches over it. */
  scroll(
    direction: Direction,
    amount = 3,
    options: PointerOptions & { offset?: Offset } = {},
  ): Promise<Reply> {
    const { modifiers, offset } = options;
    return this.#call("scroll", { direction, amount, with: modifiers, offset }, options);
  }

  /** Scrolls it until a locator, or this text, is in view. That is the reply's `element`. */
  scrollUntil(
    direction: Direction,
    target: Locator | string,
    options?: CallOptions,
  ): Promise<Reply> {
    return this.#call("scroll", { direction, until: selectorOf(target) }, options);
  }

  /** Drags it onto `target`, in the same window. The offsets are of the start and the end. */
  dragTo(
    target: Locator,
    options: PointerOptions & { fromOffset?: Offset; offset?: Offset } = {},
  ): Promise<Reply> {
    const { modifiers, fromOffset, offset } = options;
    const fields = { to: target.selector, with: modifiers, from_offset: fromOffset, offset };
    return this.#call("drag", fields, options);
  }

  /** Drags it this far to the right, and this far down. */
  dragBy(dx: number, dy: number, options?: PointerOptions): Promise<Reply> {
    return this.#call("drag", { offset: [dx, dy], with: options?.modifiers }, options);
  }

  /** Hands it files, as a file field or as a control that opens a file chooser. */
  upload(files: string | readonly string[], options?: CallOptions): Promise<Reply> {
    return this.#call("upload", { files: [files].flat() }, options);
  }

  /** Selects it: a cell, an item, or some words of a text. */
  select(options?: CallOptions): Promise<Reply> {
    return this.#call("select", {}, options);
  }

  /** Boxes it on the screen, for two seconds by default. */
  highlight(label = "ref", options: { duration?: Timeout } = {}): Promise<Reply> {
    return this.#call("highlight", { label, duration: duration(options.duration) });
  }
}
