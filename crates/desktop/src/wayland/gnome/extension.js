// Lets Waypost list, arrange, capture and drive windows. `waypost setup wayland` writes this file,
// between the imports and exports that this version of GNOME Shell wants.

/** Raised when a request or an answer changes, so that the program can ask for a new set-up. */
const PROTOCOL = 1;
const INTERFACE = `<node><interface name="org.waypost.Shell">
  <method name="Ask"><arg type="s" direction="in"/><arg type="s" direction="out"/></method>
  <method name="Capture"><arg type="ai" direction="in"/><arg type="ay" direction="out"/></method>
</interface></node>`;
/** Added to Mutter's number for a native window, to keep it apart from those of X windows. */
const NATIVE = 2 ** 40;
/** The id of the Shell's own panels and dialogs. */
const SHELL = NATIVE - 1;
/** A popup that is no taller than this may be a tooltip. */
const ONE_LINE = 40;
const BOTH_WAYS = 3;

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */

/** @type {(rect: Rect) => Rect} */
const plain = ({ x, y, width, height }) => ({ x, y, width, height });

/** @type {(window: any) => boolean} */
const isX11 = (window) => window.get_client_type() === Meta.WindowClientType.X11;

/** @type {(window: any) => number} */
const idOf = (window) =>
  (isX11(window) && parseInt(window.get_description(), 16)) || NATIVE + window.get_id();

/** @type {(window: any, scale: number) => string} */
function kindOf(window, scale) {
  const [type, types] = [window.get_window_type(), Meta.WindowType];
  if ([types.DESKTOP, types.DOCK].includes(type)) return "shell";
  if ([types.TOOLTIP, types.DND].includes(type)) return "tooltip";
  if ([types.DROPDOWN_MENU, types.POPUP_MENU, types.COMBO].includes(type)) {
    return window.get_frame_rect().height > ONE_LINE * scale ? "menu" : "popup";
  }
  if (window.is_override_redirect()) return "popup";
  return type === types.NORMAL && !window.get_transient_for() ? "normal" : "dialog";
}

/** @type {(actor: any) => object} */
function describe(actor) {
  const window = actor.meta_window;
  const [frame, owner] = [window.get_frame_rect(), window.get_transient_for()];
  // Where the stage is not scaled, its units are the monitor's own pixels.
  const monitorScale = global.display.get_monitor_scale(Math.max(window.get_monitor(), 0));
  const scale = global.stage.get_resource_scale() < monitorScale ? monitorScale : 1;
  return {
    id: idOf(window),
    x11: isX11(window),
    scale,
    title: window.get_title() ?? "",
    app: window.get_wm_class() ?? "",
    pid: window.get_pid() > 0 ? window.get_pid() : null,
    kind: kindOf(window, scale),
    buffer: plain(window.get_buffer_rect()),
    bounds: plain(frame),
    frame: plain(frame),
    owner: owner && idOf(owner),
    active: window.has_focus() && !Main.modalCount,
    modal: window.get_window_type() === Meta.WindowType.MODAL_DIALOG,
    hidden: window.is_hidden() || !actor.visible,
    maximized: window.maximized_horizontally || window.maximized_vertically,
  };
}

/** @type {() => any[]} */
const actors = () =>
  global
    .get_window_actors()
    .filter((/** @type {any} */ it) => !it.is_destroyed())
    .reverse();

/**
 * The windows from the top down. With a point, also the one that a click there would reach.
 * @param {{at?: {x: number, y: number}}} request
 */
function list({ at }) {
  const [all, windows] = [actors(), actors().map(describe)];
  const picked = at && global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, at.x, at.y);
  const top = picked && all.find((actor) => actor.contains(picked));
  // While a window grows or slides, it is not where it says that it is.
  const isAtRest =
    top && top.scale_x === 1 && top.scale_y === 1 && !top.translation_x && !top.translation_y;
  if (Main.modalCount || (at && !isAtRest)) {
    const frame = { x: 0, y: 0, width: global.stage.width, height: global.stage.height };
    const title = Main.modalCount ? "GNOME Shell's overview or dialog" : "GNOME Shell";
    windows.unshift({
      id: SHELL,
      title,
      app: "gnome-shell",
      kind: "shell",
      bounds: frame,
      frame,
      active: !!Main.modalCount,
    });
    return { windows, top: SHELL };
  }
  return { windows, top: top ? idOf(top.meta_window) : null };
}

