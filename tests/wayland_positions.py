"""Each toolkit's native windows, at each scale, under each compositor. It is too slow for CI.

scripts/test tests/wayland_positions.py
"""

import pytest
from browsers import Site, chromium, free_port
from compositors import compositor, fixture, running
from harness import FIXTURES, ok, refused

# GNOME 43 has fractional scales only as an experiment.
DESKTOPS = [(name, scale) for name in ("sway", "kde", "gnome") for scale in ("1", "1.5", "2")]
DESKTOPS.remove(("gnome", "1.5"))
DOT = "<button data-say=dot aria-label=Dot style='margin:90px;width:8px;height:8px;padding:0'>"


@pytest.fixture(scope="module", params=DESKTOPS, ids="-".join)
def desktop(request):
    name, scale = request.param
    with compositor(name, "--scale", scale):
        yield


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_a_widget_and_a_popup(desktop, toolkit, tmp_path):
    with fixture(toolkit, tmp_path) as app:
        painted = ok("find", "Apply", "--via", "ocr", *app.target)["element"]["point"]
        told = ok("click", "Apply", "--via", "tree", *app.target)["element"]["point"]
        assert max(abs(painted[axis] - told[axis]) for axis in "xy") <= 6
        if toolkit == "gtk4":
            ok("menu", "More > Share", *app.target)
            assert app.inputs() == ["clicked Apply", "clicked Share"]
        else:
            ok("menu", "File > Print…", *app.target)
            ok("click", "Export", *app.target)
            ok("set", "role:combobox", "Large", *app.target)
            assert app.inputs() == ["clicked Apply", "menu Print…", "canvas Export", "size=Large"]


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_tiny_target_in_a_page(desktop, browser, tmp_path):
    (tmp_path / "user.js").write_bytes((FIXTURES / "web/firefox.js").read_bytes())
    with Site() as site:
        page, port = site.page("shop"), free_port()
        command, routes = ["firefox-esr", "--profile", tmp_path], {"tree": []}
        if browser == "chromium":
            flags = ["--ozone-platform=wayland", f"--remote-debugging-port={port}"]
            command, routes["dom"] = chromium(tmp_path, *flags), ["--cdp", port]
        with running([*command, page.url], page.title, tmp_path):
            page.ask(f'document.body.innerHTML = "<input id=own aria-label=Own>{DOT}"')
            for engine, flags in routes.items():
                ok("click", "Dot", "--via", engine, *flags, *page.target)
                page.expect("click dot")
            page.ask("own.before(Object.assign(document.createElement('div'), {id: 'veil'}))")
            page.ask("veil.style = 'position: fixed; inset: 0'")
            refused("covered", "click", "Dot", *page.target, timeout="15s")
            page.ask("veil.remove()")
            ok("type", "Own", "aé日😀", *page.target)
            assert page.ask("own.value") == "aé日😀"


@pytest.mark.parametrize("name", ["gnome", "kde"])
def test_xwayland_without_set_up(name, tmp_path):
    x11 = {"GDK_BACKEND": "x11"}
    with compositor(name, "--no-setup"), fixture("gtk3", tmp_path, env=x11) as app:
        ok("click", "Export", *app.target)
        ok("window", "minimize", *app.target)
        ok("type", "Email", "é", "--via", "tree", *app.target)
        assert app.inputs() == ["canvas Export", "email=é"]
