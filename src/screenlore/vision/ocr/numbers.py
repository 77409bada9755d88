"""Numbers and prices, in which one lost point or sign changes the value."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from screenlore.core.answers import Span
from screenlore.core.figures import values_of
from screenlore.core.images import Pixels
from screenlore.vision.arrays import above, grown
from screenlore.vision.ocr.latin import ALPHABET, LIKE_DIGITS, RAISED, Character, latin_lines
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.ocr.words import DOUBTFUL, SURE

_CURRENCIES = "$€£¥"
_CENTS = re.compile(rf"[0-9](?P<point>[.,])?(?P<digits>[{RAISED}]{{2}})(?![{RAISED}])")
_WHOLE_PRICE = re.compile(rf"-?[{_CURRENCIES}](?:[0-9]{{1,3}}(?:,[0-9]{{3}})*|[0-9]+)[0-9]{{2}}")
_NEARLY_A_PRICE = re.compile(rf"(?:-?[{_CURRENCIES}]|-(?=.*[0-9]))([0-9Oo.,{RAISED}]*[0-9Oo{RAISED}])")
_NEARLY_A_NUMBER = re.compile(r"(?=.*\d)[\W\d]*[^\W\d]?[\W\d]*|[\W\d]*\d[\W\d⁰¹²³⁴-⁹]+|\W*[SsE]?\W*[Oo]")
_GAP = re.compile(r"\d (?!\d{3}\b)\d")  # not between thousands, so a point may be hidden in it
_FIGURE = re.compile(rf"(?=.*[\d{_CURRENCIES}])[\d\W_{RAISED}]+")
_MINUS = str.maketrans("−–—", "---")
_AS_DIGITS = str.maketrans(LIKE_DIGITS)
_NUMBER = re.compile(rf"(?=.*[0-9])[-+0-9.,%()/:{_CURRENCIES}{RAISED}]+")


def with_cents_lowered(characters: Sequence[Character]) -> Sequence[Character]:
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
    parts = latin_lines.map([_ink_of(word, region)])[0].words if word.box.height >= 5 else []
    characters = with_cents_lowered([one for part in parts for one in part.characters])
    text = "".join(one.text for one in characters)
    first, second = word.score or 0, math.prod(part.score for part in parts)
    seen = word.text.translate(_MINUS)
    if _GAP.search(" ".join(part.text for part in parts)):
        return replace(word, score=min(first, DOUBTFUL))
    # The general recogniser passes over points, so it vouches only for what fits the form that the other saw.
    form = math.prod(part.form for part in parts) if _form_of(seen) == _form_of(text) else 0
    vouched = min(first, max(form, 0.5))
    if _folded(seen) == _folded(text) and (seen == text or not _NUMBER.fullmatch(text)):
        # The two err alike over a digit that a codec has blurred, so there agreeing proves little.
        is_trusted = len(text) == 1 or not _has_ringing(region.coverage)
        return replace(word, score=max(min(vouched, 1 if is_trusted else DOUBTFUL), second * (seen == text)))
    if not _NUMBER.fullmatch(text):
        return replace(word, score=min(first, 0.5)) if parts and set(seen) <= set(ALPHABET) else word
    # It has one confidence for a digit and for the letter that looks like it.
    has_letter, is_price = any(map(str.isalpha, word.text)), bool(set(text) & set(_CURRENCIES))
    if has_letter and not is_price and (first >= SURE or second < 0.9):
        return replace(word, score=vouched)
    # Its confidence says nothing of points and raised digits.
    is_blind = _digits(text) == _digits(word.text) and len(text) >= len(word.text)
    odds = _odds(second) / (1 if is_blind else max(_odds(min(first, 0.98)), 1))
    if odds > 1 and not (has_letter and second < 0.9):
        return Span(text, word.box, odds / (1 + odds))
    return replace(word, score=min(vouched, 1 - second))


def with_raised_cents(word: Span, region: TextRegion) -> Span:
    """Either recogniser may run raised cents into the price, which makes it a hundred times too large."""
    if region.photo is not None or not _WHOLE_PRICE.fullmatch(word.text):
        return word
    ink = _ink_of(word, region)
    # Only strong ink sets the foot, since a codec rings below it.
    solid = ink[: np.flatnonzero(ink.max(axis=1) >= 0.6 * ink.max())[-1] + 1] > 90
    # Every digit reaches down to the baseline, so the lowest part is blank only under raised ones.
    low = np.flatnonzero(solid[len(solid) * 7 // 10 :].any(axis=0))
    is_raised = len(low) and np.flatnonzero(solid.any(axis=0))[-1] + 1 - low[-1] > 0.5 * len(solid)
    return Span(f"{word.text[:-2]}.{word.text[-2:]}", word.box, word.score) if is_raised else word


def is_garbled_price(text: str) -> bool:
    """Whether it is a price or a debit in no notation, as when a comma is read as a point, or a 0 as an O."""
    price = _NEARLY_A_PRICE.fullmatch(text)
    return price is not None and not values_of(price[1])


def is_figure(text: str) -> bool:
    """Whether it is a number with any points and signs, or a currency sign that has lost its number."""
    return bool(_FIGURE.fullmatch(text))


def _folded(text: str) -> str:
    return text.translate(_AS_DIGITS).lower()


def _form_of(text: str) -> str:
    return re.sub("[0-9]", "0", _folded(text))


def _ink_of(word: Span, region: TextRegion) -> Pixels:
    x1, y1, x2, y2 = map(int, word.box.shifted(-region.box.x1, -region.box.y1))
    return region.coverage[y1:y2, x1:x2]


def _has_ringing(coverage: Pixels) -> bool:
    """Whether there are specks away from the strokes, as lossy compression leaves."""
    specks = above(coverage, 12) > grown(above(coverage, 60), 3, 3)
    return bool(specks.mean() > 0.02)


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, unicodedata.normalize("NFKC", text)))


def _odds(chance: float) -> float:
    return chance / max(1 - chance, 1e-4)
