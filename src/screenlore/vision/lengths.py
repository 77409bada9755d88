"""Whether ink that has not been read could be a given label, judged by its length."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from screenlore.vision.edges import above, outlines
from screenlore.vision.ink import Ink

# Widths of letters in a typical sans-serif font, in heights of its capitals.
_WIDTHS = dict.fromkeys(" iljI.,:;!|'", 0.36) | dict.fromkeys("ftr-()/", 0.45) | dict.fromkeys("mwMW@%", 1.15)
_FIXED_WIDTH = 0.82


def might_say(ink: Ink, labels: Collection[str]) -> bool:
    """Whether the ink, or a part of it that wide gaps set off, could be one of `labels` and no more."""
    unit, blobs = ink.capital_height, ink.blobs
    breaks = [index for index, (a, b) in enumerate(pairwise(blobs), 1) if b[0] - a[1] > 0.9 * unit]
    parts = [
        (blobs[first][0], blobs[last - 1][1])
        for first in [0, *breaks]
        for last in [*breaks, len(blobs)]
        if first < last
    ]
    for label in labels:
        least, most = _lengths(label)
        for start, end in parts:
            if least <= (end - start) / unit <= most and not _has_more_letters(ink, start, end, label):
                return True
    return False


@lru_cache(maxsize=1024)
def _lengths(label: str) -> tuple[float, float]:
    """From a condensed font to a wide one, in any case, with room for a colon or an ellipsis."""
    if len(label) <= 1:
        return 0, 8  # a dash is many times as long as it is tall
    core = label.rstrip(".:*")
    lengths = [sum(map(_width, form)) for form in (core.lower(), core.upper())] + [_FIXED_WIDTH * len(core)]
    # Where no letter rises above the others, the ink's height is that of an x.
    stretch = 1.7 if set(core.lower()) <= set("acegmnopqrsuvwxyz ") else 1.25
    return 0.6 * min(lengths) - 0.4, stretch * max(lengths) + 1.3


def _width(character: str) -> float:
    if ord(character) > 0x2E7F:
        return 1.2
    return _WIDTHS.get(character, 0.93 if character.isupper() else 0.75)


def _has_more_letters(ink: Ink, start: int, end: int, label: str) -> bool:
    """Letters may touch, but a Latin one does not come apart."""
    if not label.isascii():
        return False
    rects = outlines(above(ink.coverage[:, start:end], 60))[0]
    letters = (rects[:, 3] - rects[:, 1] >= 0.55 * ink.capital_height).sum()
    return bool(letters > len(label.replace(" ", "")) + 1)
