"""Builds layouts as web pages. Usage: teach_web.py LAYOUTS MARKUP[:STYLE_SHEET]

The markup `skin` gets a new style sheet from skins.py for each page. The others use the browser's
own form controls, under a CSS framework's class names.
"""

import shutil
import sys
from html import escape
from random import Random
from xml.etree.ElementTree import Element

from playwright.sync_api import sync_playwright

import truth
from skins import Skin

MARKUP, _, SHEET = sys.argv[2].partition(":")
# Class names for: button, primary button, field, drop-down, toggle, slider, tab strip, selected tab.
CLASSES = {
    "bootstrap": "btn btn-secondary|btn btn-primary|form-control|form-select|form-check-input|form-range|nav nav-tabs|active",
    "bulma": "button|button is-primary|input|||||",
    "uikit": "uk-button uk-button-default|uk-button uk-button-primary|uk-input|uk-select|uk-checkbox|uk-range||",
    "pure": "pure-button|pure-button pure-button-primary||||||",
}.get(MARKUP, "|" * 7).split("|")
BUTTON, PRIMARY, FIELD, DROPDOWN, TOGGLE, SLIDER, STRIP, SELECTED = CLASSES
LAYOUT = """
* { box-sizing:border-box; transition:none !important } body { margin:0; padding:0; max-width:none }
#page { width:max-content; white-space:nowrap; padding-bottom:8px }
.across, .strip, .menubar, .toolbar, label, .tab, .menuitem { display:flex; align-items:center }
.across, .down { gap:var(--gap) } .linked { gap:1px } .end { justify-content:flex-end }
.down { display:flex; flex-direction:column; padding:var(--gap); align-self:stretch }
.wide { flex-grow:1 } .toolbar { gap:2px; padding:2px } .toolbar hr { height:16px; border-left:1px solid gray; margin:0 3px }
.tab, .menuitem { gap:6px } .tab.wide { justify-content:center } .keys { margin-left:auto; padding-left:24px; opacity:.7 }
.list { border-collapse:collapse; width:100% } .list td, .list th { padding:0 8px; text-align:left }
img, i { vertical-align:middle; font-style:normal; line-height:1 } hr { margin:3px 0 } progress { width:100% }
.photo { height:90px }
"""
MEASURE = """() => [...document.querySelectorAll('[data-at]')].map(each => {
  const box = each.getBoundingClientRect();
  return [+each.dataset.at, box.x, box.y, box.width, box.height];
})"""


