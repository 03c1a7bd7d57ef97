"""Toolkits whose tree comes through a bridge or another process: Swing and embedded browsers."""

from pathlib import Path

import pytest
from browsers import Site, connected, free_port
from harness import FIXTURES, SYSTEM_PYTHON, ok, refused

JAVA_BRIDGE = [
    "-Xbootclasspath/a:/usr/share/java/java-atk-wrapper.jar",
    f"-Djava.library.path={':'.join(map(str, Path('/usr/lib').glob('*/jni')))}",
    "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
]
# Neither engine's sandbox starts in a container.
NO_SANDBOX = {"QTWEBENGINE_DISABLE_SANDBOX": "1", "WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS": "1"}


def test_swing_is_operated_through_its_tree(launch):
    app = launch(["java", *JAVA_BRIDGE, FIXTURES / "Ledger.java", "Ledger"], "Ledger")
    ok("wait", "role:button name:Approve", "--via", "tree", *app.target)
    for step, event in [
        (["click", "Approve"], "clicked Approve"),
        (["set", "role:textbox name:Payee", "Zoë"], "payee=Zoë"),
        (["set", "Recurring", "true"], "recurring=true"),
        (["set", "role:combobox", "Krona"], "currency=Krona"),
        (["click", "Invoice 104"], "row=104"),
    ]:
        assert ok(*step, *app.target)["element"]["source"] == "tree"
        app.expect(event)
    missing = refused("not_found", "set", "role:combobox", "Yen", *app.target, timeout="20s")
    assert '"Euro", "Pound", "Krona"' in missing["message"]
    ok("click", "Books", *app.target)
    ok("click", "Export", *app.target)
    app.expect("chose Export")
    refused("disabled", "click", "Archive", *app.target, timeout="10s")


@pytest.mark.parametrize(("toolkit", "source"), [("webkit", "tree"), ("qt", "tree"), ("qt", "dom")])
def test_an_embedded_page_is_operated(launch, toolkit, source):
    with Site() as site:
        page, port = site.page("controls"), free_port()
        command = [SYSTEM_PYTHON, FIXTURES / "web_view.py", "Controls", toolkit, page.url]
        access = {
            "QTWEBENGINE_REMOTE_DEBUGGING": f"127.0.0.1:{port}",
            "QTWEBENGINE_ENABLE_LINUX_ACCESSIBILITY": "1",
        }
        target = launch(command, "Controls", NO_SANDBOX | access).target
        page.wait("document.readyState == 'complete'")
        if source == "dom":
            target = (*target, "--cdp", port)
            connected(*target)
        for name, value, state, held in [
            ("Surname", "Nansen", "window.committed", "Nansen"),
            ("Meal", "Soup", "soup.checked", True),
            ("Port", "Dover", "port.textContent", "Dover"),
        ]:
            assert ok("set", name, value, "--via", source, *target)["effect"] == "confirmed", name
            assert page.ask(state) == held, name
