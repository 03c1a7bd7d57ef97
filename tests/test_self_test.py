"""`doctor --self-test` proves a machine, and says which part does not work."""

import json

from harness import run, xdotool


def self_test(*arguments, env=None):
    done = run("--json", *arguments, "doctor", "--self-test", env=env)
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    return done.returncode, checks


def test_every_step_works_on_a_healthy_desktop():
    status, checks = self_test("--timeout", "40s")
    steps = [name for name, check in checks.items() if name.startswith("test ") and check["ok"]]
    assert steps == ["test window", "test read", "test capture", "test type", "test click"], checks
    assert status == 0
    assert not xdotool("search", "--onlyvisible", "--name", "Waypost self-test")


def test_a_missing_tree_fails_only_the_read():
    status, checks = self_test(env={"DBUS_SESSION_BUS_ADDRESS": "disabled:", "NO_AT_BRIDGE": "1"})
    assert [
        name for name, check in checks.items() if name.startswith("test ") and not check["ok"]
    ] == ["test read"]
    assert status == 1


def test_no_display_is_reported():
    status, checks = self_test(env={"DISPLAY": ""})
    assert status == 1
    assert "DISPLAY" in checks["test window"]["detail"]
