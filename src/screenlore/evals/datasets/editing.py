"""Changing one of our suites. Each change is made under a lock, to the files as they then are."""

from __future__ import annotations

import itertools
import operator
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import Record, write_atomic
from screenlore.core.locks import locked
from screenlore.evals.datasets.files import CASE_FILES, CaseFile, CaseRow, open_case_file
from screenlore.evals.datasets.folder import Folder
from screenlore.evals.datasets.own import case_files, read_own
from screenlore.evals.datasets.records import CORNERS, case_from_row, row_id
from screenlore.evals.datasets.shots import Shot
from screenlore.evals.datasets.suite import Suite

SCREENS = "screens"
Revision = tuple[list[Record], list[Record]]

_CONTEXT_LINES = 20
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".avif")
_LOCK_SECONDS = 60


@dataclass(frozen=True)
class UndoPatch:
    """Puts the lines `old` back in place of `new`, which stood at `start` between `above` and `below`."""

    start: int
    above: list[str]
    old: list[str]
    new: list[str]
    below: list[str]

    @classmethod
    def undoing(cls, before: bytes, after: bytes) -> UndoPatch:
        old, new = _lines(before), _lines(after)
        start = _common(old, new)
        kept = _common(reversed(old[start:]), reversed(new[start:]))
        end = len(new) - kept
        above, below = new[:start][-_CONTEXT_LINES:], new[end:][:_CONTEXT_LINES]
        return cls(start, above, old[start : len(old) - kept], new[start:end], below)

    def apply(self, content: bytes) -> bytes | None:
        """Apply where most of the context matches. None if the lines to replace are gone."""
        lines, length = _lines(content), len(self.new)

        def fit(place: int) -> tuple[int, int]:
            above = lines[max(place - _CONTEXT_LINES, 0) : place]
            below = lines[place + length : place + length + _CONTEXT_LINES]
            context = _common(reversed(above), reversed(self.above)) + _common(below, self.below)
            return context, -abs(place - self.start)

        places = (place for place in range(len(lines) + 1) if lines[place : place + length] == self.new)
        if (best := max(places, key=fit, default=None)) is None:
            return None
        return "".join([*lines[:best], *self.old, *lines[best + length :]]).encode("latin-1")


def _lines(content: bytes) -> list[str]:
    """Latin-1 gives each byte a character, so a file in any encoding can travel as JSON."""
    return [line.decode("latin-1") for line in content.splitlines(keepends=True)]


def _common(one: Iterable[str], other: Iterable[str]) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))


@dataclass(frozen=True)
class Edit:
    """What `undo` needs. `old` is the case's row in `file` before the change, if it had one."""

    id: str
    old: Record | None
    file: str
    patch: UndoPatch


