"""Jobs in drag-and-drop libraries. Each function is a job as Playwright does it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from job import Job
from page_jobs import Goal, page_job

if TYPE_CHECKING:
    from playwright.sync_api import Page

# Both libraries need the pointer to travel, as a hand does, and not to jump.
DRAG_STEPS = 20


def move_cards(page: Page) -> None:
    moves = {"Migrate database": "Done", "Fix login bug": "In progress", "Review pricing": "To do"}
    for card, name in moves.items():
        column = page.get_by_role("region", name=name)
        page.get_by_role("button", name=card).drag_to(column, steps=DRAG_STEPS)
        column.get_by_role("button", name=card).wait_for()


def build_report(page: Page) -> None:
    page.get_by_label("Report title").fill("Revenue by region")
    columns = page.get_by_role("list", name="Report columns")
    for name in ("Region", "Revenue"):
        page.get_by_text(name, exact=True).drag_to(columns, steps=DRAG_STEPS)
    page.get_by_role("button", name="Save report").click()


BOARD = Goal(
    {"Migrate database": "Done", "Fix login bug": "In progress", "Review pricing": "To do"}
)
REPORT = Goal(
    {"title": "Revenue by region", "columns": ["Order number", "Region", "Revenue"], "saved": True},
    on_the_way={"columns": [["Order number", "Region"]]},
)

JOBS: list[Job] = [
    page_job("pangea-dnd", "move-cards", "drag_board", BOARD, move_cards),
    page_job("sortablejs", "build-report", "drag_report", REPORT, build_report),
]
