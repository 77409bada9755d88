"""Telling from pixels that typed text went into a password field."""

from __future__ import annotations

import cv2
import numpy as np

from screenlore.automation.observer import read_spans
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.watching.caret import changed_regions

_FEWEST_DOTS = 3
_ENOUGH_DOTS = 6  # a narrow field shows only so many, however long the text is
_INK_STEP = 50
_WIDEST_CARET = 4
_STRETCH = 4  # the marks need not stand a whole number of pixels apart
_SAME_MARK = 0.8  # least correlation of a row of marks with itself, shifted by one mark


def shows_as_dots(text: str, before: Picture, after: Picture, field: Box | None = None) -> bool:
    """Whether typing `text` turned `before` into `after` by adding a row of one mark, as a dot or a star."""
    # A phone leaves the last character in view for a moment.
    wanted = max(min(len(text) - 1, _ENOUGH_DOTS), _FEWEST_DOTS)
    if len(set(text)) == 1 and any(text in span.text for span in read_spans(after)):
        return False  # "0000" is a row of one mark too
    changes = changed_regions(before, after)
    # Dots that stand far apart are each a change of their own.
    rows = {Box.around(each for each in changes if each.y1 < box.y2 and box.y1 < each.y2) for box in changes}
    # A bar that rates the password may change with the dots, just under the field.
    inside = filter(None, (box.intersection(field.grown(-4)) for box in rows)) if field else ()
    return any(
        _repeats_in(after, box) >= wanted for box in {*changes, *rows, *inside} if box.width > box.height
    )


def shows_as_typed(text: str, before: Picture, after: Picture) -> bool:
    """Whether `text` can be read where the screen has changed."""
    changes = changed_regions(before, after)
    return any(text in span.text for span in read_spans(after) if any(map(span.box.overlaps, changes)))


def _repeats_in(picture: Picture, box: Box) -> int:
    """How many times one mark stands in a row, where the box holds nothing else but a caret."""
    grey, around = (
        cv2.cvtColor(picture.crop(part).pixels, cv2.COLOR_RGB2GRAY) for part in (box, box.grown(2))
    )
    ink = np.abs(grey.astype(np.float32) - np.float32(np.median(around)))
    if (is_upright := (ink > _INK_STEP).mean(axis=0) > 0.85).sum() <= _WIDEST_CARET:
        ink[:, is_upright] = 0
    columns = np.flatnonzero((ink > _INK_STEP).any(axis=0))
    if not columns.size:
        return 0
    wave = cv2.resize(ink[:, columns[0] : columns[-1] + 1], None, fx=_STRETCH, fy=1)
    wave -= wave.mean(axis=1, keepdims=True)
    has_parted = False  # any picture resembles itself until it is shifted by half a mark
    for pitch in range(1, min(wave.shape[1] // 2, 3 * _STRETCH * max(wave.shape[0], 16)) + 1):
        one, other = wave[:, :-pitch], wave[:, pitch:]
        similarity = (one * other).sum() / (np.linalg.norm(one) * np.linalg.norm(other) or 1)
        if has_parted and similarity > _SAME_MARK:
            return int(np.ceil(wave.shape[1] / pitch))
        has_parted |= bool(similarity < 0)
    return 0
