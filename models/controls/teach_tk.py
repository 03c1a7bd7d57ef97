"""Builds layouts from Tk's widgets. Usage: teach_tk.py LAYOUTS THEME, where `plain` is not ttk"""

import sys
import tkinter as tk
from tkinter import font, ttk
from typing import Any
from xml.etree.ElementTree import Element

from PIL import Image, ImageGrab, ImageTk
from ttkthemes import ThemedTk

import truth

Widget = Any
PLAIN = sys.argv[2] == "plain"
kit: Any = tk if PLAIN else ttk
# Tk has no such widgets, or does not say where their parts are.
LEFT_OUT = ("menubar", "menu", "swatch", "image", "link")


class Builder:
    """Turns a layout into widgets, and remembers which are controls."""

    def __init__(self, gap: int) -> None:
        self.gap = gap
        self.controls: list[tuple[Element, Widget]] = []
        # Tk forgets a picture or a variable that Python no longer holds.
        self.kept: list[Any] = []

    def build(self, node: Element, parent: Widget) -> Widget:
        if node.tag == "switch":
            node.tag = "check"
        if node.tag in LEFT_OUT or (node.tag == "icon" and "picture" not in node.attrib):
            return kit.Frame(parent)
        widget = getattr(self, node.tag)(node, parent)
        if "disabled" in node.attrib:
            widget.configure(state="disabled")
        if node.tag in truth.ROLES:
            self.controls.append((node, widget))
        return widget

    def row(self, node: Element, parent: Widget) -> Widget:
        frame = kit.Frame(parent)
        side, gap = "right" if "end" in node.attrib else "left", self.gap // 2
        for child in node:
            wide, anchor = "expand" in child.attrib, "n" if child.tag == "column" else "center"
            self.build(child, frame).pack(side=side, padx=gap, expand=wide, fill="x", anchor=anchor)
        return frame

    toolbar = row

    def column(self, node: Element, parent: Widget) -> Widget:
        frame = kit.Frame(parent)
        for child in node:
            self.build(child, frame).pack(fill="x", pady=self.gap // 2, padx=2)
        return frame

    window = column

    def group(self, node: Element, parent: Widget) -> Widget:
        frame = kit.LabelFrame(parent, text=node.get("text", ""))
        self.build(node[0], frame).pack(fill="x")
        return frame

    def tabs(self, node: Element, parent: Widget) -> Widget:
        book: Widget = ttk.Notebook(parent, width=0)
        for at, tab in enumerate(node[1:]):
            page = self.build(node[0], book) if "on" in tab.attrib else kit.Frame(book)
            book.add(page, text=tab.attrib["text"])
            tab.set("index", str(at))
            self.controls.append((tab, book))
        book.select(int(node.get("value", 0)))
        return book

    def label(self, node: Element, parent: Widget) -> Widget:
        return kit.Label(parent, text=node.get("text"), anchor="w")

    heading = label

    def button(self, node: Element, parent: Widget) -> Widget:
        return kit.Button(parent, text=node.get("text"))

    def icon(self, node: Element, parent: Widget) -> Widget:
        size = int(node.attrib["size"])
        picture = Image.open(node.attrib["picture"]).convert("RGBA").resize((size, size))
        self.kept.append(ImageTk.PhotoImage(picture))
        flat = {"relief": "flat"} if PLAIN else {"style": "Toolbutton"}
        return kit.Button(parent, image=self.kept[-1], **(flat if "flat" in node.attrib else {}))

    def field(self, node: Element, parent: Widget) -> Widget:
        field = kit.Entry(parent, width=node.get("chars"), show="*" * ("secret" in node.attrib))
        field.insert(0, node.get("text", ""))
        return field

    def area(self, node: Element, parent: Widget) -> Widget:
        # A disabled text looks like any other.
        node.attrib.pop("disabled", None)
        area = tk.Text(parent, width=20, height=3)
        area.insert("end", node.get("text", ""))
        return area

    def spin(self, node: Element, parent: Widget) -> Widget:
        spin = kit.Spinbox(parent, width=node.get("chars"))
        spin.insert(0, node.get("text"))
        return spin

    def variable(self, value: int) -> tk.IntVar:
        self.kept.append(variable := tk.IntVar(value=value))
        return variable

    def check(self, node: Element, parent: Widget) -> Widget:
        variable = self.variable("on" in node.attrib)
        return kit.Checkbutton(parent, text=node.get("text", ""), variable=variable)

    def radio(self, node: Element, parent: Widget) -> Widget:
        variable = self.variable("on" in node.attrib)
        return kit.Radiobutton(parent, text=node.get("text", ""), variable=variable, value=1)

    def dropdown(self, node: Element, parent: Widget) -> Widget:
        if PLAIN and "editable" not in node.attrib:
            self.kept.append(variable := tk.StringVar(value=node.get("text")))
            return tk.OptionMenu(parent, variable, "")
        combo = ttk.Combobox(parent, width=int(node.attrib["chars"]))
        combo.set(node.get("text"))
        combo.configure(state="normal" if "editable" in node.attrib else "readonly")
        return combo

    def slider(self, node: Element, parent: Widget) -> Widget:
        node.attrib.pop("disabled", None)
        variable, bare = self.variable(int(node.get("value", 0))), {"showvalue": False}
        return kit.Scale(
            parent, to=100, orient="horizontal", variable=variable, **bare if PLAIN else {}
        )

    def list(self, node: Element, parent: Widget) -> Widget:
        box = tk.Listbox(parent, height=len(node), exportselection=False)
        box.insert("end", *(item.attrib["text"] for item in node))
        box.selection_set(node.get("value", 0))
        return box

    def separator(self, _node: Element, parent: Widget) -> Widget:
        return ttk.Separator(parent)

    def progress(self, node: Element, parent: Widget) -> Widget:
        return ttk.Progressbar(parent, value=int(node.get("value", 0)))

    def scrollbar(self, node: Element, parent: Widget) -> Widget:
        bar, start = kit.Scrollbar(parent, orient="horizontal"), int(node.get("value", 0)) / 140
        bar.set(start, start + 0.25)
        return bar


def measured(node: Element, widget: Widget) -> truth.Control:
    x, y = widget.winfo_rootx(), widget.winfo_rooty()
    width, height = widget.winfo_width(), widget.winfo_height()
    if node.tag == "spin":
        width -= 15
    elif node.tag == "tab":
        # A notebook only says which tab lies at a point.
        def hit(u: int, v: int) -> bool:
            return str(widget.tk.call(widget, "identify", "tab", u, v)) == node.get("index")

        across = [u for u in range(width) if hit(u, 13)] or [0]
        down = [v for v in range(50) if hit(across[len(across) // 2], v)] or [0]
        x, y, width, height = x + across[0], y + down[0], len(across), len(down)
    return truth.control(node, (x, y, width, height), node.tag in ("check", "radio"))


def main() -> None:
    root = ThemedTk(theme="default" if PLAIN else sys.argv[2], themebg=not PLAIN)
    root.overrideredirect(True)
    root.geometry("+0+0")
    for stem, layout in truth.windows():
        for name in ("TkDefaultFont", "TkTextFont"):
            size = -int(layout.attrib["pixels"])
            font.nametofont(name).configure(family=layout.attrib["font"], size=size)
        builder = Builder(int(layout.attrib["gap"]))
        window = builder.build(layout, root)
        window.pack()
        for _ in range(3):
            root.update()
            root.winfo_pointerxy()
        picture = ImageGrab.grab((0, 0, root.winfo_width(), root.winfo_height()))
        picture.save(f"{stem}.png", compress_level=1)
        truth.write(stem, [measured(*each) for each in builder.controls])
        window.destroy()


if __name__ == "__main__":
    main()
