"""Jobs in Glide Data Grid, a canvas. Each function is a job as Playwright does it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from job import Job
from page_jobs import Goal, page_job

if TYPE_CHECKING:
    from playwright.sync_api import Page


def edit(page: Page, product: str, column: int, text: str) -> None:
    """The canvas holds a table for screen readers. Its cells have no place, but take the focus."""
    row = page.get_by_role("row", include_hidden=True).filter(has_text=product)
    cell = row.get_by_role("gridcell", include_hidden=True).nth(column)
    selected = page.get_by_role("gridcell", include_hidden=True, selected=True)
    # The grid selects a cell of its own choice when it first gets the focus.
    cell.wait_for(state="attached")
    page.get_by_test_id("data-grid-canvas").focus()
    selected.wait_for(state="attached")
    cell.focus()
    cell.and_(selected).wait_for(state="attached")
    page.keyboard.press("Enter")
    editor = page.locator("#portal").get_by_role("textbox")
    editor.fill(text)
    editor.press("Enter")
    cell.filter(has_text=text).wait_for(state="attached")


def correct_stock(page: Page) -> None:
    edit(page, "Brass hinge", 2, "95")
    edit(page, "Copper bolt", 1, "Dunmore")
    page.get_by_role("button", name="Save stock list").click()


def reprice_far_row(page: Page) -> None:
    page.locator(".dvn-scroller").hover()
    page.mouse.wheel(0, 2000)
    edit(page, "Steel rail", 3, "41.5")
    page.get_by_role("button", name="Save stock list").click()


STOCK = Goal({"Brass hinge: Stock": 95, "Copper bolt: Supplier": "Dunmore", "saved": True})
PRICE = Goal({"Steel rail: Price": 41.5, "saved": True})

JOBS: list[Job] = [
    page_job("glide-grid", "correct-stock", "grid_stock", STOCK, correct_stock),
    page_job("glide-grid", "reprice-far-row", "grid_stock", PRICE, reprice_far_row),
]
