"""What a scene's tables hold, and the cells that a column and a row name."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import distance, in_reading_order, in_rows, shared_width
from screenlore.core.tables import Grid, Table
from screenlore.query.elements import CONTAINERS, FIELDS, TOGGLES, Element, Scene, has_state
from screenlore.query.labels import Fit, Hit, find_label

_ADDRESS = re.compile(r"(?:the )?cell ([a-z]{1,3})([1-9]\d{0,6})", re.IGNORECASE)
_BROKEN_AT_HYPHEN = re.compile(r"(?<=\w)-\n")
_LETTERS = re.compile(r"[A-Z]{1,3}")


@dataclass(eq=False)
class Cell:
    """`words` are its text, and `elements` all that stands in it."""

    box: Box
    words: list[Span] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)

    @property
    def text(self) -> str:
        lines = (" ".join(word.text for word in line) for line in in_rows(self.words, lambda word: word.box))
        return _BROKEN_AT_HYPHEN.sub("-", "\n".join(lines)).replace("\n", " ")

    @property
    def value(self) -> str:
        """Its text, or else what its checkbox or picture stands for."""
        for each in () if self.text else self.elements:
            if each.kind in TOGGLES and (is_checked := has_state(each, "checked")) is not None:
                return "checked" if is_checked else "unchecked"
            if each.name and each.kind not in TOGGLES | FIELDS:
                return each.name
        return self.text

    def as_hit(self) -> Hit:
        """What to act on: the cell's only element, or else the cell."""
        if len(self.elements) == 1 and (
            self.elements[0].kind != "text" or self.elements[0].text == self.text
        ):
            [element] = self.elements
        else:
            element = Element("text", self.box, Span(self.text, self.box))
        return Hit(element, Fit.EXACT, element.label or Span(element.title, element.box))


@dataclass(frozen=True)
class SeenTable:
    """A table as far as it is in view. `addresses` are a spreadsheet's cells, by column and row from 1."""

    box: Box
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    addresses: dict[tuple[int, int], Cell] = field(default_factory=dict)

    def text(self) -> Table:
        rows = [[cell.value for cell in row] for row in self.rows]
        return without_blanks([cell.text for cell in self.header], rows, self.rows)


def without_blanks(titles: list[str], rows: list[list[str]], cells: Sequence[Sequence[Cell]]) -> Table:
    """Less empty rows, and columns with no title and no text, such as one of boxes for choosing rows."""
    width = len(titles) or max(map(len, rows), default=0)
    kept = [at for at in range(width) if (titles and titles[at]) or any(row[at].text for row in cells)]
    rows = [[row[at] for at in kept] for row in rows]
    return Table([titles[at] for at in kept if titles], [row for row in rows if any(row)])


def address_of(column: int, row: int) -> str:
    letters = ""
    while column:
        column, last = divmod(column - 1, 26)
        letters = chr(ord("A") + last) + letters
    return f"cell {letters}{row}"


def tables_of(scene: Scene) -> list[SeenTable]:
    return [_table(grid, cells_of(grid, scene.elements)) for grid in scene.grids()]


def cells_of(grid: Grid, elements: Sequence[Element]) -> list[list[Cell]]:
    cells = [[Cell(Box(x1, y1, x2, y2)) for x1, x2 in grid.columns] for y1, y2 in grid.rows]
    lefts, tops = ([start for start, _ in extents[1:]] for extents in (grid.columns, grid.rows))

    def cell_at(box: Box) -> Cell | None:
        x, y = box.center
        return cells[bisect(tops, y)][bisect(lefts, x)] if grid.box.contains(box.center) else None

    fields = [each.box for each in elements if _states_value(each)]
    for element in elements:
        if element.kind in CONTAINERS or not (own := cell_at(element.text_box)) or element.is_speck:
            continue
        is_in_field = element.kind not in FIELDS and any(
            box.contains(element.text_box.center) for box in fields
        )
        is_rule = element.text in "-–—" and min(abs(element.text_box.center.y - y) for y in own.box[1::2]) < 3
        if is_in_field or (element.text and is_rule):
            continue
        own.elements.append(element)
        overflowing = None
        for word in _words_of(element):
            cell = overflowing or cell_at(
                word.box._replace(x2=min(word.box.x1 + word.box.height, word.box.x2))
                if word.score
                else word.box
            )
            if not cell:
                continue
            cell.words.append(word)
            # Text that is too long for its cell runs on over an empty neighbour.
            overflowing = (
                cell if word.score and word.box.x2 > cell.box.x2 + word.box.height / 2 else overflowing
            )
    return cells


