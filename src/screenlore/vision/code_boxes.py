"""The row of small boxes that takes a code, one character in each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from screenlore.core.geometry import Box
from screenlore.core.layout import HeightIndex, holds, in_rows
from screenlore.vision.colours import chroma, difference
from screenlore.vision.ink import Ink
from screenlore.vision.ocr import read_inks
from screenlore.vision.shapes import Shape

_FEWEST, _MOST = 4, 10


def code_boxes(shapes: Sequence[Shape], inks: HeightIndex[Ink], unit: float) -> Iterator[Shape]:
    """Boxes alike and side by side, filled from the left. A keypad has more rows, and pages count upwards."""
    small = [
        shape
        for shape in shapes
        if 1.7 * unit <= shape.box.height <= 7 * unit
        and 0.55 <= shape.box.width / shape.box.height <= 1.7
        and shape.fullness > 0.9
        and chroma(shape.fill) < 40
    ]
    for row in in_rows(small, lambda shape: shape.box):
        runs: list[list[Shape]] = []
        for shape in row:
            if runs and _follows(runs[-1][-1], shape):
                runs[-1].append(shape)
            elif not runs or not runs[-1][-1].box.contains(shape.box.center):
                runs.append([shape])
        for run in runs:
            if _FEWEST <= len(run) <= _MOST and not _is_in_grid(run[0], small) and _holds_a_code(run, inks):
                yield from run


def contents_of(box: Box, inks: HeightIndex[Ink]) -> tuple[Ink, ...]:
    """Not the outlines of empty boxes, which pass for a word of noughts."""
    return tuple(ink for ink in inks.beside(box) if holds(box, ink.box, -2))


def _follows(before: Shape, shape: Shape) -> bool:
    a, b = before.box, shape.box
    is_alike = max(abs(a.width - b.width), abs(a.height - b.height)) <= 0.22 * a.height  # one may have a ring
    return is_alike and difference(before.fill, shape.fill) <= 25 and -2 <= b.x1 - a.x2 <= 1.3 * a.width


def _is_in_grid(shape: Shape, others: Sequence[Shape]) -> bool:
    box = shape.box
    return any(
        abs(other.box.x1 - box.x1) + abs(other.box.x2 - box.x2) <= 4
        and 0.9 * box.height <= abs(other.box.y1 - box.y1) <= 1.6 * box.height
        for other in others
    )


def _holds_a_code(run: Sequence[Shape], inks: HeightIndex[Ink]) -> bool:
    held = [[ink for ink in contents_of(shape.box, inks) if not ink.is_caret] for shape in run]
    filled = [marks[0] for marks in held if marks]
    if any(len(marks) > 1 for marks in held) or not all(held[: len(filled)]):
        return False
    if any(ink.box.width > 1.2 * ink.box.height for ink in filled):
        return False
    if len(filled) < len(run):
        return True
    said = "".join(text.span.text for text in read_inks(filled))
    return len(said) == len(run) and said.isdigit() and said not in "0123456789"
