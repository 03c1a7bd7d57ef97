"""The least of an MCP client: one call at a time, over stdio."""

import json
import os
import select
import subprocess
import time
from collections.abc import Sequence
from typing import Any

from stage import ROOT

PROGRAM = os.environ.get("WAYPOST_PROGRAM", str(ROOT / "target/release/waypost"))


class Server(subprocess.Popen[str]):
    def __init__(self, command: Sequence[str] = (PROGRAM, "mcp"), **env: str) -> None:
        pipe = subprocess.PIPE
        super().__init__(command, stdin=pipe, stdout=pipe, env={**os.environ, **env}, text=True)
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.tell(method="notifications/initialized")

    def tell(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.stdin, flush=True)

    def ask(self, method: str, **params: Any) -> Any:
        assert self.stdout
        self.tell(id=1, method=method, params=params)
        if not select.select([self.stdout], [], [], 60)[0]:
            raise TimeoutError(f"the server hangs on {params}")
        return next(it for it in map(json.loads, self.stdout) if "method" not in it)["result"]

    def call(self, tool: str, **arguments: Any) -> tuple[dict[str, Any], float]:
        """The structured reply, and the milliseconds that it took."""
        began = time.perf_counter()
        result = self.ask("tools/call", name=tool, arguments=arguments)
        return result.get("structuredContent", {}), (time.perf_counter() - began) * 1000


def whole_process(*arguments: object) -> tuple[dict[str, Any], float, float]:
    """One run of the program: its reply, milliseconds, and most megabytes resident."""
    # GNU time forks from a small process, so the figure holds none of this one's memory.
    command = ["time", "-f", "%M", PROGRAM, "--json", "--timeout", "5m", *map(str, arguments)]
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    took = (time.perf_counter() - began) * 1000
    return json.loads(done.stdout), took, int(done.stderr.split()[-1]) * 1024 / 1e6