class SuiteEditor:
    """`path` is a suite's folder or its file of cases; neither need exist yet. Safe on any thread."""

    def __init__(self, path: str | os.PathLike[str], *, allow_outside: bool = False) -> None:
        self.path = Path(path)
        self._is_file = self.path.is_file() or (
            self.path.suffix.lower() in CASE_FILES and not self.path.is_dir()
        )
        self.root = self.path.parent if self._is_file else self.path
        self._allow_outside = allow_outside

    def open(self) -> Suite:
        return read_own(self.path, self._tables(), self._folder())

    def shots(self) -> list[Shot]:
        """The shots that cases name, then the other images in the folder and in its screens/."""
        folder = self._folder()
        cases = self.open().cases
        shots = {case.shot.image: case.shot for case in cases}
        masks = {getattr(case, "mask", None) for case in cases}
        for path in sorted([*self.root.glob("*"), *self.root.glob(f"{SCREENS}/*")]):
            if path.suffix.lower() in _IMAGE_SUFFIXES and path.is_file() and not path.is_symlink():
                shot = folder.shot_with_tree(path.relative_to(self.root).as_posix())
                if shot.image not in masks:
                    shots.setdefault(shot.image, shot)
        return list(shots.values())

    def edit(self, case_id: str, changes: Record) -> Edit:
        """A change to None removes its key. The case becomes accepted, unless `changes` has an origin."""
        if changes.get("id", case_id) != case_id:
            raise InputError("A case keeps its id. Drop it, and add it under the new one.")
        # A new box would be ignored while the old polygon or corners remained.
        outdated = dict.fromkeys(("polygon", *CORNERS) if changes.get("box") else ())
        with self._locked():
            table, row = self._find(case_id)
            changed = {**row.record, "id": case_id, "origin": "accepted", **outdated, **changes}
            record = {key: value for key, value in changed.items() if value is not None}
            case_from_row(record, self._folder())
            return _change(table, case_id, row.record, lambda: table.replace(row, record))

    def drop(self, case_id: str) -> Edit:
        with self._locked():
            table, row = self._find(case_id)
            return _change(table, case_id, row.record, lambda: table.replace(row, None))

    def add(self, record: Record) -> Edit:
        """Append a case to the first file. A row with no id is given one."""
        with self._locked():
            table, rows = self._new_rows([record])
            return _change(table, row_id(rows[0]), None, lambda: table.insert(rows))

    def undo(self, change: Edit) -> None:
        """Restore the file's bytes. If those lines have since been rewritten, restore the row's values."""
        with self._locked():
            if change.old:
                case_from_row(change.old, self._folder())
            for table in self._tables():
                if table.path.name == change.file and (content := _reverted(table, change)) is not None:
                    write_atomic(table.path.resolve(), content)
                    return
            if place := self._places(self._tables()).get(change.id):
                place[0].replace(place[1], change.old)
            elif change.old:
                self._tables()[0].insert([change.old])

    def revise(self, plan: Callable[[Suite], Revision]) -> Revision:
        """Add and drop the rows that `plan` picks, under one lock with its reading of the suite."""
        with self._locked():
            added, dropped = plan(self.open())
            if added:
                table, rows = self._new_rows(added)
                table.insert(rows)
            for record in dropped:
                table, row = self._find(record["id"])
                table.replace(row, None)
        return added, dropped

    def _new_rows(self, records: Sequence[Record]) -> tuple[CaseFile, list[Record]]:
        """The table that new cases go into, and their rows, checked and each with an id of its own."""
        folder, tables = self._folder(), self._tables()
        taken, rows = set(self._places(tables)), []
        for record in records:
            stated = {key: value for key, value in record.items() if value not in (None, "")}
            if "id" in stated and row_id(stated) in taken:
                raise InputError(f"The suite already has a case {row_id(stated)!r}. Choose another id.")
            rows.append({"id": _unused(row_id(stated), taken), **stated})
            taken.add(row_id(rows[-1]))
            case_from_row(rows[-1], folder)
        return tables[0], rows

    def _places(self, tables: list[CaseFile]) -> dict[str, tuple[CaseFile, CaseRow]]:
        return {row_id(row.record): (table, row) for table in tables for row in table.rows()}

    def _locked(self) -> AbstractContextManager[None]:
        return locked(self.root / "cases", wait=_LOCK_SECONDS)

    def _folder(self) -> Folder:
        return Folder(self.root, allow_outside=self._allow_outside)

    def _tables(self) -> list[CaseFile]:
        if self._is_file:
            return [open_case_file(self.path)]
        return list(map(open_case_file, case_files(self._folder(), self.root) or [self.root / "cases.jsonl"]))

    def _find(self, case_id: str) -> tuple[CaseFile, CaseRow]:
        for table in self._tables():
            for row in table.rows():
                if row_id(row.record) == case_id:
                    return table, row
        raise InputError(f"The suite has no case {case_id!r}. Someone may have dropped it: load it again.")


def _change(table: CaseFile, case_id: str, old: Record | None, write: Callable[[], None]) -> Edit:
    before = _content(table)
    write()
    return Edit(case_id, old, table.path.name, UndoPatch.undoing(before, _content(table)))


def _content(table: CaseFile) -> bytes:
    return table.path.read_bytes() if table.path.exists() else b""


def _reverted(table: CaseFile, change: Edit) -> bytes | None:
    """The file with the change patched out, provided that this restores its row and alters no other."""
    if (content := change.patch.apply(_content(table))) is None:
        return None
    wanted = {row_id(row.record): row.record for row in table.rows()} | {change.id: change.old}
    with tempfile.TemporaryDirectory() as folder:
        write_atomic(trial := Path(folder, table.path.name), content)
        try:
            records = [row.record for row in open_case_file(trial).rows()]
        except InputError:
            return None
    is_right = len(records) == sum(map(bool, wanted.values()))
    return content if is_right and all(wanted.get(row_id(record)) == record for record in records) else None


def _unused(name: str, taken: set[str]) -> str:
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(candidate for candidate in names if candidate not in taken)
