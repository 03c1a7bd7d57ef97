"""The official MCP client on either transport, and a bare one for what that would never send."""

import asyncio
import contextlib
import json
import os
import subprocess

import httpx2
from harness import PATIENCE, PROGRAM
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

COMMAND = [PROGRAM, "mcp", "--timeout", "40s"]
CURRENT = "2026-07-28"


@contextlib.contextmanager
def http_server(*flags, env=None):
    """Serves HTTP on a free port, and gives its address and the header that it printed."""
    command = [*COMMAND, "--http", "0", *flags]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env={**os.environ, **(env or {})}
    ) as server:
        try:
            url = server.stderr.readline().strip()
            yield url, dict([server.stderr.readline().strip().split(": ")])
        finally:
            server.terminate()


@contextlib.asynccontextmanager
async def connect(transport="stdio", mode=CURRENT, flags=(), env=None, **options):
    async with contextlib.AsyncExitStack() as stack:
        if transport == "stdio":
            server = StdioServerParameters(
                command=PROGRAM, args=[*COMMAND[1:], *flags], env={**os.environ, **(env or {})}
            )
        else:
            url, headers = stack.enter_context(http_server(*flags, env=env))
            http = httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False)
            server = streamable_http_client(url, http_client=await stack.enter_async_context(http))
        yield await stack.enter_async_context(Client(server, mode=mode, **options))


def session(work, *arguments, **options):
    """Runs the coroutine function `work` with a connected client."""

    async def whole():
        async with connect(*arguments, **options) as client:
            return await work(client)

    return asyncio.run(asyncio.wait_for(whole(), 3 * PATIENCE))


async def call(client, tool, error=None, **arguments):
    """Calls a tool, which must give this error code or none, and gives its text and its JSON."""
    result = await client.call_tool(tool, arguments)
    text, data = result.content[0].text, result.structured_content
    assert (data.get("error", {}).get("code"), bool(result.is_error)) == (error, bool(error)), text
    return text, data


class Bare:
    """A server on stdio, spoken to line by line."""

    def __init__(self, *flags, env=None):
        pipe, env = subprocess.PIPE, {**os.environ, **(env or {})}
        self.process = subprocess.Popen([*COMMAND, *flags], stdin=pipe, stdout=pipe, env=env)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.__exit__(None, None, None)

    def send(self, message):
        line = (
            message
            if isinstance(message, bytes)
            else json.dumps({"jsonrpc": "2.0", **message}).encode()
        )
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def ask(self, message):
        self.send(message)
        return json.loads(self.process.stdout.readline())

    def request(self, method, **params):
        return self.ask({"id": 1, "method": method, "params": params})

    def initialize(self, version="2025-11-25", name="test"):
        client = {"name": name, "version": "1"}
        reply = self.request(
            "initialize", protocolVersion=version, capabilities={}, clientInfo=client
        )
        self.send({"method": "notifications/initialized"})
        return reply["result"]


def meta(**capabilities):
    """What each request of the current revision carries."""
    prefix = "io.modelcontextprotocol/"
    return {prefix + "protocolVersion": CURRENT, prefix + "clientCapabilities": capabilities}


def held(app):
    """The keys and buttons that the console fixture has seen go down and not up."""
    last = {}
    for word, _, which in (event.partition(" ") for event in app.inputs()):
        last[which] = word
    return [which for which, word in last.items() if word == "down"]
