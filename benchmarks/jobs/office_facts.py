"""Prints the facts of LibreOffice's open document as JSON. It takes the name of a UNO pipe.

It runs under Debian's Python, which has the `uno` module.
"""

import json
import os
import sys
from collections.abc import Iterator
from typing import Any

import uno

Fact = tuple[str, object]
CHARACTER = ("CharFontName", "CharHeight", "CharWeight", "CharUnderline", "CharColor")
PARAGRAPH = ("ParaAdjust", "ParaFirstLineIndent", "ParaBottomMargin")


def properties(prefix: str, thing: Any, *names: str) -> Iterator[Fact]:
    return ((f"{prefix} {name}", getattr(thing, name)) for name in names)


def page(document: Any, style: str) -> Iterator[Fact]:
    settings = document.StyleFamilies.getByName("PageStyles").getByName(style)
    yield "page mm", [round(settings.Width / 100), round(settings.Height / 100)]
    yield from properties("page", settings, "IsLandscape", "LeftMargin", "TopMargin", "FooterIsOn")


def cell_facts(document: Any, name: str, cell: Any) -> Iterator[Fact]:
    """Only what differs from an empty, unformatted cell."""
    if cell.Formula:
        yield name, cell.Formula
    if cell.NumberFormat % 10000:
        yield f"{name} format", document.NumberFormats.getByKey(cell.NumberFormat).FormatString
    if cell.CharWeight > 100:
        yield f"{name} bold", True
    if (rule := cell.Validation).Type.value != "ANY":
        yield f"{name} allows", [rule.Type.value, rule.Formula1]


def spreadsheet(document: Any) -> Iterator[Fact]:
    yield "sheets", list(document.Sheets.ElementNames)
    yield from page(document, "Default")
    for sheet in document.Sheets:
        cursor = sheet.createCursor()
        cursor.gotoEndOfUsedArea(False)
        for row in range(cursor.RangeAddress.EndRow + 1):
            if not sheet.Rows.getByIndex(row).IsVisible:
                yield f"{sheet.Name} row {row + 1} hidden", True
            for column in range(cursor.RangeAddress.EndColumn + 1):
                name = f"{sheet.Name}.{chr(ord('A') + column)}{row + 1}"
                yield from cell_facts(document, name, sheet.getCellByPosition(column, row))


def text_document(document: Any) -> Iterator[Fact]:
    yield from page(document, "Standard")
    yield from properties("document", document.DocumentProperties, "Title", "Description")
    paragraphs = [it for it in document.Text if it.supportsService("com.sun.star.text.Paragraph")]
    for number, paragraph in enumerate(paragraphs, 1):
        yield f"{number} text", paragraph.String
        yield f"{number} style", paragraph.ParaStyleName
        layout = direct(paragraph, PARAGRAPH)
        yield from ((f"{number} {name}", value) for name, value in layout.items() if value)
        yield f"{number} line spacing", paragraph.ParaLineSpacing.Height
        formatted = ((it.String, direct(it, CHARACTER)) for it in paragraph)
        yield f"{number} formatted", {words: formats for words, formats in formatted if formats}
    for table in document.TextTables:
        yield f"table {table.Name}", table.DataArray


def direct(text: Any, names: tuple[str, ...]) -> dict[str, object]:
    """The properties that are set on the text itself, and not by its style."""
    names = tuple(it for it in names if text.getPropertyState(it).value == "DIRECT_VALUE")
    return {name: getattr(text, name) for name in names}


def main() -> None:
    resolver = uno.getComponentContext().ServiceManager.createInstance(
        "com.sun.star.bridge.UnoUrlResolver"
    )
    context = resolver.resolve(f"uno:pipe,name={sys.argv[1]};urp;StarOffice.ComponentContext")
    desktop = context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
    document = next(iter(desktop.Components))
    facts = dict(spreadsheet(document) if hasattr(document, "Sheets") else text_document(document))
    print(json.dumps({**facts, "modified": document.isModified()}), flush=True)
    os._exit(0)  # Python's usual shutdown races with UNO's threads, and now and then crashes.


if __name__ == "__main__":
    main()
