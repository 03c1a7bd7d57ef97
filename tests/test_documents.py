"""Cells and text ranges, judged by what the app says that its document holds."""

import office
from harness import ok, refused, until, xdotool

TEXT = "Café notes come first. The quick brown fox jumps. Save the rest.\nA fox again.\n"


def test_calc_cells_are_set_read_and_selected(launch, tmp_path):
    calc = office.start(launch, tmp_path, "--calc", "LibreOffice Calc")
    ok("wait", "cell:B3", *calc.target)
    # "Total" would be completed to the "Total due" above it.
    values = {"B2": "Total due", "B3": "Total", "C3": "20", "AF900": "far away", "A1": "gone"}
    for address, value in values.items():
        assert ok("set", f"cell:{address}", value, *calc.target)["effect"] == "confirmed"
    assert ok("set", "cell:D3", "=C3*2+2", *calc.target)["text"] == "42"
    assert ok("set", "cell:A1", "", *calc.target)["effect"] == "confirmed"
    values |= {"D3": "42", "A1": ""}
    held = f"[document.Sheets[0].getCellRangeByName(it).String for it in {list(values)}]"
    assert calc.ask(held) == str(list(values.values()))
    for address, value in values.items():
        assert ok("read", f"cell:{address.lower()}", *calc.target)["text"] == value

    table = ok("read", "cell:B2:D3", *calc.target)["rows"]
    assert table == [["Total due", "", ""], ["Total", "20", "42"]]

    chosen = "document.CurrentSelection.AbsoluteName"
    reference = ok("find", "cell:AF900", *calc.target)["element"]["ref"]
    assert ok("select", f"@{reference}", *calc.target)["effect"] == "confirmed"
    assert calc.ask(chosen) == "$Sheet1.$AF$900"
    ok("select", "cell:A1", *calc.target)
    point = ok("find", "cell:C7", *calc.target)["element"]["point"]
    xdotool("mousemove", point["x"], point["y"], "click", 1)
    until(lambda: calc.ask(chosen) == "$Sheet1.$C$7", "the cell to be chosen")
    refused("not_found", "find", "cell:A9999999", *calc.target, timeout="20s")
    refused("invalid_input", "set", "cell:A1", "two\nlines", *calc.target, timeout="20s")


def test_a_sentence_is_selected_and_replaced_in_writer(launch, tmp_path):
    (tmp_path / "story.txt").write_text(TEXT, encoding="utf-8-sig")
    writer = office.start(launch, tmp_path, tmp_path / "story.txt", "LibreOffice Writer")
    selection = "document.CurrentSelection[0].String"
    ok("wait", "quick brown", *writer.target)
    reply = ok("select", "the quick brown fox jumps.", *writer.target)
    assert (reply["effect"], reply["match"]) == ("confirmed", "partial")
    assert writer.ask(selection) == "The quick brown fox jumps."
    assert ok("read", "cafe notes", *writer.target)["text"] == "Café notes"

    ok("click", "--double", "brown", *writer.target)
    assert writer.ask(selection).strip() == "brown"
    twice = ("select", "fox", "--patience", "1s", *writer.target)
    candidates = refused("ambiguous", *twice, timeout="40s")["candidates"]
    assert ok("set", f"@{candidates[1]['ref']}", "vixen", *writer.target)["effect"] == "confirmed"
    ok("set", "quick brown", "slow ✓", *writer.target)
    expected = TEXT.replace("quick brown", "slow ✓").replace("A fox", "A vixen")
    assert writer.ask("document.Text.String").strip() == expected.strip()


def test_words_in_an_editor_are_acted_on_only_when_asked_for_as_text(launch, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text(TEXT)
    editor = launch(["mousepad", "--disable-server", notes], "notes.txt - Mousepad").target
    assert ok("wait", "brown fox", *editor)["element"]["role"] == "text"
    refused("not_found", "click", "Save", *editor)
    refused("not_found", "set", "rest", "lost", *editor)
    ok("set", "role:text name:quick brown", "lazy", *editor)
    ok("select", "Café notes", *editor)
    ok("press", "X", "ctrl+s", *editor)
    expected = TEXT.replace("quick brown", "lazy").replace("Café notes", "X")
    until(lambda: notes.read_text() == expected, "the saved text")


def test_a_lists_cell_is_selected_and_a_button_is_not(fixture_app):
    app = fixture_app("gtk3")
    assert ok("read", "cell:A2", *app.target)["text"] == "beta.txt"
    assert ok("select", "cell:A2", *app.target)["effect"] == "confirmed"
    app.expect("file=beta.txt")
    refused("not_found", "find", "cell:B1", *app.target, timeout="20s")
    refused("unsupported", "select", "Apply", *app.target, timeout="20s")
    assert "clicked Apply" not in app.inputs()
