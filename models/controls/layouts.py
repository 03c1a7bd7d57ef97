"""Seeded window layouts, as XML that every teacher builds from its own toolkit's widgets.

Containers are `row`, `column`, `group`, `tabs`, `toolbar`, `menubar` and `menu`. A leaf's
attributes are `text`, `on`, `disabled`, `expand`, `flat`, `value`, `chars`, and for an icon either
`picture` (a file) or `glyph` with `font` and `size`.
"""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element

FONTS = [
    *("Noto Sans", "Noto Sans", "Open Sans", "Roboto", "Inter", "TeX Gyre Heros", "Lato"),
    *("Carlito", "Clear Sans", "Oxygen-Sans", "PT Sans", "PT Sans Caption", "Tahoma", "Go"),
    *("Manrope", "Noto Serif", "Noto Sans Mono", "B612"),
]
SHORT = ["OK", "No", "Yes", "Add", "Go", "New", "Edit", "File", "Help", "View", "Save", "All"]
UNITS = ["", "", "", "", " px", " %", " mm", " m", "°", " pt"]


@dataclass(frozen=True)
class Supplies:
    """What the layouts are filled with."""

    words: list[str]
    pictures: list[Path]
    glyphs: list[tuple[str, str]]


def node(tag: str, *children: Element, **attributes: object) -> Element:
    """An element. An attribute that is false or empty is left out, and one that is true is `1`."""
    kept = {k: "1" if v is True else str(v) for k, v in attributes.items() if v}
    made = Element(tag, kept)
    made.extend(children)
    return made


