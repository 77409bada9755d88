"""Numbers, by a small network that knows nothing else. training/ocr/ trains it.

The general recogniser leans on what is usual, and so drops a leading point, takes a blurred $ for a 5, and
runs raised cents into the dollars. This one also takes a twentieth of the time.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.answers import Span
from screenlore.core.figures import values_of
from screenlore.core.images import Pixels
from screenlore.vision.arrays import as_pixels
from screenlore.vision.memo import PixelMemo, each
from screenlore.vision.networks import Network
from screenlore.vision.ocr.recogniser import Character
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.ocr.words import SURE

HEIGHT, STRIDE, MARGIN = 24, 4, 4
OTHER = "?"  # any run of characters that numbers do not have
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
ALPHABET = ["", OTHER, *"0123456789.,-+$€£¥%()/: ", *RAISED]
_CURRENCIES = "$€£¥"
_SQUEEZE = 0.85
_CENTS = re.compile(rf"[0-9](?P<point>[.,])?(?P<digits>[{RAISED}]{{2}})(?![{RAISED}])")
_WHOLE_PRICE = re.compile(rf"-?[{_CURRENCIES}](?:[0-9]{{1,3}}(?:,[0-9]{{3}})*|[0-9]+)[0-9]{{2}}")
_NEARLY_A_PRICE = re.compile(rf"-?[{_CURRENCIES}]([0-9O.,]*[0-9O])")
_NEARLY_A_NUMBER = re.compile(r"(?=.*\d)[\W\d]*[^\W\d]?[\W\d]*|[\W\d]*\d[\W\d⁰¹²³⁴-⁹]+")
_MINUS = str.maketrans("−–—", "---")
_SPACE = ALPHABET.index(" ")
_NETWORK = Network("screenlore", "vision/weights/numbers.onnx")


class Number(NamedTuple):
    """Each character has the one `score`: the chance that the ink says just this, spaces aside."""

    characters: tuple[Character, ...] = ()
    score: float = 0.0

    @property
    def text(self) -> str:
        return "".join(character.text for character in self.characters)


def scaled(coverage: Pixels) -> Pixels:
    """The line as the network sees it."""
    height, width = coverage.shape
    columns = max(round(width * (HEIGHT - 2) / height * _SQUEEZE), 1)
    method = cv2.INTER_AREA if height > HEIGHT else cv2.INTER_LINEAR
    line = cv2.resize(coverage, (columns, HEIGHT - 2), interpolation=method)
    right = MARGIN + -columns % STRIDE
    return as_pixels(cv2.copyMakeBorder(line, 1, 1, MARGIN, right, cv2.BORDER_CONSTANT, value=0))


def _read(coverage: Pixels) -> Number:
    """Nothing, if the ink holds no digit, or anything that numbers do not have."""
    steps = _NETWORK.run(scaled(coverage)[None, None].astype(np.float32) / np.float32(255))[0]
    best = steps.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1, append=-1)).tolist()
    found = [(int(best[start]), (start + end) / 2) for start, end in pairwise(starts) if best[start]]
    text = "".join(ALPHABET[code] for code, _ in found)
    if OTHER in text or not any(map(str.isdecimal, text)):
        return Number()
    score = _chance_of([code for code, _ in found if code != _SPACE], steps)
    scale = len(coverage) / (HEIGHT - 2) / _SQUEEZE
    characters = [Character(ALPHABET[code], (step * STRIDE - MARGIN) * scale, score) for code, step in found]
    return Number(tuple(_with_cents_lowered(characters)), score)


def _with_cents_lowered(characters: list[Character]) -> list[Character]:
    """Two raised digits are cents in a price. Elsewhere they may be a power or a note, and stay raised."""
    text = "".join(character.text for character in characters)
    cents = _CENTS.search(text)
    if not cents or not (cents["point"] or set(text) & set(_CURRENCIES)):
        return characters
    start, end = cents.span("digits")
    point = [] if cents["point"] else [characters[start]._replace(text="," if "." in text else ".")]
    lowered = [one._replace(text=str(RAISED.index(one.text))) for one in characters[start:end]]
    return [*characters[:start], *point, *lowered, *characters[end:]]


def with_second_opinion(word: Span, region: TextRegion) -> Span:
    """Reads a word again if it may be a number, and keeps the likelier reading."""
    if region.photo is not None or not _NEARLY_A_NUMBER.fullmatch(word.text):
        return word
    x1, y1, x2, y2 = map(int, word.box.shifted(-region.box.x1, -region.box.y1))
    number = numbers_in.map([region.coverage[y1:y2, x1:x2]])[0] if y2 - y1 >= 5 else Number()
    first, text = word.score or 0, number.text.replace(" ", "")
    if text == word.text.translate(_MINUS):
        return replace(word, score=1 - (1 - first) * (1 - number.score))
    # The general recogniser has one confidence for a digit and for the letter that looks like it.
    has_letter, is_price = any(map(str.isalpha, word.text)), bool(set(text) & set(_CURRENCIES))
    if not text or (has_letter and not is_price and (first >= SURE or number.score < 0.9)):
        return word
    # It passes over points and raised digits, so its confidence says nothing of those.
    is_blind = _digits(text) == _digits(word.text) and len(text) >= len(word.text)
    odds = _odds(number.score) / (1 if is_blind else max(_odds(min(first, 0.98)), 1))
    if odds > 1 and not (has_letter and number.score < 0.9):
        return Span(text, word.box, odds / (1 + odds))
    return replace(word, score=min(first, 1 - number.score))


def with_raised_cents(word: Span, region: TextRegion) -> Span:
    """Either recogniser may run raised cents into the price, which makes it a hundred times too large."""
    if region.photo is not None or not _WHOLE_PRICE.fullmatch(word.text):
        return word
    x1, y1, x2, y2 = map(int, word.box.shifted(-region.box.x1, -region.box.y1))
    solid = region.coverage[y1:y2, x1:x2] > 90
    # Every digit reaches down to the baseline, so the lowest part is blank only under raised ones.
    low = np.flatnonzero(solid[len(solid) * 7 // 10 :].any(axis=0))
    is_raised = len(low) and x2 - x1 - low[-1] > 0.5 * len(solid)
    return Span(f"{word.text[:-2]}.{word.text[-2:]}", word.box, word.score) if is_raised else word


def is_garbled_price(text: str) -> bool:
    """Whether it is a price in no notation, as when a comma is read as a point, or a 0 as an O."""
    price = _NEARLY_A_PRICE.fullmatch(text)
    return price is not None and not values_of(price[1])


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, unicodedata.normalize("NFKC", text)))


def _odds(chance: float) -> float:
    return chance / max(1 - chance, 1e-4)


def _chance_of(codes: list[int], steps: NDArray[np.float32]) -> float:
    """CTC's forward algorithm. Unlike the characters' own scores, it counts a point that was missed."""
    states = np.zeros(2 * len(codes) + 1, int)
    states[1::2] = codes
    emitted = steps[:, states]
    emitted[:, ::2] += steps[:, [_SPACE]]
    may_skip = states[2:] != states[:-2]
    chances = np.zeros(len(states))
    chances[0] = 1
    for step in emitted:
        before = chances.copy()
        chances[1:] += before[:-1]
        chances[2:] += before[:-2] * may_skip
        chances *= step
    return min(float(chances[-2:].sum()), 1.0)


numbers_in = PixelMemo(each(_read), capacity=8192)
