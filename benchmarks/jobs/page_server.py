"""A web server on loopback that serves one folder of pages, and keeps what they report."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# A page's values by name, as `web/report.js` sends them.
State = dict[str, Any]


class PageServer(ThreadingHTTPServer):
    """Serves `html` at `path`, and the files of `folder` at every other address."""

    def __init__(self, folder: Path, path: str, html: str) -> None:
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=str(folder)))
        self.path, self.html = path, html
        self.url = f"http://127.0.0.1:{self.server_port}{path}"
        self.reports: dict[int, State] = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """A browser that is stopped drops its connections, which is no error."""

    def states(self) -> list[State]:
        """Oldest first, in whatever order they arrived."""
        reports = self.reports.copy()
        return [reports[number] for number in sorted(reports)]


class Handler(SimpleHTTPRequestHandler):
    server: PageServer

    def do_GET(self) -> None:
        if self.path == self.server.path:
            self.reply(self.server.html)
        else:
            super().do_GET()

    def do_POST(self) -> None:
        report = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.reports[report["number"]] = report["state"]
        self.reply("")

    def reply(self, html: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(html.encode())

    def log_message(self, *_: object, **__: object) -> None:
        pass
