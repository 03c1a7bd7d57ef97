"""One call lands in each toolkit, judged by what the app says happened."""

import pytest
from harness import FIXTURES, SYSTEM_PYTHON, ok, refused, xdotool

DARK = {"GTK_THEME": "Adwaita:dark"}
DOUBLE = {"GDK_SCALE": "2", "QT_SCALE_FACTOR": "2"}
OFF_THE_BUS = {"NO_AT_BRIDGE": "1"}


def engines(reply):
    return [attempt["engine"] for attempt in reply["route"] if attempt["outcome"] == "matched"]


def click_where_found(app, selector):
    """Has another tool click the point that `find` reports."""
    point = ok("find", selector, *app.target)["element"]["point"]
    xdotool("mousemove", point["x"], point["y"], "click", 1)


@pytest.mark.parametrize(
    ("name", "options", "env", "source", "surface"),
    [
        ("gtk3", [], {}, "tree", "healthy_tree"),
        ("gtk3", [], DOUBLE | DARK, "tree", "healthy_tree"),
        ("gtk3", [], OFF_THE_BUS, "ocr", "opaque_canvas"),
        ("gtk3", [], OFF_THE_BUS | DOUBLE | DARK, "ocr", "opaque_canvas"),
        ("gtk4", [], DARK, "tree", "healthy_tree"),
        ("gtk4", ["headerbar"], DOUBLE, "tree", "healthy_tree"),
        ("qt", [], {}, "tree", "healthy_tree"),
        ("qt", [], DOUBLE, "tree", "healthy_tree"),
        ("tk", [], {}, "ocr", "opaque_canvas"),
        ("tk", ["dark", "large"], {}, "ocr", "opaque_canvas"),
    ],
)
def test_a_button_is_clicked_and_a_field_filled(fixture_app, name, options, env, source, surface):
    app = fixture_app(name, *options, env=env)
    reply = ok("click", "Apply", *app.target)
    assert app.inputs() == ["clicked Apply"]
    assert (reply["element"]["source"], reply["surface"], engines(reply)) == (
        source,
        surface,
        [source],
    )

    click_where_found(app, "Apply")
    assert app.inputs() == ["clicked Apply"] * 2

    ok("type", "role:textbox name:Email", "first try", *app.target)
    ok("type", "role:textbox name:Email", "ada@example", *app.target)
    ok("type", "role:textbox name:Email", ".org", "--append", *app.target)
    assert app.inputs()[-1] == "email=ada@example.org"


@pytest.mark.parametrize(("name", "env"), [("gtk3", {}), ("gtk3", DOUBLE | DARK), ("qt", DOUBLE)])
def test_a_canvas_inside_a_healthy_window_is_read_by_ocr(fixture_app, name, env):
    app = fixture_app(name, env=env)
    reply = ok("click", "Export", *app.target)
    assert app.inputs() == ["canvas Export"]
    assert (reply["surface"], engines(reply)) == ("opaque_canvas", ["ocr"])
    regions = ok("classify", *app.target)["regions"]
    assert [region["surface"] for region in regions] == ["healthy_tree", "opaque_canvas"]


def test_a_healthy_window_needs_no_pixels(fixture_app):
    app = fixture_app("gtk3", "widgets")
    reply = ok("click", "Apply", *app.target)
    assert app.inputs() == ["clicked Apply"]
    assert [attempt["engine"] for attempt in reply["route"]] == ["tree"]


@pytest.mark.parametrize("name", ["gtk3", "gtk4", "qt"])
def test_a_check_box_is_read_back(fixture_app, name):
    app = fixture_app(name)
    assert ok("click", "Remember me", *app.target)["effect"] == "confirmed"
    ok("set", "Remember me", "true", *app.target)
    ok("set", "Remember me", "false", *app.target)
    ok("invoke", "Remember me", *app.target)
    assert app.inputs() == ["remember=True", "remember=False", "remember=True"]


