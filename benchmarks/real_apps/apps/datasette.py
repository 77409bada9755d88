"""Datasette: filter a table, open a far row, and lend a book through a canned query that writes."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.real_apps.hosting import PYTHON, server
from tests.support.browser import closed_port

WANTED = {"loans": [("BK-1007", "Ines Roth", "2031-01-05"), ("BK-1052", "Zoë Müller", "2031-03-14")]}
_TITLES = [
    f"The {adjective} {noun}"
    for adjective in ("Amber", "Broken", "Distant", "Hidden", "Quiet", "Winter")
    for noun in (
        "Bridge",
        "Castle",
        "Forest",
        "Garden",
        "Harbour",
        "Island",
        "Mill",
        "River",
        "Road",
        "Tower",
    )
]
_AUTHORS = ("Ada Berg", "Bruno Costa", "Carla Dunn", "Elena Fox")
_GENRES = ("Crime", "Poetry", "Science", "Science fiction", "Travel")
_LEND = {
    "title": "Lend a book",
    "sql": "insert into loans values (:code, :borrower, :due, :remark)",
    "write": True,
    "on_success_message": "Loan recorded",
}


@contextmanager
def running(folder: Path) -> Iterator[str]:
    with closing(sqlite3.connect(folder / "library.db")) as database, database:
        database.execute("create table books (code text primary key, title, author, genre, year integer)")
        database.execute("create table loans (code references books, borrower, due, remark)")
        database.executemany(
            "insert into books values (?, ?, ?, ?, ?)",
            [
                (f"BK-{1001 + n}", title, _AUTHORS[n % 4], _GENRES[n % 5], 1950 + n)
                for n, title in enumerate(_TITLES)
            ],
        )
        database.execute("insert into loans values (?, ?, ?, '')", WANTED["loans"][0])
    metadata = {"title": "Town library", "databases": {"library": {"queries": {"lend": _LEND}}}}
    (folder / "metadata.json").write_text(json.dumps(metadata))
    port = closed_port()
    command = (PYTHON, "-m", "datasette", "library.db", "-m", "metadata.json", "-h", "127.0.0.1", "-p", port)
    with server(folder, port, *command) as address:
        yield address


def stored(folder: Path) -> dict[str, object]:
    with closing(sqlite3.connect(folder / "library.db")) as database:
        return {"loans": database.execute("select code, borrower, due from loans").fetchall()}
