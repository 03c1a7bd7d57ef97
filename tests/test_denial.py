"""A missing bus or an off switch is permission_denied with the remedy, and pixels still work."""

import subprocess

import pytest
from harness import ok, refused


def switch(state):
    method = "org.freedesktop.DBus.Properties.Set"
    arguments = ["string:org.a11y.Status", "string:IsEnabled", f"variant:boolean:{state}"]
    command = ["dbus-send", "--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus"]
    subprocess.run([*command, method, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("variable", "remedy"),
    [
        ("DBUS_SESSION_BUS_ADDRESS", "dbus-run-session"),
        ("AT_SPI_BUS_ADDRESS", "at-spi-bus-launcher"),
    ],
)
def test_a_missing_bus(fixture_app, tmp_path, variable, remedy):
    app, env = fixture_app("gtk3"), {variable: f"unix:path={tmp_path}/no-bus"}
    reply = ok("click", "Apply", *app.target, env=env)
    assert app.inputs() == ["clicked Apply"]
    assert (reply["surface"], reply["element"]["source"]) == ("permission_denied", "ocr")
    assert remedy in reply["remedy"]
    refused("permission_denied", "click", "Apply", "--via", "tree", *app.target, env=env)
    failed = [check for check in ok("doctor", env=env)["checks"] if check["name"] == "tree"]
    assert not failed[0]["ok"]
    assert remedy in failed[0]["detail"]


def test_an_off_switch(fixture_app):
    app = fixture_app("gtk3", env={"NO_AT_BRIDGE": "1"})
    assert "NO_AT_BRIDGE=1" in ok("classify", *app.target)["route"][0]["reason"]
    switch("false")
    try:
        reply = ok("classify", *app.target)
    finally:
        switch("true")
    assert reply["surface"] == "permission_denied"
    assert "IsEnabled" in reply["remedy"]
