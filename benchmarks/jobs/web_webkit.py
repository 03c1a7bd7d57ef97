"""Jobs in WebKitGTK, on the pages that Chromium's jobs use."""

from browser_stage import WEBKIT
from job import Job
from page_jobs import page_job
from web_editors import SNIPPET
from web_mui import ALERTS
from web_radix import FILED
from web_react_select import LABELS

JOBS: list[Job] = [
    page_job("webkitgtk", "tune-alerts", "mui_settings", ALERTS, kind=WEBKIT),
    page_job("webkitgtk", "file-document", "radix_files", FILED, kind=WEBKIT),
    page_job("webkitgtk", "relabel-ticket", "select_ticket", LABELS, kind=WEBKIT),
    page_job("webkitgtk", "share-snippet", "editor_snippet", SNIPPET, kind=WEBKIT),
]
