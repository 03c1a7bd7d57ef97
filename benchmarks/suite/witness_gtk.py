"""The witness inside a GTK 3 or GTK 4 app. See witness.py."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import gi
from witness import HAS_TREE, PRESSED_COLOUR, TITLE, Box, Row

VERSION = os.environ["WITNESS_TOOLKIT"]
gi.require_versions({"Gdk": VERSION, "Gtk": VERSION})
from gi.repository import Gdk, GObject, Gtk  # noqa: E402

GTK_4 = VERSION == "4.0"
PANELS = (Gtk.Box, Gtk.Grid, Gtk.HeaderBar)
TOGGLES = (Gtk.ToggleButton, Gtk.CheckButton)
# In GTK 3 a tab is no widget. It reaches this far around its label, in the Adwaita theme.
TAB_PADDING = 12, 4


def lineage(widget: Any) -> Iterator[Any]:
    """The widget, then its ancestors."""
    while widget is not None:
        yield widget
        widget = widget.get_parent()


def shown(widget: Any) -> Iterator[Any]:
    """The widget, then all that is shown inside it."""
    yield widget
    children: list[Any] = []
    if GTK_4:
        children += widget.observe_children()
    elif isinstance(widget, Gtk.Container):
        widget.forall(children.append)
    for child in children:
        if child.get_mapped():
            yield from shown(child)


def is_tab(widget: Any) -> bool:
    if GTK_4:
        return bool(widget.get_css_name() == "tab")
    parent = widget.get_parent()
    return isinstance(parent, Gtk.Notebook) and parent.page_num(widget) < 0


def control_of(widget: Any) -> Any:
    kinds = (Gtk.Button, Gtk.CheckButton, getattr(Gtk, "MenuItem", Gtk.Button))
    return next((it for it in lineage(widget) if isinstance(it, kinds) or is_tab(it)), None)


def cell_texts(view: Any, path: Any, column: Any) -> list[str]:
    model = view.get_model()
    column.cell_set_cell_data(model, model.get_iter(path), False, False)
    cells = (it for it in column.get_cells() if isinstance(it, Gtk.CellRendererText))
    return [it.props.text or "" for it in cells]


def mute(toggle: Any) -> None:
    """Blocks the app's handlers, so that setting the toggle changes only the toggle."""
    mask = GObject.SignalMatchType.ID | GObject.SignalMatchType.UNBLOCKED
    for name in ("toggled", "clicked", "notify"):
        signal = GObject.signal_lookup(name, type(toggle))
        while signal and (
            handler := GObject.signal_handler_find(toggle, mask, signal, 0, None, None, None)
        ):
            GObject.signal_handler_block(toggle, handler)


