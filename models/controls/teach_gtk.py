"""Builds layouts from GTK 3's widgets. Usage: teach_gtk.py LAYOUTS THEME"""

import os
import sys
from html import escape
from typing import Any
from xml.etree.ElementTree import Element

import gi

import truth

os.environ["GTK_THEME"] = sys.argv[2]
gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, GdkPixbuf, Gtk  # noqa: E402

Widget = Any


def icon(node: Element) -> Widget | None:
    size = int(node.get("size", 16))
    if path := node.get("picture"):
        return Gtk.Image.new_from_pixbuf(GdkPixbuf.Pixbuf.new_from_file_at_size(path, size, size))
    if glyph := node.get("glyph"):
        markup = f'<span font="{node.get("font")} {size}px">{glyph}</span>'
        return Gtk.Label(label=markup, use_markup=True)
    return None


def captioned(node: Element) -> Widget:
    box = Gtk.Box(spacing=5, halign=Gtk.Align.CENTER)
    for part in (icon(node), node.get("text") and Gtk.Label(label=node.get("text"))):
        if part:
            box.add(part)
    return box


# A real menu has a window of its own. Themes paint this as they paint one.
MenuInPlace = type("MenuInPlace", (Gtk.Box,), {})
MenuInPlace.set_css_name("menu")  # type: ignore[attr-defined]


class Builder:
    """Turns a layout into widgets, and remembers which are controls."""

    def __init__(self, gap: int) -> None:
        self.gap = gap
        self.controls: list[tuple[Element, Widget]] = []

    def build(self, node: Element) -> Widget:
        widget = getattr(self, node.tag)(node)
        widget.set_sensitive("disabled" not in node.attrib)
        if node.tag != "tabs":
            widget.set_hexpand("expand" in node.attrib)
        if node.tag in truth.ROLES:
            self.controls.append((node, widget))
        return widget

    def row(self, node: Element) -> Widget:
        box = Gtk.Box(spacing=0 if "linked" in node.attrib else self.gap)
        box.set_halign(Gtk.Align.END if "end" in node.attrib else Gtk.Align.FILL)
        if "linked" in node.attrib:
            box.get_style_context().add_class("linked")
        for child in node:
            widget = self.build(child)
            widget.set_valign(Gtk.Align.START if child.tag == "column" else Gtk.Align.CENTER)
            box.add(widget)
        return box

    def column(self, node: Element) -> Widget:
        box = Gtk.VBox(spacing=self.gap, margin=self.gap)
        for child in node:
            box.pack_start(self.build(child), False, False, 0)
        return box

    def window(self, node: Element) -> Widget:
        box = self.column(node)
        box.set_properties(spacing=0, margin=0)
        return box

    def group(self, node: Element) -> Widget:
        return Gtk.Frame(label=node.get("text"), child=self.build(node[0]))

    def tabs(self, node: Element) -> Widget:
        book = Gtk.Notebook(tab_pos=getattr(Gtk.PositionType, node.attrib["side"].upper()))
        for tab in node[1:]:
            page, title = self.build(node[0]) if "on" in tab.attrib else Gtk.Box(), captioned(tab)
            if "closable" in node.attrib:
                title.add(Gtk.Image.new_from_icon_name("window-close-symbolic", Gtk.IconSize.MENU))
            title.show_all()
            page.show_all()
            book.append_page(page, title)
            book.child_set_property(page, "tab-expand", "expand" in node.attrib)
            self.controls.append((tab, title))
        book.set_current_page(int(node.get("value", 0)))
        return book

    def toolbar(self, node: Element) -> Widget:
        bar = Gtk.Toolbar(show_arrow=False)
        for child in node:
            plain = child.tag == "separator"
            bar.add(Gtk.SeparatorToolItem() if plain else Gtk.ToolItem(child=self.build(child)))
        return bar

    def menubar(self, node: Element) -> Widget:
        bar = Gtk.MenuBar()
        for child in node:
            bar.add(self.build(child))
        return bar

    def menu(self, node: Element) -> Widget:
        menu = MenuInPlace(orientation=Gtk.Orientation.VERTICAL)
        for at, child in enumerate(node):
            child.set("gutter", "1")
            item = Gtk.SeparatorMenuItem() if child.tag == "separator" else self.build(child)
            if at == int(node.get("value", 0)):
                item.set_state_flags(Gtk.StateFlags.PRELIGHT, False)
            menu.add(item)
        return Gtk.Frame(child=menu)

    def menuitem(self, node: Element) -> Widget:
        item = Gtk.MenuItem(label=node.get("text"))
        if "gutter" in node.attrib:
            item.get_child().set_margin_start(20)
        if keys := node.get("keys"):
            item.get_child().set_accel(ord(keys[-1]), Gdk.ModifierType.CONTROL_MASK)
        if "submenu" in node.attrib:
            item.set_submenu(Gtk.Menu())
        return item

    def label(self, node: Element) -> Widget:
        return Gtk.Label(label=node.get("text"), xalign=0)

    def heading(self, node: Element) -> Widget:
        return Gtk.Label(label=f"<b>{escape(node.attrib['text'])}</b>", use_markup=True)

    def link(self, node: Element) -> Widget:
        return Gtk.Label(label=f'<a href="">{escape(node.attrib["text"])}</a>', use_markup=True)

    def button(self, node: Element) -> Widget:
        button = Gtk.ToggleButton(child=captioned(node), active="on" in node.attrib)
        if "primary" in node.attrib:
            button.get_style_context().add_class("suggested-action")
        return button

    def icon(self, node: Element) -> Widget:
        button = self.button(node)
        button.get_style_context().add_class("image-button")
        button.set_relief(Gtk.ReliefStyle.NONE if "flat" in node.attrib else Gtk.ReliefStyle.NORMAL)
        return button

    def swatch(self, node: Element) -> Widget:
        colour = Gdk.RGBA()
        colour.parse(node.get("colour"))
        return Gtk.ColorButton(rgba=colour)

    def field(self, node: Element) -> Widget:
        entry = Gtk.Entry(text=node.get("text", ""), placeholder_text=node.get("hint"))
        entry.set_properties(width_chars=int(node.attrib["chars"]))
        entry.set_visibility("secret" not in node.attrib)
        if node.get("hint") and node.attrib["chars"] > "5":
            entry.set_icon_from_icon_name(Gtk.EntryIconPosition.PRIMARY, "edit-find-symbolic")
        return entry

    def area(self, node: Element) -> Widget:
        view = Gtk.TextView(wrap_mode=Gtk.WrapMode.WORD)
        view.get_buffer().set_text(node.get("text", ""))
        return Gtk.ScrolledWindow(child=view, shadow_type=Gtk.ShadowType.IN, height_request=60)

    def spin(self, node: Element) -> Widget:
        spin = Gtk.SpinButton.new_with_range(0, 1000, 1)
        spin.set_digits(len(node.attrib["text"].partition(".")[2]))
        spin.set_value(float(node.attrib["text"]))
        return spin

    def check(self, node: Element) -> Widget:
        return Gtk.CheckButton(label=node.get("text", ""), active="on" in node.attrib)

    def radio(self, node: Element) -> Widget:
        radio = Gtk.RadioButton(label=node.get("text", ""))
        radio.other = Gtk.RadioButton(group=radio, active="on" not in node.attrib)
        return radio

    def switch(self, node: Element) -> Widget:
        return Gtk.Switch(active="on" in node.attrib)

    def dropdown(self, node: Element) -> Widget:
        editable = "editable" in node.attrib
        combo = Gtk.ComboBoxText.new_with_entry() if editable else Gtk.ComboBoxText()
        combo.append_text(node.get("text"))
        combo.set_active(0)
        if editable:
            combo.get_child().set_width_chars(int(node.attrib["chars"]))
        return combo

    def slider(self, node: Element) -> Widget:
        scale = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
        scale.set_properties(draw_value=False, width_request=60 + 8 * int(node.attrib["chars"]))
        scale.set_value(int(node.get("value", 0)))
        for value in range(0, 101, 25) if "ticks" in node.attrib else ():
            scale.add_mark(value, Gtk.PositionType.BOTTOM, None)
        return scale

    def list(self, node: Element) -> Widget:
        store = Gtk.ListStore(str, GdkPixbuf.Pixbuf)
        for item in node:
            path = item.get("picture")
            picture = path and GdkPixbuf.Pixbuf.new_from_file_at_size(path, 16, 16)
            store.append([item.get("text"), picture])
        view = Gtk.TreeView(model=store, headers_visible="header" in node.attrib)
        for number in range(min(2, int(node.attrib["columns"]))):
            column, text = Gtk.TreeViewColumn(node.get("header", "")), Gtk.CellRendererText()
            if number == 0:
                column.pack_start(picture := Gtk.CellRendererPixbuf(), False)
                column.add_attribute(picture, "pixbuf", 1)
            column.pack_start(text, True)
            column.add_attribute(text, "text", 0)
            view.append_column(column)
        view.get_selection().select_path(Gtk.TreePath(int(node.get("value", 0))))
        return Gtk.Frame(child=view)

    def separator(self, _node: Element) -> Widget:
        return Gtk.Separator()

    def progress(self, node: Element) -> Widget:
        return Gtk.ProgressBar(fraction=int(node.get("value", 0)) / 100)

    def scrollbar(self, node: Element) -> Widget:
        value = int(node.get("value", 0))
        return Gtk.Scrollbar(adjustment=Gtk.Adjustment(upper=130, page_size=30, value=value))

    def image(self, node: Element) -> Widget:
        return icon(node)


