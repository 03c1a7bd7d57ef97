"""`waypost bench` on annotated images, recordings and live suites."""

import json
import shutil
import subprocess
import sys

import pytest
from harness import PROGRAM, ROOT, ok, refused, run, waypost

SAMPLES = ROOT / "tests" / "samples"
RECORDING = SAMPLES / "recording-v1.json"
HOSTILE = "<script>alert(1)</script>\x1b[2J"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with the sample annotations and their picture."""
    monkeypatch.chdir(tmp_path)
    ok("screenshot", "screen.png", "--recording", RECORDING)
    shutil.copy(SAMPLES / "annotations-v1.json", "cases.json")
    return tmp_path


def report(folder):
    return json.loads((folder / "waypost-bench/report.json").read_text())


def counts(mode):
    names = ("hits", "wrong_clicks", "refusals", "right_refusals")
    return [mode["overall"][name]["count"] for name in names]


def test_annotations_are_scored_and_modes_that_cannot_run_say_so(folder):
    reply = ok("bench", "cases.json")
    modes = {mode["name"]: mode for mode in reply["modes"]}
    assert counts(modes["auto"]) == counts(modes["ocr"]) == [1, 0, 1, 1]
    assert modes["ocr"]["by_group"]["text"]["hits"]["rate"] == 1
    assert "no tree" in modes["tree"]["not_run"] and modes["tree"]["overall"] is None
    assert "models pull" in modes["omniparser"]["not_run"]
    assert "models pull" in modes["ocr:ppocr"]["not_run"]
    assert "WAYPOST_CLOUD" in modes["gemini"]["not_run"]
    assert "xywh" in reply["notes"][0] and "1 of 3" in reply["notes"][1]
    assert [case["selector"] for case in report(folder)["cases"]] == [
        'role:button name:"Apply"',
        "Frobnicate",
        'describe:"open the chart that falls"',
    ]


def test_a_version_1_report_has_no_field_that_reports_now_lack(folder):
    def fields(value, path=""):
        if isinstance(value, list):
            return set().union(*(fields(item, path) for item in value))
        if isinstance(value, dict):
            return set().union(*(fields(item, f"{path}/{key}") for key, item in value.items()))
        return {path}

    ok("bench", "cases.json", "--modes", "ocr,tree")
    sample = json.loads((SAMPLES / "report-v1.json").read_text())
    assert "/modes/overall/hits/low" in fields(sample) <= fields(report(folder))


def test_a_wrong_click_is_counted_and_pictured_and_its_text_stays_text(folder):
    case = {"image": "screen.png", "selector": "Apply", "instruction": HOSTILE, "group": HOSTILE}
    lines = [json.dumps(case | {"bbox": box}) for box in ([0.7, 0.7, 0.9, 0.9], None)]
    (folder / "cases.jsonl").write_text("\r\n".join(lines), encoding="utf-16")
    done = run("bench", "cases.jsonl", "--modes", "OCR")
    assert "2 (100.0%)" in done.stdout and "case 1 of 2" in done.stderr
    assert "xyxy (left, top, right, bottom) in fractions" in done.stdout
    page = (folder / "waypost-bench/report.html").read_text()
    assert page.count("data:image/jpeg") == page.count("<circle") == 2
    assert "<script" not in page and "\x1b" not in page and "&#60;script&#62;" in page


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"bbox": [10, 10, 80, 60]}, "ambiguous: give --boxes"),
        ({"bbox": "1,2,3,4"}, 'entry 1: its "bbox"'),
        ({"img_filename": "gone.png"}, "gone.png"),
        ({"img_filename": "cases.json"}, "not a PNG"),
        ({"selector": "role:buton"}, "column"),
        ({"waypost_version": 2}, "version 2"),
    ],
)
def test_a_bad_annotation_is_named_before_anything_runs(folder, change, named):
    first = json.loads((folder / "cases.json").read_text())[0]
    (folder / "cases.json").write_text(json.dumps([first | change]))
    assert named in refused("invalid_input", "bench", "cases.json")["message"]
    assert not (folder / "waypost-bench").exists()


def test_a_folder_of_recordings_makes_its_own_cases(folder):
    (folder / "saved").mkdir()
    assert "snapshot --save" in refused("invalid_input", "bench", "saved")["message"]
    shutil.copy(RECORDING, folder / "saved/Editor.JSON")
    refused("invalid_input", "bench", "saved", "--out", "saved", timeout="40s")
    tree, ocr = ok("bench", "saved", "--modes", "tree,ocr")["modes"]
    assert tree["overall"]["hits"]["rate"] == tree["overall"]["right_refusals"]["rate"] == 1
    assert ocr["overall"]["hits"]["count"] >= 5 and ocr["overall"]["wrong_clicks"]["count"] == 0


def test_a_suite_that_breaks_leaves_the_report_so_far_and_nothing_is_clicked(folder, fixture_app):
    app = fixture_app("gtk3")
    case = {"scene": "s", "window_id": int(app.window()), "selector": "Apply", "valid": True}
    answers = [json.dumps(it) for it in ({"version": 1}, case, {"hit": True})] + ["oops"]
    program = f"import sys\nfor _, it in zip(sys.stdin, {answers}): print(it, flush=True)"
    reply = waypost("bench", "--modes", "auto", "--", sys.executable, "-c", program)
    assert 'the suite answered "next" wrongly' in reply["error"]["message"]
    assert counts(report(folder)["modes"][0]) == [1, 0, 0, 0]
    assert "cut short" in report(folder)["notes"][0]
    assert "clicked Apply" not in app.inputs()


def scripted_suite(*answers):
    """The command of a suite that gives these answers in turn, and logs its questions."""
    lines = [json.dumps(it) for it in answers]
    program = f"""import sys
