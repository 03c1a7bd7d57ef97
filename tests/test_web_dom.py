"""The DOM engine, through the real extension and through a debugging port, judged by the page."""

import json
import subprocess
import threading
import time

import pytest
from browsers import Site, browsing, connected, engines, free_port, paired
from harness import PROGRAM, ok, refused, waypost, xdotool


class Tab:
    """The one tab of a browser, and the arguments that lead Waypost to its DOM."""

    def __init__(self, page, flags):
        self.page, self.flags = page, flags

    def show(self, name):
        self.page = self.page.go(name)
        return self.page

    def arguments(self, via="dom"):
        return (*self.page.target, *self.flags, "--via", via)

    def do(self, *command, via="dom"):
        return ok(*command, *self.arguments(via))

    def refuses(self, code, *command, timeout="4s"):
        return refused(code, *command, *self.arguments(), timeout=timeout)["message"]

    def script(self, code, *more):
        return self.do("script", code, *more)["result"]


@pytest.fixture(scope="module", params=["extension", "cdp"])
def tab(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    with Site() as site, paired(folder) as (extension, _):
        page, port = site.page("shop"), free_port()
        cdp = request.param == "cdp"
        flag = f"--remote-debugging-port={port}" if cdp else f"--load-extension={extension}"
        with browsing(page, folder, flag, app=cdp):
            tab = Tab(page, ("--cdp", port) if cdp else ())
            connected(*page.target, *tab.flags)
            yield tab


@pytest.fixture
def shop(tab):
    return tab.show("shop")


def test_elements_are_clicked_by_name_role_and_css(tab, shop):
    height = shop.ask("innerHeight")
    for selector, event in [
        ("Save", "click save"),
        ("role:button name:Settings", "click settings"),
        ("Confirm order", "click confirm"),
        ("cafe menu", "click cafe"),
        ("Add to basket", "click basket"),
        ("css:p > button:nth-child(2)", "click save as"),
        ("Open root", "click open"),
        ("css:#card", "click card"),
        ("Deep in a list", "click deep"),
        ("Outer frame", "click outer"),
        ("Inner frame", "click inner"),
        ("Back to top", "click footer"),
    ]:
        assert engines(tab.do("click", selector)) == ["dom"]
        shop.expect(event)
    assert shop.ask("innerHeight") == height, "the debugger's bar came"


def test_closed_shadow_roots_and_their_slots_are_read(tab, shop):
    tab.do("click", "css:button.inner")
    shop.expect("closed root: Closed root", "click nothing")
    tab.do("click", "Slotted label")
    shop.expect("closed root: Slotted", "click nothing")


def test_a_frame_in_a_shadow_root_is_entered(tab, shop):
    shop.ask(
        "void document.querySelector('#open').shadowRoot.append(document.querySelector('iframe'))"
    )
    tab.do("click", "Inner frame")
    shop.wait("seen.includes('click inner')")


def test_a_large_page_is_narrowed_without_losing_matches(tab, shop):
    rows = "<p>Order <i>${n}</i> <button data-say='edit ${n}'>Edit</button></p>"
    shop.ask(
        f"void document.body.insertAdjacentHTML('beforeend', "
        f"Array.from(Array(400), (_, n) => `{rows}`).join(''))"
    )
    for name in ("Order 317", "cafe menu", "Confirm order", "Slotted label", "Delivery day", "old"):
        assert tab.do("find", f'name:"{name}"')["match"] == "whole"
    third = tab.do("find", "Edit", "--all")["elements"][2]["ref"]
    tab.do("click", f"@{third}")
    shop.expect("click edit 2")


def test_a_page_that_shows_an_alert_does_not_hold_up_its_button(tab, shop):
    shop.ask("setTimeout(() => (alert('Sure?'), note('dismissed')), 50)")
    tab.do("click", "OK", via="auto")
    shop.expect("dismissed")


def test_what_cannot_be_clicked_is_not(tab, shop):
    assert "#veil" in tab.refuses("covered", "click", "Checkout")
    tab.refuses("covered", "invoke", "Checkout", timeout="3s")
    tab.refuses("disabled", "click", "Pay", timeout="2s")
    tab.refuses("not_found", "find", "Ghost")
    tab.refuses("ambiguous", "click", "css:input", timeout="2s")
    tab.refuses("invalid_selector", "find", "css:p[")
    shop.ask("document.querySelector('#frames').append(Object.assign(veil, {style: 'inset: 0'}))")
    tab.refuses("covered", "click", "Outer frame")
    assert shop.seen() == []


def test_fields_take_values_as_the_page_expects(tab, shop):
    tab.do("type", "Email", "ada@example.org")
    tab.do("type", "Email", ".uk", "--append")
    tab.do("set", "Coupon", "SPRING")
    tab.do("type", "Message", "Hello “all” 👋")
    tab.do("set", "Size", "large")
    tab.do("set", "Delivery day", "2031-02-03")
    tab.do("click", "Gift wrap")
    shop.wait("styled.checked")
    values = "[email.value, coupon, editor.innerText, size.value, day.value]"
    assert shop.ask(values) == ["ada@example.org.uk", "SPRING", "Hello “all” 👋", "l", "2031-02-03"]
    assert '"Small"' in tab.refuses("invalid_input", "set", "Size", "Tiny")
    tab.refuses("disabled", "set", "Size", "Huge")
    tab.refuses("invalid_input", "set", "Delivery day", "soon")
    assert shop.ask("[size.value, day.value]") == ["l", "2031-02-03"]
    assert tab.do("read", "Coupon")["text"] == "SPRING"


def test_a_password_is_in_no_reply(tab, shop):
    for command in [("snapshot",), ("find", "#secret"), ("find", "attr:type=password")]:
        reply = json.dumps(waypost(*command, *tab.arguments()))
        assert "Password" in reply and "hunter2" not in reply


def test_a_ref_follows_its_element_and_ends_with_it(tab, shop):
    save, inner = (tab.do("find", name)["element"]["ref"] for name in ("Save", "Inner frame"))
    shop.ask("document.body.prepend(document.createElement('hr'))")
    tab.do("click", f"@{save}")
    tab.do("click", f"@{inner}")
    shop.expect("click save", "click inner")
    again = tab.show("shop")
    tab.refuses("stale_ref", "click", f"@{save}")
    assert again.seen() == []


def test_an_element_and_its_tree_twin_are_one(tab, shop):
    reply = tab.do("click", "css:button name:Save", via="auto")
    shop.expect("click save")
    assert reply["element"]["name"] == "Save"
    elements = tab.do("snapshot", via="auto")["elements"]
    assert [element["name"] for element in elements if element["role"] == "button"].count(
        "Save"
    ) == 1


def test_a_script_runs_under_a_strict_policy(tab):
    page = tab.show("strict")
    assert tab.script("const title = document.title; title.length * 2") == 12
    assert tab.script("const title = await Promise.resolve('again'); title") == "again"
    assert tab.script("new Promise((done) => setTimeout(done, 50, [1, {a: null}]))") == [
        1,
        {"a": None},
    ]
    assert tab.script("if (true) return 7; 8") == 7
    assert tab.script("{n: NaN, s: new Set([1]), h: document.querySelector('h1')}") == {
        "n": "NaN",
        "s": [1],
        "h": "<h1>Ledger</h1>",
    }
    assert tab.script("undefined") is None
    text = "'); window.spliced = true; // ` ${x} \u2028"
    assert tab.script("window.got = args.text", "--args", json.dumps({"text": text})) == text
    assert page.ask("[got, 'spliced' in window]") == [text, False]
    reply = tab.do("script", "console.log('sum', 1, {a: [2]}); console.warn('low'); 0")
    assert reply["console"] == [
        {"level": "log", "text": "sum 1 {a: Array(1)}"},
        {"level": "warning", "text": "low"},
    ]


def test_a_script_that_fails_says_why_and_runs_once(tab):
    page = tab.show("strict")
    long = "20s"
    assert "no luck" in tab.refuses(
        "script_error", "script", "throw new Error('no luck')", timeout=long
    )
    assert "late" in tab.refuses("script_error", "script", "Promise.reject('late')", timeout=long)
    assert "SyntaxError" in tab.refuses("script_error", "script", "1 +* 2", timeout=long)
    tab.refuses("script_error", "script", "note('return'); JSON.parse('{')", timeout=long)
    page.expect("return")
    tab.refuses("invalid_input", "script", "args", "--args", "{bad")
    for endless in ["new Promise(() => {})", "for (;;);", "await 0; for (;;);"]:
        started = time.monotonic()
        tab.refuses("timeout", "script", endless, timeout="2s")
        assert time.monotonic() - started < 15
        assert page.ask("'alive'") == "alive"
    assert tab.script("1 + 1") == 2


def test_a_tab_that_navigates_mid_call_is_reported(tab):
    tab.page = following = tab.show("strict").site.page("strict")
    code = "location.replace(args); new Promise(() => {})"
    error = tab.refuses(
        "engine_failed", "script", code, "--args", json.dumps(following.url), timeout="40s"
    )
    assert "navigated" in error
    following.shown()


def test_a_tab_that_closes_mid_call_is_reported(tab):
    page = tab.show("strict")
    other = page.site.page("soup")
    tab.script("void open(args, '', 'popup')", "--args", json.dumps(other.url))
    other.shown()
    closer = threading.Thread(
        target=lambda: (other.wait("'held' in window"), other.ask("setTimeout(close, 50)"))
    )
    closer.start()
    code = "window.held = new Promise(() => {})"
    error = refused("engine_failed", "script", code, *other.target, *tab.flags, timeout="40s")
    closer.join()
    assert "closed" in error["message"]


def test_each_window_is_matched_to_its_own_tab(tab, shop):
    twin = shop.site.page("shop")
    first = xdotool("search", "--onlyvisible", "--name", "Shop")
    tab.script(
        "void open(args, '', 'popup,left=1100,width=700,height=500')",
        "--args",
        json.dumps(twin.url),
    )
    twin.shown()
    [second] = set(xdotool("search", "--onlyvisible", "--name", "Shop").split()) - {first}
    for window, page, other in [(first, shop, twin), (second, twin, shop)]:
        xdotool("windowactivate", "--sync", window)
        ok("click", "Save", "--via", "dom", *tab.flags)
        page.expect("click save")
        assert other.seen() == []
    twin.ask("setTimeout(close, 50)")


def test_a_script_is_read_from_standard_input(tab):
    tab.show("strict")
    command = [PROGRAM, "script", "-", "--timeout", "40s", *map(str, tab.arguments())]
    done = subprocess.run(
        command, input="\ufeff6 *\r\n7", capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "42"
