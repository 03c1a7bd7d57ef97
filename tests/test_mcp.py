"""The official MCP client drives real apps. The apps say what happened."""

import asyncio
import base64
import json
import os
import select
import signal
import socket
import struct

import pytest
from browsers import Site, chromium, free_port
from harness import until
from mcp.types import ElicitResult
from mcp_clients import CURRENT, Bare, call, held, meta, session

EVERY_WAY = pytest.mark.parametrize(
    ("transport", "mode"), [(t, m) for t in ("stdio", "http") for m in ("legacy", CURRENT)]
)


def changes(data):
    return [(change["kind"], change["name"]) for change in data["changes"]]


@EVERY_WAY
def test_a_form_is_filled_and_the_user_settles_an_ambiguity(fixture_app, transport, mode):
    app, answers = fixture_app("gtk3"), ["decline", "accept"]

    async def user(_, question):
        options = question.requested_schema["properties"]["element"]["enum"]
        assert len(options) == 2
        lowest = max(options, key=lambda option: int(option.rsplit(",", 1)[1]))
        return ElicitResult(action=answers.pop(0), content={"element": lowest})

    async def work(client):
        await call(client, "type_into_element", selector="Email", text="ada@example.org")
        await call(client, "set_value", selector="Remember me", value=True, window="Fixture")
        _, data = await call(client, "click_element", selector="Export")
        assert data["element"]["source"] == "ocr"
        await call(client, "click_element", "ambiguous", selector="Delete")
        await call(client, "click_element", selector="Delete")

    session(work, transport, mode, elicitation_callback=user)
    done = ["email=ada@example.org", "remember=True", "canvas Export", "clicked Delete Plum"]
    assert app.inputs()[-4:] == done and not answers


def test_each_remaining_tool_does_its_job(fixture_app):
    app = fixture_app("gtk3")

    async def work(client):
        assert '"Fixture"' in (await call(client, "list_windows"))[0]
        assert "opaque_canvas" in (await call(client, "classify_surface"))[0]
        text, data = await call(client, "get_window_tree", include_ocr=True)
        assert 'button "Save As"' in text and '"Invoice 1042"' in text and data["tree"] in text
        assert (await call(client, "validate_element", selector="Nowhere"))[1]["exists"] is False
        await call(client, "invoke_element", selector="Print")
        await call(client, "press_key", selector="Email", key="h i")
        assert (await call(client, "read_element", selector="role:textbox name:Email"))[1][
            "text"
        ] == "hi"
        await call(client, "scroll_element", selector="Track 1", direction="down")
        await call(client, "mouse_drag", selector="Unlock", to="Archive")
        app.tell("later Soon")
        await call(client, "wait_for_element", selector="Soon")
        # Without elicitation the candidates come back, and their refs work.
        _, data = await call(client, "click_element", "ambiguous", selector="Delete")
        top = min(data["error"]["candidates"], key=lambda candidate: candidate["point"]["y"])
        await call(client, "click_element", selector="@" + top["ref"])

    session(work)
    seen = app.inputs()
    assert {"menu Print…", "email=hi", "scrolled", "dragged Unlock to Archive"} <= set(seen)
    assert [event for event in seen if event.startswith("clicked")] == ["clicked Delete Pear"]


def test_an_action_says_what_changed_and_nothing_else(fixture_app):
    app = fixture_app("gtk3")

    async def work(client):
        text, data = await call(client, "click_element", selector="Ask")
        assert {("added", "Keep the draft?"), ("added", "Don't Keep")} <= set(changes(data))
        assert " at " not in text and all(kind == "added" for kind, _ in changes(data)), text
        button = next(change for change in data["changes"] if change["name"] == "Apply")
        _, data = await call(client, "click_element", selector="@" + button["ref"])
        assert [kind for kind, _ in changes(data)] == ["removed"]
        _, data = await call(client, "click_element", selector="Save As")
        assert data["changes"] == []
        text, data = await call(client, "type_into_element", selector="Password", text="hunter2")
        assert "hunter2" not in text + json.dumps(data)

    session(work)
    assert {"answered 2", "clicked Save As", "password=hunter2"} <= set(app.inputs())


