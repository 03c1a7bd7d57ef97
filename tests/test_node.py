"""The npm package, installed from its tarball in a new folder outside the checkout."""

import subprocess

from harness import ROOT, finish
from mcp_clients import held

PRELUDE = """
import assert from "node:assert/strict";
import * as waypost from "waypost";
const app = new waypost.Waypost({ timeout: "40s" }).window("Fixture");
"""


def script(code):
    return ["node", "--input-type=module", "--eval", PRELUDE + code]


def test_the_package_and_its_program_click_a_canvas_label(node_project, fixture_app):
    app, program = fixture_app("gtk3"), node_project / "node_modules/.bin/waypost"
    code = 'assert.equal((await app.getByText("Export").click()).element.source, "ocr");'
    finish(script(code), node_project)
    finish([program, "click", "Archive", "--timeout", "40s"], node_project)
    assert app.inputs() == ["canvas Export", "canvas Archive"]
    assert subprocess.run([program, "clack"], capture_output=True).returncode == 2
    assert "the button got the click" in finish([program, "doctor", "--self-test"], node_project)


def test_locators_and_typed_errors(node_project, fixture_app):
    app = fixture_app("gtk3")
    code = """
    await app.getByLabel("Email").fill("a || b");
    await app.getByLabel("Remember me").check();
    await app.getByLabel("Size").selectOption("Large");
    const remove = app.getByRole("button", { name: "Delete" });
    const twins = await remove.click().catch((error) => error);
    assert(twins instanceof waypost.AmbiguousError && twins.candidates.length === 2);
    await remove.rightOf("Plum").click();
    await app.menu("File > Print");
    assert.equal(await app.getByLabel("Email").text(), "a || b");
    await assert.rejects(app.locator("role:button &&").click(), waypost.InvalidSelectorError);
    await assert.rejects(app.getByText("Nowhere").find(), waypost.NotFoundError);
    assert((await app.snapshot()).elements.some((it) => it.name === "Invoice 1042"));
    """
    finish(script(code), node_project)
    done = ["email=a || b", "remember=True", "size=Large", "clicked Delete Plum", "menu Print…"]
    assert app.inputs() == done


def test_an_abort_leaves_no_key_held(node_project, fixture_app):
    app = fixture_app("console")
    code = """
    const [field, abort] = [app.getByLabel("Left"), new AbortController()];
    const typing = field.type("Q".repeat(100_000), { signal: abort.signal });
    while (!(await field.text()));
    abort.abort();
    await assert.rejects(typing, { name: "AbortError" });
    await app.getByText("Add").click();
    """
    finish(script(code), node_project)
    assert (app.inputs()[-1], held(app)) == ("added", [])


def test_its_types_catch_a_wrong_call(node_project):
    (node_project / "use.ts").write_text(
        'import { Waypost } from "waypost";\n'
        "const name: string | undefined =\n"
        '(await new Waypost().locator("A").click()).element?.name;\n'
        "// @ts-expect-error\n"
        'await new Waypost().scroll("sideways");\n'
    )
    options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"]
    finish([ROOT / "node_modules/.bin/tsc", *options, "use.ts"], node_project)
