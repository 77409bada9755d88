"""The value that a label stands for: its field's, the rest of its line, or the text beside or under it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from screenlore.core.answers import Span
from screenlore.core.errors import TargetAbsent, TargetAmbiguous
from screenlore.core.geometry import Box
from screenlore.core.layout import level, shared_height, shared_width
from screenlore.query.elements import FIELDS, PRESSABLE, TOGGLES, Element, Scene
from screenlore.query.engine import Search
from screenlore.query.labels import Fit, find_label
from screenlore.query.parse import PART
from screenlore.query.phrases import phrase, tidy
from screenlore.query.tables import Cell
from screenlore.query.text import nearest_text
from screenlore.query.vocabulary import COMMANDS

_INPUTS = FIELDS | {"slider"}
_LABELLED = re.compile(r"[^\d:：]+[:：](?!\S)|[^\d:：]+：")
_LABEL_PUNCTUATION = " :：=#*"
# In heights of the label: how far under it a figure may stand, how far a word, and the next row.
_REACH_OF_FIGURE, _REACH_OF_WORD, _REACH_OF_ROW = 2.5, 1.3, 4.0
_CLOSE_BELOW = 0.6
_EVEN = 0.1  # lines whose spacing differs by a smaller share are evenly spaced


class _NoValue(Exception):
    """Its message ends a sentence about the label, and says why there is no value."""


def labelled_value(scene: Scene, label: str) -> Span:
    """An empty field gives empty text. Where the value cannot be told, it raises a StepFailed."""
    if cells := Search(scene.shown(), exact=True).cells(label):
        return _cell_value(label, cells)
    is_part, wanted = (
        label.startswith(PART),
        tidy(label.removeprefix(PART)).strip(_LABEL_PUNCTUATION) or label,
    )
    shown = map(_less_struck_text, scene.shown().elements)
    elements = [each for each in shown if each.label or each.kind in _INPUTS | TOGGLES]
    # From pixels, a framed row with a label at one end and its value at the other looks like a field.
    framed = [each for each in elements if each.kind in _INPUTS and each.label]
    rows = {
        a.box
        for a, b in pairwise(sorted(framed, key=lambda each: each.box))
        if a.box == b.box and level(a.text_box, b.text_box)
    }
    elements = [
        replace(each, kind="text", box=each.text_box)
        if each.box in rows and each.source == "pixels"
        else each
        for each in elements
    ]
    values, reasons = [], []
    for element, rest in _places(wanted, elements, is_part):
        try:
            value = _less_commands(rest, element) if rest else _Layout(scene, elements, element).value()
            values.append((element.covered, value))
        except _NoValue as reason:
            reasons.append(f'"{label}" {reason}')
    if not values:
        nearest = ", ".join(repr(span.text) for span in nearest_text(scene.spans, wanted))
        absent = f'Could not find the label "{label}".' + (f"\nNearest: {nearest}." if nearest else "")
        raise TargetAbsent(reasons[0] if reasons else absent)
    best = [value for is_covered, value in values if is_covered == min(covered for covered, _ in values)]
    if len(texts := list(dict.fromkeys(value.text for value in best))) > 1:
        listed = ", ".join(map(repr, texts[:5]))
        raise TargetAmbiguous(f'"{label}" labels several values: {listed}.\nNarrow the step with within.')
    return best[0]


def _cell_value(label: str, cells: Sequence[Cell]) -> Span:
    if len(cells) > 1:
        listed = ", ".join(repr(cell.value) for cell in cells[:5])
        raise TargetAmbiguous(
            f'"{label}" names several cells: {listed}.\nName the row by another of its cells.'
        )
    return Span(cells[0].value, cells[0].box)


def _less_struck_text(element: Element) -> Element:
    """An old price is no part of the value."""
    words = element.label.words or (element.label,) if element.label else ()
    kept = tuple(word for word in words if word.void != "struck out")
    if len(kept) == len(words):
        return element
    text = " ".join(word.text for word in kept)
    label = Span(text, Box.around(word.box for word in kept), words=kept) if kept else None
    return replace(element, label=label, name="")


def _places(label: str, elements: Sequence[Element], is_part: bool) -> list[tuple[Element, Span | None]]:
    """Each element that bears the label, with its value where that is the rest of its own text."""
    hits = find_label(label, elements)
    whole = [hit.element for hit in hits if hit.fit >= Fit.ALIKE and hit.element.kind not in TOGGLES]
    # From pixels a field's text is what it holds, and no label.
    whole = [each for each in whole if each.kind not in _INPUTS or each.source == "tree"]
    if any(each.kind in _INPUTS for each in whole):  # the app has said which field its text labels
        whole = [each for each in whole if each.kind in _INPUTS]
    places: list[tuple[Element, Span | None]] = [(each, None) for each in whole]
    places += [(each, rest) for each in elements for rest in _rests(label, each, is_part)]
    if is_part and not places:
        return [(hit.element, None) for hit in hits if hit.fit == Fit.PART]
    return places


def _rests(label: str, element: Element, is_part: bool) -> Iterator[Span]:
    """What follows the label in "Total: 12" or "Total 12". In "Total due", the rest is more label."""
    if not element.label or element.is_cut:
        return
    line, passage = element.label, element.passage
    for start, end in phrase(label).places(passage.text, passage.look_alikes):
        # The value is cut from the text as it was, in which "m²" is not yet "m2".
        cut = bisect_left(range(len(line.text)), end, key=lambda length: len(tidy(line.text[:length])))
        after, rest = line.text[cut:].lstrip(), line.text[cut:].lstrip(_LABEL_PUNCTUATION)
        is_value = after.startswith((":", "：", "=", "#")) or (
            rest[:1] not in "(" and not rest[0].isalpha() and not re.search(r":( |$)", rest)
        )
        opens_clause = not passage.clause_around(start, end)[0] or not label.isascii()
        if rest.strip(" .…") and (is_part or (is_value and opens_clause)):
            yield Span(rest, line.box._replace(x1=passage.part(start, end).box.x2))


def _is_command(element: Element) -> bool:
    """A link may be a value, as a person's name is. One such as "Edit" or "Add a coupon" is not."""
    return element.kind == "link" and element.text.casefold().strip("+. ").partition(" ")[0] in COMMANDS


