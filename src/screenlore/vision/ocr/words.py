"""From recognised characters to words and spans, with boxes that hug the ink."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import cv2
import numpy as np

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import shared_width
from screenlore.vision.arrays import above
from screenlore.vision.ocr.latin import Character
from screenlore.vision.ocr.lines import baseline_of
from screenlore.vision.ocr.look_alikes import with_look_alikes
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.ocr.underlines import without_underlines

SURE = 0.85
DOUBTFUL = 0.8  # a score that is not sure, and still passes for text
_LEAST_SCORE = 0.65
_LEAST_SCORE_IN_OTHER_SCRIPT = 0.4
_BLOT = re.compile(r"\w[\u2580-\u25ff]+\w")  # the recogniser is sure of the block that hides a letter
_THIN = ".,:;!'|()-1ijl"  # these leave room at their sides, which widens a space
_NARROWED = {0xFF01 + code: 0x21 + code for code in range(94)}  # full-width forms belong in CJK text only


def words_of(region: TextRegion, characters: Sequence[Character]) -> list[Span]:
    if len(characters) == 1:
        characters = [_by_shape(characters[0], region)]
    if all(character.text.translate(_NARROWED).isascii() for character in characters):
        characters = [
            character._replace(text=character.text.translate(_NARROWED)) for character in characters
        ]
    return _words(region, characters)


def spans_of(words: Sequence[Span], characters: Sequence[Character], region: TextRegion) -> list[Span]:
    """One span, or several where the line turns out to be labels side by side."""
    if not words:
        return []
    space = _widest_space(words, region)
    groups = [[words[0]]]
    for before, word in pairwise(words):
        widest = space * (1 + 0.35 * (before.text[-1] in _THIN) + 0.2 * (word.text[0] in _THIN))
        if word.box.x1 - before.box.x2 > widest or "|" in (before.text, word.text):
            groups.append([])
        groups[-1].append(word)
    kept = [words for group in groups if (words := _without_icons(group))]
    return [_joined(words) for words in kept if _passes_for_text(words, characters, region)]


def spans_of_other_script(words: Sequence[Span], region: TextRegion) -> list[Span]:
    """As `spans_of`, for words that may run from right to left."""
    groups: list[list[Span]] = []
    for word in words:
        if not groups or all(-shared_width(word.box, one.box) > region.box.height for one in groups[-1]):
            groups.append([])
        groups[-1].append(word)
    scores = [fmean(word.score or 0 for word in group) for group in groups]
    return [
        _joined(group)
        for group, score in zip(groups, scores, strict=True)
        if score >= _LEAST_SCORE_IN_OTHER_SCRIPT
    ]


def doubted(span: Span, most: float = DOUBTFUL) -> Span:
    words = tuple(doubted(word, most) for word in span.words)
    return replace(span, score=span.score and min(span.score, most), words=words)


def _widest_space(words: Sequence[Span], region: TextRegion) -> float:
    """A space in a fixed-width font is as wide as the gap between two labels in any other."""
    pitch = sum(word.box.width for word in words) / sum(len(word.text) for word in words)
    # The lines under a menu bar's access keys would pass for its baseline.
    height = baseline_of(without_underlines(region.coverage).sum(axis=1, dtype=np.int32))
    usual = max(0.95 * min(height, region.capital_height), 1.2 * pitch)
    is_in_doubt = any(after.box.x1 - before.box.x2 > usual for before, after in pairwise(words))
    return 1.6 * pitch if is_in_doubt and _is_on_grid(region, pitch) else usual


def _is_on_grid(region: TextRegion, pitch: float) -> bool:
    """Whether the letters of all the words keep one beat, a little slower than `pitch`."""
    centres = np.array([(start + end) / 2 for start, end in region.blobs if end - start <= 1.25 * pitch])
    if len(centres) < 3 or pitch < 0.6 * region.capital_height:
        return False
    cells = pitch * np.linspace(0.98, 1.22, 100)
    return bool(np.abs(np.exp(2j * np.pi * centres / cells[:, None]).mean(axis=1)).max() > 0.85)


def _joined(words: Sequence[Span]) -> Span:
    """One wrong character makes a value wrong, so a span scores as its least sure one."""
    box, score = Box.around(word.box for word in words), min(word.score or 0 for word in words)
    return Span(" ".join(word.text for word in words), box, score, tuple(words))


def _passes_for_text(words: Sequence[Span], characters: Sequence[Character], region: TextRegion) -> bool:
    span = _joined(words)
    near = span.box.grown(0.3 * span.box.height).shifted(-region.box.x1, 0)
    scores = [one.score for one in characters if near.x1 <= one.x <= near.x2 and not one.text.isspace()]
    return max(fmean(scores or [0]), span.score or 0) >= _LEAST_SCORE or span.text == "*"


def _without_icons(words: list[Span]) -> list[Span]:
    """The recogniser takes a chevron for V, a radio button for O and a menu icon for 三."""
    if all(len(word.text) == 1 for word in words):
        return [_zero_or_o(word) for word in words if _is_character(word)]
    is_alphabetic = sum(word.text.isascii() for word in words) >= len(words) - 1 > 0
    if not is_alphabetic:
        return words
    return [
        word
        for word in words
        if len(word.text) > 1
        or word not in (words[0], words[-1])
        or word.box.width < 0.75 * word.box.height
        or not word.text.isalpha()
        or (word.text.isascii() and _is_character(word))
    ]


def _is_character(word: Span) -> bool:
    text, aspect, score = word.text, word.box.width / word.box.height, word.score or 0
    if not text.isascii():
        return score >= 0.93 and text not in "□口〇○"
    if text == "*":
        return score >= 0.3
    if text in "Oo0":
        return aspect < 0.97 and score >= 0.7
    if text.isdecimal():  # a round icon is read as 8
        return score >= 0.75 and aspect < 1
    return score >= 0.75 and (aspect <= 1.2 or text in "MWmw%@~<>^*")


def _by_shape(lone: Character, region: TextRegion) -> Character:
    """Alone, a dotted or slashed zero is read as 日, which has square corners, and an asterisk as ★."""
    has_corners = region.coverage[[0, 0, -1, -1], [0, -1, 0, -1]].max() >= 100
    if lone.text in "日曰θΘØø⊙" and region.box.width <= 0.85 * region.box.height and not has_corners:
        return lone._replace(text="0", score=0.9)
    return lone._replace(text="*") if lone.text in "★X" and region.box.height <= 6 else lone


def _zero_or_o(word: Span) -> Span:
    if word.text not in "Oo" or word.box.width >= 0.82 * word.box.height:
        return word
    return replace(word, text="0", look_alikes={0: word.text})


def _words(region: TextRegion, characters: Sequence[Character]) -> list[Span]:
    """A word scores as its least sure character. `cuts` gathers the column where each starts and ends."""
    solid = above(region.coverage, 40)
    gaps = [(end, start) for (_, end), (start, _) in pairwise(region.blobs)]
    middles = [(start + end) / 2 for start, end in gaps]
    groups: list[list[Character]] = []
    cuts = [0]
    # The bars of T and 7 may pass for the baseline.
    widest_kern = 0.8 * max(region.capital_height, 0.75 * region.box.height)
    spaced = False
    for character in characters:
        if character.text.isspace():
            spaced = True
            continue
        if not groups:
            groups.append([])
        else:
            left, right = groups[-1][-1].x, character.x
            between = gaps[bisect_left(middles, left) : bisect_right(middles, right)]
            middle = round((left + right) / 2)
            start, end = max(between, key=lambda gap: gap[1] - gap[0], default=(middle, middle))
            if spaced or end - start > widest_kern:
                groups.append([])
                cuts += [start, end]
        groups[-1].append(character)
        spaced = False
    cuts.append(solid.shape[1])
    words = []
    for group, start, end in zip(groups, cuts[::2], cuts[1::2], strict=False):
        start = min(max(start, 0), solid.shape[1] - 1)
        left, top, width, height = cv2.boundingRect(solid[:, start : max(end, start + 1)])
        box = Box.from_xywh(region.box.x1 + start + left, region.box.y1 + top, max(width, 1), max(height, 1))
        text, score = "".join(c.text for c in group), min(c.score for c in group)
        words.append(Span(text, box, min(score, 0.5) if _BLOT.search(text) else score))
    return with_look_alikes(words, [[character.x for character in group] for group in groups], region)
