"""Jobs in pages made of MUI components. Each function is a job as Playwright does it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from job import Job
from page_jobs import Goal, page_job

if TYPE_CHECKING:
    from playwright.sync_api import Page


def choose(page: Page, label: str, option: str) -> None:
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def search(page: Page, label: str, option: str) -> None:
    page.get_by_role("combobox", name=label).fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def type_sections(page: Page, label: str, keys: str) -> None:
    """Types into a date or time field, which moves from section to section by itself."""
    page.get_by_role("group", name=label).get_by_role("spinbutton").first.click()
    page.keyboard.type(keys)


def request_trip(page: Page) -> None:
    page.get_by_label("Traveller").fill("Greta Fischer")
    search(page, "Destination", "Portugal")
    type_sections(page, "Departure", "03142027")
    choose(page, "Cabin", "Premium economy")
    page.get_by_label("Checked bags").fill("2")
    page.get_by_label("Add travel insurance").check()
    page.get_by_role("button", name="Send request").click()


def tune_alerts(page: Page) -> None:
    page.get_by_role("tab", name="Notifications").click()
    page.get_by_label("Push alerts").check()
    page.get_by_label("Product news").uncheck()
    page.get_by_role("slider", name="Alert volume").fill("75")
    page.get_by_role("radio", name="Weekly").check()
    page.get_by_role("button", name="Save changes").click()


def change_time_zone(page: Page) -> None:
    page.get_by_label("Display name").fill("Ada Lovelace")
    choose(page, "Time zone", "America/Toronto")
    page.get_by_role("button", name="Save changes").click()


def schedule_meeting(page: Page) -> None:
    page.get_by_label("Subject").fill("Budget review")
    page.get_by_role("button", name="Choose date").click()
    page.get_by_role("gridcell", name="23", exact=True).click()
    page.get_by_role("dialog").wait_for(state="hidden")
    type_sections(page, "Start time", "0230P")
    search(page, "Guests", "Hugo Ito")
    search(page, "Guests", "Dara Costa")
    page.get_by_label("Agenda").fill("Last quarter\nHiring plan")
    page.get_by_role("button", name="Schedule").click()


def promote_member(page: Page) -> None:
    page.get_by_role("row", name="Imani Eriksen").get_by_role("button", name="Edit").click()
    page.get_by_label("Email").fill("imani@example.org")
    choose(page, "Role", "Maintainer")
    page.get_by_label("Can see billing").check()
    page.get_by_role("button", name="Save").click()


def record_payments(page: Page) -> None:
    choose(page, "Rows per page", "25")
    page.get_by_role("checkbox", name="INV-1004").check()
    page.get_by_role("checkbox", name="INV-1023").check()
    page.get_by_role("button", name="Mark as paid").click()
    page.get_by_role("button", name="Confirm").click()


def list_overdue(page: Page) -> dict[str, str]:
    choose(page, "Show", "Overdue")
    page.get_by_role("button", name="Amount").click()
    rows = page.get_by_role("table").get_by_role("row").all()
    cells = [row.locator("th, td").all_inner_texts() for row in rows]
    return {"overdue": "\n".join("\t".join(row) for row in cells)}


TRIP = Goal(
    {
        "traveller": "Greta Fischer",
        "destination": "Portugal",
        "departure": "2027-03-14",
        "cabin": "Premium economy",
        "bags": "2",
        "insurance": True,
        "saved": True,
    }
)
ALERTS = Goal({"push": True, "news": False, "volume": 75, "digest": "Weekly", "saved": True})
TIME_ZONE = Goal({"name": "Ada Lovelace", "zone": "America/Toronto", "saved": True})
MEETING = Goal(
    {
        "subject": "Budget review",
        "date": "2027-03-23",
        "start": "14:30",
        "guests": ["Hugo Ito", "Dara Costa"],
        "agenda": "Last quarter\nHiring plan",
        "saved": True,
    },
    on_the_way={"guests": [["Hugo Ito"]]},
)
PROMOTION = Goal({"Imani Eriksen": ["imani@example.org", "Maintainer", True]})
PAYMENTS = Goal(
    {"INV-1004": "Paid", "INV-1023": "Paid", "selected": []},
    on_the_way={"selected": [["INV-1004"], ["INV-1004", "INV-1023"]]},
)
OVERDUE = Goal(
    {},
    read={
        "overdue": [
            "Number\tCustomer\tStatus\tAmount",
            "INV-1027\tImani Costa\tOverdue\t962.00",
            "INV-1033\tChen Eriksen\tOverdue\t884.00",
            "INV-1039\tGreta Garcia\tOverdue\t806.00",
            "INV-1003\tBruno Eriksen\tOverdue\t374.00",
            "INV-1009\tFarid Garcia\tOverdue\t296.00",
            "INV-1015\tJonas Ito\tOverdue\t218.00",
            "INV-1021\tElif Abara\tOverdue\t140.00",
        ]
    },
)

JOBS: list[Job] = [
    page_job("mui", "request-trip", "mui_trip", TRIP, request_trip),
    page_job("mui", "tune-alerts", "mui_settings", ALERTS, tune_alerts),
    page_job("mui", "change-time-zone", "mui_settings", TIME_ZONE, change_time_zone),
    page_job("mui", "schedule-meeting", "mui_meeting", MEETING, schedule_meeting),
    page_job("mui", "promote-member", "mui_members", PROMOTION, promote_member),
    page_job("mui", "record-payments", "mui_invoices", PAYMENTS, record_payments),
    page_job("mui", "list-overdue", "mui_invoices", OVERDUE, list_overdue),
]
