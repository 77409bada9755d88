"""What lines of ink say, each by the recogniser that suits it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.core.layout import shared_width
from screenlore.vision import tesseract
from screenlore.vision.ink import Ink
from screenlore.vision.memo import PixelMemo
from screenlore.vision.numbers import numbers_in, with_second_opinion
from screenlore.vision.recogniser import Character, recognise
from screenlore.vision.script_id import SCRIPTS, UPSIDE_DOWN, script_chances
from screenlore.vision.signs import as_sign
from screenlore.vision.words import SURE, spans_of, spans_of_other_script, words_of

_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_LIKELY = 0.5
_LONGEST_NUMBER = 10  # in heights
_SURE_OF_NUMBER = 0.98  # and then the general recogniser is not asked
_ONLY_LATIN = re.compile(r"[DFGLQSVZdfqsz]|^\W*\d[\d\W]+$")  # no letter of another script passes for these


@dataclass(frozen=True)
class Reading:
    """`spans` pass for text, and `words` are the best guess at all of the ink, however doubtful."""

    spans: Sequence[Span] = ()
    words: Sequence[Span] = ()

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
        return Reading(
            [placed(span, place) for span in self.spans], [placed(word, place) for word in self.words]
        )


def placed(span: Span, place: Callable[[Box], Box]) -> Span:
    words = tuple(placed(word, place) for word in span.words)
    return Span(span.text, place(span.box), span.score, words, span.look_alikes)


def read_lines(inks: Sequence[Ink]) -> list[Reading]:
    """Each is measured from the corner of its ink."""
    plain = iter(_READINGS.map([ink.coverage for ink in inks if ink.photo is None]))
    photos = {ink: ink.photo for ink in inks if ink.photo is not None and _is_legible(ink.photo)}
    seen = dict(zip(photos, recognise(list(photos.values())), strict=True))
    return [
        next(plain) if ink.photo is None else _reading(_at_origin(ink.coverage, ink.photo), seen.get(ink, ()))
        for ink in inks
    ]


def chances_of(ink: Ink) -> Mapping[str, float]:
    """One character is too little to tell a script by, though in Korean it can be a word."""
    is_enough = ink.box.width >= 1.2 * ink.box.height and ink.box.height >= 6
    return script_chances.map([ink.coverage])[0] if is_enough else {}


def read_as(script: str, inks: Sequence[Ink]) -> list[Reading]:
    """By the installed recogniser for that script."""
    lines = [_at_origin(ink.coverage) for ink in inks]
    found = tesseract.read_words(script, [line.coverage for line in lines])
    return [
        Reading(spans_of_other_script(words, line), words) for line, words in zip(lines, found, strict=True)
    ]


def _read(coverages: list[Pixels]) -> list[Reading]:
    """A sign has no words."""
    inks = [_at_origin(coverage) for coverage in coverages]
    read = {ink: Reading([Span(sign, ink.box, 0.9)]) for ink in inks if (sign := as_sign(ink.coverage))}
    lines = [ink for ink in inks if ink not in read and _is_legible(ink.coverage)]
    short = [ink for ink in lines if 0.8 <= ink.box.width / ink.box.height <= _LONGEST_NUMBER]
    for ink, number in zip(short, numbers_in.map([ink.coverage for ink in short]), strict=True):
        # One digit is too little to tell from a letter or an icon.
        if number.score >= _SURE_OF_NUMBER and sum(map(str.isdigit, number.text)) > 1:
            words = words_of(ink, number.characters)
            read[ink] = Reading(spans_of(words, number.characters, ink), words)
    lines = [ink for ink in lines if ink not in read]
    read |= zip(lines, _recognised(lines), strict=True)
    unsure = {ink: chances_of(ink) for ink in lines if not read[ink].is_sure}
    inverted = [ink for ink, chances in unsure.items() if chances.get(UPSIDE_DOWN, 0) >= _LIKELY]
    read |= {ink: other for ink, other in zip(inverted, _upside_down(inverted), strict=True) if other.is_sure}
    for script in SCRIPTS:
        written = [ink for ink, chances in unsure.items() if _likeliest_script(chances) == script]
        if written and tesseract.can_read(script):
            for ink, other in zip(written, read_as(script, written), strict=True):
                words = [_surer(word, read[ink].words) for word in other.words]
                is_in_script = script in tesseract.scripts_in(" ".join(word.text for word in words))
                # The less the line looks like that script, the surer its recogniser must be.
                least = max(_mean_score(read[ink].words), 1.3 - unsure[ink][script], _LIKELY)
                if is_in_script and _mean_score(words) > least:
                    read[ink] = Reading(spans_of_other_script(words, ink), words)
    return [read.get(ink, Reading()) for ink in inks]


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


def _recognised(lines: Sequence[Ink]) -> list[Reading]:
    return [_reading(*pair) for pair in zip(lines, recognise([line.coverage for line in lines]), strict=True)]


def _upside_down(lines: Sequence[Ink]) -> list[Reading]:
    def mirror(size: Box) -> Callable[[Box], Box]:
        return lambda box: Box(size.x2 - box.x2, size.y2 - box.y2, size.x2 - box.x1, size.y2 - box.y1)

    righted = _recognised([_at_origin(line.coverage[::-1, ::-1].copy()) for line in lines])
    return [reading.placed(mirror(line.box)) for line, reading in zip(lines, righted, strict=True)]


def _reading(ink: Ink, characters: Sequence[Character]) -> Reading:
    words = [with_second_opinion(word, ink) for word in words_of(ink, characters)]
    if not words:
        return Reading()
    # The recogniser has Greek's letters but not its accents, so it is sure of words that it has misspelt.
    words = [_doubted(word) if tesseract.scripts_in(word.text) else word for word in words]
    places = np.array([one.x for one in characters if not one.text.isspace()])
    passed = _passed_over(places, ink)
    # What is passed over at either end is most often an icon, which is no fault of the word beside it.
    words = _doubted_at(passed[(places[0] < passed) & (passed < places[-1])], words)
    return Reading(spans_of(words, characters, ink), _doubted_at(passed, words))


def _passed_over(places: NDArray[np.float64], ink: Ink) -> NDArray[np.intp]:
    """The inked columns far from any character. The recogniser skips what it does not know, with no doubt."""
    if ink.photo is not None:
        return np.zeros(0, np.intp)
    height = ink.capital_height
    columns = np.flatnonzero(ink.coverage[height // 4 : height * 3 // 4 + 1].max(axis=0) > 120)
    return columns.compress(np.abs(columns[:, None] - places).min(axis=1) > 0.8 * ink.box.height)


def _doubted_at(columns: NDArray[np.intp], words: list[Span]) -> list[Span]:
    if not len(columns):
        return words
    return [
        _doubted(word) if ((word.box.x1 <= columns) & (columns < word.box.x2)).any() else word
        for word in words
    ]


def _doubted(word: Span) -> Span:
    return replace(word, score=min(word.score or 0, _LIKELY))


def _at_origin(coverage: Pixels, photo: Pixels | None = None) -> Ink:
    return Ink(Box(0, 0, *coverage.shape[::-1]), coverage, _BLACK, _WHITE, photo)


def _is_legible(crop: Pixels) -> bool:
    return bool(5 <= crop.shape[0] <= 4 * crop.shape[1] + 20)
