"""Pages that change under the pointer or the keys, by the tree alone and with the DOM."""

import pytest
from harness import ok, refused


@pytest.fixture
def page(visit):
    return visit("hazards")


def test_a_control_that_hovering_reveals_is_not_clicked(page):
    ok("click", "Open letter", *page.target)
    page.expect("click open")


def test_a_layout_that_shifts_under_the_pointer_is_aimed_at_again(page):
    ok("click", "Print ticket", *page.target)
    page.expect("click print")


def test_a_click_sees_what_the_click_before_it_did(page):
    for _ in range(4):
        ok("click", "Swap rows", *page.target)
        ok("click", "Book Ferry", *page.target)
    page.expect(*["click swap", "click Ferry"] * 4)


def test_a_script_dialog_is_answered_and_closes(page):
    assert ok("click", "Leave", *page.target)["effect"] == "changed"
    assert ok("click", "role:button name=OK", *page.target)["effect"] == "confirmed"
    page.expect("answer true", "click leave")


def test_an_option_comes_only_from_its_own_list(page):
    code = "invalid_input" if "--cdp" in page.target else "not_found"
    for _ in range(2):
        refused(code, "set", "role:combobox name:Deck", "Cabin", *page.target, timeout="8s")
    assert ok("set", "role:combobox name:Deck", "Lower", *page.target)["effect"] == "confirmed"
    assert page.ask("deck.value") == "Lower"
    assert "click cabin" not in page.seen()


def test_typing_stops_when_another_field_takes_the_focus(page):
    typing = ("type", "role:textbox name:Secret", "abcdefghijklmnop", *page.target)
    assert "5 of 16" in refused("covered", *typing, timeout="40s")["message"]
    assert page.ask("[secret.value, notes.value]") == ["abcde", ""]
