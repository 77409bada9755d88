"""What text regions say, each read by the recogniser that suits it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.core.layout import shared_width
from screenlore.vision.arrays import stretches
from screenlore.vision.memo import PixelMemo
from screenlore.vision.ocr import tesseract
from screenlore.vision.ocr.latin import Character
from screenlore.vision.ocr.numbers import (
    is_figure,
    is_garbled_price,
    with_cents_lowered,
    with_raised_cents,
    with_second_opinion,
)
from screenlore.vision.ocr.recogniser import recognise
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.ocr.script_id import SCRIPTS, UPSIDE_DOWN, script_chances
from screenlore.vision.ocr.signs import as_sign
from screenlore.vision.ocr.words import SURE, doubted, spans_of, spans_of_other_script, words_of

_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_LIKELY = 0.5
_ONLY_LATIN = re.compile(r"[DFGLQSVZdfqsz]|^\W*\d[\d\W]+$")  # no letter of another script passes for these


@dataclass(frozen=True)
class Reading:
    """`spans` are what passes for text. `words` are the best guess at everything, however doubtful.

    Where the line was taken for another script, `as_latin` is the guess that gave way.
    """

    spans: Sequence[Span] = ()
    words: Sequence[Span] = ()
    as_latin: Sequence[Span] = ()

    @property
    def score(self) -> float:
        return min((word.score or 0 for word in self.words), default=0)

    @property
    def is_sure(self) -> bool:
        return self.score >= SURE

    @property
    def sure_characters(self) -> float:
        """How much was read: each letter and digit counts by the score of its word."""
        return sum(sum(map(str.isalnum, word.text)) * (word.score or 0) for word in self.words)

    def placed(self, place: Callable[[Box], Box]) -> Reading:
        parts = self.spans, self.words, self.as_latin
        return Reading(*([placed(span, place) for span in spans] for spans in parts))


def placed(span: Span, place: Callable[[Box], Box]) -> Span:
    words = tuple(placed(word, place) for word in span.words)
    return Span(span.text, place(span.box), span.score, words, span.look_alikes)


def read_lines(regions: Sequence[TextRegion]) -> list[Reading]:
    """The boxes in each reading are measured from the corner of its region."""
    plain = iter(_READINGS.map([region.coverage for region in regions if region.photo is None]))
    photos = {
        region: region.photo for region in regions if region.photo is not None and _is_legible(region.photo)
    }
    seen = dict(zip(photos, recognise(list(photos.values())), strict=True))
    return [
        next(plain)
        if region.photo is None
        else _reading(_at_origin(region.coverage, region.photo), seen.get(region, ()))
        for region in regions
    ]


def readings_of(regions: Sequence[TextRegion]) -> list[Reading]:
    """With their boxes placed in the picture."""
    read = read_lines([region.level for region in regions])
    return [reading.placed(region.place) for region, reading in zip(regions, read, strict=True)]


def chances_of(region: TextRegion) -> Mapping[str, float]:
    """One character is too little to tell a script by, though in Korean it can be a word."""
    is_enough = region.box.width >= 1.2 * region.box.height and region.box.height >= 6
    return script_chances.map([region.coverage])[0] if is_enough else {}


def read_as(script: str, regions: Sequence[TextRegion]) -> list[Reading]:
    """By the installed recogniser for that script."""
    lines = [_at_origin(region.coverage) for region in regions]
    found = tesseract.read_words(script, [line.coverage for line in lines])
    return [
        Reading(spans_of_other_script(words, line), words) for line, words in zip(lines, found, strict=True)
    ]


def _read(coverages: list[Pixels]) -> list[Reading]:
    """Signs go by their shape. What is read with doubt may be upside down, or in another script."""
    regions = [_at_origin(coverage) for coverage in coverages]
    read = {
        region: Reading([Span(sign, region.box, 0.9)])
        for region in regions
        if (sign := as_sign(region.coverage))
    }
    lines = [region for region in regions if region not in read and _is_legible(region.coverage)]
    read |= zip(lines, _recognised(lines), strict=True)
    unsure = {region: chances_of(region) for region in lines if not read[region].is_sure}
    inverted = [region for region, chances in unsure.items() if chances.get(UPSIDE_DOWN, 0) >= _LIKELY]
    for region, other in zip(inverted, _upside_down(inverted), strict=True):
        # Many a number can be read either way up.
        if other.is_sure and any(letter.isalpha() for word in other.words for letter in word.text):
            read[region] = other
    for script in SCRIPTS:
        written = [region for region, chances in unsure.items() if _likeliest_script(chances) == script]
        if written and tesseract.can_read(script):
            for region, other in zip(written, read_as(script, written), strict=True):
                words = [_surer(word, read[region].words) for word in other.words]
                is_in_script = script in tesseract.scripts_in(" ".join(word.text for word in words))
                # The less the line looks like that script, the surer its recogniser must be.
                least = max(_mean_score(read[region].words), 1.3 - unsure[region][script], _LIKELY)
                if is_in_script and _mean_score(words) > least:
                    read[region] = Reading(spans_of_other_script(words, region), words, read[region].words)
    return [read.get(region, Reading()) for region in regions]


_READINGS = PixelMemo(_read, capacity=4096)


def _mean_score(words: Sequence[Span]) -> float:
    return fmean([word.score or 0 for word in words for _ in word.text] or [0])


def _surer(word: Span, latin: Sequence[Span]) -> Span:
    """Tesseract bends a Latin word or a number to the script around it, and makes "POE" of "PDF"."""
    for other in latin:
        is_same_place = shared_width(word.box, other.box) >= 0.7 * max(word.box.width, other.box.width)
        if is_same_place and (other.score or 0) >= 0.97 and _ONLY_LATIN.search(other.text):
            return other
    return word


def _likeliest_script(chances: Mapping[str, float]) -> str | None:
    script = max(SCRIPTS, key=lambda name: chances.get(name, 0))
    return script if chances.get(script, 0) >= _LIKELY else None


def _recognised(lines: Sequence[TextRegion]) -> list[Reading]:
    return [_reading(*pair) for pair in zip(lines, recognise([line.coverage for line in lines]), strict=True)]


def _upside_down(lines: Sequence[TextRegion]) -> list[Reading]:
    def mirror(size: Box) -> Callable[[Box], Box]:
        return lambda box: Box(size.x2 - box.x2, size.y2 - box.y2, size.x2 - box.x1, size.y2 - box.y1)

    righted = _recognised([_at_origin(line.coverage[::-1, ::-1].copy()) for line in lines])
    return [reading.placed(mirror(line.box)) for line, reading in zip(lines, righted, strict=True)]


def _reading(region: TextRegion, characters: Sequence[Character]) -> Reading:
    characters = with_cents_lowered(characters)
    words = [
        with_raised_cents(with_second_opinion(word, region), region) for word in words_of(region, characters)
    ]
    if not words:
        return Reading()
    # The recogniser has Greek's letters but not its accents, so it is sure of words that it has misspelt.
    words = [_doubted(word) if tesseract.scripts_in(word.text) else word for word in words]
    words = [_doubted(word) if is_garbled_price(word.text) else word for word in words]
    words = [_doubted(word) if _lacks_an_underscore(word, region) else word for word in words]
    if region.photo is None and region.is_framed:
        words = [
            doubted(word) if len(word.text) == 1 or any(map(is_figure, word.text)) else word for word in words
        ]
    words[1:] = [
        _doubted(word) if _may_lack_its_start(last, word) else word for last, word in pairwise(words)
    ]
    places = np.array([one.x for one in characters if not one.text.isspace()])
    passed = _passed_over(places, region)
    # What is passed over at either end is most often an icon, which is no fault of the word beside it.
    words = _doubted_at(passed[(places[0] < passed) & (passed < places[-1])], words)
    return Reading(spans_of(words, characters, region), _doubted_at(passed, words))


def _may_lack_its_start(before: Span, word: Span) -> bool:
    """What is doubtful is dropped as a speck, but may be a figure's sign, or the digits before its point."""
    start = r"\d|[.,]\d" if not before.text.strip("-–—−.,") else r"[.,]\d"
    is_close = word.box.x1 - before.box.x2 < word.box.height
    return (before.score or 0) < SURE and is_close and bool(re.match(start, word.text))


