"""A wrong click is worse than no click: each case ends in an error, and the app sees nothing."""

import os
import signal

import pytest
from harness import ok, refused, xdotool


def names(error):
    return [candidate["name"] for candidate in error["candidates"]]


def test_absent_near_and_negated_labels(fixture_app):
    app = fixture_app("gtk3")
    assert "Invoice 1042" in names(refused("not_found", "click", "Invoice 1043", *app.target))
    assert "Order 7731" in names(refused("not_found", "click", "Order 7732", *app.target))
    assert "Don't Quit" in names(refused("not_found", "click", "Quit", *app.target))
    for selector in ("Invoice 104", "Lock"):
        refused("not_found", "click", selector, *app.target)
    assert (
        "`name:`"
        in refused("not_found", "find", "nmae:Apply", *app.target, timeout="40s")["message"]
    )
    assert app.inputs() == []


def test_twins_are_ambiguous_across_engines(fixture_app):
    app = fixture_app("gtk3")
    assert (
        names(refused("ambiguous", "click", "Delete", *app.target, timeout="40s")) == ["Delete"] * 2
    )
    twins = refused("ambiguous", "click", "Rename", *app.target, timeout="40s")["candidates"]
    assert [twin["source"] for twin in twins] == ["tree", "ocr"]
    assert app.inputs() == []

    ok("click", "button|Rename", *app.target)
    ok("click", "@" + twins[1]["ref"])
    ok("click", "Delete rightof:(Plum)", *app.target)
    assert app.inputs() == ["clicked Rename", "canvas Rename", "clicked Delete Plum"]


def test_a_whole_match_beats_a_partial_one_across_engines(fixture_app):
    app = fixture_app("gtk3")
    assert ok("click", "Save", *app.target)["match"] == "whole"
    assert ok("click", "Order", *app.target)["match"] == "partial"
    assert app.inputs() == ["canvas Save", "clicked Order 7731"]


def test_an_action_waits_for_its_element(fixture_app):
    app = fixture_app("gtk3")
    app.tell("later Finish")
    ok("click", "Finish", *app.target)
    assert app.inputs() == ["clicked Finish"]


@pytest.mark.parametrize("name", ["gtk3", "gtk4", "qt"])
def test_what_the_tree_calls_disabled_is_never_clicked(fixture_app, name):
    app = fixture_app(name)
    refused("disabled", "click", "Publish", *app.target)
    refused("disabled", "click", "Publish", "--via", "ocr", *app.target)
    assert app.inputs() == []


def test_what_is_covered_within_its_app(fixture_app):
    app = fixture_app("gtk3")
    refused("covered", "click", "Underneath", *app.target)
    ok("click", "File", *app.target)
    assert "menu" in refused("covered", "click", "Order 7731", *app.target)["message"]
    ok("press", "Escape", *app.target)
    ok("click", "Ask", *app.target)
    ok("wait", "Don't Keep", *app.target)
    assert "dialog" in refused("covered", "click", "Save As", *app.target)["message"]
    assert app.inputs() == []


@pytest.mark.parametrize("name", ["gtk3", "tk"])
def test_a_covered_window_is_raised_first(fixture_app, name):
    app = fixture_app(name)
    cover = fixture_app("tk", "cover", title="Cover")
    assert "raised" in ok("click", "Apply", *app.target)["notes"][0]
    assert (app.inputs(), cover.inputs()) == (["clicked Apply"], [])


@pytest.mark.parametrize("name", ["gtk3", "tk"])
def test_a_window_that_stays_on_top_is_not_clicked(fixture_app, name):
    app = fixture_app(name)
    cover = fixture_app("tk", "cover", "topmost", title="Cover")
    refused("covered", "click", "Apply", *app.target)
    assert (app.inputs(), cover.inputs()) == ([], [])


def test_a_minimised_window_is_restored(fixture_app):
    app = fixture_app("tk")
    xdotool("windowminimize", "--sync", app.window())
    ok("click", "Apply", *app.target)
    assert app.inputs() == ["clicked Apply"]


def test_a_painted_ref_goes_stale_when_a_row_is_inserted(fixture_app):
    app = fixture_app("tk")
    reference = "@" + ok("find", "Delete rightof:(Pear)", *app.target)["element"]["ref"]
    xdotool("windowmove", "--sync", app.window(), 500, 300)
    ok("click", reference)
    app.tell("insert Fig")
    refused("stale_ref", "click", reference, timeout="40s")
    assert app.inputs() == ["clicked Delete Pear"]


def test_a_tree_ref_follows_its_element_or_goes_stale(fixture_app):
    app = fixture_app("gtk3")
    button = "@" + ok("find", "Delete rightof:(Pear)", *app.target)["element"]["ref"]
    cell = "@" + ok("find", "alpha.txt", *app.target)["element"]["ref"]
    app.tell("insert Fig")
    app.tell("prepend zeta.txt")
    ok("click", button)
    ok("click", cell)
    assert app.inputs() == ["clicked Delete Pear", "file=alpha.txt"]
    app.close()
    refused("stale_ref", "click", button)
    refused("stale_ref", "click", "@u999999999")


@pytest.mark.parametrize("name", ["gtk3", "tk"])
def test_a_stopped_process_can_be_read_but_not_driven(fixture_app, name):
    app = fixture_app(name)
    ok("wait", "Apply", *app.target)
    os.kill(app.process.pid, signal.SIGSTOP)
    refused("unresponsive", "click", "Apply", *app.target)
    refused("unresponsive", "press", "space", *app.target)
    reply = ok("find", "Apply", *app.target)
    assert (reply["surface"], reply["element"]["source"]) == ("unresponsive", "ocr")
    os.kill(app.process.pid, signal.SIGCONT)
    assert app.inputs() == []


def test_a_hung_app_is_unresponsive(fixture_app):
    app = fixture_app("gtk3")
    app.tell("hang")
    refused("unresponsive", "click", "Apply", *app.target)


def test_two_windows_with_one_title_are_ambiguous(fixture_app):
    first, second = fixture_app("tk", title="Twin A"), fixture_app("tk", title="Twin B")
    assert "Twin B" in refused("ambiguous", "click", "Apply", "--window", "twin")["message"]
    ok("click", "Apply", "--pid", first.process.pid)
    assert (first.inputs(), second.inputs()) == (["clicked Apply"], [])


def test_text_is_not_typed_into_a_button(fixture_app):
    app, painted = fixture_app("gtk3"), fixture_app("tk", title="Painted")
    refused("unsupported", "type", "Apply", " ", *app.target, timeout="40s")
    refused("not_found", "type", "Unlock", " ", *painted.target)
    assert (
        "Huge" in refused("not_found", "set", "Size", "Huge", *app.target, timeout="8s")["message"]
    )
    assert (app.inputs(), painted.inputs()) == ([], [])
