"""Agents as they come: official MCP clients, recorded jobs, Terminator's files and the skill."""

import asyncio
import base64
import io
import json
import re
import subprocess

import pytest
from harness import PATIENCE, PROGRAM, ROOT, ok, refused, run, xdotool
from mcp import Client, StdioServerParameters
from mcp_clients import Bare, call, session
from PIL import Image

NODE_CLIENT = """
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
const client = new Client({ name: "test", version: "1" });
const args = ["mcp", "--timeout", "40s"];
await client.connect(new StdioClientTransport({ command: process.argv[1], args }));
await client.callTool({ name: "click_element", arguments: { selector: "Add" } });
await client.close();
"""


def test_the_official_clients_reach_the_screen_with_their_default_environment(fixture_app):
    app = fixture_app("console")

    async def work():
        server = StdioServerParameters(command=PROGRAM, args=["mcp", "--timeout", "40s"])
        async with Client(server) as client:
            _, reply = await call(client, "click_element", selector="Add")
            assert reply["element"]["source"] == "tree"

    asyncio.run(work())
    node = ["node", "--input-type=module", "--eval", NODE_CLIENT, PROGRAM]
    subprocess.run(node, cwd=ROOT, check=True, timeout=PATIENCE)
    assert app.inputs() == ["added"] * 2


@pytest.mark.parametrize(
    ("name", "flags", "has_json"),
    [
        ("claude-code", [], False),
        ("codex-mcp-client", [], False),
        ("Visual Studio Code", [], False),
        ("cursor", [], True),
        ("claude-code", ["--replies", "both"], True),
        ("cursor", ["--replies", "text"], False),
    ],
)
def test_a_client_that_would_hide_the_text_gets_it_alone(name, flags, has_json):
    with Bare(*flags) as server:
        server.initialize(name=name)
        tools = server.request("tools/list")["result"]["tools"]
        result = server.request("tools/call", name="list_windows", arguments={})["result"]
    assert ("structuredContent" in result, result["content"][0]["type"]) == (has_json, "text")
    assert has_json or not any("outputSchema" in tool for tool in tools)


def test_a_click_names_the_pixels_of_a_scaled_screenshot(fixture_app):
    app = fixture_app("sketch")
    bounds = ok("windows")["windows"][0]["bounds"]

    async def work(client):
        result = await client.call_tool("capture_screenshot", {"screen": True})
        picture = Image.open(io.BytesIO(base64.b64decode(result.content[-1].data)))
        scale = picture.width / int(xdotool("getdisplaygeometry").split()[0])
        assert scale < 1 and picture.width * picture.height <= 1_150_000
        x, y = round((bounds["x"] + 300) * scale), round((bounds["y"] + 200) * scale)
        number = int(re.search(r"screenshot\W+(\d+)", result.content[0].text)[1])
        await call(client, "click_element", "stale_ref", x=x, y=y, screenshot=number + 1)
        await call(client, "click_element", x=x, y=y, screenshot=number)

    session(work)
    down, _ = app.inputs()
    assert tuple(map(int, down.split()[1].split(","))) == pytest.approx((300, 200), abs=2)


def test_a_recorded_job_replays_at_another_size(fixture_app, tmp_path):
    app, saved = fixture_app("gtk3"), tmp_path / "job.yaml"

    async def work(client):
        async def find(selector):
            return (await call(client, "find_element", selector=selector))[1]["element"]

        async def ref(selector):
            return "@" + (await find(selector))["ref"]

        async def at(selector):
            x, y, width, height = (await find(selector))["bounds"].values()
            return {"x": x + width // 2, "y": y + height // 2}

        await call(client, "type_into_element", selector=await ref("Email"), text="{{a}}")
        await call(client, "type_into_element", selector="Password", text="hunter2")
        await call(client, "click_element", **await at("Remember me"))
        await call(client, "click_element", "not_found", selector="Nowhere", timeout="1s")
        await call(client, "set_value", selector="Size", value="Large")
        await call(client, "click_element", selector=await ref("Delete rightof:(Plum)"))
        await call(client, "click_element", **await at("Export"))
        await call(client, "click_element", selector=await ref("Archive"))
        await call(client, "click_menu", path="File > Print")
        await call(client, "click_element", selector="Ask")
        await call(client, "click_element", selector=await ref("Don't Keep"))

    session(work, flags=["--save-steps", str(saved)])
    recorded, text = app.inputs(), saved.read_text()
    assert not re.search(r'hunter2|Nowhere|@[a-z]\d|"x"|window_id', text), text
    assert "canvas Export" in recorded and recorded[-1] == "answered 1"
    app.close()
    again = fixture_app("gtk3")
    ok("window", "resize", "1100x950")
    ok("window", "move", "500,30")
    assert "password" in refused("invalid_input", "run", saved)["message"]
    assert len(ok("run", saved, "--var", "password=hunter2")["steps"]) == 10
    assert again.inputs() == recorded


def test_a_workflow_of_terminators_runs_as_it_is(fixture_app):
    app = fixture_app("console")
    ok("run", ROOT / "crates/steps/samples/terminator.yaml")
    app.tell("show Left")
    app.tell("show Right")
    assert app.inputs()[-3:] == ["added", "Left=Ada", "Right={Enter} 7"]


def test_the_skill_names_only_commands_that_the_program_has(tmp_path):
    ok("skill", "install", tmp_path / "skills")
    skill = (tmp_path / "skills/waypost/SKILL.md").read_text()
    assert skill.startswith("---\nname: waypost\n")
    commands = set(re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.MULTILINE))
    named = set(re.findall(r"(?:^|`)waypost ([a-z]+)", skill, re.MULTILINE))
    assert {"click", "menu", "upload", "navigate"} <= named <= commands


@pytest.mark.parametrize(
    "sources", ["python/python/waypost/_sync.py", "python/python/waypost/_async.py", "node/*/src/*"]
)
def test_each_language_has_every_operation_and_argument(sources):
    files = [*ROOT.glob(f"crates/{sources}"), *ROOT.glob(f"crates/{sources.split('/_')[0]}/_sh*")]
    code = "\n".join(file.read_text() for file in files)
    # A program has a `sleep` of its own.
    operations = json.loads(run("operations").stdout)
    del operations["delay"]
    missing = [name for name in operations if f'"{name}"' not in code]
    for name, operation in operations.items():
        arguments = (it.removeprefix("include_") for it in operation["schema"]["properties"])
        missing += [f"{name}.{it}" for it in arguments if not re.search(rf"\b{it}\b", code)]
    assert missing == []
