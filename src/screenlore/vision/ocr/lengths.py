"""Whether an unread region could be a given label, judged by its length and its first letters."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from screenlore.core.images import Pixels
from screenlore.vision.arrays import above, outlines
from screenlore.vision.ocr.latin import Character
from screenlore.vision.ocr.recogniser import glances
from screenlore.vision.ocr.regions import TextRegion

# Widths of letters in a typical sans-serif font, in heights of its capitals.
_WIDTHS = dict.fromkeys(" iljI.,:;!|'", 0.36) | dict.fromkeys("ftr-()/", 0.45) | dict.fromkeys("mwMW@%", 1.15)
_FIXED_WIDTH = 0.82
_LOOK_ALIKES = str.maketrans("il0q", "11oo")


def likely_to_say(regions: Sequence[TextRegion], labels: Collection[str]) -> list[TextRegion]:
    """Those that could be one of `labels`: of a fitting length, and not seen to start with other letters."""
    fitting = [(region, *fit) for region in regions for fit in _fits(region, labels)]
    heads = {(region, start): _head(region, start, end) for region, start, end, _ in fitting}
    glanced = {key: head for key, head in heads.items() if head is not None}
    seen = dict(zip(glanced, glances.map(list(glanced.values())), strict=True))
    return list(
        {
            region: None
            for region, start, _, label in fitting
            if _may_open(seen.get((region, start), ()), label)
        }
    )


def _fits(region: TextRegion, labels: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """The region, or parts of it that wide gaps set off, each with a label that it could be all of."""
    unit, blobs = region.capital_height, region.blobs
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
            if least <= (end - start) / unit <= most and not _has_more_letters(region, start, end, label):
                yield start, end, label


def _head(region: TextRegion, start: int, end: int) -> Pixels | None:
    """The first two or three letters, where reading them costs much less than reading all."""
    height = len(region.coverage)
    stop = next((stop for _, stop in region.blobs if stop >= start + 1.3 * height), end)
    stop = min(stop, start + round(2.1 * height))
    return (
        region.coverage[:, start:stop]
        if region.box.width >= 3.4 * height and end - stop >= 0.5 * height
        else None
    )


def _may_open(head: Sequence[Character], label: str) -> bool:
    """The first character seen may be a bullet or an icon, and the last may be cut."""
    if len(head) < 2 or not all(one.text.isalnum() and one.score >= 0.9 for one in head[:2]):
        return True
    first, second = (_folded(one.text) for one in head[:2])
    return not (label.isascii() and label[0].isalnum()) or _folded(label) in (first, second)


def _folded(text: str) -> str:
    """The first letter, less what a glance may get wrong."""
    return unicodedata.normalize("NFKD", text.lower())[:1].translate(_LOOK_ALIKES)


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
    if ord(character) > 0x2E7F:  # from here on, East Asian scripts
        return 1.2
    return _WIDTHS.get(character, 0.93 if character.isupper() else 0.75)


def _has_more_letters(region: TextRegion, start: int, end: int, label: str) -> bool:
    """Letters may touch, so too few marks prove nothing. Too many do, in Latin script."""
    if not label.isascii():
        return False
    rects = outlines(above(region.coverage[:, start:end], 60))[0]
    letters = (rects[:, 3] - rects[:, 1] >= 0.55 * region.capital_height).sum()
    return bool(letters > len(label.replace(" ", "")) + 1)