/** @type {Record<string, (window: any, rect: Rect) => void>} */
const COMMANDS = {
  activate: (window) => Main.activateWindow(window, global.display.get_current_time_roundtrip()),
  frame: (window, { x, y, width, height }) => window.move_resize_frame(true, x, y, width, height),
  minimize: (window) => window.minimize(),
  maximize: (window) => window.maximize(BOTH_WAYS),
  unmaximize: (window) => window.unmaximize(BOTH_WAYS),
  close: (window) => window.delete(global.display.get_current_time_roundtrip()),
};

class Service {
  constructor() {
    const seat = Clutter.get_default_backend().get_default_seat();
    this.pointer = seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
    this.keyboard = seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
    this.overlays = new St.Widget();
    Main.uiGroup.add_child(this.overlays);
    this.captures = 0;
    this.exported = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
    this.exported.export(Gio.DBus.session, "/org/waypost/Shell");
  }

  destroy() {
    this.exported.unexport();
    this.overlays.destroy();
    // Mutter lets go of whatever a device holds when the device goes.
    this.pointer.run_dispose();
    this.keyboard.run_dispose();
  }

  /** @param {{move?: {x: number, y: number}, button?: [number, boolean], wheel?: number[], key?: [number, boolean]}} event */
  send({ move, button, wheel, key }) {
    const [time, ways] = [GLib.get_monotonic_time(), Clutter.ScrollDirection];
    // Clutter counts the left, middle and right buttons from 1; Linux the left, right and middle from 272.
    if (button) this.pointer.notify_button(time, [1, 3, 2][button[0] - 272], Number(button[1]));
    if (move) this.pointer.notify_absolute_motion(time, move.x, move.y);
    if (key) this.keyboard.notify_key(time, key[0], Number(key[1]));
    if (wheel) {
      const way = wheel[0]
        ? wheel[0] > 0
          ? ways.RIGHT
          : ways.LEFT
        : wheel[1] > 0
          ? ways.DOWN
          : ways.UP;
      this.pointer.notify_discrete_scroll(time, way, Clutter.ScrollSource.WHEEL);
    }
  }

  /**
   * Paints rectangles over the screen, until `owner` leaves the bus.
   * @param {[Rect, number[]][]} fills
   * @param {string} owner
   */
  draw(fills, owner) {
    const area = new St.DrawingArea({ width: global.stage.width, height: global.stage.height });
    area.connect("repaint", () => {
      const context = area.get_context();
      for (const [{ x, y, width, height }, colour] of fills) {
        context.setSourceRGB(...colour.map((channel) => channel / 255));
        context.rectangle(x, y, width, height);
        context.fill();
      }
      context.$dispose();
    });
    const watch = Gio.bus_watch_name(Gio.BusType.SESSION, owner, 0, null, () => area.destroy());
    area.connect("destroy", () => Gio.bus_unwatch_name(watch));
    this.overlays.add_child(area);
    Main.uiGroup.set_child_above_sibling(this.overlays, null);
  }

  /**
   * @param {any} request
   * @param {string} sender
   */
  answer(request, sender) {
    const [x, y, modifiers] = global.get_pointer();
    if (request.op === "windows") return list(request);
    if (request.op === "input") request.events.forEach(this.send, this);
    if (request.op === "overlay") this.draw(request.fills, sender);
    const actor = actors().find((it) => idOf(it.meta_window) === request.id);
    if (actor) COMMANDS[request.op](actor.meta_window, request);
    return {
      protocol: PROTOCOL,
      pointer: { x, y },
      group: Keyboards.getKeyboardManager().currentLayout?.groupIndex ?? 0,
      caps_lock: (modifiers & Clutter.ModifierType.LOCK_MASK) !== 0,
    };
  }

  /**
   * @param {string[]} request
   * @param {any} call
   */
  AskAsync([request], call) {
    try {
      const answer = this.answer(JSON.parse(request), call.get_sender());
      call.return_value(new GLib.Variant("(s)", [JSON.stringify(answer)]));
    } catch (error) {
      call.return_dbus_error("org.waypost.Failed", String(error));
    }
  }

  /**
   * Answers with a PNG of the area, which leaves the overlays out.
   * @param {number[][]} area
   * @param {any} call
   */
  async CaptureAsync([area], call) {
    this.overlays.opacity = 0;
    this.captures += 1;
    try {
      const stream = Gio.MemoryOutputStream.new_resizable();
      await new Shell.Screenshot().screenshot_area(...area, stream);
      stream.close(null);
      const bytes = GLib.Variant.new_from_bytes(
        new GLib.VariantType("ay"),
        stream.steal_as_bytes(),
        true,
      );
      call.return_value(GLib.Variant.new_tuple([bytes]));
    } catch (error) {
      call.return_dbus_error("org.waypost.Failed", String(error));
    }
    this.captures -= 1;
    this.overlays.opacity = this.captures ? 0 : 255;
  }
}
