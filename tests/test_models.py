"""The model store, and real inference with PP-OCRv6 on both runtimes."""

import hashlib
import json
import subprocess
import threading
from types import SimpleNamespace

import pytest
from generated_models import magenta_detector
from harness import PROGRAM, ROOT, ok, refused, run, until, waypost
from loopback import serving

CACHE = ROOT / ".cache" / "vision"
COPIES = CACHE / "rapidocr" / "models"
RUNTIMES = {
    "rten": {"WAYPOST_RUNTIME": "rten"},
    "ort": {"WAYPOST_ORT_LIBRARY": str(CACHE / "onnxruntime" / "capi")},
}
CJK_FONT = "/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf"
DETECTOR = magenta_detector()


def draw(path, *arguments):
    subprocess.run(["convert", *map(str, arguments), "-depth", "8", path], check=True)
    return path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def state(env, name="omniparser"):
    return next(m for m in ok("models", "list", env=env)["models"] if m["name"] == name)


@pytest.fixture
def store(tmp_path):
    """An empty store, and a file with the generated detector."""
    (tmp_path / "models").mkdir()
    (tmp_path / "detector.onnx").write_bytes(DETECTOR)
    env = {"WAYPOST_MODELS": str(tmp_path / "models")}
    return SimpleNamespace(folder=tmp_path / "models", file=tmp_path / "detector.onnx", env=env)


@pytest.fixture
def hub(store):
    """A hub that holds the generated detector, which the store's own manifest names."""
    hub = SimpleNamespace(body=DETECTOR, stop_at=None, ranges=[], resumes=True, hold=None)

    def answer(request):
        if request.path == "/test/magenta/resolve/abc/model.onnx":
            return request.reply(302, headers={"Location": "/blob"})
        if request.path != "/blob":
            return request.reply(404)
        hub.ranges.append(request.headers["Range"])
        start = int(hub.ranges[-1][6:-1]) if hub.ranges[-1] and hub.resumes else 0
        size = len(hub.body)
        headers = {"Content-Length": size - start}
        if start:
            headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
        request.reply(206 if start else 200, hub.body[start : hub.stop_at], headers)
        return hub.hold and hub.hold.wait(60)

    (store.folder / "manifest.toml").write_text(
        'version = 1\n[[model]]\nname = "omniparser"\nlicence = "AGPL-3.0"\n'
        'repository = "test/magenta"\nrevision = "abc"\n'
        f'network = {{ path = "model.onnx", sha256 = "{hashlib.sha256(DETECTOR).hexdigest()}" }}\n'
    )
    with serving(answer) as address:
        store.env["HF_ENDPOINT"] = address
        yield hub


def test_a_pull_states_the_licence_first_and_happens_once(store, hub):
    assert not state(store.env)["installed"]
    done = run("models", "pull", "omniparser", env=store.env)
    assert done.returncode == 0, done.stderr
    assert done.stderr.index("AGPL-3.0") < done.stderr.index(" MB")
    assert state(store.env)["from_source"]
    ok("models", "pull", "OmniParser", env=store.env)
    assert hub.ranges == [None]
    assert not (store.folder / "partial").exists()


@pytest.mark.parametrize("resumes", [True, False])
def test_a_broken_pull_installs_nothing_and_resumes(store, hub, resumes):
    hub.stop_at, hub.resumes = 100_000, resumes
    error = refused("engine_failed", "models", "pull", "omniparser", env=store.env)
    assert "again to resume" in error["message"]
    assert not state(store.env)["installed"]
    hub.stop_at = None
    assert ok("models", "pull", "omniparser", env=store.env)["models"][0]["from_source"]
    assert hub.ranges == [None, "bytes=100000-"]


def test_a_killed_pull_resumes_and_two_never_run_at_once(store, hub):
    hub.stop_at, hub.hold = 100_000, threading.Event()
    with subprocess.Popen([PROGRAM, "models", "pull", "omniparser"], env=store.env) as pull:
        try:
            until(
                lambda: [p for p in store.folder.glob("partial/*") if p.stat().st_size == 100_000]
            )
            error = refused("engine_failed", "models", "pull", "omniparser", env=store.env)
        finally:
            pull.kill()
            hub.hold.set()
    assert "another Waypost is pulling" in error["message"]
    assert not state(store.env)["installed"]
    hub.stop_at = None
    ok("models", "pull", "omniparser", env=store.env)
    assert hub.ranges == [None, "bytes=100000-"]


