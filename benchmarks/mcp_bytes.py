"""The bytes that filling one form costs through Waypost, Playwright MCP and cua-driver.

scripts/desktop python3 benchmarks/mcp_bytes.py target/release/waypost .cache/peers [--verbose]

Each server gets a new Chromium that shows the form, and the shortest calls that we found for it:
one look without a picture, then batches where it has them. A run counts only if the web server
received every value.
"""

import http.server
import json
import os
import queue
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.parse
from collections.abc import Callable
from pathlib import Path
from typing import Any

VALUES = {
    "First name": "Ada",
    "Last name": "Lovelace",
    "Email": "ada@example.org",
    "Street": "12 Example Road",
    "City": "London",
    "Postcode": "N1 1AA",
}
BOX, BUTTON = "Send me updates", "Register"
ROWS = "".join(f'<p><label>{name} <input name="{name}"></label>' for name in VALUES)
FORM = f"""<title>Sign-up</title><h1>Sign-up</h1><form method="post">{ROWS}
<p><label><input type="checkbox" name="{BOX}"> {BOX}</label><p><button>{BUTTON}</button></form>"""
THANKS = "<title>Sign-up</title><h1>Thank you</h1>"
received: queue.Queue[dict[str, str]] = queue.Queue()


class Site(http.server.BaseHTTPRequestHandler):
    def page(self, html: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(html.encode())

    def do_GET(self) -> None:
        self.page(FORM)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        received.put(dict(urllib.parse.parse_qsl(body)))
        self.page(THANKS)

    def log_message(self, *_: Any) -> None:
        pass


def compact(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


class Meter:
    """A client that counts every byte on the wire, and those that a model writes and reads."""

    def __init__(self, command: list[str], folder: str) -> None:
        quiet = {"CUA_DRIVER_RS_TELEMETRY_ENABLED": "false", "CUA_DRIVER_RS_UPDATE_CHECK": "false"}
        pipe, env = subprocess.PIPE, {**os.environ, **quiet}
        self.server = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env, cwd=folder
        )
        self.wire = self.text = self.structured = self.calls = 0
        # By this name Waypost knows a client that would hide the text.
        client = {"name": "claude-code", "version": "1"}
        self.send("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send("notifications/initialized")
        self.send("tools/list")
        self.opening, self.wire = self.wire, 0

    def send(self, method: str, **params: Any) -> Any:
        assert self.server.stdin and self.server.stdout
        number = {} if method.startswith("notifications/") else {"id": 1}
        line = compact({"jsonrpc": "2.0", **number, "method": method, "params": params}) + b"\n"
        self.server.stdin.write(line)
        self.server.stdin.flush()
        self.wire += len(line)
        while number:
            line = self.server.stdout.readline()
            self.wire += len(line)
            if "method" not in (reply := json.loads(line)):
                return reply["result"]

    def call(self, name: str, **arguments: Any) -> str:
        result = self.send("tools/call", name=name, arguments=arguments)
        text = "\n".join(part.get("text", "") for part in result["content"])
        if "--verbose" in sys.argv or result.get("isError"):
            print(f"> {name} {arguments}\n{text}\n{result.get('structuredContent')}\n")
        written, data = len(name) + len(compact(arguments)), result.get("structuredContent")
        self.text += written + len(text.encode())
        self.structured += written + len(compact(data) if data else text.encode())
        self.calls += 1
        return text


def first(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    assert found, f"{pattern} is not in {text}"
    return found[1]


def waypost_by_label(meter: Meter) -> None:
    steps = [f"{{set: {name}, value: {value}}}" for name, value in VALUES.items()]
    meter.call("execute_sequence", yaml=f"[{', '.join(steps)}, click: {BOX}, click: {BUTTON}]")


def waypost(meter: Meter) -> None:
    meter.call("get_window_tree")
    waypost_by_label(meter)


def waypost_singly(meter: Meter) -> None:
    meter.call("get_window_tree")
    for name, value in VALUES.items():
        meter.call("set_value", selector=name, value=value)
    for name in (BOX, BUTTON):
        meter.call("click_element", selector=name)


def playwright(meter: Meter) -> None:
    tree = meter.call("browser_snapshot")

    def field(role: str, name: str, value: str) -> dict[str, str]:
        target = first(rf'{role} "{name}".*?ref=(\w+)', tree)
        return {"target": target, "name": name, "type": role, "value": value}

    fields = [field("textbox", name, value) for name, value in VALUES.items()]
    meter.call("browser_fill_form", fields=[*fields, field("checkbox", BOX, "true")])
    meter.call("browser_click", target=field("button", BUTTON, "")["target"])


def cua(meter: Meter, pid: int) -> None:
    tree = meter.call("get_window_state", pid=pid, include_screenshot=False, timeout_ms=20_000)
    snapshot = first(r"snapshot_id\W+(\w+)", tree)

    def step(tool: str, role: str, name: str, **more: str) -> dict[str, Any]:
        row = first(rf'\[(\d+)\] {role} "{name}', tree)
        return {"tool": tool, "args": {"element_token": f"{snapshot}:{row}", **more}}

    steps = [step("set_value", "entry", name, value=value) for name, value in VALUES.items()]
    steps += [step("click", "check box", BOX), step("click", r"[\w ]*button", BUTTON)]
    meter.call("run_steps", steps=steps, foreground_fallback=True)


def measure(name: str, url: str, command: list[str], fill: Callable[[Meter, int], None]) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        flags = "--no-sandbox --test-type --no-first-run --disable-gpu --password-store=basic "
        flags += "--disable-background-networking --disable-component-update "
        flags += "--force-renderer-accessibility"
        own = [f"--user-data-dir={folder}", f"--remote-debugging-port={port}", f"--app={url}"]
        env = {**os.environ, "ACCESSIBILITY_ENABLED": "1"}
        browser = subprocess.Popen(
            ["chromium", *flags.split(), *own], stderr=subprocess.DEVNULL, env=env, process_group=0
        )
        try:
            ready = [
                sys.argv[1],
                "wait",
                BUTTON,
                "--via",
                "tree",
                "--window",
                "Sign-up",
                "--timeout",
                "90s",
            ]
            subprocess.run(ready, check=True, stdout=subprocess.DEVNULL)
            time.sleep(1)
            meter = Meter([part.format(port=port) for part in command], folder)
            with meter.server:
                fill(meter, browser.pid)
                assert received.get(timeout=30) == {**VALUES, BOX: "on"}
            whole = meter.opening + meter.wire
            figures = (meter.calls, meter.text, meter.structured, meter.wire, whole)
            print(f"| {name} | {' | '.join(map(str, figures))} |", flush=True)
        except (AssertionError, queue.Empty) as error:
            print(f"| {name} | did not fill the form: {error!r} |", flush=True)
        finally:
            os.killpg(browser.pid, signal.SIGKILL)
            browser.wait()


def main() -> None:
    site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    url, peers = f"http://127.0.0.1:{site.server_port}/", Path(sys.argv[2]).resolve()
    ours = [str(Path(sys.argv[1]).resolve()), "mcp", "--timeout", "60s"]
    theirs = [
        f"{peers}/node_modules/.bin/playwright-mcp",
        "--cdp-endpoint",
        "http://127.0.0.1:{port}",
    ]
    print("| Server | Calls | As text | Structured first | On the wire | With the tool list |")
    print("|---|--:|--:|--:|--:|--:|")
    measure("Waypost", url, ours, lambda meter, _: waypost(meter))
    measure("Waypost, by label with no look", url, ours, lambda meter, _: waypost_by_label(meter))
    measure("Waypost, a call for each field", url, ours, lambda meter, _: waypost_singly(meter))
    both = [*ours, "--replies", "both"]
    measure("Waypost, with both forms", url, both, lambda meter, _: waypost(meter))
    measure("Playwright MCP", url, theirs, lambda meter, _: playwright(meter))
    measure("cua-driver", url, [f"{peers}/bin/cua-driver", "mcp", "--direct"], cua)


main()
