"""Buttons, fields and toggles, told by their shape and by where their text stands in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, holds, level
from screenlore.vision.arrays import above, as_pixels, outlines, runs, spread
from screenlore.vision.code_boxes import code_boxes, contents_of
from screenlore.vision.colours import Colour, middle_colour
from screenlore.vision.edges import edges_of
from screenlore.vision.ink import Ink
from screenlore.vision.ocr import inks_of
from screenlore.vision.shapes import Shape, shapes_of
from screenlore.vision.toggles import Mark, as_toggle

ControlKind: TypeAlias = Literal["button", "field", "select", "checkbox", "radio", "switch"]


@dataclass(frozen=True, eq=False)
class Control:
    kind: ControlKind
    box: Box
    fill: Colour
    contents: tuple[Ink, ...] = ()
    mark: Mark | None = None


def text_height(inks: Sequence[Ink]) -> float:
    """The height of ordinary text on this screen, descenders included, which stands in for its scale."""
    heights = [ink.capital_height for ink in inks if ink.is_line]
    return 1.2 * median_low(heights) if heights else 14.0


def controls_of(picture: Picture) -> list[Control]:
    return picture.derived("controls", lambda: _find_controls(picture))


def _find_controls(picture: Picture) -> list[Control]:
    inks, shapes = inks_of(picture), shapes_of(picture)
    unit = text_height(inks)
    ink_index = HeightIndex(inks, lambda ink: ink.box)
    shape_index = HeightIndex(shapes, lambda shape: shape.box)
    boxes = np.array([shape.box for shape in shapes]).reshape(-1, 4)
    controls: dict[Shape, Control] = {}
    # A row of empty boxes passes for a line of large text, and so is no measure of the text around it.
    corners = {(shape.box.x1, shape.box.y1, shape.box.y2) for shape in shapes}
    text = [ink for ink in inks if (ink.box.x1, ink.box.y1, ink.box.y2) not in corners]
    for_code = set(code_boxes(shapes, ink_index, text_height(text)))
    for shape, is_cell in zip(shapes, _cells(boxes), strict=True):
        box = shape.box
        if shape in for_code:
            controls[shape] = Control("field", box, shape.fill, contents_of(box, ink_index))
            continue
        if is_cell and box.width > 2.6 * box.height:
            continue  # a spreadsheet has thousands
        near = ink_index.beside(box)
        around = [ink.box for ink in near if holds(ink.box, box, slack=2)]
        may_be_switch = 1.45 * box.height <= box.width and box.height >= unit
        halo = 0.7 * box.height if may_be_switch else 3  # a focused knob has one
        if any(outer.width > box.width + halo for outer in around):
            # It is a letter of a word, or a checkbox in a row so tight that it passes for one line.
            is_apart = any(_is_square_word(shape, ink) for ink in near)
            if is_apart and (toggle := as_toggle(picture, shape, unit, has_label=True)):
                controls[shape] = Control(toggle[0], box, shape.fill, mark=toggle[1])
            continue
        contents = _contents(box, near)
        parts = [part for part in shape_index.beside(box) if part in controls and holds(box, part.box)]
        is_lone_letter = any(outer.width < 0.86 * outer.height for outer in around)
        has_label = any(ink.is_line and 0 <= ink.box.x1 - box.x2 <= 1.5 * unit for ink in near)
        if not is_lone_letter and (toggle := as_toggle(picture, shape, unit, has_label=has_label)):
            for part in parts:
                del controls[part]
            controls[shape] = Control(toggle[0], box, shape.fill, contents, mark=toggle[1])
        elif around and shape.fullness > 0.97 and box.width > 2 * box.height >= 2.6 * unit:
            controls[shape] = Control("button", box, shape.fill, contents)  # its text touches its border
        elif around or len(parts) > 2 or any(part.box.width > 1.6 * part.box.height for part in parts):
            continue
        elif not (is_cell or _is_bar(box, picture, unit)) and (kind := _kind(shape, contents, unit)):
            controls[shape] = Control(kind, box, shape.fill, contents)
    return [*controls.values(), *_underlined_fields(picture, ink_index, boxes, unit)]


def _is_square_word(shape: Shape, line: Ink) -> bool:
    """A square with a space after it. Chinese has square letters, but no spaces."""
    box, left = shape.box, line.box.x1
    if shape.fullness < 0.97 or not holds(line.box, box, 2) or abs(box.width - box.height) > 1:
        return False
    others = [(left + start, left + end) for start, end in line.blobs]
    others = [(start, end) for start, end in others if start < box.x1 - 1 or end > box.x2 + 1]
    after = min((start for start, end in others if end > box.x1), default=box.x1)
    return box.width / 2 <= after - box.x2 <= box.width


def _contents(box: Box, inks: Sequence[Ink]) -> tuple[Ink, ...]:
    return tuple(ink for ink in inks if box.contains(ink.box.center))


def _underlined_fields(
    picture: Picture, inks: HeightIndex[Ink], shapes: NDArray[np.float64], unit: float
) -> Iterator[Control]:
    """A line to write on: it is no side of a shape, and carries one piece of text at most, at its start."""
    across, down = edges_of(picture)
    rules = runs(above(down, 10), round(6 * unit), 1)
    for x1, y1, x2, y2 in outlines(as_pixels(cv2.dilate(rules, np.ones((5, 1), np.uint8))))[0].tolist():
        box = Box(x1, y1 + 2 - 2.2 * unit, x2, y1 + 2)
        if box.y1 < 0 or box.width > 70 * unit or y2 - y1 > 6 + 0.15 * unit:
            continue
        is_side = (
            (np.abs(shapes[:, [1, 3]] - box.y2).min(axis=1) <= 5) & (shapes[:, 0] < x2) & (shapes[:, 2] > x1)
        )
        ends = [across[max(y1 - 4, 0) : y2 + 4, max(x - 2, 0) : x + 3] > 20 for x in (x1, x2)]
        if is_side.any() or all(end[:4].any() or end[-4:].any() for end in ends):
            continue
        contents = _contents(box, inks.beside(box))
        lines = [ink for ink in contents if ink.is_line]
        if any(_is_separator(box.y2, line, inks) for line in lines):
            continue
        if len(lines) <= 1 and all(
            -2 <= ink.box.x1 - x1 <= 1.5 * unit and ink.box.x2 < x2 - 2 * unit and ink.box.height < 1.5 * unit
            for ink in lines
        ):
            x, y, _, _ = Box(x2 - 2, box.center.y, x2, box.y2).on_grid(picture.size)
            yield Control("field", box, middle_colour(picture.pixels[y, x]), contents)


def _is_separator(rule: float, line: Ink, inks: HeightIndex[Ink]) -> bool:
    """A field's line is nearest to its own text. That of a menu is as near to the next item."""
    room = rule - line.baseline
    return any(
        abs(other.box.x1 - line.box.x1) <= 2
        and abs(other.capital_height - line.capital_height) <= 1
        and rule < other.box.y1 <= rule + room + 2
        for other in inks.beside(line.box, 2 * room + 2)
    )


