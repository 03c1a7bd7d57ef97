"""Programs and files made for release 0.1.0 (commit 4ae8dd0) still work.

The released program wrote the samples, or read those that users write. Never edit one to make a
change pass. crates/router/tests/released_api.rs pins the Rust API.
"""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import released_interface
from generated_models import magenta_detector
from harness import ROOT, App, ok, refused
from released_interface import Interface, subject

SAMPLES = ROOT / "tests" / "samples"
STEP_SAMPLES = ROOT / "crates" / "steps" / "samples"
RECORDING = SAMPLES / "recording-v1.json"
RELEASED: dict[str, Interface] = json.loads((SAMPLES / "interface-0.1.0.json").read_text())

Start = Callable[[str], App]


def breaks(released: Interface, current: Interface) -> list[str]:
    """Each way in which `current` would fail a program that was written for `released`."""
    found = [f"{name} is gone" for name in released if name not in current]
    for name in released.keys() & current.keys():
        was, now = released[name], current[name]
        found += [f"{name} lacks {it}" for it in was["has"] if it not in now["has"]]
        found += [f"{name} requires {it}" for it in now["requires"] if it not in was["requires"]]
    return found


def test_additions_pass_and_removals_and_new_requirements_fail() -> None:
    released = {"click": subject(["--right"], ["argument 1"])}
    assert breaks(released, {"click": subject(["--right", "--new"]), "new": subject([])}) == []
    assert breaks(released, {}) == ["click is gone"]
    assert breaks(released, {"click": subject([], ["--new"])}) == [
        "click lacks --right",
        "click requires --new",
    ]


def test_commands_and_flags() -> None:
    assert breaks(RELEASED["command line"], released_interface.command_line()) == []


def test_mcp_tools_and_their_arguments() -> None:
    assert breaks(RELEASED["mcp"], released_interface.mcp_tools()) == []


def test_the_fields_of_replies(fixture_app: Start, tmp_path: Path) -> None:
    replies = released_interface.replies(fixture_app("console"), tmp_path)
    assert breaks(RELEASED["replies"], replies) == []


def test_python_names_and_signatures(tmp_path: Path) -> None:
    assert breaks(RELEASED["python"], released_interface.python_package(ROOT, tmp_path)) == []


def resume_arguments(sample: str, folder: Path, code: str = "007") -> list[object]:
    checkpoint = shutil.copy(STEP_SAMPLES / sample, folder / "checkpoint.json")
    steps = STEP_SAMPLES / "steps-v1.yaml"
    return ["run", steps, "--resume", "--checkpoint", checkpoint, "--var", f"code={code}"]


def assert_resumes(app: App, sample: str, folder: Path) -> None:
    env = {"XDG_STATE_HOME": str(folder)}
    changed = refused("invalid_input", *resume_arguments(sample, folder, "008"), env=env)
    assert "not the same" in changed["message"]
    app.tell("offer Later")
    reply = ok(*resume_arguments(sample, folder), env=env)
    assert [step["status"] for step in reply["steps"]] == ["earlier"] * 3 + ["done"] * 2
    app.tell("show Left")
    app.tell("show Right")
    assert {"Left=", "Right=007-1"} <= set(app.inputs()) and "added" not in app.inputs()
    assert json.loads((folder / "checkpoint.json").read_text())["version"] == 2


def test_a_version_1_checkpoint_resumes(fixture_app: Start, tmp_path: Path) -> None:
    assert_resumes(fixture_app("console"), "checkpoint-v1.json", tmp_path)


def test_a_version_2_checkpoint_resumes_with_its_key_only(
    fixture_app: Start, tmp_path: Path
) -> None:
    app, key = fixture_app("console"), tmp_path / "waypost/keys/checkpoint.key"
    arguments = resume_arguments("checkpoint-v2.json", tmp_path)
    error = refused("invalid_input", *arguments, env={"XDG_STATE_HOME": str(tmp_path)})
    assert f"copy that key to {key}" in error["message"] and app.inputs() == []
    shutil.copy(STEP_SAMPLES / "checkpoint-v2.key", key)
    assert_resumes(app, "checkpoint-v2.json", tmp_path)


def test_version_1_annotations_are_scored_on_their_picture(tmp_path: Path) -> None:
    reply = ok("bench", SAMPLES / "annotations-v1.json", "--modes", "ocr", "--out", tmp_path)
    scores = reply["modes"][0]["overall"]
    assert (scores["hits"]["count"], scores["wrong_clicks"]["count"]) == (1, 0)


def test_a_version_1_ref_names_its_element(tmp_path: Path) -> None:
    shutil.copytree(SAMPLES / "refs-v1", tmp_path / "waypost/refs")
    env = {"XDG_STATE_HOME": str(tmp_path)}
    for reference, name in [("@u1", "Apply"), ("@o2", "Archive")]:
        assert ok("find", reference, "--recording", RECORDING, env=env)["element"]["name"] == name


def test_a_version_1_model_store_is_used(tmp_path: Path) -> None:
    store = shutil.copytree(SAMPLES / "models-v1", tmp_path / "models")
    # The network itself is too large to keep, and is generated anew under its checksum.
    checksum = json.loads((store / "omniparser/receipt.json").read_text())["network"]
    (store / f"omniparser/{checksum}.onnx").write_bytes(magenta_detector())
    env = {"WAYPOST_MODELS": str(store), "WAYPOST_RUNTIME": "rten"}
    reply = ok("snapshot", "--image", SAMPLES / "screen.png", "--include", "omniparser", env=env)
    assert ("omniparser", "read") in [(it["engine"], it["outcome"]) for it in reply["route"]]


def test_a_version_1_pairing_outlives_an_update_of_the_extension(tmp_path: Path) -> None:
    sample, kept = SAMPLES / "pairing-v1.json", tmp_path / "waypost/bridge.json"
    paired = tmp_path / "extension/pairing.json"
    for path in (kept, paired):
        path.parent.mkdir()
        shutil.copy(sample, path)
        path.chmod(0o600)
    ok("extension", "install", paired.parent, env={"XDG_CONFIG_HOME": str(tmp_path)})
    was, now = (json.loads(path.read_text()) for path in (sample, paired))
    assert (now["secret"], now["port"]) == (was["secret"], was["port"])
