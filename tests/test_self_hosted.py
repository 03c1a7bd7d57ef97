"""Self-hosted grounding models, against a mock that answers in each family's own form."""

import base64
import json
import subprocess
import time
from types import SimpleNamespace

import pytest
from harness import ok, refused, run
from loopback import serving

CHART = 'describe:"the chart that falls"'
# Each model's answer for a place, and the end of its scale; None is the picture's own size.
FAMILIES = {
    "qwen3-vl:8b": ('[{{"bbox_2d": [{x}, {y}, {x}.5, {y}.5], "label": "chart"}}]', 1000),
    "Qwen2.5-VL-7B": ('[{{"bbox_2d": [{x}, {y}, {x}.5, {y}.5], "label": "chart"}}]', None),
    "Holo2-4B": ('{{"x": {x}, "y": {y}}}', 1000),
    "UI-TARS-1.5-7B": ("Action: click(start_box='({x},{y})')", None),
    "GTA1-7B": ("({x},{y})", None),
    "OpenCUA-7B": ("pyautogui.click(x={x}, y={y})", None),
    "MAI-UI-8B": ('<answer>{{"coordinate": [{x}, {y}]}}</answer>', 999),
}


@pytest.fixture
def server():
    """Points at the share `place` of any picture as `family` does, and answers `shown` if asked."""
    mock = SimpleNamespace(requests=[], place=(0.25, 0.75), shown=True, delay=0, refuses=None)

    def answer(request):
        request.json = json.loads(request.body)
        picture, prompt = request.json["messages"][0]["content"]
        png = base64.b64decode(picture["image_url"]["url"].partition(",")[2])
        request.size = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
        mock.requests.append(request)
        if mock.refuses in request.json:
            error = {"error": {"message": f"Unsupported value: '{mock.refuses}'"}}
            return request.reply(400, json.dumps(error).encode())
        form, scale = FAMILIES[mock.family]
        x, y = (round(a * (scale or b)) for a, b in zip(mock.place, request.size, strict=True))
        said = form.format(x=x, y=y)
        if '"shown"' in prompt["text"] and mock.shown is not None:
            said = json.dumps({"shown": mock.shown})
        time.sleep(mock.delay)
        return request.reply(
            200, json.dumps({"choices": [{"message": {"content": said}}]}).encode()
        )

    def env(family, **more):
        mock.family = family
        own = {"URL": mock.address, "MODEL": family, "KEY": "x"} | more
        return {f"WAYPOST_OPENAI_{key}": value for key, value in own.items()} | {
            "WAYPOST_CLOUD": "allow",
            "GEMINI_API_KEY": "not-for-this-server",
        }

    mock.env = env
    with serving(answer) as mock.address:
        yield mock


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    path = tmp_path_factory.mktemp("cloud") / "blank.png"
    subprocess.run(["convert", "-size", "800x400", "xc:white", path], check=True)
    return "--image", path


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_understood_by_its_name_alone(server, blank, family):
    point = ok("find", CHART, *blank, env=server.env(family))["element"]["point"]
    assert abs(point["x"] - 200) <= 1 and abs(point["y"] - 300) <= 1
    first = server.requests[0]
    assert first.path == "/v1/chat/completions" and "not-for" not in str(first.headers)
    if FAMILIES[family][1] is None:
        assert first.size[0] * first.size[1] >= 1024 * 28 * 28


def test_a_model_that_always_points_never_makes_a_missing_target_a_click(server, fixture_app):
    app, env = fixture_app("looks", "canvas"), server.env("GTA1-7B")
    for server.shown, code in ((False, "not_found"), (None, "ambiguous")):
        for selector in ("Missing", 'describe:"the platypus"'):
            refused(code, "click", selector, *app.target, "--patience=1s", env=env, timeout="40s")
    assert app.inputs() == []


def test_doctor_tells_a_wrong_scale(server):
    def check(env):
        return next(it for it in ok("doctor", env=env)["checks"] if it["name"] == "gemini")

    server.place = 868 / 1400, 408 / 600
    assert check(server.env("Holo2-4B"))["ok"]
    wrong = check(server.env("Holo2-4B", COORDINATES="pixels"))
    assert not wrong["ok"] and "WAYPOST_OPENAI_COORDINATES" in wrong["detail"]
    server.requests.clear()
    check(server.env("Holo2-4B") | {"WAYPOST_CLOUD": "deny"})
    assert server.requests == []


def test_a_servers_own_path_ceiling_and_options_are_followed(server, blank):
    server.refuses = "temperature"
    env = server.env("Qwen2.5-VL-7B", URL=f"{server.address}/api/v4", MAX_PIXELS="200000")
    ok("find", CHART, *blank, env=env)
    last = server.requests[-1]
    assert last.path == "/api/v4/chat/completions" and last.size[0] * last.size[1] <= 200000


def test_the_default_timeout_leaves_a_model_time_and_a_chosen_one_holds(server, blank):
    server.delay, env = 6, server.env("qwen3-vl:8b")
    assert run("find", CHART, *blank, env=env).returncode == 0
    refused("timeout", "find", CHART, *blank, env=env, timeout="5s")
