"""Jobs in DB Browser for SQLite, a Qt app, judged by the database file."""

import contextlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from desktop_stage import App, Facts, desktop_job, name_facts, table_of

SCHEMA = """
CREATE TABLE growers (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
CREATE TABLE stock (id INTEGER PRIMARY KEY, item TEXT, shelf TEXT, crates INTEGER);
"""
GROWERS = [(1, "Müller", "Bozen"), (2, "Okafor", "Jos"), (3, "Silva", "Porto")]
# More rows than a window shows, also when only one shelf's are asked for.
STOCK = [(n, f"Lot {n + 700}", ("cellar", "loft")[n % 2], n * 37 % 101) for n in range(1, 121)]


def prepare(folder: Path) -> Sequence[object]:
    with contextlib.closing(sqlite3.connect(folder / "farm.db")) as database, database:
        database.executescript(SCHEMA)
        database.executemany("INSERT INTO growers VALUES (?, ?, ?)", GROWERS)
        database.executemany("INSERT INTO stock VALUES (?, ?, ?, ?)", STOCK)
    return ["sqlitebrowser", folder / "farm.db"]


def facts(folder: Path) -> Facts:
    found = name_facts(folder)
    found.pop("file farm.db-journal", None)
    with contextlib.closing(sqlite3.connect(folder / "farm.db")) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            columns = database.execute(
                'SELECT name, type, "notnull" FROM pragma_table_info(?)', [table]
            )
            found[f"{table} columns"] = columns.fetchall()
            found |= {
                f"{table} {row[0]}": row for row in database.execute(f'SELECT * FROM "{table}"')
            }
    return found | {it.name: it.read_text().splitlines() for it in folder.glob("*.csv")}


BROWSER = App("sqlitebrowser", prepare, "DB Browser for SQLite - .*farm.db", facts)

LOFT = [(item, crates) for _, item, shelf, crates in STOCK if shelf == "loft"]
EXPORTED = [";".join(map(str, row)) for row in [("id", "name", "town"), *GROWERS]]

JOBS = [
    desktop_job(BROWSER, "rename-lot", {"stock 109": (109, "Lot 809 B", *STOCK[108][2:])}),
    desktop_job(BROWSER, "query-stock", {"$loft": table_of([("item", "crates"), *LOFT])}),
    desktop_job(BROWSER, "export-growers", {"file growers.csv": True, "growers.csv": EXPORTED}),
]