def test_a_download_with_another_checksum_leaves_the_installed_model(store, hub):
    store.file.write_bytes(magenta_detector(gain=2.1))
    before = ok("models", "add", "omniparser", store.file, env=store.env)["models"][0]
    assert before["installed"] and not before["from_source"]
    hub.body = DETECTOR[:-1] + b"?"
    error = refused("engine_failed", "models", "pull", "omniparser", env=store.env)
    assert "checksum" in error["message"]
    assert state(store.env) == before


def test_a_hub_without_the_model_leads_to_add(store, hub):
    error = refused("engine_failed", "models", "pull", "ppocr", env=store.env)
    assert "404" in error["message"] and "models add ppocr-rec" in error["message"]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_bad_file_is_refused_and_the_store_is_untouched(store, runtime):
    env = store.env | RUNTIMES[runtime]
    ok("models", "add", "omniparser", store.file, env=env)
    before = contents(store.folder)
    for name, data, cause in [
        ("omniparser", DETECTOR[: len(DETECTOR) // 2], "not a whole ONNX network"),
        ("omniparser", b"<html>Not found</html>", "not a whole ONNX network"),
        ("omniparser", b"", "not a whole ONNX network"),
        ("omniparser", DETECTOR[:2000] + b"\xff" * 64 + DETECTOR[2064:], "weights are damaged"),
        ("omniparser", magenta_detector(rows=6), "not [1, 5, anchors]"),
        ("omniparser", (COPIES / "PP-OCRv6_det_small.onnx").read_bytes(), "not [1, 5, anchors]"),
        ("ppocr-rec", DETECTOR, "no inference.yml"),
        ("ppocr", DETECTOR, "ppocr-rec or ppocr-det"),
        ("yolo", DETECTOR, "there is no model"),
    ]:
        store.file.write_bytes(data)
        assert (
            cause in refused("invalid_input", "models", "add", name, store.file, env=env)["message"]
        )
    add = ("models", "add", "omniparser", store.file, "--sha256", "0" * 64)
    assert "checksum" in refused("invalid_input", *add, env=env)["message"]
    assert contents(store.folder) == before


def test_a_model_damaged_on_disk_is_reported_and_never_run(store, tmp_path):
    ok("models", "add", "omniparser", store.file, env=store.env)
    next(store.folder.glob("omniparser/*.onnx")).write_bytes(
        DETECTOR[:3000] + b"?" + DETECTOR[3001:]
    )
    assert "models pull omniparser" in state(store.env)["problem"]
    image = draw(tmp_path / "blank.png", "-size", "80x80", "xc:white")
    look = ("snapshot", "--image", image, "--via", "omniparser")
    assert "damaged" in refused("engine_failed", *look, env=store.env, timeout="40s")["message"]


def test_doctor_names_the_runtime_and_a_missing_provider_is_no_silent_fallback(store):
    def check(**env):
        checks = json.loads(run("doctor", "--json", env=store.env | env).stdout)["checks"]
        return next(check for check in checks if check["name"] == "runtime")

    assert check(**RUNTIMES["rten"])["detail"].startswith("rten")
    assert check(**RUNTIMES["ort"])["detail"].startswith("ort")
    assert not check(**RUNTIMES["ort"], WAYPOST_ORT_PROVIDER="cuda")["ok"]
    assert not check(WAYPOST_ORT_LIBRARY=str(store.file))["ok"]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_generated_detector_finds_each_box_once_across_tiles(store, tmp_path, runtime):
    env = store.env | RUNTIMES[runtime]
    ok("models", "add", "omniparser", store.file, env=env)
    # The second and third lie where the tiles meet.
    centres = [(60, 90), (1300, 500), (1225, 700), (2500, 940)]
    squares = " ".join(f"rectangle {x - 17},{y - 17} {x + 16},{y + 16}" for x, y in centres)
    image = draw(
        tmp_path / "wide.png",
        "-size",
        "2600x1000",
        "xc:white",
        "-fill",
        "magenta",
        "-draw",
        squares,
    )
    found = ok("snapshot", "--image", image, env=env)["elements"]
    points = [element["point"] for element in found if element["source"] == "omniparser"]
    assert len(points) == len(centres), found
    for point, (x, y) in zip(points, centres, strict=True):
        assert abs(point["x"] - x) <= 6 and abs(point["y"] - y) <= 6


def test_a_detected_box_takes_its_label_and_the_label_is_listed_once(store, tmp_path):
    ok("models", "add", "omniparser", store.file, env=store.env)
    key = ("-fill", "magenta", "-draw", "rectangle 276,276 323,323")
    text = (
        "-fill",
        "white",
        "-font",
        "DejaVu-Sans",
        "-pointsize",
        "15",
        "-annotate",
        "+290+306",
        "Go",
    )
    image = draw(tmp_path / "key.png", "-size", "1920x600", "xc:white", *key, *text)
    found = ok("snapshot", "--image", image, env=store.env)["elements"][1:]
    assert [(element["name"], element["source"]) for element in found] == [("Go", "omniparser")]
    assert (
        ok("find", f"@{found[0]['ref']}", "--image", image, env=store.env)["element"]["name"]
        == "Go"
    )


@pytest.fixture(scope="module")
def paddle(tmp_path_factory):
    """The variables of a store that holds PP-OCRv6."""
    env = {"WAYPOST_MODELS": str(tmp_path_factory.mktemp("paddle"))}
    for part in ("rec", "det"):
        ok("models", "add", f"ppocr-{part}", COPIES / f"PP-OCRv6_{part}_small.onnx", env=env)
    return env


def reasons(reply):
    return " ".join(attempt.get("reason", "") for attempt in reply["route"])


def test_forced_ocr_answers_when_the_detector_has_nothing_to_add(paddle):
    forced = ("--via", "ocr", "--recording", ROOT / "tests/samples/recording-v1.json")
    assert "Apply" in [it["name"] for it in ok("snapshot", *forced, env=paddle)["elements"]]
    refused("not_found", "find", "Frobnicate", *forced, env=paddle, timeout="40s")


def test_both_runtimes_transcribe_a_real_window_alike(paddle, fixture_app):
    app = fixture_app("looks", "canvas")
    replies = {
        n: ok("read", "role:canvas", *app.target, env=paddle | env) for n, env in RUNTIMES.items()
    }
    for name, reply in replies.items():
        assert f"PP-OCRv6 on {name}" in reasons(reply)
        assert [line.split() for line in reply["text"].splitlines()[:2]] == [
            ["Delete"] * 4,
            ["Undo"] * 2,
        ]
    assert replies["ort"]["text"] == replies["rten"]["text"]


def test_chinese_and_japanese_need_the_stronger_reader_and_say_so(paddle, store, tmp_path):
    labels = {"保存": 30, "另存为": 150, "キャンセル": 290}
    text = [part for label, x in labels.items() for part in ("-annotate", f"+{x}+40", label)]
    image = draw(
        tmp_path / "cjk.png",
        "-size",
        "420x70",
        "xc:#f4f4f4",
        "-font",
        CJK_FONT,
        "-pointsize",
        "16",
        *text,
    )
    error = refused("not_found", "find", "保存", "--image", image, env=store.env, timeout="40s")
    assert "waypost models pull ppocr" in error["message"]
    for label, x in labels.items():
        found = [
            ok("find", label, "--image", image, env=paddle | env)["element"]
            for env in RUNTIMES.values()
        ]
        assert found[0]["bounds"] == found[1]["bounds"]
        assert abs(found[0]["point"]["x"] - (x + 8 * len(label))) <= 6
    assert not waypost("find", "删除", "--image", image, env=paddle)["ok"]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_text_over_a_picture_is_found_by_the_detector(paddle, store, tmp_path, runtime):
    grain = ("-seed", "3", "-size", "400x200", "plasma:", "-attenuate", "1.5", "+noise", "Gaussian")
    text = (
        "-fill",
        "#101060",
        "-font",
        "DejaVu-Sans-Bold",
        "-pointsize",
        "26",
        "-annotate",
        "+90+110",
    )
    image = draw(tmp_path / "photo.png", *grain, *text, "Harbour View")
    reply = ok("find", "Harbour View", "--image", image, env=paddle | RUNTIMES[runtime])
    assert f"PP-OCRv6 on {runtime}" in reasons(reply)
    point = reply["element"]["point"]
    assert abs(point["x"] - 188) <= 10 and abs(point["y"] - 100) <= 6


def test_minilm_comes_from_the_real_hub_and_adds_meaning(store, tmp_path):
    pulled = waypost("models", "pull", "minilm", env=store.env)
    if "stopped after 0 bytes" in pulled.get("error", {}).get("message", ""):
        pytest.skip("the hub cannot be reached")
    assert pulled["ok"], pulled
    labels = ("-annotate", "+30+40", "Weather", "-annotate", "+30+90", "Cinéma tickets ×2")
    text = ("-font", "DejaVu-Sans", "-pointsize", 16, *labels, "-annotate", "+30+140", "Automobile")
    find = (
        "find",
        "describe:car",
        "--image",
        draw(tmp_path / "a.png", "-size", "300x180", "xc:white", *text),
    )
    assert refused("not_found", *find, timeout="40s")["candidates"] == []
    assert ok(*find, env=store.env)["element"]["name"] == "Automobile"
