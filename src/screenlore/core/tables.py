"""A table's place on a screen, and its text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from screenlore.core.files import Record
from screenlore.core.geometry import Box
from screenlore.core.spreadsheets import inert_cell

Extent: TypeAlias = tuple[float, float]
_NUMBER = re.compile(r"[-+][$€£¥]?[\d.,]*%?")  # a spreadsheet runs none of these


@dataclass(frozen=True)
class Grid:
    """The extent of each column and each row. `has_header` is None where only the text can tell."""

    columns: Sequence[Extent]
    rows: Sequence[Extent]
    has_header: bool | None

    @property
    def box(self) -> Box:
        return Box(self.columns[0][0], self.rows[0][0], self.columns[-1][1], self.rows[-1][1])


@dataclass(frozen=True)
class Table:
    """`columns` is empty if the table has no header. A table with no rows is false."""

    columns: list[str]
    rows: list[list[str]]

    def __bool__(self) -> bool:
        return bool(self.rows)

    def records(self) -> list[dict[str, str]]:
        """Each row, by the names of its columns."""
        return [dict(zip(self.columns, row, strict=False)) for row in self.rows]

    def to_json(self) -> Record:
        return {"columns": self.columns, "rows": self.rows}

    def to_csv(self) -> str:
        """A cell that a spreadsheet would run as a formula gets an apostrophe before it."""
        text = io.StringIO()
        rows = filter(None, [self.columns, *self.rows])
        cells = ([cell if _NUMBER.fullmatch(cell) else inert_cell(cell) for cell in row] for row in rows)
        csv.writer(text, lineterminator="\n").writerows(cells)
        return text.getvalue()