def _less_commands(value: Span, line: Element) -> Span:
    for link in filter(_is_command, reversed(line.links)):
        value = replace(value, text=value.text.removesuffix(link.text).rstrip())
        if not value.text:
            raise _NoValue(f'has only the link "{link.text}" beside it.')
    return value


class _Cell(NamedTuple):
    element: Element
    box: Box

    @property
    def text(self) -> str:
        return self.element.text

    @property
    def is_input(self) -> bool:
        return self.element.kind in _INPUTS

    @property
    def is_figure(self) -> bool:
        return 2 * sum(map(str.isdigit, self.text)) > sum(map(str.isalpha, self.text))


def _pitch(one: _Cell, other: _Cell) -> float:
    """From the top of one line to the top of the other, which the tails of letters do not change."""
    return abs(one.box.y1 - other.box.y1)


class _Layout:
    """What stands around a label. A neighbour is its value only if it is no label or heading itself."""

    def __init__(self, scene: Scene, elements: Sequence[Element], label: Element) -> None:
        self._same_style = scene.same_style
        self._label = _Cell(label, label.text_box)
        inputs = [each.box for each in elements if each.kind in _INPUTS]
        self._cells = [
            _Cell(each, each.box if each.kind in _INPUTS else each.text_box)
            for each in elements
            if (each.covered == label.covered and not each.text_box.overlaps(label.text_box))
            or each.kind in _INPUTS
            if each.kind in _INPUTS or not any(box.contains(each.text_box.center) for box in inputs)
        ]
        self._texts = [each for each in elements if each.kind == "text"]

    def value(self) -> Span:
        label = self._label
        if label.is_input:
            return self._content(label)
        right, below = self._right_of(label) or self._second_of_two_lines(), self._under(label)
        if right and self._heads_columns(right, below):
            if below and self._goes_on(below):
                raise _NoValue(
                    'heads a column. Read one row with within, or name its cell with "… in the row of …".'
                )
            if below and below is self._under(right):
                raise _NoValue("heads a column whose cell cannot be told from the next.")
            if below and self._is_row_of_values(below):
                return self._content(below)
            right = None
        elif below and right and below.is_input and not right.is_input and self._is_label(right):
            right = None
        if right and self._is_value_beside(right):
            lines = [self._content(line) for line in self._lines_of(right)]
            return Span(" ".join(line.text for line in lines), Box.around(line.box for line in lines))
        if below and self._is_value_under(below):
            return self._content(below)
        raise _NoValue("has no value after or below it.")

    def _content(self, cell: _Cell) -> Span:
        element = cell.element
        if element.source == "pixels" and len(element.text) == 1 and not element.text.isalnum():
            raise _NoValue("has only a sign beside it, which may be an icon.")
        if _is_command(element):
            raise _NoValue(f'has only the link "{element.text}" beside it.')
        if not cell.is_input:
            if element.is_cut and not element.name:
                raise _NoValue("has a value that is cut short.")
            text = element.name if element.is_cut else element.label.text if element.label else ""
            return _less_commands(Span(text, cell.box), element)
        if element.value is None or "password" in element.states:
            raise _NoValue("labels a field whose value cannot be read.")
        if (
            not element.value and element.kind == "select"
        ):  # a kit shows the choice beside an empty input, and a hint in pale text
            shown = [
                each.text
                for each in self._texts
                if each.source == "tree"
                and cell.box.contains(each.text_box.center)
                and "disabled" not in each.unknown
            ]
            return Span(" ".join(shown), cell.box)
        return Span(element.value, cell.box)

    def _lines_of(self, cell: _Cell) -> list[_Cell]:
        """It and the other lines of the same value, from the top."""
        lines = [cell]
        for sign in (1, -1):
            last = cell
            while (line := self._under(last, sign)) and self._wraps(last, line, sign):
                lines.append(last := line)
        return sorted(lines, key=lambda line: line.box.y1)

    def _second_of_two_lines(self) -> _Cell | None:
        """A label at the middle of two lines is level with neither."""
        label = self._label.box
        row = (each for each in self._cells if each.box.x1 >= label.x2 and label.y1 < each.box.y1 < label.y2)
        line = min(row, key=lambda each: each.box.x1, default=None)
        return line if line and len(self._lines_of(line)) > 1 else None

    def _wraps(self, last: _Cell, line: _Cell, sign: int) -> bool:
        """Whether `line` is more of the same value. A tree's texts are whole already."""
        label = self._label.box
        is_text = all(each.element.source == "pixels" and not each.is_input for each in (last, line))
        if not is_text or self._has_label(line) or not self._are_alike(last, line):
            return False
        if shared_height(line.box, label) > 0:
            return True
        if last.is_figure or -shared_height(last.box, line.box) > _REACH_OF_WORD * label.height:
            return False
        beyond = self._under(line, sign)
        if not beyond:
            return True
        ratio = _pitch(last, line) / max(_pitch(line, beyond), 1)
        if abs(ratio - 1) < _EVEN and self._has_label(beyond):
            raise _NoValue(f'may or may not have "{line.text}" in its value. Read it with within.')
        return ratio < 1 + _EVEN

    def _has_label(self, line: _Cell) -> bool:
        """Whether another label of the same column stands beside it."""
        return any(
            shared_height(each.box, line.box) > 0 and shared_width(each.box, self._label.box) > 0
            for each in self._cells
        )

    def _heads_columns(self, right: _Cell, below: _Cell | None) -> bool:
        """Whether the label and the text on its right are two headers, with their values under them."""
        label = self._label
        if (
            _LABELLED.match(label.text)
            or right.is_figure
            or right.is_input
            or not self._are_alike(label, right)
        ):
            return False
        if label.element.kind == right.element.kind == "heading":
            return True
        if not (diagonal := self._under(right)):
            return False
        if diagonal is below:  # the cells of a tight table pass for one line
            row = (
                each for each in self._cells if level(each.box, label.box) and self._are_alike(label, each)
            )
            return sum(self._under(each) is below for each in row) >= 2
        if not (below and shared_height(below.box, diagonal.box) > 0):  # a value that wraps starts higher
            return True  # the next header has a value, and this one has none
        third = self._right_of(right)
        has_third = (
            third and not third.is_figure and third.element.kind not in PRESSABLE and self._under(third)
        )
        return below.is_figure or below.is_input or not self._are_alike(label, below) or bool(has_third)

    def _is_row_of_values(self, below: _Cell) -> bool:
        """Whether two more headers each have a text under them, which may then be set just as they are."""
        others = (self._under(each) for each in self._cells if level(each.box, self._label.box))
        values = [each for each in others if each and each is not below and level(each.box, below.box)]
        return len(values) >= 2 and not self._is_label(below)

    def _is_value_beside(self, right: _Cell) -> bool:
        if right.is_input:
            return True
        if self._is_label(right):
            return False
        # Where the rows around it have a value nearer than this, the label's own place is empty.
        for row in filter(None, (self._under(self._label), self._under(self._label, -1))):
            first = self._right_of(row)
            second = first and self._right_of(first)
            if (
                first
                and second
                and first.box.x2 < right.box.x1
                and abs(second.box.x1 - right.box.x1) < row.box.height
            ):
                return False
        return True

    def _is_value_under(self, below: _Cell) -> bool:
        label = self._label
        gap = (below.box.y1 - label.box.y2) / label.box.height
        if gap > _REACH_OF_FIGURE or (not below.is_input and self._is_label(below)):
            return False
        if below.is_input or below.is_figure:
            return True
        if _LABELLED.match(label.text):  # it may still be waiting for its value, over the next paragraph
            return gap < _CLOSE_BELOW or (gap < _REACH_OF_WORD and not self._are_alike(label, below))
        is_header = label.element.kind == "heading" != below.element.kind
        return (is_header or gap < _REACH_OF_WORD) and not self._are_alike(label, below)

    def _is_label(self, cell: _Cell) -> bool:
        # From pixels, a small field that a number fills looks like a button.
        is_button = cell.element.kind == "button" and not (cell.is_figure and cell.element.source == "pixels")
        if _LABELLED.match(cell.text) or is_button or cell.element.kind in TOGGLES:
            return True
        if (
            (own := self._right_of(cell))
            and own.element.kind == "text"
            and not cell.is_figure
            and self._are_alike(self._label, cell)
            and not self._are_alike(cell, own)
        ):
            # It has the label's style and a value of its own, so it is another label.
            return True
        if (beside := self._right_of(cell)) and beside.element.kind in TOGGLES and not cell.is_figure:
            return beside.element.name in ("", cell.text) and not level(cell.box, self._label.box)
        inputs = (each for each in (self._right_of(cell), self._under(cell)) if each and each.is_input)
        return not cell.is_figure and any(
            each.element.name == cell.text
            or (
                not each.element.name
                and self._are_alike(self._label, cell)
                and abs(each.box.x1 - cell.box.x1) < cell.box.height
            )
            for each in inputs
        )

    def _goes_on(self, value: _Cell) -> bool:
        """Whether another value stands under it, and not the next label or a button."""
        cell = self._under(value)
        if not cell or cell.element.kind in PRESSABLE - {"link"} or value.is_input:
            return False
        return cell.is_figure or (self._are_alike(value, cell) and not self._are_alike(self._label, cell))

    def _are_alike(self, first: _Cell, second: _Cell) -> bool:
        is_heading = [cell.element.kind == "heading" for cell in (first, second)]
        if first.element.source == second.element.source == "tree" and any(is_heading):
            return all(is_heading)
        return self._same_style(first.box, second.box)

    def _right_of(self, cell: _Cell) -> _Cell | None:
        row = (each for each in self._cells if level(each.box, cell.box) and each.box.x1 >= cell.box.x2 - 2)
        return min(row, key=lambda each: each.box.x1, default=None)

    def _under(self, cell: _Cell, sign: int = 1) -> _Cell | None:
        """With a `sign` of -1, the one over it. A table's cell counts by its own width, not its text's."""
        box, reach = cell.box, _REACH_OF_ROW * self._label.box.height
        column = (
            each
            for each in self._cells
            if sign * (each.box.center.y - box.center.y) > 0 and not level(each.box, box)
            if max(each.box.y1 - box.y2, box.y1 - each.box.y2) <= reach
            if shared_width(each.element.box, cell.element.box) > 0 or shared_width(each.box, box) > 0
        )
        return min(column, key=lambda each: (round(sign * each.box.center.y / 4), each.box.x1), default=None)
