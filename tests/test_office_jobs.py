"""Whole jobs in LibreOffice, by one-shot commands with no pauses, judged by the saved files."""

import re
import time
import zipfile

import office
from harness import ok, until

APP = ("--app", "soffice")
REPORT = """<?xml version="1.0" encoding="UTF-8"?>
<o:document xmlns:o="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0" o:version="1.2"
 xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 office:mimetype="application/vnd.oasis.opendocument.text"><o:body><o:text>
<t:h t:outline-level="1">Harvest report</t:h><t:p>The pears were late.</t:p>
</o:text></o:body></o:document>"""


def take_snapshots(seconds):
    """A crash that a reading causes can come some seconds after it."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        ok("snapshot", *APP)


def test_a_csv_is_imported_sorted_charted_and_saved(launch, tmp_path):
    (tmp_path / "crop.csv").write_text("Fruit,Crates\nPlum,7\nFig,31\nPear,2\nLime,12\n")
    calc = office.start(launch, tmp_path, tmp_path / "crop.csv", "Text Import")
    saved = tmp_path / "crop.ods"
    for command in [
        ("click", "role:button name=OK"),
        ("select", "cell:B2"),
        ("click", "role:menu name=Data"),
        ("click", "role:menuitem name:Sort Ascending"),
        ("click", "role:menu name=Insert"),
        ("click", "role:menuitem name:Chart..."),
        ("click", "role:button name=Finish"),
        ("press", "Escape", "Escape"),
        ("press", "ctrl+shift+s"),
        ("type", "role:textbox name:Name", saved),
        ("click", "role:button name=Save"),
    ]:
        ok(*command, *APP)
    until(lambda: zipfile.is_zipfile(saved), "the file")
    with zipfile.ZipFile(saved) as archive:
        cells = re.findall("<text:p>(.*?)</text:p>", archive.read("content.xml").decode())
        assert cells[:10] == [
            "Fruit",
            "Crates",
            "Pear",
            "2",
            "Plum",
            "7",
            "Lime",
            "12",
            "Fig",
            "31",
        ]
        assert "<chart:series" in archive.read("Object 1/content.xml").decode()
    take_snapshots(60)
    assert calc.ask("document.Title") == "crop.ods"


def test_a_heading_gets_another_font(launch, tmp_path):
    report = tmp_path / "report.fodt"
    report.write_text(REPORT)
    writer = office.start(launch, tmp_path, report, "LibreOffice Writer")
    ok("select", "Harvest report", *APP)
    ok("set", "role:combobox name:Font Name", "DejaVu Serif", *APP)
    ok("press", "ctrl+s", *APP)
    until(lambda: 'style:font-name="DejaVu Serif"' in report.read_text(), "the file")
    paragraphs = "[(it.String, it.CharFontName == 'DejaVu Serif') for it in document.Text]"
    assert writer.ask(paragraphs) == str(
        [("Harvest report", True), ("The pears were late.", False)]
    )
    take_snapshots(60)
    assert writer.ask("document.Title") == "report.fodt"
