"""Reading a tooltip from two pictures: the screen at rest, and with the pointer on something."""

from __future__ import annotations

from itertools import pairwise

import cv2
import numpy as np

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import distance, holds, in_rows
from screenlore.vision.arrays import above, as_pixels, components, outlines
from screenlore.vision.colours import middle_colour
from screenlore.vision.ocr.reader import read_spans

REACH = 60  # pixels from the icon, and its own size again; a status bar's hint lies further off
_LEAST_SURE = 0.7


def tooltip_place(before: Picture, after: Picture, icon: Box) -> Box | None:
    """Where something that could hold text has appeared near the icon."""
    if before.size != after.size:
        return None
    size = max(icon.width, icon.height)
    changed = above(as_pixels(cv2.absdiff(before.pixels, after.pixels).max(axis=2)), 12)
    joined = as_pixels(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((9, 15), np.uint8)))
    near = [
        box for box in map(Box._make, outlines(joined)[0].tolist()) if distance(box, icon) <= REACH + size
    ]
    button = icon.grown(max(size, 14))
    is_more_than_highlight = any(min(box.width, box.height) >= 8 and not holds(button, box) for box in near)
    return Box.around(near) if is_more_than_highlight else None


def read_tooltip(before: Picture, after: Picture, icon: Box) -> list[str]:
    """Its lines. There are none where a menu has opened, or where the first cannot be read surely."""
    if (place := tooltip_place(before, after, icon)) is None:
        return []
    x, y, _, _ = place.grown(6).on_grid(after.size)
    was, now, icon = before.crop(place.grown(6)), after.crop(place.grown(6)), icon.shifted(-x, -y)
    readings = (read_spans(look) for look in (_panel_alone(was, now, icon), now))
    fresh = (
        [s for s in spans if _is_new(was, now, s.box) and not s.box.overlaps(icon)] for spans in readings
    )
    new = next((spans for spans in fresh if any(map(_has_word, spans))), [])
    rows = [row for row in in_rows(new, lambda span: span.box) if any(_has_word(span) for span in row)]
    boxes = [Box.around(span.box for span in row) for row in rows]
    is_menu = (
        sum(lower.y1 - upper.y2 > 1.1 * max(upper.height, lower.height) for upper, lower in pairwise(boxes))
        > 1
    )
    if not rows or is_menu or (next(filter(_has_word, rows[0])).score or 0) < _LEAST_SURE:
        return []
    # Two spaces mark a wide gap, such as the one before a shortcut.
    return ["  ".join(span.text for span in row) for row in rows]


def _panel_alone(before: Picture, after: Picture, icon: Box) -> Picture:
    """Without the tooltip's border, and the bits of other text that it cuts through."""
    changed = as_pixels(cv2.absdiff(before.pixels, after.pixels).max(axis=2)) > 12
    x1, y1, x2, y2 = icon.grown(8).on_grid(after.size)
    changed[y1:y2, x1:x2] = False
    if not changed.any():
        return after
    paper = middle_colour(after.pixels[changed])
    is_paper = np.abs(after.pixels.astype(np.int16) - paper).max(axis=2) <= 24
    labels, rects, _ = components(is_paper.view(np.uint8))
    x1, y1, x2, y2 = (
        rects[np.bincount(labels[changed], minlength=len(rects) + 1)[1:].argmax()]
        if len(rects)
        else (0, 0, 0, 0)
    )
    alone = np.full_like(after.pixels, paper)
    alone[y1 + 1 : y2 - 1, x1 + 1 : x2 - 1] = after.pixels[y1 + 1 : y2 - 1, x1 + 1 : x2 - 1]
    return Picture(np.pad(alone, ((0, 40), (0, 40), (0, 0)), "edge"))


def _has_word(span: Span) -> bool:
    return sum(map(str.isalnum, span.text)) >= 2


def _is_new(before: Picture, after: Picture, box: Box) -> bool:
    """Text that a highlight or a shadow has only tinted keeps its pattern."""
    old, new = (each.crop(box.grown(1)).pixels.mean(axis=2).ravel() for each in (before, after))
    return bool(min(old.std(), new.std()) < 1 or abs(np.corrcoef(old, new)[0, 1]) < 0.7)
