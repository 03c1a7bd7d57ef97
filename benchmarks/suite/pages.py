"""A web server for the browser scenes, through which the suite asks a page what happened."""

import contextlib
import importlib.util
import json
import queue
import threading
import urllib.parse
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from stage import HERE, ROOT, TIMEOUT


def folder(name: str) -> Path:
    """Where the first part of an address leads."""
    if name == "miniwob":
        package = importlib.util.find_spec("miniwob")
        if not package or not package.origin:
            raise FileNotFoundError("MiniWoB++ is not installed: run scripts/setup bench")
        return Path(package.origin).parent / "html"
    known = {"modules": ROOT / "node_modules", "novnc": Path("/usr/share/novnc")}
    return {**known, "manual": Path("/usr/share/doc/xterm")}.get(name, HERE)


class Site(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.questions: queue.Queue[str] = queue.Queue()
        self.answers: queue.Queue[dict[str, Any]] = queue.Queue()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def ask(self, code: str) -> Any:
        """The value of some JavaScript in the page."""
        self.questions.put(code)
        answer = self.answers.get(timeout=TIMEOUT)
        if "error" in answer:
            raise RuntimeError(f"{code}: {answer['error']}")
        return answer.get("value")


class Handler(SimpleHTTPRequestHandler):
    server: Site

    def translate_path(self, path: str) -> str:
        first, _, rest = urllib.parse.urlsplit(path).path[1:].partition("/")
        return str(folder(first).joinpath(*(it for it in rest.split("/") if it not in ("", ".."))))

    def reply(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body)

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        if path.suffix == ".html":
            self.reply(path.read_bytes() + b'<script src="/suite/page_witness.js"></script>')
        else:
            super().do_GET()

    def do_POST(self) -> None:
        """Takes the page's answer, if it has one, and gives it the next question."""
        if (answer := json.loads(self.rfile.read(int(self.headers["Content-Length"])))) is not None:
            self.server.answers.put(answer)
        try:
            self.reply(self.server.questions.get(timeout=2).encode())
        except queue.Empty:
            self.reply(b"")

    def log_message(self, *_: Any) -> None:
        pass
