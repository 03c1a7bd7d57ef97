"""A GTK form with a control for each kind of action. It prints `NAME=VALUE` for each change."""

import itertools
from typing import Any

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402

window = Gtk.Window(title="Form", resizable=False)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4)
status, numbers = Gtk.Label(label="Ready"), itertools.count(1)


def report(name: str, value: object = "") -> None:
    print(f"{name}={value}", flush=True)
    status.set_label(f"Change {next(numbers)}")


def add(name: str, widget: Any, signal: str = "", value: Any = lambda _: "") -> Any:
    widget.get_accessible().set_name(name)
    if signal:
        widget.connect(signal, lambda it, *_: report(name, value(it)))
    column.add(widget)
    return widget


for field in ("Street", "City"):
    add(field, Gtk.Entry(), "changed", Gtk.Entry.get_text)
add("Express", Gtk.CheckButton(label="Express"), "toggled", lambda it: str(it.get_active()).lower())
add(
    "Copies",
    Gtk.SpinButton.new_with_range(0, 99, 1),
    "value-changed",
    Gtk.SpinButton.get_value_as_int,
)
add("Send", Gtk.Button(label="Send"), "clicked")

fruits = Gtk.ListStore(str)
for fruit in ("Apple", "Pear", "Plum"):
    fruits.append([fruit])
view = add("Fruit", Gtk.TreeView(model=fruits, headers_visible=False))
view.append_column(Gtk.TreeViewColumn("Fruit", Gtk.CellRendererText(), text=0))


def report_fruit(selection: Any) -> None:
    if row := selection.get_selected()[1]:
        report(fruits[row][0])


view.get_selection().connect("changed", report_fruit)

wheel = add("Wheel", Gtk.EventBox(), "scroll-event")
wheel.add(Gtk.Label(label="Roll here", height_request=30))
wheel.add_events(Gdk.EventMask.SCROLL_MASK)

parcel = add("Parcel", Gtk.Button(label="Parcel"))
shelf = add("Shelf", Gtk.Label(label="Shelf", height_request=30))
parcel.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
parcel.drag_source_add_text_targets()
parcel.connect("drag-data-get", lambda _, __, data, *___: data.set_text("parcel", -1))
shelf.drag_dest_set(Gtk.DestDefaults.ALL, [], Gdk.DragAction.COPY)
shelf.drag_dest_add_text_targets()
shelf.connect("drag-data-received", lambda *_: report("Parcel"))

column.add(status)
window.add(column)
window.show_all()
Gtk.main()
