"""Tasks of MiniWoB++, judged by their own reward. Anything short of the full reward is wrong.

Each function that takes a page is a job as Playwright does it. The tasks' fields have no labels
that a locator could use, so they are mostly found by their order.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from browser_stage import CHROMIUM, HERE, Browser, Peer, browser_stage
from job import MODES, Job, Stage, Verdict
from page_jobs import Goal
from page_server import PageServer
from programs import CACHE, installed

if TYPE_CHECKING:
    from playwright.sync_api import Page

FULL_REWARD = Goal({"reward": 1})


def task_job(task: str, peer: Peer, quick: bool = False) -> Job:
    @contextlib.contextmanager
    def stage(mode: str, folder: Path) -> Iterator[Stage]:
        pages, path = installed(CACHE / "miniwob", "test"), f"miniwob/{task}.html"
        html = (pages / path).read_text()
        title = re.findall("<title>(.+)</title>", html)[0]
        script = "".join((HERE / "web" / it).read_text() for it in ("report.js", "miniwob.js"))
        html += f'<script type="module">{script}</script>'
        with PageServer(pages, f"/{path}", html) as server:

            def judge(saved: dict[str, str]) -> Verdict:
                # The second report ends the episode. A click after it would start another.
                return FULL_REWARD.judge(server.states()[:2], saved)

            browser = Browser(CHROMIUM, server.url, title, (600, 500))
            with browser_stage(browser, mode, folder, judge, peer, server.states) as ready:
                yield ready

    return Job("miniwob", task, stage, MODES, quick)


def submit(page: Page, button: str = "Submit") -> None:
    page.get_by_role("button", name=button).click()


def fill_in(page: Page, *texts: str) -> None:
    for index, text in enumerate(texts):
        page.get_by_role("textbox").nth(index).fill(text)


def login_user(page: Page) -> None:
    fill_in(page, "keli", "3hI")
    submit(page, "Login")


def click_checkboxes(page: Page) -> None:
    for name in ("ZMhn", "LU", "QMz", "hIUXfQq", "LEb9SX4", "S4", "Byrc4nt"):
        page.get_by_role("checkbox", name=name, exact=True).check()
    submit(page)


def multi_layouts(page: Page) -> None:
    fill_in(page, "drama", "2011", "Holloway")
    submit(page, "Search")


def book_flight(page: Page) -> None:
    page.get_by_placeholder("From:").fill("Emmonak")
    page.get_by_text("Emmonak, AK (EMK)").click()
    page.get_by_placeholder("To:").fill("Steamboat")
    page.get_by_text("Steamboat Springs, CO (SBS)").click()
    page.get_by_role("textbox").last.click()
    page.get_by_title("Prev").click()
    page.get_by_role("link", name="19").click()
    submit(page, "Search")
    submit(page, "Book flight for $572")


def search_engine(page: Page) -> None:
    fill_in(page, "Jerald")
    submit(page, "Search")
    page.get_by_role("link", name="3", exact=True).click()
    page.get_by_role("link", name="Jerald").click()


def copy_paste(page: Page) -> None:
    fields = page.get_by_role("textbox")
    fields.last.fill(fields.first.input_value())
    submit(page)


def read_table(page: Page) -> None:
    rows = (page.get_by_role("row", name=name) for name in ("Gender", "Color"))
    fill_in(page, *(row.get_by_role("cell").last.inner_text() for row in rows))
    submit(page)


def order_food(page: Page) -> None:
    for dish in ("Spicy Thai Peanut Chicken", "Ice cream sundae"):
        page.locator(".food-item", has_text=dish).get_by_text("+").click()
    submit(page, "Order!")


def click_collapsible(page: Page) -> None:
    for number in (1, 2, 3):
        page.get_by_role("tab", name=f"Section #{number}").click()
    page.get_by_text("porttitor", exact=True).click()


def use_autocomplete(page: Page) -> None:
    page.get_by_label("Tags:").fill("Egy")
    page.get_by_role("listitem").get_by_text("Egypt").click()
    submit(page)


JOBS: list[Job] = [
    task_job("login-user", login_user, quick=True),
    task_job("click-checkboxes-large", click_checkboxes, quick=True),
    task_job("search-engine", search_engine, quick=True),
    task_job("multi-layouts", multi_layouts),
    task_job("book-flight", book_flight),
    task_job("copy-paste", copy_paste),
    task_job("read-table-2", read_table),
    task_job("order-food", order_food),
    task_job("click-collapsible-2", click_collapsible),
    task_job("use-autocomplete", use_autocomplete),
]