def _states_value(element: Element) -> bool:
    """From pixels, a stripe may pass for a field that holds a whole row."""
    return element.kind in FIELDS and element.source == "tree"


def _words_of(element: Element) -> Sequence[Span]:
    if _states_value(element):
        return [Span(element.value, element.box)] if element.value else []
    if not element.label:
        return []
    if element.is_cut:
        return [Span(element.name, element.text_box)]
    return element.label.words or (element.label,)


def _table(grid: Grid, cells: list[list[Cell]]) -> SeenTable:
    addresses, has_header = {}, grid.has_header
    while len(cells[0]) > 2 and not any(row[0].elements for row in cells):
        cells = [row[1:] for row in cells]
    first_column = _first_of([_column_number(cell.text) for cell in cells[0][1:]])
    first_row = _first_of([int(row[0].text) if row[0].text.isdecimal() else 0 for row in cells[1:]])
    if first_column and first_row:  # a spreadsheet, whose letters and numbers are no part of the table
        cells, has_header = [row[1:] for row in cells[1:]], None
        addresses = {
            (x, y): cell for y, row in enumerate(cells, first_row) for x, cell in enumerate(row, first_column)
        }
    elif len(cells[0]) > 2 and not cells[0][0].text and first_row:  # it only numbers the rows
        cells = [row[1:] for row in cells]
    if has_header is None:
        first, *rest = ([cell.text for cell in row] for row in cells[:8])
        has_header = _is_header(first, rest) or bool(
            addresses and first_row == 1 and not any(map(_is_figure, first))
        )
    return SeenTable(grid.box, cells[0] if has_header else (), cells[has_header:], addresses)


def _is_header(first: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """A first row in the same type is a header if it has words over the figures, or is alone in capitals."""
    columns = ([row[at] for row in rest if row[at]] for at in range(len(first)))
    figures = [
        title
        for title, cells in zip(first, columns, strict=True)
        if 2 * sum(map(_is_figure, cells)) > len(cells)
    ]
    is_capitals = "".join(first).isupper() and not "".join(map("".join, rest)).isupper()
    return (any(figures) or is_capitals) and not any(map(_is_figure, figures))


def _is_figure(text: str) -> bool:
    return 2 * sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))


def _first_of(numbers: Sequence[int]) -> int:
    """The first number, if most count up by ones, and else 0. A lone character is easily misread."""
    starts = Counter(number - place for place, number in enumerate(numbers) if number)
    start, votes = next(iter(starts.most_common(1)), (0, 0))
    return start if start > 0 and votes >= max(2, 0.6 * len(numbers)) else 0


def _column_number(letters: str) -> int:
    places = enumerate(reversed(letters.upper())) if _LETTERS.fullmatch(letters.upper()) else ()
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in places)


def cell_at_address(query: str, scene: Scene) -> Cell | None:
    """The cell that a query such as "cell D5" names, if a spreadsheet shows it."""
    if not (found := _ADDRESS.fullmatch(query.strip())):
        return None
    address = _column_number(found[1]), int(found[2])
    return next((table.addresses[address] for table in tables_of(scene) if address in table.addresses), None)


def cells_in_rows(column: str, anchors: Sequence[Hit], scene: Scene) -> Iterator[Cell]:
    """The cell of the column with the whole title `column`, in the row of each anchor."""
    for table in tables_of(scene):
        titles = [Element("text", cell.box, _as_span(cell)) for cell in table.header if cell.words]
        named = {hit.element.box for hit in find_label(column, titles) if hit.fit >= Fit.CUT}
        for row in table.rows if named else ():
            if any(Box.around(cell.box for cell in row).contains(anchor.box.center) for anchor in anchors):
                yield from (cell for title, cell in zip(table.header, row, strict=True) if title.box in named)


def _as_span(cell: Cell) -> Span:
    words = tuple(in_reading_order(cell.words, lambda word: word.box))
    return replace(words[0], text=cell.text, box=cell.box, words=words)


def chosen_table(tables: Sequence[SeenTable], named: Sequence[Box] | None) -> SeenTable | None:
    """The one that holds, or stands just under, one of the `named` boxes. With no names, the largest."""
    if named is None:
        return max(
            tables, key=lambda table: sum(bool(c.words) for row in table.rows for c in row), default=None
        )
    near = [
        (distance(box, table.box), index)
        for box in named
        for index, table in enumerate(tables)
        if shared_width(box.grown(2 * box.height), table.box) > 0 and box.y1 < table.box.y2
        if distance(box, table.box) < 12 * box.height
    ]
    return tables[min(near)[1]] if near else None