class GtkWitness:
    def __init__(self) -> None:
        self.presses: list[str] = []
        self.window = next(
            it
            for it in Gtk.Window.list_toplevels()
            if it.get_mapped() and re.search(TITLE, it.get_title() or os.environ["WITNESS_NAME"])
        )
        self.scale = self.window.get_scale_factor()
        self.colour = Gtk.CssProvider()
        self.colour.load_from_data(f"* {{ background: {PRESSED_COLOUR} }}".encode())
        # The window's own background may be nearly hidden, so its first panels are coloured too.
        panels = (it for it in shown(self.window) if isinstance(it, PANELS) and not control_of(it))
        self.backgrounds = [it.get_style_context() for it in (self.window, *islice(panels, 8))]
        self.undo: list[Callable[[], object]] = []
        for widget in shown(self.window):
            self.remember(widget)
        if GTK_4:
            gesture = Gtk.GestureClick(button=0, propagation_phase=Gtk.PropagationPhase.CAPTURE)
            gesture.connect("pressed", self.on_gtk4_press)
            keys = Gtk.EventControllerKey(propagation_phase=Gtk.PropagationPhase.CAPTURE)
            keys.connect("key-pressed", self.on_gtk4_key)
            self.window.add_controller(gesture)
            self.window.add_controller(keys)
        else:
            Gdk.event_handler_set(self.on_gtk3_event)

    def remember(self, widget: Any) -> None:
        """Notes how to put back what a press, or scrolling into view, may change."""
        if isinstance(widget, TOGGLES) and HAS_TREE:
            mute(widget)
            self.undo.append(partial(widget.set_active, widget.get_active()))
        elif isinstance(widget, Gtk.Notebook):
            self.undo.append(partial(widget.set_current_page, widget.get_current_page()))
        elif isinstance(widget, Gtk.ScrolledWindow):
            for bar in (widget.get_hadjustment(), widget.get_vadjustment()):
                self.undo.append(partial(bar.set_value, bar.get_value()))

    def restore(self) -> None:
        if self.presses:
            for background in self.backgrounds:
                background.remove_provider(self.colour)
        for step in self.undo:
            step()

    def record(self, texts: list[str]) -> None:
        if not self.presses:
            for background in self.backgrounds:
                background.add_provider(self.colour, Gtk.STYLE_PROVIDER_PRIORITY_USER)
        self.presses.append("\n".join(text.strip() for text in texts))

    def press_widget(self, widget: Any) -> None:
        control = control_of(widget)
        if control is None or not control.is_sensitive():
            self.record([])
            return
        self.record([it.get_text() for it in shown(control) if isinstance(it, Gtk.Label)])
        if HAS_TREE and isinstance(control, TOGGLES):
            control.set_active(not control.get_active())
        elif HAS_TREE and is_tab(control):
            book = next(it for it in lineage(control.get_parent()) if isinstance(it, Gtk.Notebook))
            for number in range(book.get_n_pages()):
                if control in lineage(book.get_tab_label(book.get_nth_page(number))):
                    book.set_current_page(number)

    def press_cell(self, view: Any, x: int, y: int) -> None:
        found = view.get_path_at_pos(x, y)
        self.record(cell_texts(view, found[0], found[1]) if found else [])

    def on_gtk4_key(self, *_: object) -> bool:
        self.record([])
        return True

    def on_gtk4_press(self, gesture: Any, _: int, x: float, y: float) -> None:
        gesture.set_state(Gtk.EventSequenceState.CLAIMED)
        widget = self.window.pick(x, y, Gtk.PickFlags.DEFAULT)
        if isinstance(widget, Gtk.TreeView):
            at = widget.compute_bounds(self.window)[1]
            inside = int(x - at.get_x()), int(y - at.get_y())
            self.press_cell(widget, *widget.convert_widget_to_bin_window_coords(*inside))
        else:
            self.press_widget(widget)

    def on_gtk3_event(self, event: Any) -> None:
        """Stands between GDK and GTK, where each event already names the widget that it is for."""
        kinds = Gdk.EventType
        if event.type == kinds.KEY_PRESS:
            self.record([])
        elif event.type == kinds.BUTTON_PRESS:
            widget = Gtk.get_event_widget(event)
            if isinstance(widget, Gtk.TreeView):
                self.press_cell(widget, int(event.x), int(event.y))
            elif isinstance(widget, Gtk.Notebook):
                self.press_widget(self.gtk3_tab_at(widget, event.x_root, event.y_root))
            else:
                self.press_widget(widget)
        elif event.type not in (
            kinds.BUTTON_RELEASE,
            kinds.DOUBLE_BUTTON_PRESS,
            kinds.TRIPLE_BUTTON_PRESS,
        ):
            Gtk.main_do_event(event)

    def gtk3_tab_at(self, book: Any, screen_x: float, screen_y: float) -> Any:
        _, left, top = self.window.get_window().get_origin()
        for tab in filter(None, map(book.get_tab_label, book.get_children())):
            if tab.get_mapped():
                x, y, width, height = (length / self.scale for length in self.box(tab))
                across, down = TAB_PADDING
                if (
                    -across <= screen_x - left - x < width + across
                    and -down <= screen_y - top - y < height + down
                ):
                    return tab
        return None

    def box(self, widget: Any) -> Box:
        if GTK_4:
            at = widget.compute_bounds(self.window)[1]
            left, top = self.window.get_surface_transform()
            exact = at.get_x() + left, at.get_y() + top, at.get_width(), at.get_height()
        else:
            size = widget.get_allocation()
            exact = (*widget.translate_coordinates(self.window, 0, 0), size.width, size.height)
        x, y, width, height = (round(length * self.scale) for length in exact)
        return x, y, width, height

    def if_in_view(self, widget: Any, box: Box) -> Box | None:
        clips = (self.box(it) for it in lineage(widget) if isinstance(it, Gtk.ScrolledWindow))
        inside = all(0 <= box[1] - y <= h - box[3] and 0 <= box[0] - x < w for x, y, w, h in clips)
        return box if inside else None

    def cells(self, view: Any) -> list[Row]:
        rows: list[Row] = []
        (left, top, width, _), scale = self.box(view), self.scale

        def visit(model: Any, path: Any, at: Any) -> None:
            if (above := model.iter_parent(at)) and not view.row_expanded(model.get_path(above)):
                return
            for column in view.get_columns():
                area = view.get_background_area(path, column)
                if area.height <= 0:
                    continue
                x, y = view.convert_bin_window_to_widget_coords(area.x, area.y)
                box = left + x * scale, top + y * scale, area.width * scale, area.height * scale
                place = self.if_in_view(view, box) if box[0] + box[2] <= left + width else None
                texts = cell_texts(view, path, column)
                rows.extend((text, place, view.is_sensitive()) for text in texts)

        if view.get_model() is not None:
            view.get_model().foreach(visit)
        return rows

    def survey(self) -> Iterator[Row]:
        for widget in shown(self.window):
            texts = [widget.get_tooltip_text()]
            if isinstance(widget, Gtk.Label):
                control = control_of(widget)
                whole = control is not None and not widget.get_layout().is_ellipsized()
                box = self.if_in_view(widget, self.box(control)) if whole else None
                yield widget.get_text(), box, widget.is_sensitive()
            elif isinstance(widget, Gtk.Entry):
                texts += [widget.get_text(), widget.props.placeholder_text]
            elif isinstance(widget, Gtk.TextView):
                texts += widget.get_buffer().props.text.splitlines()
            elif isinstance(widget, Gtk.CellView):
                cells = widget.get_cells()
                texts += [it.props.text for it in cells if isinstance(it, Gtk.CellRendererText)]
            elif isinstance(widget, Gtk.TreeView):
                yield from self.cells(widget)
            yield from ((text, None, True) for text in texts)
