// The router.

import { Caller, duration } from "./caller.js";
import { Computer, type Vendor } from "./computer.js";
import { InvalidInputError } from "./errors.js";
import { Finder, Locator, selectorOf } from "./locator.js";
import { checked, native } from "./native.js";
import type {
  CallOptions,
  ClickOptions,
  Direction,
  Engine,
  Pair,
  PointerOptions,
  SnapshotOptions,
  Timeout,
  WaypostOptions,
} from "./options.js";
import type { Classification, Reply, Screenshot, Snapshot, Window } from "./replies.js";

const INCLUDE: Record<string, string | undefined> = { dom: "browser_dom", gemini: "gemini_vision" };
const NO_WINDOW = { window: undefined, window_id: undefined, process: undefined };

/** The router, aimed at the active window until it is told otherwise. */
export class Waypost extends Finder {
  readonly #caller: Caller;

  /** A router with the user's settings. */
  constructor(options: WaypostOptions | Caller = {}) {
    super();
    if (options instanceof Caller) {
      this.#caller = options;
      return;
    }
    const { timeout, via, changes = false, patience, settings = {} } = options;
    this.#caller = new Caller(
      checked(() => new native.Router(JSON.stringify(settings), changes)),
      { timeout: duration(timeout), vision_type: via, patience: duration(patience) },
    );
  }

  /** The same router, aimed at a window: by a part of its title, its app or its process. */
  window(window?: string | Window, { app, pid }: { app?: string; pid?: number } = {}): Waypost {
    if (app !== undefined && pid !== undefined)
      throw new InvalidInputError("give app or pid, not both");
    const named = typeof window === "object" ? { window_id: window.id } : { window };
    return new Waypost(this.#caller.with({ ...NO_WINDOW, ...named, process: app ?? pid }));
  }

  /** The same router, aimed at an image file in place of the screen. */
  image(path: string): Waypost {
    return new Waypost(this.#caller.with(NO_WINDOW, this.#caller.router.onFile(path, false)));
  }

  /** The same router, aimed at a file from `waypost snapshot --save`. */
  recording(path: string): Waypost {
    return new Waypost(this.#caller.with(NO_WINDOW, this.#caller.router.onFile(path, true)));
  }

  /** The same router, with one engine as the only source of candidates. */
  via(engine: Engine): Waypost {
    return new Waypost(this.#caller.with({ vision_type: engine }));
  }

  /** What `selector` names. */
  locator(selector: string): Locator {
    return new Locator(this.#caller, selector);
  }

  /** An adapter for this vendor's computer-use actions, on this window or the whole screen. */
  computer(vendor: Vendor): Computer {
    return new Computer(this.#caller, vendor);
  }

  /** The windows, topmost first. */
  async windows(): Promise<Window[]> {
    return (await this.#caller.call<{ windows: Window[] }>("windows", {})).windows;
  }

  /** How each region of the window can be read, and why. */
  classify(options?: CallOptions): Promise<Classification> {
    return this.#caller.call("classify", {}, options);
  }

  /** What the window shows. */
  snapshot(options: SnapshotOptions = {}): Promise<Snapshot> {
    const { include = [], selector, interactive, annotate, save } = options;
    const engines = Object.fromEntries(include.map((it) => [`include_${INCLUDE[it] ?? it}`, true]));
    return this.#caller.call(
      "snapshot",
      { selector, interactive, annotate, save, ...engines },
      options,
    );
  }

  /** A picture of the window or the whole `screen`, also written to `path` if that is given. */
  screenshot(path?: string, options?: CallOptions & { screen?: boolean }): Promise<Screenshot> {
    return this.#caller.call("screenshot", { path, screen: options?.screen }, options);
  }

  /**
   * Starts an app, or opens a file or address. The reply's `window` is its window. `cdp` is a
   * debugging port to open (0: any), through which an Electron app's DOM is read.
   */
  open(
    program: string,
    args: readonly string[] = [],
    options?: CallOptions & { cdp?: number },
  ): Promise<Reply> {
    const fields = { app_name: program, arguments: args, cdp: options?.cdp };
    return this.#caller.with(NO_WINDOW).call("open", fields, options);
  }

  /** Opens each menu along a path such as "File > Export", and clicks its last item. */
  menu(path: string, options?: CallOptions): Promise<Reply> {
    return this.#caller.call("menu", { path }, options);
  }

  /** Takes the browser's tab to an address, or "back", "forward" or "reload". */
  navigate(url: string, options?: CallOptions): Promise<Reply> {
    return this.#caller.call("navigate", { url }, options);
  }

  /** Raises the window, and gives it the keyboard. */
  focus(options?: CallOptions): Promise<Reply> {
    return this.#caller.call("window", { action: "focus" }, options);
  }

  /** Puts the top left corner of the window's frame there. */
  move(x: number, y: number, options?: CallOptions): Promise<Reply> {
    return this.#caller.call("window", { action: "move", to: [x, y] }, options);
  }

  /** Gives the window's frame this size, or the nearest that it allows. */
  resize(width: number, height: number, options?: CallOptions): Promise<Reply> {
    return this.#caller.call("window", { action: "resize", to: [width, height] }, options);
  }

  /** Minimises the window. */
  minimize(options?: CallOptions): Promise<Reply> {
    return this.#caller.call("window", { action: "minimize" }, options);
  }

  /** Maximises the window. */
  maximize(options?: CallOptions): Promise<Reply> {
    return this.#caller.call("window", { action: "maximize" }, options);
  }

  /** Brings the window back from being minimised or maximised. */
  restore(options?: CallOptions): Promise<Reply> {
    return this.#caller.call("window", { action: "restore" }, options);
  }

  /** Closes the window as its own button would, so that the app may ask first. */
  closeWindow(options?: CallOptions): Promise<Reply> {
    return this.#caller.call("window", { action: "close" }, options);
  }

  /** Presses keys in the window: "ctrl+s", "Enter", or several with spaces between. */
  press(keys: string, options?: CallOptions): Promise<Reply> {
    return this.#caller.call("press", { key: keys }, options);
  }

  /** The clipboard's text, which is empty if there is none. */
  async clipboard(options?: CallOptions): Promise<string> {
    return (await this.#caller.call("clipboard", { action: "get" }, options)).text ?? "";
  }

  /** Puts `text` on the clipboard, where it stays after this program has ended. */
  setClipboard(text: string, options?: CallOptions): Promise<Reply> {
    return this.#caller.call("clipboard", { action: "set", text }, options);
  }

  /** Clicks a point of the screen. */
  clickAt(x: number, y: number, options: ClickOptions = {}): Promise<Reply> {
    const { button, clickCount: count, modifiers } = options;
    return this.#caller.call("click", { x, y, button, count, with: modifiers }, options);
  }

  /** Moves the pointer to a point of the screen. */
  hoverAt(x: number, y: number, options?: CallOptions): Promise<Reply> {
    return this.#caller.call("hover", { x, y }, options);
  }

  /** Drags along two or more points of the screen. */
  async drag(path: readonly Pair[], options?: PointerOptions): Promise<Reply> {
    const [from, ...through] = path;
    const to = through.pop();
    if (!from || !to) throw new InvalidInputError("a drag needs two points or more");
    const ends = { x: from[0], y: from[1], to_x: to[0], to_y: to[1] };
    return this.#caller.call("drag", { ...ends, through, with: options?.modifiers }, options);
  }

  /** Turns the wheel by `amount` notches over the middle of the window, or `at` a point. */
  scroll(
    direction: Direction,
    amount = 3,
    options: PointerOptions & { at?: Pair } = {},
  ): Promise<Reply> {
    const [x, y] = options.at ?? [];
    return this.#caller.call(
      "scroll",
      { direction, amount, x, y, with: options.modifiers },
      options,
    );
  }

  /** Scrolls the middle of the window until a locator, or this text, is in view. */
  scrollUntil(
    direction: Direction,
    target: Locator | string,
    options?: CallOptions,
  ): Promise<Reply> {
    return this.#caller.call("scroll", { direction, until: selectorOf(target) }, options);
  }

  /** Runs JavaScript in the window's page, where it sees `args`, and gives its result. */
  async evaluate<T = unknown>(
    script: string,
    args: unknown = null,
    options?: CallOptions,
  ): Promise<T> {
    const fields = { script, args: JSON.stringify(args) };
    return (await this.#caller.call<{ result: T }>("script", fields, options)).result;
  }

  /** Boxes every element on the screen. `label` is "none", or any of "ref,role,name". */
  showOverlay(label = "ref", options: { duration?: Timeout } = {}): Promise<Reply> {
    return this.#caller.call("overlay", { label, duration: duration(options.duration) });
  }

  /** Takes the boxes off the screen. */
  hideOverlay(): Promise<Reply> {
    return this.#caller.call("hide", {});
  }
}
