"""The choice between a line that was turned or freed from a border, and the regions that it overlaps."""

from __future__ import annotations

from collections.abc import Sequence

from screenlore.core.answers import Span
from screenlore.vision.ocr.numbers import is_figure
from screenlore.vision.ocr.readings import Reading, readings_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.ocr.words import SURE

_FEWEST_LETTERS = 3  # many an icon looks like fewer from some angle


def with_better_lines(regions: list[TextRegion], lines: Sequence[TextRegion]) -> list[TextRegion]:
    """Each line replaces the regions that it overlaps, if it is read better than they are."""
    for line, reading in sorted(
        zip(lines, readings_of(lines), strict=True), key=lambda pair: -pair[1].sure_characters
    ):
        parts = [
            region
            for region in regions
            if region.box.overlaps(line.box)
            and (
                line.holds(region.box.center)
                or ((region.is_line or region in lines) and region.holds(line.box.center))
            )
        ]
        if _reads_more(line, reading, parts) or _has_better_number(line, reading, parts):
            regions = [*(region for region in regions if region not in parts), line]
    return regions


def _reads_more(line: TextRegion, reading: Reading, parts: Sequence[TextRegion]) -> bool:
    letters = sum(one.isalnum() for span in reading.spans for one in span.text)
    if letters < _FEWEST_LETTERS or reading.score < 0.7:
        return False
    # Words on a slope may each be read as they lie, but then not in their order.
    margin = -0.5 if line.rotation and len(parts) > 1 else 0.5
    return reading.sure_characters > sum(part.sure_characters for part in readings_of(parts)) + margin


def _has_better_number(line: TextRegion, reading: Reading, parts: Sequence[TextRegion]) -> bool:
    """A whole number that is in doubt is better than a part that is sure."""
    numbers = [word for word in reading.words if is_figure(word.text) and "|" not in word.text]
    if line.rotation or not numbers:
        return False
    pieces = [word for part in readings_of(parts) for word in part.words or part.spans]
    sure = [piece for piece in pieces if (piece.score or 0) >= SURE]
    if not all(line.box.contains(piece.box.center) for piece in sure):
        return False
    for number in numbers:
        own = [piece for piece in pieces if number.box.contains(piece.box.center)]
        keeps_digits = all(_digits_of([piece]) in _digits_of([number]) for piece in own if piece in sure)
        is_wider = any(number.box.width > piece.box.width + 1 and number.text != piece.text for piece in own)
        if is_wider and (keeps_digits or reading.is_sure):
            return True
    # Else it may be the same number, less a border that was read as a letter or cast doubt on it.
    is_spoilt = all("|" in piece.text for piece in sure)
    return reading.is_sure and is_spoilt and len(_digits_of(numbers)) >= len(_digits_of(pieces))


def _digits_of(words: Sequence[Span]) -> str:
    return "".join(one for word in words for one in word.text if one.isdecimal())