def _lacks_an_underscore(word: Span, region: TextRegion) -> bool:
    """Underscores in a row are one bar, which the recognisers take for too few."""
    if "_" not in word.text:
        return False
    start, end = int(word.box.x1 - region.box.x1), int(word.box.x2 - region.box.x1)
    count, ink = word.text.count("_"), region.coverage[:, start:end] > 60
    is_bar = ink.any(axis=0) & ~ink[: len(ink) * 3 // 4].any(axis=0)
    bars = [x2 - x1 for x1, x2 in stretches(is_bar)]
    letter = max((word.box.width - sum(bars)) / max(len(word.text) - count, 1), 0.5 * len(ink))
    return sum(round(bar / letter) for bar in bars) > count


def _passed_over(places: NDArray[np.float64], region: TextRegion) -> NDArray[np.intp]:
    """The inked columns far from any character. The recogniser skips what it does not know, with no doubt."""
    if region.photo is not None:
        return np.zeros(0, np.intp)
    height = region.capital_height
    columns = np.flatnonzero(region.coverage[height // 4 : height * 3 // 4 + 1].max(axis=0) > 120)
    # A first W or m is told only near its right edge.
    reach = np.where(columns < places[0], 1.1, 0.8) * region.box.height
    return columns.compress(np.abs(columns[:, None] - places).min(axis=1) > reach)


def _doubted_at(columns: NDArray[np.intp], words: list[Span]) -> list[Span]:
    if not len(columns):
        return words
    return [
        _doubted(word) if ((word.box.x1 <= columns) & (columns < word.box.x2)).any() else word
        for word in words
    ]


def _doubted(word: Span) -> Span:
    return doubted(word, _LIKELY)


def _at_origin(coverage: Pixels, photo: Pixels | None = None) -> TextRegion:
    return TextRegion(Box(0, 0, *coverage.shape[::-1]), coverage, _BLACK, _WHITE, photo)


def _is_legible(crop: Pixels) -> bool:
    return bool(5 <= crop.shape[0] <= 4 * crop.shape[1] + 20)
