"""Controls that only pixels show, with the real recogniser, judged by the app."""

from harness import ok, refused


def test_each_kind_is_set_and_read_back(fixture_app):
    app = fixture_app("settings")
    wanted = {"Wrap lines": "true", "Keep a backup": "true", "Inches": "true"}
    wanted |= {"Paper": "Tabloid", "Copies": "12", "Author": "Ada Lovelace"}
    for label, value in wanted.items():
        assert ok("set", label, value, *app.target)["effect"] == "confirmed", label
    missing = refused("not_found", "set", "Paper", "Folio", *app.target, timeout="20s")
    assert "Folio" in missing["message"]
    app.tell("show")
    assert app.inputs() == ["wrap=1 backup=1 unit=in paper=Tabloid copies=12 author=Ada Lovelace"]


def test_a_role_tells_the_button_and_a_grey_one_is_refused(fixture_app):
    app = fixture_app("settings")
    refused("ambiguous", "click", "Export", *app.target, timeout="20s")
    ok("click", "role:button name:Export", *app.target)
    ok("click", "describe:'press the export button'", *app.target)
    refused("disabled", "click", "Publish", *app.target, timeout="8s")
    assert app.inputs() == ["exported"] * 2


def test_a_snapshot_gives_roles_states_and_refs_that_hold(fixture_app):
    app = fixture_app("settings")
    listed = {(it["role"], it["name"]): it for it in ok("snapshot", *app.target)["elements"]}
    assert listed["checkbox", "Keep a backup"]["states"] == ["checked"]
    assert listed["combobox", "Paper:"]["value"] == "Letter"
    ok("click", "@" + listed["checkbox", "Wrap lines"]["ref"], *app.target)
    typed = ok("type", "@" + listed["textbox", "Author:"]["ref"], "Grace", *app.target)
    assert typed["effect"] == "confirmed"
    app.tell("show")
    assert app.inputs() == ["wrap=1 backup=1 unit=cm paper=Letter copies=3 author=Grace"]
