"""A real pointer hits a 6 px target at every scale and zoom, whatever has moved the page."""

import pytest
from browsers import NO_TREE, Site, browsing, connected, paired
from harness import ok, xdotool

ZOOMS = {1.0: [], 0.8: ["ctrl+minus"] * 2, 1.25: ["ctrl+plus"] * 2}


def hit_both_dots(page, env=None):
    for dot in ("Page dot", "Frame dot"):
        ok("click", dot, "--via", "dom", *page.target, env=env)
        page.expect(f"click {dot.lower()}")


def at_each_zoom(page, scale):
    for zoom, keys in ZOOMS.items():
        xdotool("key", "ctrl+0", *keys)
        page.wait(f"Math.abs(devicePixelRatio - {scale * zoom}) < 0.01")
        yield zoom


@pytest.mark.parametrize("scale", [1, 1.5, 2])
def test_a_tiny_target_is_hit(scale, tmp_path):
    with Site() as site, paired(tmp_path) as (extension, _):
        page = site.page("dots")
        flags = [f"--load-extension={extension}", f"--force-device-scale-factor={scale}"]
        with browsing(page, tmp_path, *flags, "--window-size=900,540", "--window-position=30,20"):
            connected(*page.target)
            for _ in at_each_zoom(page, scale):
                hit_both_dots(page, NO_TREE)
                hit_both_dots(page)

            # Each call keeps the debugger attached, and so its bar showing.
            size = "[innerWidth * devicePixelRatio, innerHeight * devicePixelRatio]"
            width, height = page.ask(size)
            ok("script", "0", *page.target)
            for _ in at_each_zoom(page, scale):
                page.wait(f"{size}[1] < {height - 20}")
                hit_both_dots(page)

            xdotool("key", "F12")
            page.wait(f"{size}[0] < {width - 100} && !document.hasFocus()")
            # This also takes the keyboard back from DevTools, which has a zoom of its own.
            hit_both_dots(page, NO_TREE)
            for _ in at_each_zoom(page, scale):
                hit_both_dots(page, NO_TREE)
                hit_both_dots(page)