def _is_bar(box: Box, picture: Picture, unit: float) -> bool:
    """A header or a status bar runs from side to side of a screen. So does a field, in a close crop of it."""
    return box.width >= picture.size.width - 3 and picture.size.height > 5 * unit


def _cells(boxes: NDArray[np.float64]) -> list[bool]:
    """Whether each shares a border with one like it above or below, and with one at its side."""

    def has_neighbour(start: int, across: int) -> NDArray[np.bool_]:
        """Among those that start and end alike on one axis (0 for x, 1 for y), one touches on the other."""
        order = np.argsort(boxes[:, start])
        low, high = np.searchsorted(boxes[order, start], [boxes[:, start] - 2, boxes[:, start] + 2.5])
        own, steps = spread(high - low)
        a, b = boxes[own], boxes[order[low[own] + steps]]
        gaps = np.minimum(np.abs(b[:, across] - a[:, across + 2]), np.abs(b[:, across + 2] - a[:, across]))
        return np.bincount(own, (np.abs(a - b)[:, start + 2] <= 2) & (gaps <= 3), len(boxes)) > 0

    return list(has_neighbour(0, 1) & has_neighbour(1, 0))


def _kind(shape: Shape, contents: Sequence[Ink], unit: float) -> ControlKind | None:
    box = shape.box
    marks = [ink for ink in contents if ink.box.width > 2 or ink.box.height < unit]  # all but a caret
    if box.height < 1.15 * unit or box.width < 0.6 * box.height:
        return None
    if not marks:
        return "field" if box.width >= 1.3 * box.height and box.height <= 25 * unit else None
    held = Box.around(ink.box for ink in marks)
    tallest = max(unit, *(ink.box.height for ink in marks))
    left, right = held.x1 - box.x1, box.x2 - held.x2
    is_tall_key = box.width <= box.height <= 8 * unit and abs(held.center.y - box.center.y) < unit
    is_one_row = (box.height <= 5.5 * tallest or is_tall_key) and len(marks) <= 4
    if sum(ink.is_line and level(ink.box, marks[0].box) for ink in marks) > 2:
        return None  # a bar of menus or tabs, or a table's row
    last = max(marks, key=lambda ink: ink.box.x2)
    has_end_mark = last.box.width <= 2.2 * tallest and right <= 2 * tallest and box.width > 2 * box.height
    if is_one_row and has_end_mark and _is_arrow(last):
        return "select"
    rest = [ink.box.x2 for ink in marks if ink is not last]
    if is_one_row and has_end_mark and last.box.x1 - max(rest, default=box.x1) > 2.5 * tallest:
        return "field"
    is_centred = abs(left - right) <= max(0.8 * tallest, 0.06 * box.width)
    is_snug = box.height >= 1.15 * held.height
    if is_one_row and is_centred and is_snug and box.width <= 24 * box.height:
        return "button"
    starts_at_corner = min(left, right) <= 3 * tallest and (is_one_row or held.y1 - box.y1 <= 1.8 * tallest)
    is_one_column = is_one_row or all(
        abs(ink.box.x1 - held.x1) < unit or ink.box.width < 1.5 * unit for ink in marks
    )
    if starts_at_corner and is_one_column and box.width >= 1.3 * box.height and box.height <= 25 * unit:
        return "field"
    return None


def _is_arrow(ink: Ink) -> bool:
    """A chevron or a triangle that points down: wide at the top, and only the middle at the bottom."""
    solid = ink.coverage > 100
    height, width = solid.shape
    is_filled = height > 5 and solid[height // 3, width // 2]  # so it is neither a dot nor a V
    if not (height if is_filled else 1.15 * height) <= width <= 2.6 * height or height < 3:
        return False
    top, bottom = (
        np.flatnonzero(rows.any(axis=0)) for rows in (solid[: height // 3 + 1], solid[-(height // 4 + 1) :])
    )
    if not len(top) or not len(bottom):
        return False
    return bool(np.ptp(top) >= 0.7 * width - 1 and bottom[0] >= 0.15 * width and bottom[-1] < 0.85 * width)
