"""What the jobs in a system's own apps share. The workflows run them on Windows and macOS.

A job that fails leaves its replies and a screenshot in `artifacts/`.
"""

import contextlib
import json
import os
import subprocess
import tempfile
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

ARTIFACTS = Path("artifacts").absolute()
PATIENCE = 60
TEXT = "Grüße, 世界: the quick brown fox\nline two"
FORM = b"""<!doctype html><meta charset=utf-8><title>Order form</title><form action=/sent>
<p>Customer <input name=customer></p><p><label><input type=checkbox name=gift>Gift wrap</label></p>
<button>Place order</button></form>"""


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/sent":
            self.server.orders.append(parse_qs(address.query))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(FORM)

    def log_message(self, *_):
        pass


class Job(unittest.TestCase):
    def setUp(self):
        self.replies = []
        folder = tempfile.TemporaryDirectory(prefix="job-", ignore_cleanup_errors=True)
        self.folder = Path(self.enterContext(folder)).resolve()

    def waypost(self, *arguments):
        words = ["--json", "--timeout", "30s", *map(str, arguments)]
        command = [os.environ["WAYPOST_PROGRAM"], *words]
        done = subprocess.run(command, capture_output=True, timeout=PATIENCE, check=False)
        self.replies.append({"command": words, "reply": json.loads(done.stdout)})
        return self.replies[-1]["reply"]

    def give_up(self, why):
        ARTIFACTS.mkdir(exist_ok=True)
        self.waypost("windows")
        self.waypost("screenshot", "--screen", ARTIFACTS / f"{self.id()}.png")
        self.waypost("snapshot")
        (ARTIFACTS / f"{self.id()}.json").write_text(json.dumps(self.replies, indent=1))
        self.fail(why)

    def ok(self, *arguments):
        reply = self.waypost(*arguments)
        if not reply["ok"]:
            self.give_up(json.dumps(reply, indent=1))
        return reply

    def until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                self.give_up(f"gave up waiting for {what}")
            time.sleep(0.1)

    def open(self, *arguments):
        """Opens a window until the job ends, and gives the options that name it."""
        target = ("--window-id", self.ok("open", *arguments)["window"]["id"])
        self.addCleanup(self.waypost, *target, "window", "close")
        return target

    def holds(self, file, text):
        """Waits until the file has been saved with this text."""
        self.until(lambda: file.read_text(encoding="utf-8-sig") == text, "the saved text")

    @contextlib.contextmanager
    def shop(self):
        """Serves an order form, and gives its address and the orders that come."""
        with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
            server.orders = []
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/?a=1", server.orders
            finally:
                server.shutdown()

    def place_order(self, target, orders):
        self.ok(*target, "type", "role:textbox name:Customer", "Zoë")
        self.ok(*target, "set", "role:checkbox name:Gift wrap", "on")
        self.ok(*target, "click", "Place order")
        self.until(lambda: orders == [{"customer": ["Zoë"], "gift": ["on"]}], "the order")
