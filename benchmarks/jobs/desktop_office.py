"""Jobs in LibreOffice Calc and Writer, judged by the open document and by whether it was saved."""

import json
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from desktop_stage import App, Facts, desktop_job, name_facts, table_of
from job import Job

SETTINGS = {
    ".config/libreoffice/4/user/registrymodifications.xcu": """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product">
<prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item>
</oor:items>"""
}
DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
 xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" office:version="1.2"
 office:mimetype="application/vnd.oasis.opendocument.{kind}">
<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"""
# In every document that LibreOffice writes, and in none of the above.
SAVED_MARK = "<meta:generator>"

FRUITS = ("Plum", "Fig", "Pear", "Lime", "Quince", "Prickly Pear", "Apple")
REGIONS = ("North", "South", "East", "West")
HEADER = ["Fruit", "Region", "Crates", "Price"]
# More rows than a window shows. No two have the same number of crates.
ORDERS = [
    [FRUITS[n % 7], REGIONS[n % 4], str(n * 37 % 101 + 3), f"{1000 + n * 53 % 400}.{n % 9 + 1}"]
    for n in range(70)
]
REPORT = [
    "Harvest report",
    "The pears were late this year, and the pear trees on the north slope bore little.",
    "Weather",
    "A frost in April cost us a third of the blossom. Pear Lane was closed for a week.",
    "Next year",
    "We will plant forty pear saplings before the first of March.",
    "",
]


def cell(value: str) -> str:
    kind = f'"float" office:value="{value}"' if value[0].isdigit() else '"string"'
    return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"


def sheet(name: str, rows: list[list[str]]) -> str:
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return f'<table:table table:name="{name}">{body}</table:table>'


def office(name: str, file: str, kind: str, body: str) -> App:
    def prepare(folder: Path) -> Sequence[object]:
        (folder / file).write_text(DOCUMENT.format(kind=kind, body=body))
        pipe = f"--accept=pipe,name={folder.parent.name};urp;"
        return ["soffice", "--norestore", "--nologo", pipe, folder / file]

    def facts(folder: Path) -> Facts:
        script = Path(__file__).with_name("office_facts.py")
        command = ["/usr/bin/python3", str(script), folder.parent.name]
        found: Facts = json.loads(subprocess.check_output(command, timeout=60))
        is_modified = found.pop("modified")
        found["saved"] = SAVED_MARK in (folder / file).read_text() and not is_modified
        for path in folder.glob("*.pdf"):
            found[f"{path.name} is tagged"] = b"/StructTreeRoot" in path.read_bytes()
        return found | name_facts(folder)

    return App(
        name,
        prepare,
        f"^{file} .*LibreOffice",
        facts,
        SETTINGS,
        first_start=("soffice", "--headless", "--terminate_after_init"),
        environment={"SAL_USE_VCLPLUGIN": "gtk3"},
    )


CALC = office("calc", "orders.fods", "spreadsheet", sheet("Orders", [HEADER, *ORDERS]))
WRITER = office("writer", "report.fodt", "text", "".join(f"<text:p>{it}</text:p>" for it in REPORT))


def cells(sheet_name: str, rows: list[list[str]]) -> Facts:
    return {
        f"{sheet_name}.{column}{number}": value
        for number, row in enumerate(rows, 1)
        for column, value in zip("ABCD", row, strict=False)
    }


def edit(app: App, name: str, wanted: Facts, quick: bool = False) -> Job:
    """A job that ends by saving the document."""
    return desktop_job(app, name, {**wanted, "saved": True}, quick)


def near(length: int) -> Callable[[int], bool]:
    """Lengths are in hundredths of a millimetre, and are rounded on their way from inches."""
    return lambda found: abs(found - length) <= 2


ROWS = list(enumerate(ORDERS, 2))
BY_CRATES = sorted(ORDERS, key=lambda order: -int(order[2]))
GROWERS = [["Grower", "Town"], ["Müller", "Bozen"], ["Okafor", "Jos"]]
DEADLINE = {"CharFontName": "Cantarell", "CharHeight": 16, "CharUnderline": 2}

JOBS = [
    edit(
        CALC,
        "add-totals",
        {
            "Orders.A72": "Total",
            "Orders.A72 bold": True,
            "Orders.C72": "=SUM(C2:C71)",
            "$total": str(sum(int(order[2]) for order in ORDERS)),
        },
        quick=True,
    ),
    edit(CALC, "sort-orders", cells("Orders", [HEADER, *BY_CRATES])),
    edit(CALC, "format-prices", {f"Orders.D{row} format": "#,##0.00" for row, _ in ROWS}),
    edit(CALC, "rename-fruit", {f"Orders.A{row}": "Nashi" for row, it in ROWS if it[0] == "Pear"}),
    edit(
        CALC,
        "page-setup",
        {"page mm": [210, 148], "page IsLandscape": True, "page LeftMargin": near(3810)},
    ),
    edit(CALC, "add-sheet", {"sheets": ["Orders", "Growers"], **cells("Growers", GROWERS)}),
    edit(CALC, "restrict-region", {"Orders.B2 allows": ["LIST", '"North";"South";"East";"West"']}),
    edit(
        CALC,
        "filter-orders",
        {
            "$orders": table_of([HEADER, *ORDERS]),
            **{f"Orders row {row} hidden": True for row, it in ROWS if int(it[2]) <= 90},
        },
    ),
    edit(
        WRITER,
        "style-headings",
        {"1 style": "Title", "3 style": "Heading 1", "5 style": "Heading 1"},
    ),
    edit(
        WRITER,
        "replace-word",
        {f"{n + 1} text": REPORT[n].replace("pear ", "quince ") for n in (1, 5)},
    ),
    edit(
        WRITER,
        "insert-table",
        {"table Yields": [["Fruit", "North", "South"], ["Pear", "Poor", "Fair"]]},
    ),
    edit(
        WRITER,
        "space-paragraph",
        {"4 ParaFirstLineIndent": near(1270), "4 line spacing": 200, "4 ParaAdjust": 2},
    ),
    edit(WRITER, "stress-deadline", {"6 formatted": {"first of March": DEADLINE}}),
    edit(
        WRITER,
        "describe-document",
        {
            "document Title": "Harvest 2031 – draft",
            "document Description": "Checked by Zoë.\nFigures are still missing.",
        },
        quick=True,
    ),
    desktop_job(WRITER, "export-pdf", {"file harvest.pdf": True, "harvest.pdf is tagged": True}),
]
