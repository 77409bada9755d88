"""Cases in a spreadsheet, one to a row."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from screenlore.core.files import Record
from screenlore.core.spreadsheets import Sheet, inert_cell
from screenlore.evals.datasets.files.base import CaseFile, CaseRow
from screenlore.evals.datasets.records import KEYS, NUMERIC_KEYS, SUITE


class CsvFile(CaseFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._sheet = Sheet(path, self.lines, KEYS, NUMERIC_KEYS)

    def rows(self) -> Iterator[CaseRow]:
        for record, start, end in self._sheet.records():
            yield CaseRow(self._upgraded(record, start), start, end)

    def replace(self, row: CaseRow, record: Record | None) -> None:
        old = next(cells for cells, start, _ in self._sheet.cells() if start == row.start)
        self._write(row.start, row.end, [] if record is None else [record], old)

    def insert(self, records: Sequence[Record]) -> None:
        self._write(len(self.lines), len(self.lines), records, [])

    def _write(self, start: int, end: int, records: Sequence[Record], old: list[str]) -> None:
        """Put `records` in place of those lines, with a new column for each key that has none."""
        sheet = self._sheet
        records = [{**record, "version": SUITE.version} for record in records]
        added = list(dict.fromkeys(key for record in records for key in record if key not in sheet.columns))
        columns = [*sheet.columns, *added]
        # A record cannot hold the cells under no heading, or under one that repeats, so these stay.
        staying = {n: cell for n, cell in enumerate(old[: len(columns)]) if _is_unnamed(columns[n], columns)}
        new = [
            [staying.get(n, _cell(record.get(key))) for n, key in enumerate(columns)] for record in records
        ]
        if not added:
            self._save(self._spliced(start, end, self._text(new)))
            return
        kept = [([*cells, *[""] * len(columns)][: len(columns)], first) for cells, first, _ in sheet.cells()]
        above = [cells for cells, first in kept if first < start]
        below = [cells for cells, first in kept if first >= end]
        table = self._text([[*sheet.header, *map(_cell, added)], *above, *new, *below])
        self._save(self._spliced(sheet.top, len(self.lines), table))

    def _text(self, rows: Iterable[list[str]]) -> str:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=self._sheet.delimiter, lineterminator=self.newline).writerows(rows)
        return buffer.getvalue()


def _is_unnamed(heading: str, columns: Sequence[str]) -> bool:
    return not heading or columns.count(heading) > 1


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list) and all(
        isinstance(part, str) and not set(part) & set("|[{") for part in value
    ):
        value = " | ".join(value)
    text = value.replace("\r", "\n") if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return inert_cell(text)
