"""Jobs in pages made with react-select. Each function is a job as Playwright does it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from job import Job
from page_jobs import Goal, page_job

if TYPE_CHECKING:
    from playwright.sync_api import Page


def search(page: Page, label: str, option: str) -> None:
    page.get_by_role("combobox", name=label).fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def set_delivery(page: Page) -> None:
    search(page, "Country", "Guinea")
    # A list that cannot be searched has a hidden input, which takes keys but no click.
    page.get_by_role("combobox", name="Time zone").press("ArrowDown")
    page.get_by_role("option", name="Africa/Conakry").click()
    search(page, "Service", "Express")
    page.get_by_role("button", name="Save delivery").click()


def relabel_ticket(page: Page) -> None:
    page.get_by_role("button", name="Remove needs triage").click()
    search(page, "Labels", "performance")
    search(page, "Labels", "backend")
    page.get_by_role("button", name="Update ticket").click()


def assign_ticket(page: Page) -> None:
    search(page, "Assignee", "Farid Haddad")
    page.get_by_role("combobox", name="Milestone").fill("Hotfix 3")
    page.get_by_role("option", name='Create "Hotfix 3"').click()
    page.get_by_label("Comment").fill("Seen again today.\nPlease look before Friday.")
    page.get_by_role("button", name="Update ticket").click()


DELIVERY = Goal(
    {"country": "Guinea", "zone": "Africa/Conakry", "service": "Express", "saved": True}
)
LABELS = Goal(
    {"labels": ["bug", "performance", "backend"], "saved": True},
    on_the_way={"labels": [["bug"], ["bug", "performance"]]},
)
ASSIGNMENT = Goal(
    {
        "assignee": "Farid Haddad",
        "milestone": "Hotfix 3",
        "comment": "Seen again today.\nPlease look before Friday.",
        "saved": True,
    }
)

JOBS: list[Job] = [
    page_job("react-select", "set-delivery", "select_shipping", DELIVERY, set_delivery),
    page_job("react-select", "relabel-ticket", "select_ticket", LABELS, relabel_ticket),
    page_job("react-select", "assign-ticket", "select_ticket", ASSIGNMENT, assign_ticket),
]
