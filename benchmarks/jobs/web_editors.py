"""Jobs in the code editors CodeMirror and Monaco. Each function is a job as Playwright does it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from job import Job
from page_jobs import Goal, page_job

if TYPE_CHECKING:
    from playwright.sync_api import Page

CODE = 'def greet(names):\n    for name in names:\n        print(f"Hello, {name}")\n    return 0\n'
MANIFEST = 'service: shop\nreplicas: 3\nenv:\n  region: "eu-west"\nports: [80, 443]\n'


def share_snippet(page: Page) -> None:
    page.get_by_label("File name").fill("greet.py")
    page.get_by_role("textbox", name="Code").fill(CODE)
    page.get_by_label("Visibility").select_option("Team only")
    page.get_by_role("button", name="Create snippet").click()


def plan_deployment(page: Page) -> None:
    # Monaco indents what is typed or inserted, and leaves what is pasted as it is.
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("code").click()
    page.evaluate("(text) => navigator.clipboard.writeText(text)", MANIFEST)
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+v")
    page.get_by_label("Start date").fill("2027-02-09")
    page.get_by_label("Start time").fill("22:15")
    page.get_by_label("Notify the team").check()
    page.get_by_role("button", name="Schedule").click()


SNIPPET = Goal({"file": "greet.py", "code": CODE, "visibility": "Team only", "saved": True})
DEPLOYMENT = Goal(
    {"manifest": MANIFEST, "date": "2027-02-09", "time": "22:15", "notify": True, "saved": True}
)

JOBS: list[Job] = [
    page_job("codemirror", "share-snippet", "editor_snippet", SNIPPET, share_snippet),
    page_job("monaco", "plan-deployment", "editor_deploy", DEPLOYMENT, plan_deployment),
]
