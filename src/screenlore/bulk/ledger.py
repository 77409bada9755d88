"""A batch's items in order, and which are done. It lives in a temporary database, to keep memory flat."""

from __future__ import annotations

import hashlib
import itertools
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from screenlore.bulk.items import Item
from screenlore.core.errors import InputError


@dataclass(frozen=True)
class Entry:
    """`key` changes with whatever bears on the result. `stem` names this item's files and no other's."""

    item: Item
    key: str
    stem: str


class Ledger:
    """`settings` stands for all that the items share. An item that is listed twice is entered once."""

    def __init__(
        self, database: sqlite3.Connection, folder: Path, items: Iterable[Item], settings: str
    ) -> None:
        self._database = database
        # Text is stored as JSON or as bytes, since a file's name need not be UTF-8.
        database.executescript(
            "CREATE TABLE listed (file BLOB, item TEXT UNIQUE);"
            "CREATE TABLE entries (item TEXT, key TEXT UNIQUE, stem BLOB, folded BLOB UNIQUE, offset INT);"
        )
        rows = ((os.fsencode(item.file), json.dumps(list(vars(item).values()))) for item in items)
        database.executemany("INSERT OR IGNORE INTO listed VALUES (?, ?)", rows)
        self.total = 0
        self._latest: tuple[str, Iterator[str]] = "", iter(())
        for file, item in database.execute("SELECT file, item FROM listed ORDER BY file, rowid"):
            self._enter(os.fsdecode(file), item, f"{settings} {item} {stamp(folder / os.fsdecode(file))}")
            self.total += 1

    def settle(self, key: str, offset: int) -> None:
        """Note where the log holds an entry's result. A key from other settings or files is no entry's."""
        self._database.execute("UPDATE entries SET offset = ? WHERE key = ?", (offset, key))

    def reset(self) -> None:
        self._database.execute("UPDATE entries SET offset = NULL")

    def __contains__(self, key: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM entries WHERE key = ?", (key,)).fetchone())

    @property
    def settled(self) -> int:
        return int(self._database.execute("SELECT count(offset) FROM entries").fetchone()[0])

    def waiting(self) -> Iterator[Entry]:
        # A row at a time, since entries are settled while this runs.
        query = "SELECT rowid, item, key, stem FROM entries WHERE rowid > ? AND offset IS NULL LIMIT 1"
        place = 0
        while row := self._database.execute(query, (place,)).fetchone():
            place, *stored = row
            yield _entry(*stored)

    def shuffled(self) -> Iterator[tuple[Entry, int]]:
        """The settled entries with their offsets, in the order of their keys, which are hashes."""
        query = "SELECT item, key, stem, offset FROM entries WHERE offset NOT NULL ORDER BY key"
        return ((_entry(*stored), offset) for *stored, offset in self._database.execute(query))

    def offsets(self) -> Iterator[int]:
        """By file, so that a file's results follow one another."""
        rows = self._database.execute("SELECT offset FROM entries WHERE offset NOT NULL ORDER BY rowid")
        return (offset for (offset,) in rows)

    def _enter(self, file: str, item: str, essence: str) -> None:
        """a.jpg takes the stem "a" if it is free, whatever the case; else "a.jpg", "a.jpg-2" and so on."""
        if self._latest[0] != file:  # a file's next query goes on from the stem that its last one took
            plain = os.path.splitext(file)[0]  # noqa: PTH122
            self._latest = file, itertools.chain((plain, file), (f"{file}-{n}" for n in itertools.count(2)))
        for stem in self._latest[1]:
            key = hashlib.sha256(os.fsencode(f"{essence} {stem}")).hexdigest()[:32]
            row = (item, key, os.fsencode(stem), os.fsencode(stem.casefold()))
            if self._database.execute(
                "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, NULL)", row
            ).rowcount:
                return


def _entry(item: str, key: str, stem: bytes) -> Entry:
    file, asked, box, point = json.loads(item)
    return Entry(Item(file, asked, box and tuple(box), point and tuple(point)), key, os.fsdecode(stem))


@contextmanager
def open_ledger(folder: Path, items: Iterable[Item], settings: str) -> Iterator[Ledger]:
    try:
        with closing(sqlite3.connect("")) as database:
            yield Ledger(database, folder, items, settings)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"Cannot keep the list of files in the temporary folder: {error}. Free some space, or set TMPDIR."
        ) from error


def stamp(path: Path) -> list[int] | None:
    """A file's size and age, which change when it does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]
