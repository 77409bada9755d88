"""Strokes (l, I, 1, i) and rings (O, 0), told apart by their shape where the font allows.

The recogniser leans on what is usual, and so reads "html5" as "htm15" and a voucher's O as a zero.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from screenlore.core.answers import Span
from screenlore.core.images import Pixels
from screenlore.vision.arrays import stretches
from screenlore.vision.ocr.regions import TextRegion

_Glyph: TypeAlias = NDArray[np.float32]

_STROKES, _RINGS = "lI1|iL", "O0o"
_BARE = "lI|"
_TYPED = "1l"  # a level flag and a wide foot: a typewriter's l, or a 1 too small to show its slope
_UNTOLD = {"l": "lI", "I": "lI", "|": _BARE}  # for a glyph that touches its neighbour, or leans
_SMALLEST = 7  # pixels of height; under that a flag or a dot may leave no trace


class _Ring(NamedTuple):
    """`width` is between the middles of its sides, in heights, so that bold type measures as light does."""

    width: float
    is_marked: bool  # by a slash or a dot


def with_look_alikes(
    words: Sequence[Span], places: Sequence[Sequence[float]], region: TextRegion
) -> list[Span]:
    """The words of one line, corrected. `places` are the columns where each character was read."""
    marks = [_marks_of(word, columns, region) for word, columns in zip(words, places, strict=True)]
    rings = [
        _ring_of(mark.tobytes(), len(mark))
        for word, its_marks in zip(words, marks, strict=True)
        for character, mark in zip(word.text, its_marks, strict=True)
        if character in "O0" and mark is not None and _is_tall(mark, region)
    ]
    return [
        _as_strokes(word, region) or _told(word, its_marks, rings, region)
        for word, its_marks in zip(words, marks, strict=True)
    ]


def _told(word: Span, marks: Sequence[Pixels | None], rings: Sequence[_Ring], region: TextRegion) -> Span:
    text, look_alikes = list(word.text), {}
    for index, (read, mark) in enumerate(zip(word.text, marks, strict=True)):
        if read not in _STROKES + _RINGS:
            continue
        if mark is None:
            drawn = _UNTOLD.get(read, read)
        elif read in _RINGS:
            drawn = _ring_may_be(read, mark, rings, word, region)
        else:
            drawn = _stroke_may_be(read, mark, region)
        has_tail = read == "1" and drawn == "l"  # no font draws a 1 so
        if has_tail or (read not in drawn and _may_correct(word, index, mark, region)):
            starts_word = index == 0 and len(text) > 1
            is_capital = "I" in drawn and (starts_word or not any(map(str.islower, word.text)))
            text[index] = "I" if is_capital and read != "L" else drawn[0]
        if others := drawn.replace(text[index], ""):
            look_alikes[index] = others
    return replace(word, text="".join(text), look_alikes=look_alikes)


def _may_correct(word: Span, index: int, mark: Pixels | None, region: TextRegion) -> bool:
    # Some fonts draw 1 as a bare stem or a small I, and 0 as an o, so a number is never made a word.
    if any(number.start() <= index < number.end() for number in re.finditer(r"\b\d+\b", word.text)):
        return False
    if word.text[index] == "1":  # an old-style one is a little short
        return mark is not None and len(mark) >= 0.95 * region.capital_height
    # A dot beside an i may be that i's own.
    return word.text[index] != "l" or "i" not in word.text[max(index - 1, 0) : index + 2]


def _as_strokes(word: Span, region: TextRegion) -> Span | None:
    """A word of nothing but strokes, such as "Ill", is read as m, n or u, or with a stroke left out."""
    if len(word.text) > 3 or not set(word.text) <= set("Il1iLmnuUt[(") or region.photo is not None:
        return None
    columns = _columns_of(word, region)
    marks = [_trimmed(columns[:, start:end]) for start, end in stretches(columns.max(axis=0) > 70)]
    if len(marks) != 3 or not all(
        _is_tall(mark, region) and mark.shape[1] < 0.8 * len(mark) for mark in marks
    ):
        return None
    drawn = [_stroke_of(mark.tobytes(), len(mark)) for mark in marks]
    if not all(drawn) or not any("l" in one for one in drawn) or word.text in ("III", "111"):
        return None
    guess = "".join("I" if index == 0 and "I" in one else one[0] for index, one in enumerate(drawn))
    return _told(replace(word, text=guess, score=0.9), marks, (), region)


def _columns_of(word: Span, region: TextRegion) -> Pixels:
    return region.coverage[:, int(word.box.x1 - region.box.x1) : int(word.box.x2 - region.box.x1)]


def _marks_of(word: Span, places: Sequence[float], region: TextRegion) -> list[Pixels | None]:
    """The ink of each stroke and ring in the word, where it stands clear of its neighbours."""
    marks: list[Pixels | None] = [None] * len(word.text)
    wanted = [index for index, character in enumerate(word.text) if character in _STROKES + _RINGS]
    if not wanted or region.photo is not None or len(places) != len(word.text):
        return marks
    columns = _columns_of(word, region)
    strongest = columns.max(axis=0)
    places = [place - (word.box.x1 - region.box.x1) for place in places]
    slack = 0.3 * region.capital_height
    for faintest in (40, 90, 140):
        blobs = stretches(strongest > faintest)
        if not blobs or not wanted:
            break
        if len(blobs) == len(places):
            owners = list(range(len(blobs)))
        else:
            edges = np.array(blobs)
            owners = [int(np.maximum(edges[:, 0] - x, x - edges[:, 1]).argmin()) for x in places]
            if len(set(owners)) < len(blobs):
                # The recogniser may place a thin letter one blob to the side.
                continue
        for index in wanted:
            start, end = blobs[owners[index]]
            mark = _trimmed(columns[:, start:end])
            widest = 1.25 if word.text[index] in _RINGS else 0.95
            is_alone = owners.count(owners[index]) == 1 and end - start <= widest * len(mark)
            if is_alone and start - slack <= places[index] <= end + slack:
                marks[index] = mark
        wanted = [index for index in wanted if marks[index] is None]
    return marks


def _trimmed(columns: Pixels) -> Pixels:
    strongest = columns.max(axis=1)
    rows = np.flatnonzero(strongest > 0.3 * strongest.max())
    return columns[rows[0] : rows[-1] + 1]


def _is_tall(mark: Pixels, region: TextRegion) -> bool:
    return max(_SMALLEST, 0.83 * region.capital_height) <= len(mark) <= region.box.height


def _glyph(data: bytes, height: int) -> _Glyph:
    glyph = np.frombuffer(data, np.uint8).reshape(height, -1).astype(np.float32)
    return np.asarray(glyph / glyph.max(), np.float32)


def _stroke_may_be(read: str, mark: Pixels, region: TextRegion) -> str:
    drawn = _stroke_of(mark.tobytes(), len(mark)) if _is_tall(mark, region) else ""
    if read == "l" and drawn == _TYPED:
        return read
    if read == "L":
        return drawn if drawn == _BARE else read
    if read == "i":
        # A bold i's dot may run into its stem, so only a gap or a waist tells it from an l.
        return read + drawn.replace("i", "") if "l" in drawn else read
    return drawn or _UNTOLD.get(read, read)


@lru_cache(maxsize=4096)
def _stroke_of(data: bytes, height: int) -> str:
    """What an upright stroke could be, likeliest first, from what juts out of its stem. Empty if none."""
    glyph = _glyph(data, height)
    half, foot = height // 2, height * 3 // 4
    stem = glyph[half:foot].min(axis=0)
    if stem.sum() < 0.85 * glyph[half:foot].sum(axis=1).max() or not 0 < stem.sum() <= 0.36 * height:
        return ""
    along = glyph @ stem / (stem @ stem)
    if along[half:-1].min() < 0.6:
        return ""
    jutting = np.clip(glyph - stem, 0, 1)
    middle = round(_centre(stem))
    # How far each of the four corners juts out, as a share of the height.
    flag, beak, heel, toe = (
        float(jutting[rows, side].max(axis=0).sum()) / height
        for rows in (np.s_[:half], np.s_[foot:])
        for side in (np.s_[: middle + 1], np.s_[middle:])
    )
    head = np.minimum(along[:half], 1)
    waist = float((np.maximum.accumulate(head) - head).max())
    if waist >= 0.45:
        return "i" if beak < 0.06 else ""
    if beak >= 0.08:
        return "I" if max(flag, beak, heel, toe) < 1.6 * min(flag, beak, heel, toe) else ""
    if flag < 0.055:
        plain = "l" if toe >= heel + 0.07 else _BARE if heel < 0.08 else ""
        return plain + "i" if plain and waist >= 0.1 else plain
    if heel < 0.04:
        return "l" if toe >= 0.12 else "1" if toe < 0.04 and flag >= 0.12 else "l1I"
    slope = _slope(jutting[:half, :middle]) / height
    if min(heel, toe) < 0.16 and slope < 0.05:  # a serif font
        return "l1I" if flag < 0.09 or beak >= 0.04 else "l1" if slope >= 0.005 else _TYPED
    return "1" if slope >= 0.005 else _TYPED


def _slope(flag: _Glyph) -> float:
    """How many pixels lower the flag's tip is than its root."""
    strongest = flag.max(axis=0, initial=0)
    if not strongest.any():
        return 0.0
    tip, root = flag[:, np.flatnonzero(strongest > 0.5 * strongest.max())[[0, -1]]].T
    return _centre(tip) - _centre(root)


