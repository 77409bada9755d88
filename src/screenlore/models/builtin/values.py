"""What a field or a dropdown holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.core.layout import in_reading_order, in_rows
from screenlore.vision.arrays import above, components
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.controls import Control


def entries_of(field: Control) -> list[TextRegion]:
    """What was typed or stands in for it: not a caret, an icon before it, or an arrow at the far end."""
    box = field.box
    regions = [
        region
        for region in field.contents
        if not region.is_caret and box.grown(-2).contains(region.box.center)
    ]
    if box.width > 2 * box.height:
        regions = [
            region for region in regions if _is_wordy(region) or region.box.x1 < box.x2 - 1.2 * box.height
        ]
    words = [region for region in regions if region.is_line]
    start = min((region.box.x1 for region in words), default=0)
    return [region for region in regions if region.is_line or region.box.x2 > start - 0.4 * region.box.height]


def is_masked(field: Control) -> bool:
    """A row of dots or asterisks: marks all of one size, and as wide as tall."""
    marks = [
        (region.box.y1 + y1, region.coverage[y1:y2, x1:x2])
        for region in entries_of(field)
        for x1, y1, x2, y2 in components(above(region.coverage, 128))[1].tolist()
    ]
    if len(marks) < 2 or not all(_has_spoke(mark) for _, mark in marks):
        return False
    tops, heights, widths = np.array([(top, *mark.shape) for top, mark in marks]).T
    is_alike = max(np.ptp(widths), np.ptp(heights), np.ptp(tops)) <= max(1, 0.3 * heights.min())
    is_ellipsis = len(marks) <= 3 and heights.max() <= 3
    return bool(is_alike and not is_ellipsis and abs(widths.mean() - heights.mean()) <= 0.3 * heights.mean())


def _has_spoke(mark: Pixels) -> bool:
    """Whether ink runs from its middle up to its top. Letters such as a, e, s and x have a gap there."""
    height, width = mark.shape
    return bool((mark[: height // 2 + 1, (width - 1) // 2 : width // 2 + 1] > 128).all(axis=0).any())


def value_of(picture: Picture, field: Control, spans: Mapping[TextRegion, Sequence[Span]]) -> str | None:
    """Empty if it shows nothing or a placeholder, and None where that cannot be told."""
    entries, is_placeholder = entries_of(field), _is_placeholder(field)
    if not entries:
        return "" if _is_blank(picture, field.box) else None
    if is_placeholder is not False:
        return "" if is_placeholder else None
    runs_out = any(_runs_out(region, field.box) for region in entries)
    # A small line over another is a label that floats in the field.
    sizes = [row[0].capital_height for row in in_rows(entries, lambda region: region.box)]
    if runs_out or max(sizes) > 1.15 * min(sizes) or not all(region in spans for region in entries):
        return None
    read = in_reading_order([span for region in entries for span in spans[region]], lambda span: span.box)
    value = " ".join(span.text for span in read)
    # The blanks of an input mask are read in part, or as dashes.
    return value if any(map(str.isalnum, value)) else None


def shows_placeholder(field: Control) -> bool:
    """A menu may pass for a field, but has several lines."""
    return len(in_rows(entries_of(field), lambda region: region.box)) == 1 and bool(_is_placeholder(field))


def _is_placeholder(field: Control) -> bool | None:
    return field.kind == "field" and field.prediction.has("placeholder")


def _runs_out(entry: TextRegion, field: Box) -> bool:
    """Text is cut off at the field's padding, which is about as wide on the right as on the left."""
    padding = entry.box.x1 - field.x1 if entry.box.width > 0.7 * field.width else 0
    return entry.box.x2 > field.x2 - padding - 0.5 * entry.capital_height


def _is_blank(picture: Picture, box: Box) -> bool:
    """Text that touches the border may have been taken for part of it. A caret has two edges."""
    inside = box.grown(-0.3 * min(box.width, box.height))
    x1, y1, x2, y2 = inside._replace(x2=inside.center.x + 1).on_grid(picture.size)
    return bool((edges_of(picture).across[y1:y2, x1:x2] > 40).any(axis=0).sum() <= 4)


def _is_wordy(region: TextRegion) -> bool:
    return region.is_line and len(region.blobs) > 1