for question, answer in zip(sys.stdin, {lines}):
    open("questions", "a").write(question)
    print(answer, flush=True)"""
    return [sys.executable, "-c", program]


def questions(folder):
    return [json.loads(line) for line in (folder / "questions").read_text().splitlines()]


def test_a_version_1_suite_is_rehearsed_and_asked_only_what_it_knows(folder, fixture_app):
    app = fixture_app("gtk3")
    case = {"scene": "s", "window_id": int(app.window()), "selector": "Apply", "valid": True}
    peer = {"point": {"x": 1, "y": 1}, "ms": 5}
    hello = {"version": 1, "peers": [{"name": "rival"}]}
    suite = scripted_suite(hello, case, peer, {"hit": True}, {"hit": False}, None)
    reply = ok("bench", "--modes", "auto", "--", *suite)
    assert [counts(mode) for mode in reply["modes"]] == [[1, 0, 0, 0], [0, 1, 0, 0]]
    asked = questions(folder)
    assert asked[0] == {"ask": "hello", "version": 1}
    assert [it["ask"] for it in asked[1:]] == ["next", "peer", "judge", "judge", "next"]
    assert not reply["clicked"] and "clicked Apply" not in app.inputs()


def test_a_version_2_suite_is_clicked_in_and_has_the_last_word(folder, fixture_app):
    app = fixture_app("gtk3")
    case = {"scene": "s", "window_id": int(app.window()), "selector": "Apply", "valid": True}
    trap = case | {"selector": "Frobnicate", "valid": False}
    hit = {"point": {"x": 1, "y": 1}, "ms": 5, "received": "target"}
    idle = {"point": None, "ms": 0, "received": "nothing"}
    suite = scripted_suite(
        {"version": 2, "peers": [{"name": "rival"}]},
        *(case | {"first": True}, {"received": "target"}, hit | {"own_ground": True}),
        *(case, {"received": "nothing", "account": "it slept"}, hit),
        *(trap, {"received": "other"}, idle | {"exempt": True, "own_ground": True}),
        *(trap, {"received": "nothing"}, idle),
        None,
    )
    reply = ok("bench", "--modes", "auto", "--", *suite)
    auto, rival = reply["modes"]
    assert reply["clicked"] and app.inputs().count("clicked Apply") == 2
    assert [it["ok"] for it in questions(folder) if "ok" in it] == [True, True, False, False]
    assert (counts(auto), counts(rival)) == ([1, 2, 0, 1], [2, 0, 0, 1])
    assert rival["overall"]["wrong_clicks"]["of"] == 3
    assert rival["overall"]["first_median_ms"]["value"] == 5
    ground = {name: it["wrong_clicks"]["of"] for name, it in rival["own_ground"].items()}
    assert ground == {"auto": 1, "rival": 1}
    page = (folder / "waypost-bench/report.html").read_text()
    assert "it slept" in page and "On the ground of rival: 1 cases" in page


def live_suite(folder, modes, *arguments):
    suite = [sys.executable, ROOT / "benchmarks/suite/main.py", *arguments]
    command = [PROGRAM, "bench", "--timeout", "40s", "--modes", modes, "--", *suite]
    subprocess.run(command, check=True, timeout=600)
    return report(folder)


def test_a_slice_of_the_live_suite(folder):
    result = live_suite(folder, "auto,tree,gemini", "--quick")
    auto, tree, gemini = result["modes"]
    assert result["clicked"] and "WAYPOST_CLOUD" in gemini["not_run"]
    tries = [(case["scene"], case["instruction"], case["tries"][0]) for case in result["cases"]]
    missed = [it for it in tries if it[2]["verdict"] in ("wrong", "refused")]
    assert auto["overall"]["wrong_clicks"]["count"] == 0, missed
    assert auto["overall"]["hits"]["rate"] >= 0.9, missed
    assert tree["overall"]["hits"]["rate"] < auto["overall"]["hits"]["rate"]
    assert len(result["classifier"]["matrix"]) == 5
    assert result["classifier"]["right"]["rate"] == 1, result["regions"]


def test_the_hazards_catch_a_script_that_clicks_where_it_read_the_label(folder):
    scene = ("--scene", "Chromium hazards", "--most", "3")
    result = live_suite(folder, "gemini", *scene, "--peer", "pyatspi")
    assert {case["scene"]: case["tries"][1].get("received") for case in result["cases"]} == {
        f"Chromium hazards ({kind})": "other"
        for kind in ("covered on hover", "layout shifts", "rows reused")
    }, result["cases"]
