"""A web server on this machine, for tests to stand in for a hub or a cloud service."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Request(BaseHTTPRequestHandler):
    """One request, which the server's `answer` function handles."""

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with contextlib.suppress(ConnectionError):
            self.server.answer(self)

    do_POST = do_GET

    def reply(self, status, body=b"", headers=None):
        """Sends a reply; a Content-Length in `headers` may promise more than is sent."""
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(answer):
    """Serves with `answer` on a free port, and gives the address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Request) as server:
        server.answer = answer
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
