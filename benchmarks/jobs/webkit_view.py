"""Shows an address in WebKitGTK, the web view that Tauri apps use on Linux."""

import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("WebKit2", "4.1")

from gi.repository import Gtk, WebKit2  # noqa: E402

window = Gtk.Window(default_width=1000, default_height=800)
view = WebKit2.WebView()
view.connect("notify::title", lambda *_: window.set_title(view.get_title() or ""))
view.load_uri(sys.argv[1])
window.add(view)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
