"""The cloud engine against a mock on this machine, which checks each request."""

import base64
import json
import os
import subprocess
import time
from types import SimpleNamespace

import pytest
from harness import ok, refused, run, waypost
from loopback import serving

KEY = "not-a-real-key-7f3a"
FALLING = 'describe:"the chart that falls"'
# The fixture's canvas is 520x260, and its falling chart is at 180,180 120x60.
CHART = {"found": True, "box_2d": [692, 346, 923, 577]}


def said(answer, reason="STOP"):
    parts = [{"text": "Let me look.", "thought": True}, {"text": json.dumps(answer)}]
    candidate = {"content": {"parts": parts}, "finishReason": reason}
    usage = {"totalTokenCount": 1200}
    return 200, {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "mock-1"}


def failed(code, message, *details):
    return code, {"error": {"code": code, "message": message, "details": list(details)}}


def pixels(png, *options):
    done = subprocess.run(
        ["convert", "png:-", *options], input=png, capture_output=True, check=True
    )
    return done.stdout.decode()


def size(png):
    return int.from_bytes(png[16:20]), int.from_bytes(png[20:24])


@pytest.fixture
def cloud():
    """Gives its `replies` in turn, then the last one again, and keeps the `requests`."""
    mock = SimpleNamespace(replies=[], requests=[])

    def answer(request):
        request.json = json.loads(request.body)
        parts = request.json.get("contents", [{"parts": []}])[0]["parts"]
        request.prompt = parts and parts[0]["text"]
        request.pictures = [base64.b64decode(part["inlineData"]["data"]) for part in parts[1:]]
        mock.requests.append(request)
        reply = mock.replies[min(len(mock.requests), len(mock.replies)) - 1]
        if callable(reply):
            return reply(request)
        return request.reply(reply[0], json.dumps(reply[1]).encode())

    with serving(answer) as mock.address:
        mock.keyed = {"GEMINI_API_KEY": KEY, "WAYPOST_GEMINI_URL": mock.address}
        mock.env = mock.keyed | {"WAYPOST_CLOUD": "allow"}
        yield mock


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The arguments that ask the cloud about a blank picture of 800x400."""
    path = tmp_path_factory.mktemp("cloud") / "blank.png"
    subprocess.run(["convert", "-size", "800x400", "xc:white", path], check=True)
    return "find", FALLING, "--image", path, "--via", "gemini"


def test_the_request_is_as_the_service_wants_it_and_y_comes_first(cloud, image):
    cloud.replies = [said({"found": True, "box_2d": [100, 250, 200, 500]})]
    reply = ok(*image, env=cloud.keyed | {"WAYPOST_GEMINI_MODEL": "gemini-x"})
    assert reply["element"]["bounds"] == {"x": 200, "y": 40, "width": 200, "height": 40}
    assert [(a["tokens"], a["outcome"]) for a in reply["route"] if "tokens" in a] == [
        (1200, "matched")
    ]
    [request] = cloud.requests
    assert request.path == "/v1beta/models/gemini-x:generateContent"
    assert request.headers["x-goog-api-key"] == KEY and KEY.encode() not in request.body
    assert "the chart that falls" in request.prompt and "[ymin, xmin, ymax, xmax]" in request.prompt
    assert [size(picture) for picture in request.pictures] == [(800, 400)]
    config = request.json["generationConfig"]
    assert config.pop("responseJsonSchema")["required"] == ["found"]
    assert config == {
        "responseMimeType": "application/json",
        "thinkingConfig": {"thinkingLevel": "LOW"},
        "mediaResolution": "MEDIA_RESOLUTION_HIGH",
    }


def test_only_the_opaque_region_is_sent_and_only_with_consent(cloud, fixture_app):
    app = fixture_app("looks", "canvas", "password")
    cloud.replies = [said(CHART)]
    for code, *command in (
        ("not_found", "find", FALLING),
        ("engine_unavailable", "read", "role:canvas", "--ask", "Which falls?"),
    ):
        error = refused(code, *command, *app.target, env=cloud.keyed, timeout="40s")
        assert "WAYPOST_CLOUD=allow" in error["message"]
    refused("not_found", "find", "Missing", *app.target, env=cloud.keyed, timeout="40s")
    ok("snapshot", "--include", "gemini", *app.target, env=cloud.keyed)
    assert cloud.requests == []
    ok("click", FALLING, *app.target, env=cloud.env)
    assert app.inputs() == ["clicked falling"]
    assert [size(picture) for r in cloud.requests for picture in r.pictures] == [(520, 260)]


def test_a_bad_box_or_no_box_is_never_a_click(cloud, fixture_app):
    app = fixture_app("looks", "canvas")
    for box, cause in [
        ([692, 346, 1100, 577], "outside the picture"),
        ([-5, 346, 923, 577], "outside the picture"),
        ([923, 346, 692, 577], "corners swapped"),
        ([692, 577, 923, 346], "corners swapped"),
        ([0, 0, 0, 0], "empty box"),
        ([692, 346], "not the JSON"),
        (None, "no box"),
    ]:
        cloud.replies = [said({"found": True, "box_2d": box})]
        click = ("click", FALLING, "--via", "gemini", *app.target)
        assert cause in refused("engine_failed", *click, env=cloud.env, timeout="40s")["message"]
    cloud.replies = [
        said({"found": True, "box_2d": [692, 346, 923, 577], "others": [[692, 38, 923, 269]]})
    ]
    refused("ambiguous", "click", FALLING, *app.target, env=cloud.env, timeout="40s")
    assert app.inputs() == []


def test_not_there_is_an_answer_and_waiting_does_not_ask_again(cloud, fixture_app):
    app = fixture_app("looks", "canvas")
    cloud.replies = [said({"found": False})]
    assert not waypost("click", FALLING, *app.target, env=cloud.env, timeout="6s")["ok"]
    assert len(cloud.requests) == 1 and app.inputs() == []


def test_a_loose_box_snaps_to_the_icon_under_it(cloud, fixture_app):
    app = fixture_app("looks", "canvas")
    exact = ok("find", "role:button icon:gear", *app.target)["element"]["bounds"]
    cloud.replies = [said({"found": True, "box_2d": [470, 70, 580, 122]})]
    element = ok("find", 'describe:"the toothed wheel"', *app.target, env=cloud.env)["element"]
    assert (element["source"], element["bounds"]) == ("gemini", exact)


def test_what_is_clear_here_is_not_sent(cloud, fixture_app):
    app = fixture_app("looks", "canvas")
    for words in ("the cog", "the green Delete button"):
        ok("click", f"describe:{words!r}", *app.target, env=cloud.env)
    assert app.inputs() == ["clicked gear", "clicked green Delete"] and cloud.requests == []


def test_a_small_target_gets_one_closer_look(cloud, tmp_path):
    subprocess.run(["convert", "-size", "2000x1000", "xc:white", tmp_path / "big.png"], check=True)
    boxes = [500, 500, 520, 510], [500, 500, 550, 550]
    cloud.replies = [said({"found": True, "box_2d": box}) for box in boxes]
    reply = ok("find", FALLING, "--image", tmp_path / "big.png", env=cloud.env)
    assert [size(request.pictures[0]) for request in cloud.requests] == [(2000, 1000), (420, 420)]
    assert reply["element"]["bounds"] == {"x": 1010, "y": 510, "width": 21, "height": 21}
    assert sum(attempt.get("tokens", 0) for attempt in reply["route"]) == 2400


@pytest.mark.parametrize("surface", ["widgets", "canvas"])
def test_twins_go_on_one_numbered_sheet(cloud, fixture_app, surface):
    app, selector = fixture_app("looks", surface), 'name:Delete describe:"the calm one"'
    cloud.replies = [said({"matches": chosen}) for chosen in ([3], [], [9])]
    ok("click", selector, *app.target, env=cloud.env)
    refused("not_found", "find", selector, *app.target, env=cloud.env, timeout="40s")
    refused("engine_failed", "click", selector, *app.target, env=cloud.env, timeout="40s")
    assert app.inputs() == ["clicked blue Delete"]
    assert len(cloud.requests) == 3
    assert "4 parts" in cloud.requests[0].prompt and "the calm one" in cloud.requests[0].prompt


def test_a_question_sends_the_element_without_its_password(cloud, fixture_app, tmp_path):
    app = fixture_app("looks", "canvas", "password")
    cloud.replies = [said({"answer": "The right one."})]
    ask = ("--ask", "Which falls?", *app.target)
    assert ok("read", "role:window", *ask, env=cloud.env)["text"] == "The right one."
    [picture] = cloud.requests[0].pictures
    assert pixels(picture, "-crop", "300x24+16+15", "-format", "%k", "info:") == "1"
    assert int(pixels(picture, "-format", "%k", "info:")) > 20
    refused("permission_denied", "read", "role:textbox", *ask, env=cloud.env, timeout="40s")

    ok("screenshot", tmp_path / "then.png", *app.target)
    ok(
        "read",
        "role:canvas",
        *ask,
        "--earlier",
        tmp_path / "then.png",
        "--via",
        "gemini",
        env=cloud.keyed,
    )
    assert [size(picture) for picture in cloud.requests[1].pictures] == [(520, 260)] * 2
    assert "Which falls?" in cloud.requests[1].prompt and len(cloud.requests) == 2


def test_a_snapshot_lists_what_the_model_sees(cloud, image):
    cloud.replies = [
        said({"elements": [{"box_2d": [0, 0, 100, 100], "label": "Zoom", "kind": "slider"}]})
    ]
    listed = ok("snapshot", *image[2:], env=cloud.keyed)["elements"][1:]
    assert [(e["role"], e["name"], e["source"]) for e in listed] == [("slider", "Zoom", "gemini")]


QUOTA = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}
FINAL = {
    "wrong key": (
        failed(400, f"Bad {KEY}", {"reason": "API_KEY_INVALID"}),
        "key in GEMINI_API_KEY",
    ),
    "bad request": (failed(400, f"Unknown field for {KEY}"), "Unknown field for [key]"),
    "unauthorised": (failed(401, "No"), "key was refused"),
    "forbidden": (failed(403, "No"), "key was refused"),
    "model gone": (failed(404, "Not found"), "WAYPOST_GEMINI_MODEL"),
    "daily quota": (failed(429, "Quota", QUOTA), "will not clear soon"),
    "no quota": (failed(429, "Quota exceeded, limit: 0"), "will not clear soon"),
    "long pause": (failed(429, "Slow down", {"retryDelay": "170s"}), "again in 170.0 s"),
    "pause in words": (failed(429, "Please retry in 13h11m31.9s."), "again in 47491.9 s"),
    "blocked": ((200, {"promptFeedback": {"blockReason": "OTHER"}}), "blocked (OTHER)"),
    "unsafe": (said(CHART, "SAFETY"), "(SAFETY) (1200 tokens spent)"),
    "new reason": (said(CHART, "SOMETHING_NEW"), "SOMETHING_NEW"),
    "only thought": ((200, {"candidates": [{"finishReason": "MAX_TOKENS"}]}), "MAX_TOKENS"),
    "prose": (said("It is on the left"), "not the JSON"),
    "redirect": (lambda request: request.reply(307, headers={"Location": "/other"}), "HTTP 307"),
    "huge": (lambda request: request.reply(200, b" " * 5_000_000), "over the limit"),
}


@pytest.mark.parametrize("case", FINAL)
def test_a_lasting_failure_is_named_at_once_without_the_key(cloud, image, case):
    reply, cause = FINAL[case]
    cloud.replies = [reply]
    done = run(*image, "--timeout", "40s", env=cloud.keyed)
    assert done.returncode == 1 and cause in done.stderr
    assert KEY not in done.stdout + done.stderr
    assert len(cloud.requests) == 1


PASSING = {
    **{str(code): failed(code, "Try later") for code in (408, 500, 502, 503, 504)},
    "minute quota": failed(429, "Slow down", {"retryDelay": "0.1s"}),
    "bare 429": (429, "Too many"),
    "no candidates": (200, {}),
    "no content": (200, {"candidates": [{"finishReason": "STOP"}]}),
    "no parts": (200, {"candidates": [{"content": {}, "finishReason": "STOP"}]}),
    "empty text": (
        200,
        {"candidates": [{"content": {"parts": [{"text": ""}]}, "finishReason": "STOP"}]},
    ),
    "hung up": lambda request: None,
}


@pytest.mark.parametrize("case", PASSING)
def test_a_passing_failure_is_tried_again(cloud, image, case):
    cloud.replies = [PASSING[case], said(CHART)]
    ok(*image, env=cloud.keyed)
    assert len(cloud.requests) == 2


def test_retries_and_silence_end(cloud, image):
    cloud.replies = [failed(503, "Busy", {"retryDelay": "0s"})]
    assert (
        "5 attempts" in refused("engine_failed", *image, env=cloud.keyed, timeout="40s")["message"]
    )
    cloud.replies = [lambda _: time.sleep(30)]
    refused("timeout", *image, env=cloud.keyed, timeout="1s")


def test_the_newer_response_format_is_sent_when_the_older_is_refused(cloud, image):
    cloud.replies = [failed(400, "Unknown name response_json_schema"), said(CHART)]
    ok(*image, env=cloud.keyed)
    config = cloud.requests[1].json["generationConfig"]
    assert config["responseFormat"]["text"]["mimeType"] == "APPLICATION_JSON"
    assert "responseJsonSchema" not in config


@pytest.mark.skipif(not os.environ.get("GEMINI_API_KEY"), reason="GEMINI_API_KEY is not set")
def test_the_live_service_finds_the_falling_chart(fixture_app):
    app = fixture_app("looks", "canvas")
    ok("click", FALLING, *app.target, env={"WAYPOST_CLOUD": "allow"}, timeout="100s")
    assert app.inputs() == ["clicked falling"]
