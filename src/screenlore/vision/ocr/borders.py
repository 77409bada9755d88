"""Text that touches or crosses a border, and so was taken for part of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.core.layout import HeightIndex, holds, level
from screenlore.vision.arrays import (
    Rect,
    above,
    as_pixels,
    closed,
    components,
    grown,
    outlines,
    runs,
    stretches,
)
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.photos import erase_photos
from screenlore.vision.ocr.readings import read_lines
from screenlore.vision.ocr.regions import TextRegion, distance_from
from screenlore.vision.ocr.split_numbers import has_figure
from screenlore.vision.ocr.unruled import SHORTEST_RULE, THICKEST_RULE, unruled_lines

_WIDENINGS = 3
_LOWEST, _TALLEST = 7, 48  # of a line of text, in pixels
_FAINTEST_RULE, _FAINTEST_LETTER = 8, 45


def freed_lines(picture: Picture, regions: Sequence[TextRegion]) -> list[TextRegion]:
    """The lines that show once the borders are painted out, wherever unread letters touch one."""
    return [line for row in _rows_at_borders(picture, regions) for line in _lines_along(picture, Box(*row))]


def _lines_along(picture: Picture, row: Box) -> list[TextRegion]:
    """The window widens while a line runs up to its side, since the rest of that line may lie beyond."""
    for _ in range(_WIDENINGS):
        # The margin is as tall as the text, so that a border is longer than any letter's stroke.
        left, top, right, bottom = row.grown(row.height).on_grid(picture.size)
        found = unruled_lines.map([picture.pixels[top:bottom, left:right]])[0]
        lines = [replace(line, box=box) for line in found if level(box := line.box.shifted(left, top), row)]
        near = Box.around([row, *(line.box for line in lines if line.box.overlaps(row))])
        if near.width < row.width + row.height / 2:
            break
        row = row._replace(
            x1=near.x1 - row.height * (near.x1 < row.x1), x2=near.x2 + row.height * (near.x2 > row.x2)
        )
    return lines


def touches_border(picture: Picture, line: TextRegion) -> bool:
    """Whether its box holds ink that frames it or runs far beyond it, unlike an underline.

    A stem that stands right against a border is lost with it, so ink at either end of the line counts too.
    """
    x1, y1, x2, y2 = line.box.grown(line.box.height).on_grid(picture.size)
    ink = above(distance_from(line.paper, picture.pixels[y1:y2, x1:x2]), line.contrast // 3)
    labels, rects, _ = components(ink)
    own = line.box.shifted(-x1, -y1)
    left, top, right, bottom = map(int, own)
    spacing = max(2, round(0.22 * own.height))
    ends = ink[top:bottom, max(left - spacing, 0) : left], ink[top:bottom, right : right + spacing]
    if any(end.any(axis=1).mean() >= 0.5 for end in ends):
        return True
    joined = np.unique(labels[top:bottom, left:right])
    marks = (Box(*rects[label - 1]) for label in joined if label)
    return any(
        not holds(own, mark, 0.8 * own.height) or (line.is_line and holds(mark, own)) for mark in marks
    )


def is_cut_off(picture: Picture, line: TextRegion, letters: int, regions: HeightIndex[TextRegion]) -> bool:
    """Whether that many letters may lie past an end of the line, in no region of its size."""
    height = line.box.height
    x1, y1, x2, y2 = line.box.grown(2 * height).on_grid(picture.size)
    stems = above(edges_of(picture).across[y1:y2, x1:x2], line.contrast // 3)
    stems -= runs(stems, 1, round(1.6 * height) | 1)
    for box in (
        one.box for one in regions.beside(line.box, 1) if one is not line and one.box.height <= 2.5 * height
    ):
        left, top, right, bottom = (max(int(side), 0) for side in box.grown(1).shifted(-x1, -y1))
        stems[top:bottom, left:right] *= box.overlaps(line.box.grown(-2))
    left, top, right, bottom = map(int, line.box.shifted(-x1, -y1))
    # Above and below the middle, a round frame curves in.
    columns = stems[top + (bottom - top) // 4 : bottom - (bottom - top) // 4].sum(axis=0) >= 2
    beyond = columns[: max(left - 1, 0)][::-1], columns[right + 2 :]
    # A stroke has two edges, and only the first few letters are in sight.
    return any(end[: round(0.8 * height)].any() and end.sum() >= 2 * min(letters, 3) for end in beyond)


def _rows_at_borders(picture: Picture, regions: Sequence[TextRegion]) -> Iterator[Rect]:
    across, down = edges_of(picture)
    flat, upright = (
        runs(above(down, _FAINTEST_RULE), SHORTEST_RULE, 1),
        runs(above(across, _FAINTEST_RULE), 1, SHORTEST_RULE),
    )
    rules = flat | upright
    # Only upright edges are joined into rows. The remains of a level border would join everything that they
    # touch.
    stems = as_pixels(cv2.subtract(above(across, _FAINTEST_LETTER), upright))
    stems |= closed(stems, 1, THICKEST_RULE + 1) & flat  # where one runs through the letters
    erase_photos(stems, picture)
    narrowed = grown(stems, 5, 1)[:, 2::4].copy()  # a quarter of the work
    if not (narrowed.size and cv2.countNonZero(rules)):
        return
    lines = HeightIndex(
        [region for region in regions if region.box.height <= 1.5 * region.box.width + 12],
        lambda region: region.box,
    )
    touching = {}
    for (x1, y1, x2, y2), is_crossed in _rows(closed(narrowed, 5, 1)):
        row, around = Box(x1, y1, x2, y2), np.s_[max(y1 - 2, 0) : y2 + 2, max(x1 - 4, 0) : x2 + 4]
        if cv2.countNonZero(stems[around]) < 0.11 * row.area:
            continue
        if is_crossed or cv2.countNonZero(grown(rules[around], 7, 3) & stems[around]):
            beside = (line for line in lines.beside(row) if level(line.box, row))
            touching[x1, y1, x2, y2] = [line for line in beside if line.box.grown(1).overlaps(row)]
    asked = [line for near in touching.values() for line in near]
    is_read = {line: reading.is_sure for line, reading in zip(asked, read_lines(asked), strict=True)}
    for (x1, y1, x2, y2), near in touching.items():
        loose = stems[y1:y2, x1:x2].copy()
        for line in filter(is_read.get, near):
            left, top, right, bottom = (max(int(side), 0) for side in line.box.grown(1).shifted(-x1, -y1))
            loose[top:bottom, left:right] = 0
        if cv2.countNonZero(loose) >= 1.5 * (y2 - y1):  # a letter's worth
            yield x1, y1, x2, y2
    yield from _numbers_with_stubs(picture, regions, stems | (above(down, _FAINTEST_LETTER) > flat), rules)


def _numbers_with_stubs(
    picture: Picture, regions: Sequence[TextRegion], loose: Pixels, rules: Pixels
) -> Iterator[Rect]:
    """Far less than a letter changes a number: a minus or a point that was taken for part of a border."""
    lines = [line for line in regions if _LOWEST <= line.box.height <= _TALLEST]
    for line in lines:
        x1, y1, x2, y2 = line.box.grown(1).on_grid(picture.size)
        loose[y1:y2, x1:x2] = 0
    for line in lines:
        box, reach = line.box, line.box.height
        x1, y1, x2, y2 = row = Box(box.x1 - reach, box.y1, box.x2 + reach, box.y2).on_grid(picture.size)
        is_by_rule = rules[max(y1 - 2, 0) : y2 + 2, max(x1 - 4, 0) : x2 + 4].any()
        if (line.is_framed or (is_by_rule and loose[y1:y2, x1:x2].any())) and has_figure(line):
            yield row


def _rows(narrowed: Pixels) -> Iterator[tuple[Rect, bool]]:
    """The blobs that have the shape of a line of text, each with whether an upright border crosses it.

    The mask is a quarter as wide as the picture.
    """
    for left, top, right, bottom in outlines(narrowed)[0].tolist():
        if bottom - top < _LOWEST or right - left < 3:
            continue
        # Letters break an upright border into short pieces, which stand out far above and below their row.
        body = stretches(np.count_nonzero(narrowed[top:bottom, left:right], axis=1) > 4)
        start, end = max(body, key=lambda rows: rows[1] - rows[0], default=(0, 0))
        if is_crossed := end - start >= _LOWEST and bottom - top > 2 * (end - start):
            top, bottom = max(top + start - 2, top), min(top + end + 2, bottom)
        if bottom - top <= min(_TALLEST, 4 * (right - left) / 1.5):
            yield (4 * left, top, 4 * right, bottom), is_crossed
