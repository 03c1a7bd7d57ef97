"""`doctor --self-test` proves a machine, and says which part does not work."""

import json

from harness import ROOT, run, xdotool

STEPS = ["window", "read", "capture", "type", "click", "field", "inactive", "menu", "dialog"]


def self_test(*arguments, env=None):
    done = run("--json", "doctor", "--self-test", *arguments, env=env)
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    return done.returncode, checks


def test_every_step_works_on_a_healthy_desktop():
    status, checks = self_test("--timeout", "40s")
    steps = [name for name, check in checks.items() if name.startswith("test ") and check["ok"]]
    assert steps == [f"test {step}" for step in STEPS], checks
    assert status == 0
    assert not xdotool("search", "--onlyvisible", "--name", "Waypost self-test")


def test_a_missing_tree_fails_only_the_read_and_is_reported_without_screen_text(tmp_path):
    no_tree = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "NO_AT_BRIDGE": "1"}
    status, checks = self_test("--report", tmp_path / "report.json", env=no_tree)
    assert [
        name for name, check in checks.items() if name.startswith("test ") and not check["ok"]
    ] == ["test read"]
    assert status == 1
    text = (tmp_path / "report.json").read_text()
    assert not any(word in text for word in ("Waypost self-test", "Report", "/"))
    sample = json.loads((ROOT / "tests/samples/doctor-report-1.json").read_text())
    assert shape(json.loads(text)) == shape(sample)


def shape(report):
    """A report's version and fields, with those of the failure to read the tree."""
    (read,) = (check for check in report["checks"] if check["name"] == "test read")
    return report["version"], list(report), list(read), list(read["failure"])


def test_no_display_is_reported():
    status, checks = self_test(env={"DISPLAY": ""})
    assert status == 1
    assert "DISPLAY" in checks["test window"]["detail"]
