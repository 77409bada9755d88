"""Reading CSV as spreadsheets save it, and escaping cells that they would run as formulas."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from screenlore.core.errors import InputError

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 50
_FENCE = re.compile(r"```\w*")  # around a table that was copied from a chat
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# No coordinate reaches 100,000, so 120.125 can only be a decimal.
_GROUPED_BY_POINT = re.compile(r"(?<![\d.])[1-9]\d?\.\d{3}(?![\d.])")
_GROUPED_BY_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def split_numbers(text: str) -> list[str]:
    """Where spaces or semicolons separate the numbers, a comma between digits is a decimal sign."""
    inner = text.strip("()[] \t")
    return re.split(r"\s*;\s*|,?\s+" if re.search(r"[;\s]", inner) else ",", inner)


def parse_decimal(text: str, column: str) -> float:
    """Parse a number with a decimal point or comma. Raises ValueError if `text` is no number."""
    if _GROUPED_BY_COMMA.fullmatch(text):
        raise InputError(thousand_or_decimal(text, column))
    return float(text.replace(",", "."))


def thousand_or_decimal(number: str, column: str) -> str:
    whole = number.replace(".", "").replace(",", "")
    remedy = f"Write {whole} for the thousand, or {number.replace(',', '.')}0 for the decimal."
    return f"{number!r} in {column} could be a thousand or a decimal. {remedy}"


def inert_cell(text: str) -> str:
    """A spreadsheet runs a cell such as "=1+1", unless an apostrophe comes first."""
    return f"'{text}" if _FORMULA.match(text) else text


def _plain_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


class Sheet:
    """`lines` keep their ends. The header is the row that names most of `known`, in any case and spacing.

    Whatever stands above it is a title. `top` is its index, and `columns` are its cells as keys.
    `numeric` are the columns that hold numbers.
    """

    def __init__(
        self,
        path: Path,
        lines: Sequence[str],
        known: Collection[str],
        numeric: Collection[str] = (),
        key_of: Callable[[str], str] = lambda heading: re.sub(r"[\s-]+", "_", heading.lower()),
    ) -> None:
        self._key_of = key_of
        self._path, self._lines, self._known, self._numeric = path, lines, known, numeric
        candidates = [
            (index, delimiter, next(csv.reader([line[:10_000].rstrip()], delimiter=delimiter)))
            for index, line in enumerate(lines[:_MAX_TITLE_LINES])
            for delimiter in _DELIMITERS
        ]
        self.top, self.delimiter, self.header = max(
            candidates, key=lambda found: len(set(known) & set(self._keys(found[2]))), default=(0, ",", [])
        )
        self.columns = self._keys(self.header)
        if any(map(str.strip, lines)) and not set(known) & set(self.columns):
            raise self._error(
                0, f"no row names the columns. Begin with one such as: {','.join(list(known)[:5])}"
            )
        if twice := next((key for key in known if self.columns.count(key) > 1), None):
            raise self._error(self.top, f"two columns are called {twice}. Remove one.")

    def cells(self) -> Iterator[tuple[list[str], int, int]]:
        """Each row under the header, with the `start` and `end` of its slice of the lines."""
        first = start = self.top + 1
        reader = csv.reader(self._lines[first:], delimiter=self.delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield cells, start, first + reader.line_num
                start = first + reader.line_num
        except csv.Error as error:
            raise self._error(start, f"{error}. Check the quotes in this row.") from None

    def records(self) -> Iterator[tuple[dict[str, str], int, int]]:
        """As `cells`, by column, without empty cells, empty rows, code fences or repeats of the header."""
        for cells, start, end in self.cells():
            if any(cell.strip() for cell in cells[len(self.columns) :]):
                remedy = f"Quote any that holds {self.delimiter!r}."
                raise self._error(start, f"this row has more cells than the header. {remedy}")
            stated = zip(self.columns, map(str.strip, cells), strict=False)
            record = {key: _plain_cell(cell) for key, cell in stated if key and cell}
            if record and cells != self.header and not _FENCE.fullmatch("".join(cells).strip()):
                self._refuse_grouping(record, start)
                yield record, start, end

    def _refuse_grouping(self, record: dict[str, str], index: int) -> None:
        """If the delimiter is no comma, 1.200 may mean 1200, so a number of that form is refused."""
        for column in self._numeric if self.delimiter != "," else ():
            if grouped := _GROUPED_BY_POINT.search(record.get(column, "")):
                raise self._error(index, thousand_or_decimal(grouped[0], column))

    def _keys(self, headings: list[str]) -> list[str]:
        plain = [heading.strip().strip('"') for heading in headings]
        keys = list(map(self._key_of, plain))
        return [key if key in self._known else heading for key, heading in zip(keys, plain, strict=True)]

    def _error(self, index: int, message: str) -> InputError:
        return InputError(f"{self._path}, line {index + 1}: {message}")
