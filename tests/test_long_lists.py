"""Rows that are out of view are read, scrolled to and clicked."""

import pytest
from harness import FIXTURES, SYSTEM_PYTHON, ok, refused

ROWS = [[f"Invoice {number}"] for number in range(100, 160)]


def long_lists(launch, toolkit):
    return launch([SYSTEM_PYTHON, FIXTURES / "long_lists.py", "Lists", toolkit], "Lists")


@pytest.mark.parametrize("toolkit", ["gtk3", "qt"])
def test_a_row_out_of_view_is_clicked_and_a_table_is_read_whole(launch, toolkit):
    app = long_lists(launch, toolkit)
    table = ok("read", "role:table nth:-1", "--table", *app.target)
    assert table["rows"][-len(ROWS) :] == ROWS
    for name in ["Client 155", "Account 148", "Invoice 159", "Invoice 103"]:
        ok("click", name, *app.target)
        app.expect(name)


def test_scrolling_finds_a_row_that_only_pixels_show_or_tells_of_the_end(launch):
    app = long_lists(launch, "gtk4")
    found = ok("scroll", "down", "Invoice 102", "--until", "Invoice 140", *app.target)
    ok("click", f"@{found['element']['ref']}", *app.target)
    app.expect("Invoice 140")
    seek = ("scroll", "down", "Invoice 140", "--until", "Overdue", *app.target)
    assert "to the end" in refused("not_found", *seek, timeout="60s")["message"]
