"""The conformance suite's synthetic scenes in GTK 3. Each line on stdin gets one in answer."""

import ctypes
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

presses = []


def named(widget, name):
    widget.get_accessible().set_name(name)
    return widget


def pressed(button):
    presses.append(button.get_label())
    if button.get_label() == "Stuck":
        with button.handler_block(button.handler):
            button.set_active(False)


def form():
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for button in (
        Gtk.Button(label="Save"),
        Gtk.Button(label="Delete", sensitive=False),
        Gtk.CheckButton(label="Wrap", active=True),
        Gtk.CheckButton(label="Stuck"),
    ):
        button.handler = button.connect("clicked", pressed)
        box.add(button)
    frozen = Gtk.Entry(text="old")
    frozen.connect("changed", lambda entry: GLib.idle_add(entry.set_text, "old"))
    box.add(named(Gtk.Entry(text="ada@example.org"), "Email"))
    box.add(named(frozen, "Frozen"))
    box.add(named(Gtk.Entry(text="hunter2", visibility=False), "Secret"))
    return box


def adopt(spinner, ancestor):
    """Makes the spinner's accessible object list the ancestor's as its child.

    PyGObject cannot override ref_child, so this writes to AtkObjectClass, where get_n_children and
    ref_child are the 21st and 22nd pointers. No other widget here shares a spinner's class.
    """
    gobject = ctypes.CDLL("libgobject-2.0.so.0")
    gobject.g_object_ref.restype = ctypes.c_void_p
    gobject.g_type_class_ref.restype = ctypes.POINTER(ctypes.c_void_p)
    kind = spinner.get_accessible().__gtype__
    slots = gobject.g_type_class_ref(ctypes.c_size_t(hash(kind)))
    target = ctypes.c_void_p(hash(ancestor.get_accessible()))
    spinner.methods = (
        ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 1),
        ctypes.CFUNCTYPE(ctypes.c_void_p)(lambda: gobject.g_object_ref(target)),
    )
    slots[20], slots[21] = (ctypes.cast(method, ctypes.c_void_p) for method in spinner.methods)
    assert spinner.get_accessible().ref_accessible_child(0) == ancestor.get_accessible()


def soup(depth):
    box = Gtk.Box(width_request=300, height_request=200)
    if depth:
        box.add(soup(depth - 1))
    return box


def show(title, child, **properties):
    window = Gtk.Window(title=title, child=child, **properties)
    window.show_all()
    return window


def obey(*_):
    command = sys.stdin.readline().strip()
    if command == "remove":
        content.get_children()[0].destroy()
    elif command == "add":
        content.add(named(Gtk.Spinner(height_request=20, visible=True), "Loop"))
    elif command == "loop":
        adopt(content.get_children()[-1], content)
    # GTK carries out an accessible action when it is next idle.
    GLib.idle_add(answer, command, priority=GLib.PRIORITY_LOW)
    return True


def answer(command):
    print(*presses, flush=True)
    if command == "hang":
        time.sleep(600)


scene = sys.argv[1]
if scene == "Canvas":
    content = Gtk.DrawingArea(width_request=300, height_request=200)
else:
    content = soup(8) if scene == "Soup" else form()
main = show("Conformance", content)
if scene == "Palette":
    show("Palette", Gtk.Button(label="Apply"), transient_for=main)
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN, obey)
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_HIGH, GLib.IO_HUP, Gtk.main_quit)
Gtk.main()
