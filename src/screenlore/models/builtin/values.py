"""What a field or a dropdown holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import in_reading_order, in_rows
from screenlore.vision.arrays import above, components
from screenlore.vision.controls import Control
from screenlore.vision.edges import edges_of
from screenlore.vision.greying import greying_of
from screenlore.vision.ink import Ink

# Strengths of text. A placeholder, and the value of a greyed field, may be anywhere between the two.
_PLACEHOLDER, _VALUE = 0.66, 0.8


def entries_of(field: Control) -> list[Ink]:
    """What was typed or stands in for it: not a caret, an icon before it, or an arrow at the far end."""
    box = field.box
    inks = [ink for ink in field.contents if not ink.is_caret and box.grown(-2).contains(ink.box.center)]
    if box.width > 2 * box.height:
        inks = [ink for ink in inks if _is_wordy(ink) or ink.box.x1 < box.x2 - 1.2 * box.height]
    words = [ink for ink in inks if ink.is_line]
    start = min((ink.box.x1 for ink in words), default=0)
    return [ink for ink in inks if ink.is_line or ink.box.x2 > start - 0.4 * ink.box.height]


def is_masked(field: Control) -> bool:
    """A row of dots or asterisks: marks all of one size, as wide as tall and solid in the middle."""
    marks = []
    for ink in entries_of(field):
        for x1, y1, x2, y2 in components(above(ink.coverage, 128))[1].tolist():
            marks.append((x2 - x1, y2 - y1, ink.box.y1 + y1, ink.coverage[(y1 + y2) // 2, (x1 + x2) // 2]))
    if len(marks) < 3:
        return False
    widths, heights, tops, middles = np.array(marks).T
    is_alike = (
        max(np.ptp(widths), np.ptp(heights), np.ptp(tops)) <= max(1, 0.3 * heights.min())
        and middles.min() > 128
    )
    is_ellipsis = len(marks) == 3 and heights.max() <= 3
    return bool(is_alike and not is_ellipsis and abs(widths.mean() - heights.mean()) <= 0.3 * heights.mean())


def value_of(picture: Picture, field: Control, spans: Mapping[Ink, Sequence[Span]]) -> str | None:
    """Empty if it shows nothing or a placeholder, and None where that cannot be told."""
    entries, greying = entries_of(field), greying_of(picture)
    if not entries:
        return "" if _is_blank(picture, field.box) else None
    strengths = [greying.strength(ink) for ink in entries]
    if _is_pale(picture, field, entries):
        return None if greying.is_unlike_others(field) else ""
    runs_out = any(ink.box.x2 > field.box.x2 - 0.5 * ink.capital_height for ink in entries)
    # A small line over another is a label that floats in the field.
    sizes = [row[0].capital_height for row in in_rows(entries, lambda ink: ink.box)]
    is_unsure = (field.kind == "field" and min(strengths) < _VALUE) or max(sizes) > 1.15 * min(sizes)
    if runs_out or is_unsure or not all(ink in spans for ink in entries):
        return None
    read = in_reading_order([span for ink in entries for span in spans[ink]], lambda span: span.box)
    value = " ".join(span.text for span in read)
    # The blanks of an input mask are read in part, or as dashes.
    return value if any(map(str.isalnum, value)) else None


def shows_placeholder(picture: Picture, field: Control) -> bool:
    """One line of pale text, which a greyed value cannot be told from. A menu has several."""
    entries = entries_of(field)
    return len(in_rows(entries, lambda ink: ink.box)) == 1 and _is_pale(picture, field, entries)


def _is_pale(picture: Picture, field: Control, entries: Sequence[Ink]) -> bool:
    is_pale = max(map(greying_of(picture).strength, entries)) < _PLACEHOLDER
    return field.kind == "field" and is_pale and max(entries, key=lambda ink: ink.box.width).is_line


def _is_blank(picture: Picture, box: Box) -> bool:
    """Text that touches the border may have been taken for part of it. A caret has two edges."""
    inside = box.grown(-0.3 * min(box.width, box.height))
    x1, y1, x2, y2 = inside._replace(x2=inside.center.x + 1).on_grid(picture.size)
    return bool((edges_of(picture).across[y1:y2, x1:x2] > 40).any(axis=0).sum() <= 4)


def _is_wordy(ink: Ink) -> bool:
    return ink.is_line and len(ink.blobs) > 1
