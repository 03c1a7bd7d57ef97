"""Jobs in pages made of Radix components. Each function is a job as Playwright does it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from job import Job
from page_jobs import Goal, page_job

if TYPE_CHECKING:
    from playwright.sync_api import Page


def choose(page: Page, label: str, option: str) -> None:
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def open_options(page: Page, document: str) -> None:
    page.get_by_role("row", name=document).get_by_role("button", name="Options").click()


def set_playback(page: Page) -> None:
    choose(page, "Video quality", "High")
    for _ in range(3):
        page.get_by_role("slider").press("PageUp")
    page.get_by_role("switch", name="Autoplay next episode").uncheck()
    page.get_by_role("checkbox", name="Show subtitles").check()
    page.get_by_role("radio", name="Ask every time").check()
    page.get_by_role("button", name="Apply").click()


def invite_contractor(page: Page) -> None:
    page.get_by_role("button", name="Add contractor").click()
    page.get_by_label("Email").fill("hugo@example.org")
    choose(page, "Country", "Norway")
    page.get_by_role("radio", name="Write").click()
    page.get_by_role("checkbox", name="I accept").check()
    page.get_by_role("button", name="Send invitation").click()


def file_document(page: Page) -> None:
    open_options(page, "Untitled")
    page.get_by_role("menuitem", name="Rename").click()
    page.get_by_label("New name").fill("Press kit")
    page.get_by_role("button", name="Save").click()
    open_options(page, "Press kit")
    page.get_by_role("menuitem", name="Move to").click()
    page.get_by_role("menuitem", name="Marketing").click()


def tidy_documents(page: Page) -> None:
    page.get_by_role("rowheader", name="Budget 2027").click(button="right")
    page.get_by_role("menuitemcheckbox", name="Starred").click()
    page.get_by_role("rowheader", name="Old notes").click(button="right")
    page.get_by_role("menuitem", name="Delete").click()
    page.get_by_role("alertdialog").get_by_role("button", name="Delete").click()


PLAYBACK = Goal(
    {
        "quality": "High",
        "volume": 80,
        "autoplay": False,
        "subtitles": True,
        "downloads": "Ask every time",
        "saved": True,
    }
)
INVITATION = Goal(
    {
        "email": "hugo@example.org",
        "country": "Norway",
        "access": "Write",
        "agreed": True,
        "saved": True,
    }
)
FILED = Goal({"Untitled: name": "Press kit", "Untitled: folder": "Marketing"})
TIDIED = Goal({"Budget 2027: starred": True, "Old notes: folder": None})

JOBS: list[Job] = [
    page_job("radix", "set-playback", "radix_preferences", PLAYBACK, set_playback),
    page_job("radix", "invite-contractor", "radix_invite", INVITATION, invite_contractor),
    page_job("radix", "file-document", "radix_files", FILED, file_document),
    page_job("radix", "tidy-documents", "radix_files", TIDIED, tidy_documents),
]
