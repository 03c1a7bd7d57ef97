"""Runs inside another project's app, and writes down where its toolkit has put each label.

It asks the widgets, not the accessibility tree, so it is independent of every engine.
Each row is a text, then for a control its box from the X window's corner and whether it is enabled.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Box = tuple[int, int, int, int]
Row = tuple[str | None, Box | None, bool]
TITLE = os.environ["WITNESS_TITLE"]


def kin(widget: Any) -> Iterator[Any]:
    while widget is not None:
        yield widget
        widget = widget.get_parent()


def gtk(version: str) -> Iterator[Row]:
    import gi

    gi.require_version("Gtk", version)
    from gi.repository import Gtk

    window = next(
        it
        for it in Gtk.Window.list_toplevels()
        if it.get_mapped() and re.search(TITLE, it.get_title() or os.environ["WITNESS_NAME"])
    )
    scale = window.get_scale_factor()

    def children(widget: Any) -> list[Any]:
        found: list[Any] = []
        if version == "4.0":
            found += widget.observe_children()
        elif isinstance(widget, Gtk.Container):
            widget.forall(found.append)
        return [child for child in found if child.get_mapped()]

    def place(widget: Any) -> Box:
        if version == "4.0":
            at, (left, top) = widget.compute_bounds(window)[1], window.get_surface_transform()
            exact = at.get_x() + left, at.get_y() + top, at.get_width(), at.get_height()
        else:
            size = widget.get_allocation()
            exact = (*widget.translate_coordinates(window, 0, 0), size.width, size.height)
        x, y, width, height = (round(length * scale) for length in exact)
        return x, y, width, height

    def in_view(widget: Any, box: Box) -> Box | None:
        clips = (place(it) for it in kin(widget) if isinstance(it, Gtk.ScrolledWindow))
        inside = all(0 <= box[1] - y <= h - box[3] and 0 <= box[0] - x < w for x, y, w, h in clips)
        return box if inside else None

    def control_of(label: Any) -> Any:
        kinds = (Gtk.Button, Gtk.CheckButton, getattr(Gtk, "MenuItem", Gtk.Button))
        for it in kin(label):
            parent = it.get_parent()
            is_tab = isinstance(parent, Gtk.Notebook) and parent.page_num(it) < 0
            if isinstance(it, kinds) or is_tab or version == "4.0" and it.get_css_name() == "tab":
                return it
        return None

    def cells(view: Any) -> list[Row]:
        rows: list[Row] = []
        left, top, width, _ = place(view)

        def visit(model: Any, path: Any, at: Any) -> None:
            if (above := model.iter_parent(at)) and not view.row_expanded(model.get_path(above)):
                return
            for column in view.get_columns():
                column.cell_set_cell_data(model, at, False, False)
                area = view.get_background_area(path, column)
                x, y = view.convert_bin_window_to_widget_coords(area.x, area.y)
                box = left + x * scale, top + y * scale, area.width * scale, area.height * scale
                shown = area.height > 0 and box[0] + box[2] <= left + width
                rows.extend(
                    (cell.props.text, in_view(view, box) if shown else None, view.is_sensitive())
                    for cell in column.get_cells()
                    if isinstance(cell, Gtk.CellRendererText) and area.height > 0
                )

        if view.get_model() is not None:
            view.get_model().foreach(visit)
        return rows

    def walk(widget: Any) -> Iterator[Row]:
        yield widget.get_tooltip_text(), None, True
        if isinstance(widget, Gtk.Label):
            control = control_of(widget)
            whole = control is not None and not widget.get_layout().is_ellipsized()
            box = in_view(widget, place(control)) if whole else None
            yield widget.get_text(), box, widget.is_sensitive()
        elif isinstance(widget, Gtk.Entry):
            yield from (
                (it, None, True) for it in (widget.get_text(), widget.props.placeholder_text)
            )
        elif isinstance(widget, Gtk.TextView):
            yield from ((it, None, True) for it in widget.get_buffer().props.text.splitlines())
        elif isinstance(widget, Gtk.CellView):
            texts = (it for it in widget.get_cells() if isinstance(it, Gtk.CellRendererText))
            yield from ((it.props.text, None, True) for it in texts)
        elif isinstance(widget, Gtk.TreeView):
            yield from cells(widget)
        for child in children(widget):
            yield from walk(child)

    return walk(window)


def qt() -> Iterator[Row]:
    from PyQt5 import QtWidgets as Qt

    def plain(text: str) -> str:
        return re.sub("&(.)|<[^>]*>", lambda found: found[1] or "", text)

    for widget in Qt.QApplication.allWidgets():
        window = widget.window()
        if not widget.isVisible() or not re.search(TITLE, window.windowTitle()):
            continue
        parts = []
        if isinstance(widget, Qt.QAbstractButton):
            active = widget.rect()
            if isinstance(widget, Qt.QCheckBox | Qt.QRadioButton):
                # Qt ignores a click on the blank rest of a stretched check box.
                active.setWidth(min(active.width(), widget.sizeHint().width()))
            parts = [(widget.text(), active)]
        elif isinstance(widget, Qt.QTabBar):
            parts = [(widget.tabText(at), widget.tabRect(at)) for at in range(widget.count())]
        elif isinstance(widget, Qt.QMenuBar):
            parts = [(it.text(), widget.actionGeometry(it)) for it in widget.actions()]
        else:
            says = [getattr(widget, name, str) for name in ("text", "title", "currentText")]
            yield from ((plain(text()), None, True) for text in says)
        for text, rect in parts:
            corner, scale = widget.mapTo(window, rect.topLeft()), widget.devicePixelRatio()
            box = (
                corner.x() * scale,
                corner.y() * scale,
                rect.width() * scale,
                rect.height() * scale,
            )
            whole = widget.visibleRegion().boundingRect().contains(rect.adjusted(2, 2, -2, -2))
            yield plain(text), box if whole else None, widget.isEnabled()


toolkit, answer = os.environ["WITNESS_TOOLKIT"], Path(os.environ["WITNESS_ANSWER"])
said = [row for row in (qt() if toolkit == "qt" else gtk(toolkit)) if row[0] and row[0].strip()]
answer.with_suffix(".part").write_text(json.dumps(said))
answer.with_suffix(".part").rename(answer)