def _centre(mass: _Glyph) -> float:
    return float(mass @ np.arange(len(mass)) / mass.sum())


def _ring_may_be(read: str, mark: Pixels, rings: Sequence[_Ring], word: Span, region: TextRegion) -> str:
    """`rings` are those of the whole line: a font that marks one zero marks them all."""
    if not _is_tall(mark, region):
        return "0o" if read == "0" else read
    if read == "o":
        return "o0" if any(map(str.isdigit, word.text)) or word.text in ("lo", "Io") else read
    ring = _ring_of(mark.tobytes(), len(mark))
    if ring.is_marked:
        return "0"
    is_wider = any(ring.width >= max(0.62, 1.25 * other.width) for other in rings)
    is_round = ring.width >= (0.8 if read == "0" else 0.71)  # a geometric font has a wide zero
    if is_round or is_wider or any(other.is_marked for other in rings):
        return "O"
    if ring.width >= 0.6:
        return "O" if read == "O" and ring.width >= 0.64 else "0O"
    # An O is this narrow only in a condensed or a fixed-width font, and most of the latter mark their zeros.
    if _is_evenly_spaced(word, region) and any(map(str.isalpha, word.text)):
        return "O" if read == "O" and len(word.text) > 3 else "0O"
    return "0O" if read == "O" else "0"


@lru_cache(maxsize=1024)
def _ring_of(data: bytes, height: int) -> _Ring:
    glyph = _glyph(data, height)
    waist = glyph[height // 3 : height - height // 3].mean(axis=0)
    x, y = _centre(glyph.sum(axis=0)), round(_centre(glyph.sum(axis=1)))
    width = 2 * (waist @ np.abs(np.arange(len(waist)) - x)) / max(waist.sum(), 0.01) / glyph.max(axis=1).sum()
    return _Ring(float(width), bool(glyph[max(y - 1, 0) : y + 2, round(x)].max() >= 0.6))


def _is_evenly_spaced(word: Span, region: TextRegion) -> bool:
    blobs = stretches(_columns_of(word, region).max(axis=0) > 90)
    steps = np.diff([(start + end) / 2 for start, end in blobs])
    return len(steps) < 2 or bool(np.ptp(steps) <= 1 + 0.12 * steps.mean())
