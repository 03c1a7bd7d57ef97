"""Each vendor's computer-use calls, as its own SDK defines them, through Python and TypeScript."""

import json
import subprocess

import anthropic.types
import pytest
from google.genai import types as gemini
from harness import finish, ok, until
from mcp_clients import held
from openai.types.responses import ResponseComputerToolCall
from openai.types.responses.response_input_item import ComputerCallOutput
from pydantic import TypeAdapter

# Both print a line for each call, and then wait for their input to end.
PYTHON = """
import json, sys, waypost
computer = waypost.Waypost(timeout="40s").window("Fixture").computer(sys.argv[1])
computer.screenshot()
for call in json.loads(sys.argv[2]):
    outcome = computer.run(call)
    print(json.dumps([outcome.result, outcome.text, bool(outcome.error)]), flush=True)
sys.stdin.read()
"""
NODE = """
import { Waypost } from "waypost";
const computer = new Waypost({ timeout: "40s" }).window("Fixture").computer(process.argv[1]);
await computer.screenshot();
for (const call of JSON.parse(process.argv[2])) {
  const { result, text, error } = await computer.run(call);
  console.log(JSON.stringify([result, text, Boolean(error)]));
}
process.stdin.resume();
"""


@pytest.fixture(params=["python", "node"])
def player(request):
    """The command that plays a transcript, and the folder to run it in."""
    if request.param == "python":
        folder = request.getfixturevalue("venv")
        return [folder / "python", "-c", PYTHON], folder
    return ["node", "--input-type=module", "--eval", NODE], request.getfixturevalue("node_project")


def tool_use(name, **given):
    block = {"type": "tool_use", "id": "t1", "name": name, "toolset_name": "computer"}
    block["caller"] = {"type": "direct"}
    return TypeAdapter(anthropic.types.ComputerToolUseBlock).validate_python(
        {**block, "input": given}
    )


def for_anthropic(at, _size):
    return [
        tool_use("left_click", coordinate=at["Add"]),
        tool_use("left_click", coordinate=at["Left"]),
        tool_use("type", text="old"),
        tool_use("key", text="ctrl+a"),
        tool_use("type", text="Zoë"),
        tool_use("left_click_drag", start_coordinate=at["Pad"], coordinate=at["Total"]),
        tool_use("right_click", coordinate=at["Pad"]),
        tool_use("zoom", region=[0, 0, 200, 100]),
    ]


def for_openai(at, _size):
    def call(*actions):
        item = {"id": "i1", "call_id": "c1", "status": "completed", "pending_safety_checks": []}
        return ResponseComputerToolCall(type="computer_call", actions=list(actions), **item)

    at = {name: {"x": x, "y": y} for name, (x, y) in at.items()}
    return [
        call({"type": "click", "button": "left", **at["Add"]}),
        call({"type": "click", "button": "left", **at["Left"]}, {"type": "type", "text": "old"}),
        call({"type": "keypress", "keys": ["CTRL", "A"]}, {"type": "type", "text": "Zoë"}),
        call({"type": "drag", "path": [at["Pad"], at["Add"], at["Total"]]}),
        call({"type": "click", "button": "right", **at["Pad"]}, {"type": "screenshot"}),
    ]


def for_gemini(at, size):
    def call(name, **given):
        return gemini.FunctionCall(id="f1", name=name, args=given)

    at = {name: {"x": x * 1000 // size[0], "y": y * 1000 // size[1]} for name, (x, y) in at.items()}
    end = {f"destination_{axis}": value for axis, value in at["Total"].items()}
    return [
        call("click_at", **at["Add"]),
        call("type_text_at", text="old", **at["Left"]),
        call("key_combination", keys="control+a"),
        call("type", text="Zoë"),
        call("drag_and_drop", **at["Pad"], **end),
        call("right_click", **at["Pad"]),
    ]


def valid_tool_result(result):
    # The list of blocks is checked as it is read, so the adapter must live until then.
    adapter = TypeAdapter(anthropic.types.ToolResultBlockParam)
    block = adapter.validate_python(result)
    assert [part["type"] for part in block["content"]] == ["text", "image"]


VENDORS = {
    "anthropic": (for_anthropic, valid_tool_result),
    "openai": (for_openai, ComputerCallOutput.model_validate),
    "gemini": (for_gemini, lambda result: gemini.Part.model_validate_json(json.dumps(result))),
}


def as_json(calls):
    return json.dumps([call.model_dump(mode="json") for call in calls])


def layout():
    """The middle of each control in a picture of the window, and the picture's size."""
    window, at = ok("windows")["windows"][0]["bounds"], {}
    for name in ("Add", "Left", "Total", "Pad"):
        x, y, width, height = ok("find", name)["element"]["bounds"].values()
        at[name] = [x + width // 2 - window["x"], y + height // 2 - window["y"]]
    return at, (window["width"], window["height"])


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_transcript_is_carried_out(fixture_app, player, vendor):
    app, (command, folder), (transcript, validate) = fixture_app("console"), player, VENDORS[vendor]
    printed = finish([*command, vendor, as_json(transcript(*layout()))], folder, input="")
    results, texts, errors = zip(*map(json.loads, printed.splitlines()), strict=True)
    assert not any(errors), texts
    assert 'button "Add"' in texts[0] and '"Total"' in texts[0]
    for result in results:
        validate(result)
    app.tell("show Left")
    buttons = [f"{way} button {number}" for number in (1, 3) for way in ("down", "up")]
    assert [it for it in app.inputs() if " key " not in it] == ["added", *buttons, "Left=Zoë"]


@pytest.mark.parametrize("is_killed", [False, True])
def test_what_is_held_is_released_when_its_owner_ends(fixture_app, player, is_killed):
    app, (command, folder) = fixture_app("console"), player
    at, size = layout()
    pad = {"x": at["Pad"][0] * 1000 // size[0], "y": at["Pad"][1] * 1000 // size[1]}
    calls = [{"name": "key_down", "args": {"key": "shift"}}, {"name": "mouse_down", "args": pad}]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([*command, "gemini", json.dumps(calls)], cwd=folder, **pipes) as owner:
        until(lambda: len(held(app)) == 2, "a key and a button to go down")
        if is_killed:
            owner.kill()
    until(lambda: not held(app), "both to come up")
