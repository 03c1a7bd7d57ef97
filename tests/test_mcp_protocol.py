"""The protocol itself: revisions, schemas, malformed requests, HTTP's guards and conformance."""

import http.client
import json
import select
import socket
import socketserver
import subprocess
import threading
import urllib.parse

import pytest
from harness import PATIENCE, ROOT, run
from mcp_clients import CURRENT, Bare, http_server, meta

NAMED = """get_window_tree click_element invoke_element type_into_element set_value press_key
scroll_element mouse_drag validate_element wait_for_element capture_screenshot open_application
execute_browser_script execute_sequence list_windows classify_surface read_element"""
KEYWORDS = {
    "type",
    "description",
    "enum",
    "minimum",
    "maximum",
    "items",
    "properties",
    "required",
    "additionalProperties",
}
# The suite's other scenarios call tools, prompts and resources that only its own fixture has.
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]


def assert_portable(schema):
    assert set(schema) <= KEYWORDS, schema
    assert schema["type"] in ("object", "array", "string", "integer", "boolean"), schema
    assert all(isinstance(choice, str) for choice in schema.get("enum", ()))
    if schema["type"] == "array":
        assert_portable(schema["items"])
    if schema["type"] == "object":
        assert schema["properties"] and schema["additionalProperties"] is False
        assert set(schema.get("required", ())) <= set(schema["properties"])
        for field in schema["properties"].values():
            assert_portable(field)


def test_the_tool_list_is_small_and_portable():
    with Bare("--allow-scripts", "--allow-arguments") as server:
        assert len(server.initialize()["instructions"]) < 2000
        reply = server.request("tools/list")
    assert len(json.dumps(reply)) < 20_000
    assert set(NAMED.split()) <= {tool["name"] for tool in reply["result"]["tools"]}
    for tool in reply["result"]["tools"]:
        assert tool["description"] and tool["inputSchema"]["type"] == "object"
        assert_portable(tool["inputSchema"])


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_older_revision_is_served_even_after_discovery(version):
    with Bare() as server:
        assert (
            CURRENT
            in server.request("server/discover", _meta=meta())["result"]["supportedVersions"]
        )
        assert server.initialize(version)["protocolVersion"] == version
        assert (
            "monitor"
            in server.request("tools/call", name="list_windows")["result"]["content"][0]["text"]
        )
        server.process.stdin.close()
        assert server.process.wait(PATIENCE) == 0


def test_malformed_requests_get_errors_that_name_the_fault():
    with Bare() as server:
        server.send({"id": 9, "result": {}})
        server.initialize()
        for message, code, named in [
            (b"{not json", -32700, "column 2"),
            (b"\xff\xfe", -32700, "not JSON"),
            (b"[" * 100_000, -32700, "not JSON"),
            (b'"' + b"x" * (9 << 20) + b'"', -32600, "4 MiB"),
            (b"[]", -32600, "one object"),
            (b'{"id": 1, "method": "ping"}', -32600, "`jsonrpc`"),
            ({"id": 1}, -32600, "`method`"),
            ({"id": 1, "method": "no/such"}, -32601, "no/such"),
            ({"id": 1, "method": "tools/call", "params": {}}, -32602, "name"),
            (
                {"id": 1, "method": "tools/call", "params": {"name": "press_key", "arguments": 3}},
                -32602,
                "arguments",
            ),
            (
                {"id": 1, "method": "tools/call", "params": {"name": "clik_element"}},
                -32602,
                "`click_element`",
            ),
        ]:
            error = server.ask(message)["error"]
            assert error["code"] == code and named in f"{error['message']} {error.get('data')}", (
                error
            )
        for arguments, named in [
            ({"selecter": "a"}, "`selecter`"),
            ({"x": "far", "y": 1}, "`x`"),
            ({}, "`selector`"),
        ]:
            result = server.request("tools/call", name="click_element", arguments=arguments)[
                "result"
            ]
            assert result["isError"] and named in result["content"][0]["text"]
        assert server.request("ping")["result"] == {}


