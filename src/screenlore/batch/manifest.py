"""A batch's items in order. They live in a temporary database, to keep memory flat."""

from __future__ import annotations

import hashlib
import itertools
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from screenlore.batch.items import Item
from screenlore.jobs.log import temporary_database


@dataclass(frozen=True)
class Entry:
    """`key` changes with whatever affects the result. `stem` is the unique name of this item's files."""

    item: Item
    key: str
    stem: str


class Manifest:
    """`settings` stands for all that the items share. An item that is listed twice is entered once."""

    def __init__(
        self, database: sqlite3.Connection, folder: Path, items: Iterable[Item], settings: str
    ) -> None:
        self._database = database
        # Text is stored as JSON or as bytes, since a file's name need not be UTF-8.
        database.executescript(
            "CREATE TABLE listed (file BLOB, item TEXT UNIQUE);"
            "CREATE TABLE entries (item TEXT, key TEXT UNIQUE, stem BLOB, folded BLOB UNIQUE);"
        )
        rows = ((os.fsencode(item.file), json.dumps(list(vars(item).values()))) for item in items)
        database.executemany("INSERT OR IGNORE INTO listed VALUES (?, ?)", rows)
        self.total = 0
        self._latest: tuple[str, Iterator[str]] = "", iter(())
        for file, item in database.execute("SELECT file, item FROM listed ORDER BY file, rowid"):
            self._enter(os.fsdecode(file), item, f"{settings} {item} {stamp(folder / os.fsdecode(file))}")
            self.total += 1

    def __iter__(self) -> Iterator[Entry]:
        """Entries come in order of file, so that a file's results are adjacent."""
        return itertools.starmap(
            _entry, self._database.execute("SELECT item, key, stem FROM entries ORDER BY rowid")
        )

    def __getitem__(self, place: int) -> Entry:
        query = "SELECT item, key, stem FROM entries WHERE rowid = ?"
        return _entry(*self._database.execute(query, (place + 1,)).fetchone())

    def _enter(self, file: str, item: str, cache_key: str) -> None:
        """a.jpg takes the stem "a" if it is free, whatever the case; else "a.jpg", "a.jpg-2" and so on."""
        if self._latest[0] != file:  # a file's next query continues from the last stem tried
            plain = os.path.splitext(file)[0]  # noqa: PTH122
            self._latest = file, itertools.chain((plain, file), (f"{file}-{n}" for n in itertools.count(2)))
        for stem in self._latest[1]:
            key = hashlib.sha256(os.fsencode(f"{cache_key} {stem}")).hexdigest()[:32]
            row = (item, key, os.fsencode(stem), os.fsencode(stem.casefold()))
            if self._database.execute("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?)", row).rowcount:
                return


def _entry(item: str, key: str, stem: bytes) -> Entry:
    file, asked, box, point = json.loads(item)
    return Entry(Item(file, asked, box and tuple(box), point and tuple(point)), key, os.fsdecode(stem))


@contextmanager
def open_manifest(folder: Path, items: Iterable[Item], settings: str) -> Iterator[Manifest]:
    with temporary_database() as database:
        yield Manifest(database, folder, items, settings)


def stamp(path: Path) -> list[int] | None:
    """A file's size and modification time."""
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]
