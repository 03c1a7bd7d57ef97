"""Jobs in Gnumeric and AbiWord, judged by the saved files."""

import gzip
import subprocess
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from desktop_stage import App, Facts, desktop_job

HARVEST = "Fruit,Crates\nApples,12\nPears,30\nPlums,7\n"
NOTICE = ("The library closes on Monday.", "Books that are due on Monday may come back later.")


def prepare_sheet(folder: Path) -> Sequence[object]:
    (folder.parent / "harvest.csv").write_text(HARVEST)
    convert = ["ssconvert", folder.parent / "harvest.csv", folder / "harvest.gnumeric"]
    subprocess.run(list(map(str, convert)), capture_output=True, check=True)
    return ["gnumeric", "--no-splash", folder / "harvest.gnumeric"]


def sheet_facts(folder: Path) -> Facts:
    book = ElementTree.fromstring(gzip.decompress((folder / "harvest.gnumeric").read_bytes()))
    facts: Facts = {"sheets": [it.text for it in book.findall(".//{*}SheetName")]}
    for cell in book.findall(".//{*}Cell"):
        column, row = int(cell.attrib["Col"]), int(cell.attrib["Row"])
        facts[f"{chr(ord('A') + column)}{row + 1}"] = cell.text
    return facts


def prepare_notice(folder: Path) -> Sequence[object]:
    paragraphs = "".join(f"<p>{it}</p>" for it in NOTICE)
    document = f'<?xml version="1.0"?>\n<abiword><section>{paragraphs}</section></abiword>'
    (folder / "notice.abw").write_text(document)
    return ["abiword", folder / "notice.abw"]


def notice_facts(folder: Path) -> Facts:
    paragraphs = ElementTree.parse(folder / "notice.abw").findall(".//{*}p")
    return {"text": tuple("".join(it.itertext()) for it in paragraphs)}


GNUMERIC = App("gnumeric", prepare_sheet, "harvest.gnumeric", sheet_facts)
ABIWORD = App("abiword", prepare_notice, "notice.abw", notice_facts)
MOVED = tuple(it.replace("Monday", "Friday") for it in NOTICE)

JOBS = [
    desktop_job(GNUMERIC, "add-total", {"A5": "Total", "B5": "=sum(B2:B4)"}),
    desktop_job(GNUMERIC, "rename-sheet", {"sheets": ["Autumn"]}),
    desktop_job(ABIWORD, "replace-day", {"text": MOVED}),
]
