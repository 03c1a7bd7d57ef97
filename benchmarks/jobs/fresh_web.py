"""Jobs in Ant Design, Mantine and Headless UI. Each function is a job as Playwright does it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from job import Job
from page_jobs import Goal, page_job

if TYPE_CHECKING:
    from playwright.sync_api import Page


def add_product(page: Page) -> None:
    page.get_by_label("Product name").fill("Cast iron pan")
    page.get_by_label("Category").click()
    page.get_by_role("menuitemcheckbox", name="Kitchen").click()
    page.get_by_role("menuitemcheckbox", name="Pans").click()
    page.get_by_label("Made in").fill("Sweden")
    page.get_by_title("Sweden").click()
    page.get_by_label("Price").fill("49.5")
    page.get_by_role("button", name="Save product").click()


def plan_launch(page: Page) -> None:
    page.get_by_label("Launch date").fill("2027-05-18")
    page.keyboard.press("Enter")
    page.get_by_role("switch", name="Listed").check()
    page.get_by_text("Bag").click()
    page.get_by_label("Wholesale").check()
    for _ in range(3):
        page.get_by_role("slider", name="Discount").press("ArrowRight")
    page.get_by_role("button", name="Save product").click()


def check_in_loan(page: Page) -> None:
    page.get_by_role("button", name="filter").click()
    page.get_by_role("menuitem", name="Tripod").click()
    page.get_by_role("button", name="OK").click()
    page.get_by_role("row", name="Jonas Dubois").get_by_role("button", name="Check in").click()
    page.get_by_role("button", name="Yes").click()


def describe_flat(page: Page) -> None:
    page.get_by_label("Headline").fill("Bright flat by the harbour")
    page.get_by_role("textbox", name="Country").fill("Malta")
    page.get_by_role("option", name="Malta").click()
    page.get_by_role("textbox", name="Amenities").press("ArrowDown")
    for name in ("Balcony", "Washer"):
        page.get_by_role("option", name=name, exact=True).click()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Publish").click()


def set_terms(page: Page) -> None:
    page.get_by_role("button", name="Rental terms").click()
    page.get_by_role("textbox", name="Rent", exact=True).fill("14400")
    page.get_by_text("Yearly").click()
    for _ in range(2):
        page.get_by_role("slider", name="Months of deposit").press("ArrowRight")
    page.get_by_role("switch", name="Pets allowed").check()
    page.get_by_label("House rules").fill("No smoking.\nQuiet after ten.")
    page.get_by_role("button", name="Publish").click()


def book_shift(page: Page) -> None:
    page.get_by_role("button", name="Add").click()
    page.get_by_role("menuitem", name="Shift").click()
    page.get_by_role("combobox", name="Nurse").fill("Imani Berg")
    page.get_by_role("option", name="Imani Berg").click()
    page.get_by_role("button", name="Starts at").click()
    page.get_by_role("option", name="22:00").click()
    page.get_by_role("radio", name="Maternity").check()
    page.get_by_role("switch", name="Repeat every week").check()
    page.get_by_role("button", name="Book shift").click()


PRODUCT = Goal(
    {
        "name": "Cast iron pan",
        "category": ["Kitchen", "Pans"],
        "origin": "Sweden",
        "price": 49.5,
        "saved": True,
    }
)
LAUNCH = Goal(
    {
        "launch": "2027-05-18",
        "listed": True,
        "packing": "Bag",
        "channels": ["Shop", "Wholesale"],
        "discount": 15,
        "saved": True,
    }
)
RETURN = Goal({"Jonas Dubois": "Returned"})
FLAT = Goal(
    {
        "headline": "Bright flat by the harbour",
        "country": "Malta",
        "amenities": ["Balcony", "Washer"],
        "saved": True,
    },
    on_the_way={"amenities": [["Balcony"]]},
)
TERMS = Goal(
    {
        "rent": 14400,
        "term": "Yearly",
        "deposit": 3,
        "pets": True,
        "rules": "No smoking.\nQuiet after ten.",
        "saved": True,
    }
)
SHIFT = Goal(
    {"nurse": "Imani Berg", "start": "22:00", "ward": "Maternity", "repeat": True, "saved": True}
)

JOBS: list[Job] = [
    page_job("ant-design", "add-product", "ant_product", PRODUCT, add_product),
    page_job("ant-design", "plan-launch", "ant_product", LAUNCH, plan_launch),
    page_job("ant-design", "check-in-loan", "ant_loans", RETURN, check_in_loan),
    page_job("mantine", "describe-flat", "mantine_listing", FLAT, describe_flat),
    page_job("mantine", "set-terms", "mantine_listing", TERMS, set_terms),
    page_job("headless-ui", "book-shift", "headless_shift", SHIFT, book_shift),
]
