"""Lines of plain Latin letters and numbers, by a small network that training/ocr/ trains.

It takes a twentieth of the general recogniser's time, and says when a line is cut or holds anything else. It
keeps a leading point, a blurred $ and raised cents, which the general one loses by leaning on what is usual.
"""

from __future__ import annotations

import math
import string
from itertools import groupby, pairwise, starmap
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.images import Pixels
from screenlore.vision.arrays import as_pixels
from screenlore.vision.memo import PixelMemo, each
from screenlore.vision.networks import Network

HEIGHT, STRIDE, MARGIN = 24, 4, 4
OTHER = "\ufffd"  # any run of characters or icons that the alphabet lacks
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LIKE_DIGITS = dict(zip("OolI|", "00111", strict=True))
ALPHABET = ["", OTHER, " ", *string.digits, *string.ascii_letters, *string.punctuation, *"€£¥", *RAISED]
_SQUEEZE = 0.85
_LAG = 1  # the steps by which, on average, a character is told after its middle
_OTHER, _SPACE = ALPHABET.index(OTHER), ALPHABET.index(" ")
_IS_DIGIT = np.isin(ALPHABET, [*string.digits, *LIKE_DIGITS])
_IS_SIGN = np.isin(ALPHABET, [*"-+$€£¥"])
_NETWORK = Network("screenlore", "vision/weights/latin.onnx")


class Character(NamedTuple):
    text: str
    x: float
    score: float


class Word(NamedTuple):
    """`score` is the chance that the ink says just this, and 0 if it holds any OTHER.

    `form` is the chance that it has these points, signs and letters, with any digits in place of its own.
    A character's own score weighs it only against the other characters that it could be.
    """

    characters: tuple[Character, ...]
    score: float
    form: float

    @property
    def text(self) -> str:
        return "".join(one.text for one in self.characters)


class Line(NamedTuple):
    """`cut` is the chance that an edge hides its top or its foot. If so, the words mean nothing."""

    words: list[Word]
    cut: float


def scaled(coverage: Pixels) -> Pixels:
    """The line as the network sees it."""
    height, width = coverage.shape
    columns = max(round(width * (HEIGHT - 2) / height * _SQUEEZE), 1)
    method = cv2.INTER_AREA if height > HEIGHT else cv2.INTER_LINEAR
    line = cv2.resize(coverage, (columns, HEIGHT - 2), interpolation=method)
    right = MARGIN + -columns % STRIDE
    return as_pixels(cv2.copyMakeBorder(line, 1, 1, MARGIN, right, cv2.BORDER_CONSTANT, value=0))


def _read(coverage: Pixels) -> Line:
    output = _NETWORK.run(scaled(coverage)[None, None].astype(np.float32) / np.float32(255))[0]
    steps, cut = output[:, :-1], 0.5 + 0.5 * math.tanh(output[:, -1].mean() / 2)
    best, scale = steps.argmax(axis=1), len(coverage) / (HEIGHT - 2) / _SQUEEZE
    starts = np.flatnonzero(np.diff(best, prepend=-1, append=-1)).tolist()
    found = [(int(best[start]), (start + end) / 2) for start, end in pairwise(starts) if best[start]]
    groups = [list(group) for is_space, group in groupby(found, lambda one: one[0] == _SPACE) if not is_space]

    def character(code: int, step: float) -> Character:
        chances = steps[int(step)]
        x = ((step - _LAG) * STRIDE - MARGIN) * scale
        return Character(ALPHABET[code], x, float(chances[code] / chances[1:].sum()))

    # Every step counts for some word, so that a mark that was nearly read between two casts doubt.
    ends = [0, *(round((one[-1][1] + other[0][1]) / 2) for one, other in pairwise(groups)), len(steps)]
    words = []
    for group, start, end in zip(groups, ends, ends[1:], strict=False):
        codes = [code for code, _ in group]
        score, form = (0.0, 0.0) if _OTHER in codes else _chances_of(codes, steps[start:end])
        spaced = steps[max(start - 2, 0) : start + 2, _SPACE].sum() if start else 1
        words.append(Word(tuple(starmap(character, group)), score * min(float(spaced), 1), form))
    return Line(words, cut)


def _chances_of(codes: list[int], steps: NDArray[np.float32]) -> tuple[float, float]:
    """Of the word and of its form, by CTC's forward algorithm. That counts a point that was missed too."""
    states = np.zeros(2 * len(codes) + 1, int)
    states[1::2] = codes
    exact = steps[:, states]
    exact[:, [0, -1]] += steps[:, [_SPACE]]  # before the word, and after it
    loose = np.where(_IS_DIGIT[states], steps[:, _IS_DIGIT].sum(axis=1, keepdims=True), exact)
    loose[:, 2:-1:2] += steps[:, [_SPACE]] * _IS_SIGN[codes[:-1]]  # a space after a sign changes no value
    may_skip = (states[2:] != states[:-2])[:, None]
    chances = np.zeros((len(states), 2))
    chances[0] = 1
    for step in np.stack([exact, loose], axis=2):
        before = chances.copy()
        chances[1:] += before[:-1]
        chances[2:] += before[:-2] * may_skip
        chances *= step
    score, form = np.minimum(chances[-2:].sum(axis=0), 1).tolist()
    return score, form


latin_lines = PixelMemo(each(_read), capacity=8192)