def test_painted_text_that_changes_is_reported(fixture_app):
    fixture_app("console", "painted")

    async def work(client):
        return await call(client, "click_element", selector="Waiting")

    assert changes(session(work)[1]) == [("added", "Finished"), ("removed", "Waiting")]


def test_a_large_window_comes_in_parts_and_its_picture_states_its_scale(fixture_app):
    app = fixture_app("console", "many", "hostile")

    async def work(client):
        lines, offset = [], 0
        while offset is not None:
            result = await client.call_tool("get_window_tree", {"offset": offset})
            assert len(result.model_dump_json(exclude_none=True).encode()) < 20_000
            offset = result.structured_content.get("next_offset")
            assert offset is None or f"offset {offset}" in result.content[0].text
            lines += result.structured_content["tree"].split("\n")
        assert sum(' text "N' in line for line in lines) == 900
        (trap,) = [line for line in lines if "Pay" in line]
        assert 'button "Trap \\"' in trap and "\x1b" not in trap and "\u202e" not in trap

        caption, image = (await client.call_tool("capture_screenshot")).content
        _, origin, _, scale = caption.text.split(", showing")[0].split()
        width, _ = struct.unpack(">II", base64.b64decode(image.data)[16:24])
        window = (await call(client, "list_windows", window="Fixture"))[1]["windows"][0]["bounds"]
        assert origin == f"{window['x']},{window['y']}"
        assert abs(width / float(scale) - window["width"]) <= 1
        point = (await call(client, "validate_element", selector="Add"))[1]["elements"][0]["point"]
        await call(client, "click_element", **point)

    session(work)
    assert app.inputs() == ["added"]


def test_a_sequence_is_checked_first_and_reports_progress(fixture_app):
    app, progress = fixture_app("console"), []
    add = {"tool_name": "click_element", "arguments": {"selector": "Add"}}

    async def heard(count, _total, message):
        progress.append((count, message))

    async def work(client):
        broken = [add, {"tool_name": "press_key", "arguments": {"key": "ctrl+nokey"}}]
        text, _ = await call(client, "execute_sequence", "invalid_input", steps=broken)
        assert "step 2: `key`" in text
        text, _ = await call(
            client, "execute_sequence", "invalid_input", yaml="- click: Add\n- clik: Add"
        )
        assert "line 2" in text
        await call(
            client, "execute_sequence", "permission_denied", yaml="[click: Add, script: '1']"
        )
        assert app.inputs() == []
        steps = [add, add, {"tool_name": "read_element", "arguments": {"selector": "${field}"}}]
        result = await client.call_tool(
            "execute_sequence",
            {"steps": steps, "variables": ["field=Total"]},
            progress_callback=heard,
        )
        assert '"Total" = "2"' in result.content[0].text and 'text "2"' in result.content[0].text

    session(work)
    assert app.inputs() == ["added", "added"]
    counts = [count for count, _ in progress]
    assert counts == sorted(set(counts)) and "step 2 of 3" in dict(progress).values()


def test_concurrent_calls_never_mix_their_keys(fixture_app):
    app, texts = fixture_app("console"), {"Left": "a" * 150, "Right": "b" * 150}

    async def work(client):
        typing = (
            call(client, "type_into_element", selector=name, text=text)
            for name, text in texts.items()
        )
        await asyncio.gather(*typing)

    session(work, "http")
    for name, text in texts.items():
        app.tell(f"show {name}")
        assert f"{name}={text}" in app.events()


@EVERY_WAY
def test_a_cancelled_call_stops_and_holds_no_key(fixture_app, transport, mode):
    app, length = fixture_app("console"), 100_000

    async def work(client):
        typing = asyncio.create_task(
            call(client, "type_into_element", selector="Left", text="Q" * length)
        )
        await asyncio.to_thread(until, lambda: len(app.events()) > 40, "typing to start")
        typing.cancel()
        # This gets the keyboard only once the other has let go of it.
        await call(client, "type_into_element", selector="Right", text="free")

    session(work, transport, mode)
    assert held(app) == []
    app.tell("show Left")
    app.tell("show Right")
    left = next(event for event in app.events() if event.startswith("Left="))
    assert len(left) < length and "Right=free" in app.events()