class Writer:
    """Turns a layout into markup, and numbers its controls."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.controls: list[Element] = []

    def tag(self, name: str, node: Element, classes: str, inside: str = "", extra: str = "") -> str:
        flags = {"expand": "wide", "linked": "linked", "end": "end"}
        if MARKUP == "skin":
            flags |= {flag: flag for flag in ("on", "disabled", "primary", "flat", "borderless")}
        classes = " ".join([classes, *(flags[flag] for flag in flags if flag in node.attrib)])
        if node.tag in truth.ROLES:
            extra += f" data-at={len(self.controls)}"
            self.controls.append(node)
        if MARKUP != "skin" and "disabled" in node.attrib:
            extra += " disabled"
        return f'<{name} class="{classes}" {extra}>{inside}</{name}>'

    def captioned(self, node: Element) -> str:
        size, icon = node.get("size"), ""
        if path := node.get("picture"):
            icon = f'<img src="file://{path}" width={size} height={size}>'
        elif glyph := node.get("glyph"):
            icon = f"<i style=\"font:{size}px '{node.get('font')}'\">{glyph}</i>"
        return f"{icon} " + escape(node.get("text", "")).replace("\n", "<br>")

    def write(self, node: Element) -> str:
        kind, text, value = node.tag, self.captioned(node), int(node.get("value", 0))
        if kind in truth.ROLES and kind != "menuitem":
            return self.skinned(node) if MARKUP == "skin" else self.native(node)
        if kind in ("menu", "menubar") and MARKUP != "skin":
            return ""
        if kind == "tabs":
            return self.tabs(node)
        if kind == "menuitem":
            return self.menu_item(node)
        if kind == "menu" and value < len(node):
            node[value].set("lit", "1")
        if kind == "list":
            columns = int(node.attrib["columns"])
            rows = [f"<tr>{f'<th>{head}' * columns}" for head in [node.get("header")] if head]
            for at, item in enumerate(node):
                rest = f"<td>{escape(item.attrib['text'][:9])}" * (columns - 1)
                rows.append(
                    f"<tr class={'lit' if at == value else 'row-'}><td>{self.captioned(item)}{rest}"
                )
            return f"<table class='list table'>{''.join(rows)}</table>"
        inside = "".join(map(self.write, node))
        if kind == "group":
            return f"<fieldset><legend>{text}</legend>{inside}</fieldset>"
        if kind == "heading":
            return f"<b style='font-size:{self.rng.uniform(1, 2.2)}em'>{text}</b>"
        if kind == "scrollbar":
            return self.clutter()
        plain = {
            "separator": "<hr>",
            "link": f"<a href=#>{text}</a>",
            "progress": f"<progress max=100 value={value}></progress>",
        }
        classes = {
            "row": "across",
            "column": "down",
            "menu": "menu",
            "menubar": "menubar",
            "toolbar": "toolbar",
        }
        return plain.get(kind) or self.tag("div", node, classes.get(kind, ""), inside or text)

    def clutter(self) -> str:
        """What only looks like controls: a picture's blotches, a sheet's grid, or lines of code."""
        rng = self.rng
        colours = [f"#{rng.randrange(1 << 24):06x}" for _ in range(6)]
        if rng.random() < 0.4:
            noise = f"<feTurbulence baseFrequency='{rng.uniform(0.01, 0.15)}' numOctaves=3 seed={rng.randrange(99)} />"
            return f"<svg class=photo width=100% style='background:{colours[0]}'><filter id=f{colours[1][1:]}>{noise}</filter><rect width=100% height=100% filter='url(#f{colours[1][1:]})'/></svg>"
        if rng.random() < 0.5:
            cell = "<td style='border:1px solid #8886;height:19px;width:64px'>"
            rows = [
                "<tr>"
                + "".join(cell + rng.choice(["", "", str(rng.randrange(999))]) for _ in range(4))
                for _ in range(5)
            ]
            return f"<table class=list>{''.join(rows)}</table>"
        signs = [
            "{ }",
            "=>",
            "[x]",
            "(0)",
            "0",
            "O",
            "o",
            "+",
            "-",
            "*",
            "&lt;a&gt;",
            "if",
            "let",
            "@",
            "#",
            "•",
        ]
        lines = [
            " ".join(
                f"<span style='color:{rng.choice(colours)}'>{sign}</span>"
                for sign in rng.choices(signs, k=9)
            )
            for _ in range(4)
        ]
        return "<br>".join(lines).join(("<div>", "</div>"))

    def tabs(self, node: Element) -> str:
        titles = []
        for tab in node[1:]:
            text, on = self.captioned(tab) + " ×" * ("closable" in node.attrib), "on" in tab.attrib
            if "expand" in node.attrib:
                tab.set("expand", "1")
            if MARKUP == "windows":
                titles.append(
                    self.tag("button", tab, "", text, f"role=tab aria-selected={str(on).lower()}")
                )
            elif MARKUP == "skin" or STRIP:
                titles.append(self.tag("a", tab, f"tab nav-link {SELECTED * on}", text))
        if MARKUP == "windows":
            return f"<div><menu role=tablist>{''.join(titles)}</menu><div role=tabpanel>{self.write(node[0])}</div></div>"
        return f"<div><div class='strip {STRIP}'>{''.join(titles)}</div>{self.write(node[0])}</div>"

    def menu_item(self, node: Element) -> str:
        mark = "<i style='font-family:FontAwesome'>\uf00c</i>" * ("on" in node.attrib)
        arrow = "<i style='font-family:FontAwesome'>\uf105</i>" * ("submenu" in node.attrib)
        icon, _, text = self.captioned(node).rpartition("> ")
        gutter = f"<span class=gutter>{mark or icon + '>' * bool(icon)}</span>"
        keys = node.get("keys", arrow)
        inside = gutter + text + f"<span class=keys>{keys}</span>" * bool(keys)
        return self.tag("div", node, "menuitem" + " lit" * ("lit" in node.attrib), inside)

    def skinned(self, node: Element) -> str:
        kind, text = node.tag, self.captioned(node)
        style = f"style='min-width:{int(node.get('chars', 0)) * 10}px;--value:{node.get('value', self.rng.randrange(90))}%'"
        if kind == "swatch":
            side = self.rng.randint(14, 28)
            return self.tag(
                "div",
                node,
                "",
                "",
                f"style='width:{side * self.rng.choice([1, 1, 2])}px;height:{side}px;background:{node.get('colour')};border-radius:{self.rng.choice([0, 3, 20])}px'",
            )
        if kind in ("button", "icon"):
            return self.tag("button", node, kind, text)
        if kind in ("check", "radio", "switch"):
            dim = "class=disabled" * ("disabled" in node.attrib)
            return f"<label>{self.tag('div', node, kind)}<span {dim}>{text}</span></label>"
        if "hint" in node.attrib and "text" not in node.attrib:
            glass = "<i style='font-family:FontAwesome'>\uf002</i> " * (self.rng.random() < 0.4)
            text = f"<span class=hint>{glass}{escape(node.attrib['hint'])}</span>"
        classes = kind if kind in ("dropdown", "slider") else f"field {kind}"
        text = "•" * 8 if "secret" in node.attrib else text + node.get("unit", "")
        return self.tag(
            "div",
            node,
            classes,
            text,
            f"{style} title={self.rng.choice(['X', 'Size', 'Opacity', 'Rate'])}",
        )

    def native(self, node: Element) -> str:
        kind, text = node.tag, self.captioned(node)
        width = f"style='width:{int(node.get('chars', 20)) * 9 + 50}px;margin:0'"
        if kind in ("button", "icon"):
            classes = PRIMARY if "primary" in node.attrib else BUTTON
            tight = "min-width:0;padding:4px 7px;height:auto;line-height:1" * (kind == "icon")
            return self.tag("button", node, classes, text, f"type=button style='margin:0;{tight}'")
        if kind in ("check", "radio", "switch"):
            switch = kind == "switch" and MARKUP == "bootstrap"
            node.tag = kind if switch or kind == "radio" else "check"
            name = f"id=t{len(self.controls)} type={'radio' if kind == 'radio' else 'checkbox'}"
            state = " checked" * ("on" in node.attrib) + " disabled" * ("disabled" in node.attrib)
            label = f"<label class=form-check-label for=t{len(self.controls)} style='margin-bottom:0'>{text}</label>"
            if MARKUP == "windows":
                return self.tag(
                    "div", node, "", f"<input {name}{state}>{label}", "style='padding:2px'"
                )
            box = self.tag(
                "input",
                node,
                TOGGLE.replace("checkbox", "radio") if kind == "radio" else TOGGLE,
                "",
                f"{name}{state} style='margin:0'",
            )
            return f"<div class='across {'form-switch' * switch}'>{box}{label}</div>"
        if kind == "dropdown":
            select = self.tag("select", node, DROPDOWN, f"<option>{text}", width)
            return f"<div class=select>{select}</div>" if MARKUP == "bulma" else select
        if kind == "area":
            return self.tag("textarea", node, FIELD, text, "rows=3")
        if kind in ("slider", "swatch"):
            extra = (
                f"type=range {width}"
                if kind == "slider"
                else "type=color style='width:44px;padding:1px'"
            )
            return self.tag(
                "input",
                node,
                SLIDER * (kind == "slider"),
                "",
                f"{extra} value={node.get('colour') or node.get('value', 0)}",
            )
        extra = f'type={"password" if "secret" in node.attrib else "text"} value="{text.strip()}" placeholder="{escape(node.get("hint", ""))}"'
        return self.tag("input", node, FIELD, "", f"{extra} {width}")


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(viewport={"width": 1300, "height": 900})
        for stem, layout in truth.windows():
            rng, pixels = Random(stem.name), int(layout.attrib["pixels"])
            writer = Writer(rng)
            body = "".join(map(writer.write, layout))
            dark = (
                "dark"
                if MARKUP in ("bare", "bootstrap") and not SHEET and rng.random() < 0.4
                else "light"
            )
            skin = (
                Skin(rng, pixels).sheet()
                if MARKUP == "skin"
                else "body { background:#f0f0f0 }" * (MARKUP == "windows")
            )
            font = f"font:{pixels}px '{layout.get('font')}';--gap:{layout.get('gap')}px"
            file = stem.parent / f"{stem.name}.html"
            file.write_text(
                f"<!doctype html><html style='color-scheme:{dark}'><meta charset=utf-8>"
                + f"<link rel=stylesheet href='file://{SHEET}'>" * bool(SHEET)
                + f'<style>{LAYOUT}{skin}</style><form class=pure-form id=page style="{font}">{body}</form>'
            )
            page.goto(file.as_uri())
            page.screenshot(
                path=f"{stem}.png", clip=page.evaluate("page.getBoundingClientRect().toJSON()")
            )
            found = [(writer.controls[at], box) for at, *box in page.evaluate(MEASURE)]
            whole = ("check", "radio") if MARKUP == "windows" else ()
            truth.write(
                stem, [truth.control(node, tuple(box), node.tag in whole) for node, box in found]
            )
            file.unlink()
        browser.close()


if __name__ == "__main__":
    main()