@pytest.mark.parametrize(("name", "env"), [("gtk3", {}), ("qt", DOUBLE)])
def test_menus_lists_and_fields(fixture_app, name, env):
    app = fixture_app(name, env=env)
    ok("click", "File", *app.target)
    ok("click", "Print...", *app.target)
    ok("invoke", "Print", *app.target)
    assert ok("set", "Size", "large", *app.target)["effect"] == "confirmed"
    assert ok("set", "Email", "set@example.org", *app.target)["effect"] == "confirmed"
    # Qt's line is typed, and reports each key.
    typed = [f"email={'set@example.org'[:end]}" for end in range(1, 15) if name == "qt"]
    chosen = ["menu Print…", "menu Print…", "size=Large"]
    assert app.inputs() == [*chosen, *typed, "email=set@example.org"]
    assert ok("read", "Email", *app.target)["text"] == "set@example.org"


@pytest.mark.parametrize("verb", ["click", "invoke"])
@pytest.mark.parametrize(
    ("name", "answer", "event"),
    [
        ("gtk3", "Apply", "answered 2"),
        ("qt", "Yes", "answered Yes"),
        ("gtk4", "Confirm", "clicked Confirm"),
    ],
)
def test_an_action_may_open_a_modal_dialog(fixture_app, verb, name, answer, event):
    app = fixture_app(name)
    ok(verb, "Ask", *app.target)
    ok("wait", "role:dialog || name:Confirm", *app.target)
    assert ok("click", answer, *app.target)["element"]["source"] == "tree"
    assert app.inputs() == [event]


def test_gtk4_popovers_and_hidden_pages(fixture_app):
    app = fixture_app("gtk4", env=DOUBLE)
    ok("click", "Second", *app.target)
    ok("click", "Back", *app.target)
    assert ok("find", "Front", "--all", *app.target).get("elements") is None
    ok("click", "More", *app.target)
    ok("click", "Share", *app.target)
    assert app.inputs() == ["clicked Back", "clicked Share"]


def test_a_palette_counts_as_part_of_its_window(fixture_app):
    app = fixture_app("gtk3")
    app.tell("palette")
    ok("click", "Brush", *app.target)
    assert app.inputs() == ["clicked Brush"]


def test_an_element_out_of_view_is_scrolled_to(fixture_app):
    app = fixture_app("gtk3")
    assert ok("click", "Track 15", *app.target)["element"]["source"] == "tree"
    ok("click", "Track 1", *app.target)
    assert [event for event in app.inputs() if event != "scrolled"] == [
        "clicked Track 15",
        "clicked Track 1",
    ]


def test_the_other_pointer_actions(fixture_app):
    app = fixture_app("gtk3")
    ok("click", "Archive", "--right", *app.target)
    ok("click", "Unlock", "--double", *app.target)
    assert app.inputs() == ["right Archive", "canvas Unlock", "canvas Unlock", "double Unlock"]
    ok("drag", "Export", "Archive", *app.target)
    assert app.inputs()[-1] == "dragged Export to Archive"

    point = ok("hover", "Invoice 1042", *app.target)["element"]["point"]
    assert xdotool("getmouselocation").startswith(f"x:{point['x']} y:{point['y']} ")
    ok("click", "--at", f"{point['x']},{point['y']}")
    assert app.inputs()[-1] == "canvas Invoice 1042"

    ok("scroll", "down", "Track 1", *app.target)
    app.expect("scrolled")
    ok("set", "Copies", "7", *app.target)
    app.expect("copies=7")


def test_set_does_not_submit_a_form_and_an_expander_is_clicked_on_its_title(launch):
    app = launch([SYSTEM_PYTHON, FIXTURES / "form.py", "Form"], "Form")
    ok("set", "role:textbox", "ada", *app.target)
    for name, event in [("More", "True"), ("Purge", "Purge ada"), ("More", "False")]:
        ok("click", name, *app.target)
        app.expect(event)
    assert "OK ada" not in app.events()


def test_set_ticks_a_lists_box_and_sends_no_key_to_its_text(launch):
    app = launch([SYSTEM_PYTHON, FIXTURES / "form.py", "Form"], "Form")
    refused("disabled", "set", "Spelling", "", *app.target)
    assert ok("set", "role:cell leftof:(Spelling)", "true", *app.target)["effect"] == "confirmed"
    app.expect("on")


def test_a_tooltip_is_read(launch):
    app = launch([SYSTEM_PYTHON, FIXTURES / "form.py", "Form"], "Form")
    ok("hover", "OK", *app.target)
    ok("wait", "role:tooltip", *app.target)
    assert ok("read", "role:tooltip", *app.target)["text"] == "Keep these changes"
