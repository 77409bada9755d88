"""Text regions, separated from their background so that any theme reads as black on white does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box, Point
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import Rect, above, as_pixels, stretches
from screenlore.vision.colours import Colour, difference, middle_colour
from screenlore.vision.memo import PixelMemo, each
from screenlore.vision.ocr.lines import baseline_of


@dataclass(frozen=True, eq=False)
class Rotation:
    """A line as it looks once turned level, and the matrix that takes its pixels back into the picture."""

    line: TextRegion
    matrix: NDArray[np.float64]

    def place(self, box: Box) -> Box:
        corners = np.array([(x - 0.5, y - 0.5, 1) for x in (box.x1, box.x2) for y in (box.y1, box.y2)])
        placed = (corners @ self.matrix.T + 0.5).round()
        return Box(*placed.min(axis=0).tolist(), *placed.max(axis=0).tolist())

    def holds(self, point: Point) -> bool:
        x, y = (np.array(point) - self.matrix[:, 2]) @ self.matrix[:, :2]
        return self.line.box.grown(2).contains(Point(x, y))


@dataclass(frozen=True, eq=False)
class TextRegion:
    """A line of text, a lone character or an icon, before it is read.

    `coverage` fills `box`: 0 on paper, and 255 where the ink is strongest. Text on a photograph cannot be
    separated cleanly, so it keeps its `photo` to be read from. Text at an angle is read from its `rotation`.
    """

    box: Box
    coverage: Pixels = field(repr=False)
    colour: Colour
    paper: Colour
    photo: Pixels | None = field(default=None, repr=False)
    rotation: Rotation | None = field(default=None, repr=False)

    @property
    def level(self) -> TextRegion:
        """The region, turned level if it is at an angle."""
        return self.rotation.line if self.rotation else self

    def place(self, box: Box) -> Box:
        """Takes a box that is measured from the corner of the level region into the picture."""
        shifted = box.shifted(self.level.box.x1, self.level.box.y1)
        return self.rotation.place(shifted) if self.rotation else shifted

    def holds(self, point: Point) -> bool:
        return self.rotation.holds(point) if self.rotation else self.box.grown(2).contains(point)

    @property
    def contrast(self) -> int:
        return difference(self.colour, self.paper)

    @property
    def is_line(self) -> bool:
        """Too wide to be one character or an icon."""
        return self.box.width > 1.5 * self.box.height >= 9

    @cached_property
    def blobs(self) -> list[tuple[int, int]]:
        """The runs of columns that hold ink: a letter each, or a few that touch."""
        return stretches(self.coverage.max(axis=0) > 40)

    @cached_property
    def capital_height(self) -> int:
        """From the top to the baseline, which measures a font whether or not the text has descenders."""
        return baseline_of(self.coverage.sum(axis=1, dtype=np.int32))

    @property
    def baseline(self) -> float:
        return self.box.y1 + self.capital_height

    @cached_property
    def stroke(self) -> float:
        """The usual width of its strokes, which tells bold type from regular."""
        steps = np.abs(np.diff(self.coverage.astype(np.int16), axis=1, prepend=0, append=0))
        return float(2 * self.coverage.sum() / max(steps.sum(), 1))

    @property
    def is_framed(self) -> bool:
        """Whether it takes in a box round itself, whose sides pass for letters."""
        if not self.box.width >= 1.2 * self.box.height >= 9:
            return False
        quarter = max(len(self.coverage) // 4, 1)
        rows = self.coverage[:, quarter:-quarter]  # the corners may be round
        is_rule = rows.min(axis=1) > np.maximum(0.7 * np.median(rows, axis=1), 90)
        return bool(is_rule[:quarter].any() and is_rule[-quarter:].any())

    @property
    def is_caret(self) -> bool:
        return self.box.height >= max(11, 7 * self.box.width)


def lift(picture: Picture, rects: Sequence[Rect], *, is_text: bool = True) -> list[TextRegion]:
    """The region whose edges fill each of `rects`, where there is one."""
    windows = [(max(x1 - 1, 0), max(y1 - 1, 0), x2, y2) for x1, y1, x2, y2 in rects]
    lifted = (_TEXTS if is_text else _GLYPHS).map(
        [picture.pixels[y1:y2, x1:x2] for x1, y1, x2, y2 in windows]
    )
    return [
        TextRegion(region.box.shifted(x, y), region.coverage, region.colour, region.paper)
        for (x, y, _, _), region in zip(windows, lifted, strict=True)
        if region
    ]


def _lift(crop: Pixels, *, is_text: bool) -> TextRegion | None:
    paper = middle_colour(np.concatenate([crop[0, ::2], crop[-1, ::2], crop[:, 0], crop[:, -1]]))
    coverage, colour = _coverage(crop, paper)
    if difference(colour, paper) < 12:
        return None
    if is_text:
        _erase_caret(coverage)
    left, top, width, height = cv2.boundingRect(above(coverage, 40))
    box = Box.from_xywh(left, top, width, height)
    return (
        TextRegion(box, coverage[top : top + height, left : left + width], colour, paper) if width else None
    )


# These hold pixels, so they keep a few screens' worth and no more.
_TEXTS = PixelMemo(each(partial(_lift, is_text=True)), capacity=2048)
_GLYPHS = PixelMemo(each(partial(_lift, is_text=False)), capacity=2048)


def _erase_caret(coverage: Pixels) -> None:
    """A caret would be read as an l. It is a thin stroke that is taller than all the letters together."""
    _, top, width, height = cv2.boundingRect(above(coverage, 90))
    if height < 11 or width < 0.6 * height:
        return
    solid = coverage[top : top + height] > 90
    if not (solid[0] & solid[-1]).any():
        return
    strokes = stretches(solid.all(axis=0))
    if len(strokes) != 1 or strokes[0][1] - strokes[0][0] > 1 + height // 12:
        return
    [(start, end)] = strokes
    solid[:, start:end] = False
    profile = solid.sum(axis=1)
    baseline = baseline_of(profile)
    sides = solid[:, max(start - 1, 0)], solid[:, min(end, solid.shape[1] - 1)]
    # An l does not hang below the baseline. The stems of 4 and $ are crossed, and those of p and J hooked.
    hangs = height - baseline >= max(2, 0.12 * height)
    is_free = not any(side.any() for side in sides) or (
        not all(side.any() for side in sides)
        and not solid[0].any()
        and not any(side[baseline:].any() for side in sides)
    )
    if hangs and is_free and np.count_nonzero(profile) >= 0.45 * height and not profile.all():
        coverage[:, start:end] = 0


def lift_from_photo(picture: Picture, box: Box) -> TextRegion:
    x1, y1, x2, y2 = box.on_grid(picture.size)
    crop = picture.pixels[y1:y2, x1:x2]
    paper = middle_colour(crop)
    coverage, colour = _coverage(crop, paper)
    return TextRegion(Box(x1, y1, x2, y2), coverage, colour, paper, photo=crop)


def distance_from(paper: Colour, crop: Pixels) -> Pixels:
    return as_pixels(cv2.cvtColor(cv2.absdiff(crop, (*paper, 0)), cv2.COLOR_RGB2GRAY))  # type: ignore[call-overload]


def _coverage(crop: Pixels, paper: Colour) -> tuple[Pixels, Colour]:
    distance = distance_from(paper, crop)
    _, strongest, _, (x, y) = cv2.minMaxLoc(distance)
    red, green, blue = crop[y, x].tolist()
    return as_pixels(cv2.convertScaleAbs(distance, alpha=255 / max(strongest, 1))), (red, green, blue)
