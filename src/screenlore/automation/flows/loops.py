"""The variables of each round of a `for_each`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import read_lines
from screenlore.core.spreadsheets import Sheet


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
    rows = [{titles[key]: cell for key, cell in (blank | record).items()} for record, _, _ in sheet.records()]
    if not rows:
        raise InputError(f"{path} has no rows under its header. Add one.")
    return list(map(as_variables, rows))
