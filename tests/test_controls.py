"""`set` and `drag` on each kind of control of a page, by the tree alone and with the DOM."""

import pytest
from harness import ok, waypost


@pytest.fixture
def page(visit):
    return visit("controls")


def test_each_control_comes_to_hold_its_value(page):
    for name, value, state, held in [
        ("Departure", "2027-02-09", "departure.value", "2027-02-09"),
        ("Boarding", "00:05", "boarding.value", "00:05"),
        ("Seats", "4", "seats.value", "4"),
        ("Berth", "Berth 140", "berth.value", "Berth 140"),
        ("Accept the rules of the voyage", "true", "rules.checked", True),
        ("Meal", "Soup", "soup.checked", True),
        ("Heating", "Warm", "heat.ariaValueNow", "2"),
        ("Port", "Split", "port.textContent", "Split"),
        ("Pick a deck", "Lower", "deck.textContent", "Lower"),
        ("Ship", "Aurora", "window.picked", "Aurora"),
        ("Cabin", "Suite", "cabin.value", "Suite"),
        ("Sitting", "Late", "sitting.textContent", "Late"),
        ("Surname", "Nansen", "window.committed", "Nansen"),
        ("Remark", "if late:\n    wait", "remark.innerText", "if late:\n    wait"),
    ]:
        assert ok("set", name, value, *page.target)["effect"] == "confirmed", name
        assert page.ask(state) == held, name
    assert not {"sent", "click link"} & set(page.seen())


def test_a_value_that_cannot_be_taken_names_those_that_can_and_changes_nothing(page):
    for name, value, named, state in [
        ("Departure", "2027-02-30", "2027-03-09", "departure.value"),
        ("Seats", "12", "from 1 to 9", "seats.value"),
        ("Meal", "Steak", '"Fish", "Soup"', "fish.checked || soup.checked"),
        ("Heating", "Scalding", '"Low", "Warm", "Hot"', "heat.ariaValueNow"),
        ("Port", "Paris", '"Bergen", "Cadiz"', "[port.textContent, port.ariaExpanded]"),
    ]:
        before = page.ask(state)
        reply = waypost("set", name, value, *page.target)
        assert named in reply["error"]["message"], reply
        assert page.ask(state) == before, name


def test_a_drag_scrolls_on_the_way(page):
    ok("drag", "Trunk", "Cargo hold", *page.target)
    page.expect("stowed")