class Layouts:
    """Makes windows that look like dialogs, forms and editors."""

    def __init__(self, supplies: Supplies, rng: Random) -> None:
        self.supplies, self.rng = supplies, rng
        self.coloured, self.icon_size = False, 16

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def text(self, most: int = 3) -> str:
        if self.chance(0.15):
            return self.rng.choice(SHORT)
        words = self.rng.choices(self.supplies.words, k=self.rng.randint(1, most))
        text = " ".join(words)
        return text.title() if self.chance(0.3) else text.capitalize()

    def number(self) -> str:
        value = self.rng.random() * 10 ** self.rng.randint(0, 3)
        return f"{value:.{self.rng.choice([0, 0, 0, 1, 2, 3])}f}"

    def icon(self, share: float = 1) -> dict[str, object]:
        if not self.chance(share):
            return {}
        if self.coloured != self.chance(0.1):
            return {"picture": self.rng.choice(self.supplies.pictures), "size": self.icon_size}
        font, glyph = self.rng.choice(self.supplies.glyphs)
        size = self.icon_size * (1.15 if font == "Material Icons" else 0.95)
        return {"glyph": glyph, "font": font, "size": round(size)}

    def control(self, tag: str, **attributes: object) -> Element:
        return node(tag, disabled=self.chance(0.17), **attributes)

    def label(self, end: str = "") -> Element:
        return node("label", text=self.text() + end, disabled=self.chance(0.12))

    def button(self) -> Element:
        text = self.text(2) + "…" * self.chance(0.15)
        look = {"primary": self.chance(0.2), "expand": self.chance(0.25), "on": self.chance(0.06)}
        look["borderless"] = self.chance(0.1)
        return self.control("button", text=text, **look, **self.icon(0.18))

    def icon_button(self, flat: bool) -> Element:
        return self.control("icon", flat=flat, on=self.chance(0.08), **self.icon())

    def toggle(self, tag: str, labelled: bool = True) -> Element:
        return self.control(tag, text=labelled and self.text(4), on=self.chance(0.5))

    def input(self) -> Element:
        """A control that stands beside a label."""
        rng = self.rng
        kinds = ("field", "spin", "dropdown", "slider", "switch", "check", "button", "swatch")
        kind = rng.choices(kinds, (24, 15, 26, 10, 12, 3, 5, 3))[0]
        wide = {"expand": self.chance(0.55), "chars": rng.randint(4, 18)}
        if kind == "field":
            text = rng.choice([self.text(), self.text(), self.number(), "", ""])
            hint = self.chance(0.35) and self.text()
            return self.control(kind, text=text, hint=hint, secret=self.chance(0.06), **wide)
        if kind == "spin":
            return self.control(kind, text=self.number(), unit=rng.choice(UNITS), **wide)
        if kind == "dropdown":
            text = self.number() if self.chance(0.15) else self.text(2)
            return self.control(kind, text=text, editable=self.chance(0.2), **wide)
        if kind == "slider":
            value = rng.choice([0, 100, *rng.sample(range(100), 5)])
            return self.control(kind, value=value, ticks=self.chance(0.2), **wide)
        if kind == "swatch":
            return node(kind, colour=f"#{rng.randrange(1 << 24):06x}")
        return self.button() if kind == "button" else self.toggle(kind, labelled=False)

    def rows(self) -> list[Element]:
        """A few rows that belong together."""
        rng = self.rng
        kinds = ("form", "toggles", "buttons", "icons", "list", "prose", "other", "area", "menu")
        kind = rng.choices(kinds, (32, 17, 12, 5, 11, 10, 8, 2, 5))[0]
        if kind == "form":
            return self.form()
        if kind == "toggles":
            tag = rng.choice(["check", "check", "check", "radio", "radio"])
            toggles = [self.toggle(tag) for _ in range(rng.randint(1, 4))]
            if self.chance(0.2):
                return [node("row", *toggles[:2])]
            return [node("row", toggle) for toggle in toggles]
        if kind == "buttons":
            buttons = [self.button() for _ in range(rng.randint(1, 3))]
            return [node("row", *buttons, linked=self.chance(0.2), end=self.chance(0.4))]
        if kind == "icons":
            flat = self.chance(0.6)
            return [
                node("row", *(self.icon_button(flat) for _ in range(count)), linked=True)
                for count in [rng.randint(2, 6)] * rng.choice([1, 1, 2, 3])
            ]
        if kind == "list":
            share = rng.choice([0, 1])
            most = rng.choice([1, 1, 2, 3])
            items = [node("item", text=self.text(most), **self.icon(share)) for _ in range(8)]
            items = items[: rng.choice([0, 2, 3, 4, 5, 6, 8])]
            look = {"header": self.chance(0.5) and self.text(1), "value": rng.randrange(7)}
            return [node("list", *items, columns=rng.randint(1, 4), **look)]
        if kind == "prose":
            tag = rng.choice(["heading", "label", "label", "link", "paragraph", "status", "frame"])
            if tag == "paragraph":
                lines = [self.text(7) for _ in range(rng.randint(2, 5))]
                return [node("label", text="\n".join(lines))]
            if tag == "status":
                return [node("row", *(self.label(rng.choice(["", ":", " 0"])) for _ in range(3)))]
            if tag == "frame":
                blank = node("column", node("label", text="\n" * rng.randint(5, 8)))
                return [node("group", blank, text=self.chance(0.6) and self.text())]
            count = rng.randint(1, 3) if tag == "label" else 1
            return [node("row", node(tag, text=self.text(5))) for _ in range(count)]
        if kind == "area":
            return [self.control("area", text=self.chance(0.7) and self.text(12))]
        if kind == "menu":
            return [node("row", self.menu())]
        tag = rng.choice(["separator", "progress", "scrollbar", "image"])
        if tag == "image":
            return [node("row", node(tag, **self.icon()), self.label())]
        return [node(tag, value=rng.randrange(100))]

    def form(self) -> list[Element]:
        end, above = self.rng.choice(["", ":"]), self.chance(0.2)
        rows = []
        for _ in range(self.rng.randint(1, 3)):
            label, parts = self.label(end), [self.input()]
            if self.chance(0.2):
                parts.append(self.rng.choice([self.icon_button(self.chance(0.5)), self.input()]))
            if above:
                rows += [node("row", label), node("row", *parts)]
                continue
            if not any(part.get("expand") for part in parts) and self.chance(0.5):
                label.set("expand", "1")
            rows.append(node("row", label, *parts))
        return rows

    def menu(self) -> Element:
        share, items = self.rng.choice([0, 0, 0.6, 1]), []
        for _ in range(self.rng.randint(3, 9)):
            keys = self.rng.choice(["Ctrl+", "Shift+Ctrl+"]) + self.rng.choice("ACEFNOPSVXZ")
            ends: list[dict[str, object]] = [{}, {}, {"keys": keys}, {"keys": keys}, {"submenu": 1}]
            kind = self.rng.choice(ends)
            mark = {"mark": True, "on": self.chance(0.5)} if self.chance(0.12) else self.icon(share)
            text = self.text() + "…" * self.chance(0.2)
            items.append(self.control("menuitem", text=text, **kind, **mark))
            if self.chance(0.2):
                items.append(node("separator"))
        return node("menu", *items, value=self.rng.randrange(14))

    def panel(self) -> Element:
        rows = [row for _ in range(self.rng.randint(1, 3)) for row in self.rows()]
        column = node("column", *rows)
        if self.chance(0.2):
            return node("group", column, text=self.chance(0.8) and self.text())
        if self.chance(0.3):
            count, share = self.rng.randint(2, 4), self.rng.choice([0, 0, 0, 0, 1])
            tabs = [node("tab", text=self.text(1), **self.icon(share)) for _ in range(count)]
            side = self.rng.choice(["top"] * 9 + ["bottom", "bottom", "left", "right"])
            look = {"closable": self.chance(0.15), "expand": self.chance(0.2), "side": side}
            return node("tabs", column, *tabs, value=self.rng.randrange(count), **look)
        return column

    def window(self) -> Element:
        rng = self.rng
        self.coloured, self.icon_size = self.chance(0.45), rng.choice([14, 16, 16, 16, 20, 24])
        bars = []
        if self.chance(0.55):
            names = [node("menuitem", text=self.text(1)) for _ in range(rng.randint(3, 9))]
            bars.append(node("menubar", *names))
        for _ in range(rng.choice([0, 1, 1, 2])):
            tools = [self.tool() for _ in range(rng.randint(4, 13))]
            bars.append(node("toolbar", *tools))
        columns = [self.column() for _ in range(rng.choice([1, 2, 2, 2]))]
        look = {"font": rng.choice(FONTS), "pixels": rng.choice([11, 12, 12, 13, 13, 14, 15, 16])}
        gap = rng.choice([2, 4, 6, 6, 8, 12])
        return node("window", *bars, node("row", *columns), gap=gap, **look)

    def tool(self) -> Element:
        if self.chance(0.12):
            return node("separator")
        if self.chance(0.06):
            return self.control("dropdown", text=self.text(1), editable=self.chance(0.5), chars=8)
        return self.icon_button(True)

    def column(self) -> Element:
        panels: list[Element] = []
        while sum(1 for p in panels for n in p.iter() if n.tag in ("row", "item", "menuitem")) < 11:
            panels.append(self.panel())
        return node("column", *panels, expand=True)
