"""A way to the accessibility bus on which every event is lost, and all else gets through."""

import contextlib
import re
import socket
import socketserver
import struct
import subprocess
import threading

SIGNAL = 4


def bus_path():
    question = "dbus-send --session --print-reply --dest=org.a11y.Bus /org/a11y/bus"
    answer = subprocess.check_output([*question.split(), "org.a11y.Bus.GetAddress"], text=True)
    return re.search(r"unix:path=([^,\"]+)", answer)[1]


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.socket(socket.AF_UNIX) as bus, contextlib.suppress(OSError):
            bus.connect(self.server.bus_path)
            threading.Thread(target=self.pass_answers, args=(bus,), daemon=True).start()
            while sent := self.request.recv(1 << 16):
                bus.sendall(sent)
            bus.shutdown(socket.SHUT_RDWR)

    def pass_answers(self, bus):
        with bus.makefile("rb") as stream, contextlib.suppress(OSError, ValueError):
            # The handshake is lines of capitals; a message starts with its byte order, "l".
            while stream.peek(1)[:1].isupper():
                self.request.sendall(stream.readline())
            while head := stream.read(16):
                body, _, fields = struct.unpack("<III", head[4:])
                message = head + stream.read(fields + -fields % 8 + body)
                if head[1] == SIGNAL and b"org.a11y.atspi.Event" in message:
                    self.server.dropped += 1
                else:
                    self.request.sendall(message)


@contextlib.contextmanager
def lossy_bus(folder):
    """Gives the relay, with its `address` and the number of events that it has `dropped`."""
    with socketserver.ThreadingUnixStreamServer(str(folder / "bus"), Relay) as relay:
        relay.daemon_threads, relay.dropped, relay.bus_path = True, 0, bus_path()
        relay.address = f"unix:path={folder}/bus"
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