def test_the_log_names_each_call_and_no_error_or_log_line_has_its_text(
    capfd: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("WAYPOST_LOG", "trace,rmcp=trace")
    typing = {"selector": "Password", "text": "hunter2", "window": "Nowhere", "timeout": 200}
    calls = [
        {"name": "type_into_element", "arguments": typing},
        {"name": "type_into_element", "arguments": {**typing, "text": ["hunter2"]}},
        {"name": "type_into_element", "arguments": json.dumps(typing)},
    ]
    with Bare() as server:
        replies = [server.request("tools/call", **calls[0])]
    with Bare() as server:
        server.send({"id": 1, "method": "tools/call", "params": calls[0]})
        server.process.stdin.close()
        server.process.wait(PATIENCE)
    with Bare() as server:
        server.initialize()
        replies += [server.request("tools/call", **call) for call in calls]
    log = capfd.readouterr().err
    assert 'call ended tool="type_into_element" outcome="invalid_input" ms=' in log
    assert "hunter2" not in log + json.dumps(replies)


def test_http_does_not_quote_arguments_that_were_sent_as_one_string() -> None:
    params = {"_meta": meta(), "name": "type_into_element", "arguments": '{"text": "hunter2"}'}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    with http_server() as (url, token):
        address = urllib.parse.urlsplit(url)
        connection = http.client.HTTPConnection(address.netloc, timeout=PATIENCE)
        connection.request("POST", address.path, request, token)
        error = json.load(connection.getresponse())["error"]
    assert error == {"code": -32602, "message": "`arguments` must be an object"}


def test_http_wants_its_token_and_a_local_host_and_origin():
    request = json.dumps(
        {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta()}}
    )
    with http_server() as (url, token):
        address = urllib.parse.urlsplit(url)

        def status(headers, body=request):
            usual = {
                "Content-Type": "application/json",
                "Accept": "application/json, text/event-stream",
                "MCP-Protocol-Version": CURRENT,
                "Mcp-Method": "tools/list",
            }
            connection = http.client.HTTPConnection(address.netloc, timeout=PATIENCE)
            connection.request("POST", address.path, body, {**usual, **headers})
            with connection.getresponse() as response:
                return response.status

        assert address.hostname == "127.0.0.1"
        assert status({}) == status({"Authorization": "Bearer " + "0" * 32}) == 401
        for header in ({"Origin": "http://site.test"}, {"Origin": "null"}, {"Host": "site.test"}):
            assert status({**token, **header}) == 403
        assert status({**token, "Mcp-Method": "tools/call"}) == 400
        assert status(token, "{not json") in (400, 415)
        assert status(token) == 200
    short = run("mcp", "--http", "0", env={"WAYPOST_MCP_TOKEN": "short"})
    assert short.returncode == 2 and "WAYPOST_MCP_TOKEN" in short.stderr


class Relay(socketserver.BaseRequestHandler):
    """Adds the token, which the conformance suite cannot send, and puts the server's port in."""

    def handle(self):
        own, port = self.server.server_address[1], self.server.port
        with socket.create_connection(("127.0.0.1", port)) as upstream:
            while data := (source := select.select([self.request, upstream], [], [])[0][0]).recv(
                1 << 16
            ):
                if source is upstream:
                    self.request.sendall(data)
                    continue
                data = data.replace(
                    b" HTTP/1.1\r\n",
                    f" HTTP/1.1\r\nAuthorization: {self.server.token}\r\n".encode(),
                )
                upstream.sendall(
                    data.replace(f"127.0.0.1:{own}".encode(), f"127.0.0.1:{port}".encode())
                )


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_conformance(scenario, tmp_path):
    with (
        http_server() as (url, token),
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay,
    ):
        relay.daemon_threads = True
        relay.port, relay.token = urllib.parse.urlsplit(url).port, token["Authorization"]
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        address = f"http://127.0.0.1:{relay.server_address[1]}/mcp"
        command = [
            ROOT / "node_modules/.bin/conformance",
            "server",
            "--url",
            address,
            "--scenario",
            scenario,
        ]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=2 * PATIENCE
        )
        relay.shutdown()
    assert done.returncode == 0 and " 0 failed" in done.stdout, done.stdout + done.stderr
    assert "Passed: 0/" not in done.stdout