def measured(node: Element, widget: Widget, window: Widget) -> truth.Control:
    x, y = widget.translate_coordinates(window, 0, 0)
    width, height = widget.get_allocated_width(), widget.get_allocated_height()
    if node.tag == "spin":
        # The field is the part that takes text, without the steppers.
        text = widget.get_text_area()
        width = text.x + text.width + 2
    elif node.tag == "tab":
        # A tab is no widget, and reaches a little beyond its title.
        x, y, width, height = x - 10, y - 5, width + 20, height + 10
    return truth.control(node, (x, y, width, height), node.tag in ("check", "radio"))


def main() -> None:
    settings = Gtk.Settings.get_default()
    settings.set_properties(gtk_enable_animations=False, gtk_icon_theme_name="elementary-xfce")
    for stem, layout in truth.windows():
        font = f"{layout.get('font')}, {int(layout.attrib['pixels']) * 0.75}"
        settings.set_properties(gtk_font_name=font)
        builder = Builder(int(layout.attrib["gap"]))
        window = Gtk.OffscreenWindow(child=builder.build(layout))
        window.show_all()
        window.queue_draw()
        while Gtk.events_pending():
            Gtk.main_iteration()
        window.get_window().process_updates(True)
        window.get_pixbuf().savev(f"{stem}.png", "png", ["compression"], ["1"])
        shown = [(node, widget) for node, widget in builder.controls if widget.get_mapped()]
        truth.write(stem, [measured(node, widget, window) for node, widget in shown])
        window.destroy()


if __name__ == "__main__":
    main()