def test_a_cancelled_drag_holds_no_button(fixture_app):
    app = fixture_app("console")
    with Bare() as server:
        drag = {
            "name": "mouse_drag",
            "arguments": {"selector": "Pad", "to": "Left"},
            "_meta": meta(),
        }
        server.send({"id": 7, "method": "tools/call", "params": drag})
        app.expect("down button 1")
        server.send({"method": "notifications/cancelled", "params": {"requestId": 7}})
        app.expect("up button 1")


def test_a_choice_is_used_once_and_only_for_its_own_call(fixture_app):
    app = fixture_app("gtk3", "widgets")
    with Bare() as server:
        click = {
            "name": "click_element",
            "arguments": {"selector": "Delete"},
            "_meta": meta(elicitation={}),
        }
        asked = server.request("tools/call", **click)["result"]
        form = asked["inputRequests"]["element"]["params"]["requestedSchema"]
        answer = {
            "action": "accept",
            "content": {"element": form["properties"]["element"]["enum"][0]},
        }
        again = {
            **click,
            "requestState": asked["requestState"],
            "inputResponses": {"element": answer},
        }
        attempts = ({**again, "name": "invoke_element"}, again, again)
        failed = [server.request("tools/call", **each)["result"]["isError"] for each in attempts]
    assert failed == [True, False, True]
    assert len(app.inputs()) == 1


def test_only_the_user_can_allow_input_scripts_arguments_and_the_cloud(fixture_app, tmp_path):
    app, marker = fixture_app("console"), tmp_path / "marker"

    async def looking(client):
        tools = (await client.list_tools()).tools
        assert tools and all(tool.annotations.read_only_hint for tool in tools)
        await call(client, "click_element", "permission_denied", selector="Add")
        await call(client, "execute_sequence", "permission_denied", yaml="- click: Add")
        assert (await call(client, "read_element", selector="Total"))[1]["text"] == "0"

    async def wishing(client):
        text, _ = await call(client, "execute_browser_script", "permission_denied", script="1")
        assert "--allow-scripts" in text
        await call(
            client,
            "open_application",
            "permission_denied",
            app_name="touch",
            arguments=[str(marker)],
        )
        await call(client, "capture_screenshot", "permission_denied", path=str(marker))
        await call(
            client, "click_element", "engine_unavailable", selector="Add", vision_type="gemini"
        )
        await call(client, "read_element", "engine_unavailable", selector="Add", ask="What is it?")
        await call(client, "get_window_tree", include_gemini_vision=True)

    session(looking, flags=["--read-only"])
    with socket.create_server(("127.0.0.1", 0)) as cloud:
        url = f"http://127.0.0.1:{cloud.getsockname()[1]}"
        session(wishing, env={"GEMINI_API_KEY": "test", "WAYPOST_GEMINI_URL": url})
        assert not select.select([cloud], [], [], 0)[0], "the cloud was contacted"
    assert app.inputs() == [] and not marker.exists()


def test_an_allowed_script_runs_in_a_browser_that_the_model_opened(tmp_path):
    port = free_port()
    with Site() as site:
        page = site.page("shop")
        browser, *arguments = chromium(tmp_path, f"--remote-debugging-port={port}", page.url)

        async def work(client):
            _, data = await call(client, "open_application", app_name=browser, arguments=arguments)
            try:
                await asyncio.to_thread(page.shown)
                script = "window.mark = args.mark; 6 * 7"
                return await call(
                    client, "execute_browser_script", script=script, args='{"mark": 5}'
                ), page.ask("window.mark")
            finally:
                os.kill(data["window"]["pid"], signal.SIGKILL)

        (text, _), mark = session(
            work, flags=["--allow-scripts", "--allow-arguments", "--cdp", str(port)]
        )
    assert "result 42" in text and mark == 5
