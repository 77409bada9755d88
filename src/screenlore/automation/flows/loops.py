"""The variables of each round of a `for_each`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TypeAlias

from screenlore.core.errors import InputError
from screenlore.core.files import read_lines
from screenlore.core.spreadsheets import Sheet
from screenlore.query.amounts import amounts_in

_Row: TypeAlias = Mapping[str, str]
_TOTAL = re.compile(r"total|^sum(me|a)?\b", re.IGNORECASE)


def variable_for(column: str) -> str:
    """`Unit price` becomes `unit_price`."""
    return re.sub(r"\W+", "_", column.strip().lower()).strip("_")


def as_variables(row: Mapping[str, str]) -> dict[str, str]:
    """Each cell, under its column's name in small letters, and as it is written."""
    values = {variable_for(column): cell for column, cell in row.items()}
    return values | {re.sub(r"\W+", "_", column.strip()).strip("_"): cell for column, cell in row.items()}


def csv_rounds(path: Path, used: Iterable[str]) -> list[dict[str, str]]:
    """`used` are the variables of the loop's steps, by which the header is told from a title above it."""
    lines = read_lines(path, "CSV file")
    names = {name.lower() for name in used}
    columns = {variable_for(cell) for line in lines[:50] for cell in re.split(r"[,;\t|]", line[:10_000])}
    if not (known := sorted(names & columns)):
        first = next((line.strip()[:80] for line in lines if line.strip()), "")
        raise InputError(
            f"No column of {path} is used by the loop's steps. "
            + (f"Its first row is: {first}" if first else "It is empty.")
        )
    sheet = Sheet(path, lines, known, key_of=variable_for)
    blank = dict.fromkeys(filter(None, sheet.columns), "")
    titles = dict(zip(sheet.columns, sheet.header, strict=True))
    records = list(sheet.records())
    rows = [{titles[key]: cell for key, cell in (blank | record).items()} for record, _, _ in records]
    if not rows:
        raise InputError(f"{path} has no rows under its header. Add one.")
    for index, what, looks_so in ((0, "units", _gives_units), (-1, "totals", _gives_totals)):
        others = [row for row in rows if row is not rows[index]]
        if len(others) >= 2 and looks_so(rows[index], others):
            raise InputError(
                f"{path}, line {records[index][1] + 1}: this row seems to hold {what}, and no data.\n"
                "Delete it. If it is data, move it between two other rows."
            )
    return list(map(as_variables, rows))


def _gives_units(row: _Row, others: Sequence[_Row]) -> bool:
    has_unit = any(row[column] for column in _amounts(others))
    return has_unit and _has_gap(row, others) and not re.search(r"\d", "".join(row.values()))


def _gives_totals(row: _Row, others: Sequence[_Row]) -> bool:
    """A sum alone may be chance, as in 1, 2, 3."""
    is_marked = _has_gap(row, others) or any(map(_TOTAL.search, row.values()))
    return is_marked and any(
        sum(map(pick, amounts)) in set().union(*amounts_in(row[column])) - {0}
        for column, amounts in _amounts(others).items()
        for pick in (min, max)  # 1.200 may be either of two numbers
    )


def _has_gap(row: _Row, others: Sequence[_Row]) -> bool:
    return any(not cell and all(other[column] for other in others) for column, cell in row.items())


def _amounts(rows: Sequence[_Row]) -> dict[str, list[set[Decimal]]]:
    """The columns that have one number in each row, with what each number may be worth."""
    found = {column: [amounts_in(row[column]) for row in rows] for column in rows[0]}
    return {
        column: [set(cell[0]) for cell in cells]
        for column, cells in found.items()
        if all(len(cell) == 1 and cell[0] for cell in cells)
    }
