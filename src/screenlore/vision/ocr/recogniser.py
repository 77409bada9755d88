"""From a line of text to its characters, with PP-OCR's recogniser wherever our quicker one is unsure."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from screenlore.core.images import Pixels
from screenlore.vision.arrays import as_pixels, stretches
from screenlore.vision.memo import PixelMemo
from screenlore.vision.networks import Network, on_all_cores
from screenlore.vision.ocr.latin import OTHER, Character, Word, latin_lines
from screenlore.vision.ocr.underlines import without_long_lines, without_underlines

_NETWORK = Network("rapidocr", "models/PP-OCRv6_rec_small.onnx")
_HEIGHT = 48
_STRIDE = 8  # input columns for each step of the output
_INK_HEIGHT = 34
_MARGIN = 5
# Time goes with width, so a line is first drawn narrow, and again in full only if that leaves a doubt.
_SQUEEZE = 0.72
_SURE = 0.8
_SURE_OF_LATIN = 0.95  # below this it now and then drops one of two thin letters
_ENOUGH = re.compile(r"[A-Za-z].*[A-Za-z]|\d.|.\d")  # two letters, or a digit and anything
_WORD = re.compile(r"[0-9A-Za-z]{3}[!-~]*")
_LONGEST_PIECE = 16  # in heights; the network starts to skip letters in longer lines
_LOOK_ALIKES = ("0Oo〇", "1lI|", "xX×", "*＊", "cC", "sS", "vV", "wW", "zZ", "pP", "uU")


def recognise(lines: Sequence[Pixels]) -> list[list[Character]]:
    """Each line is cut close: an RGB crop of a photograph, or else 0 on paper to 255 on ink."""
    pieces = [(index, *piece) for index, line in enumerate(lines) for piece in _pieces(line)]
    readings = _READINGS.map([lines[index][:, start:end] for index, start, end, _ in pieces])
    results: list[list[Character]] = [[] for _ in lines]
    for (index, start, _, after_space), reading in zip(pieces, readings, strict=True):
        if after_space:
            results[index].append(Character(" ", start, 1.0))
        results[index] += [Character(text, start + x, score) for text, x, score in reading]
    return results


def chance_of_cut(coverage: Pixels) -> float:
    """That an edge hides the top or the foot of the line. Its first piece tells, and has mostly been read."""
    start, end, _ = next(_pieces(coverage))
    return latin_lines.map([coverage[:, start:end]])[0].cut


def _pieces(line: Pixels) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each piece of a line, and whether a space comes before it."""
    height, width = line.shape[:2]
    longest = _LONGEST_PIECE * height
    start, after_space = 0, False
    if width > longest and line.ndim == 2:
        gaps = [(end, begin) for (_, end), (begin, _) in pairwise(stretches((line > 90).any(axis=0)))]
        space = max(0.25 * height, 1.6 * median([end - begin for begin, end in gaps] or [0]))
        while width - start > longest:
            last = min(start + longest, width - longest // 4)
            near = [gap for gap in gaps if start + 0.4 * longest < gap[0] <= last]
            begin, end = max(near, key=lambda gap: gap[1] - gap[0], default=(last, last))
            yield start, min(begin + 1, end), after_space
            start, after_space = max(end - 1, begin), end - begin >= space
    yield start, width, after_space


@cache
def _alphabet() -> list[str]:
    return ["", *_NETWORK.metadata("character").removesuffix("\n").split("\n"), " "]


@cache
def _families() -> dict[int, list[int]]:
    codes = {character: code for code, character in enumerate(_alphabet())}
    families = [[codes[character] for character in family if character in codes] for family in _LOOK_ALIKES]
    families.append([0, codes[" "]])  # nothing, or a space
    return {code: family for family in families for code in family}


def _recognise(crop: Pixels) -> tuple[Character, ...]:
    if crop.ndim == 3:
        return _look(crop, 1)[1]
    words = _latin_words(crop)
    unsure = [index for index, word in enumerate(words) if word.score < _SURE_OF_LATIN]
    if not unsure:
        return _spelt(words) or _by_general_recogniser(crop)
    return _with_doubts_read_again(crop, words, unsure)


def _with_doubts_read_again(
    crop: Pixels, words: Sequence[Word], unsure: Sequence[int]
) -> tuple[Character, ...]:
    """The general recogniser is spared the sure words at either end, where a clear space sets them off."""
    # It needs a neighbour, though, to judge the size of anything but a word.
    spaces = _spaces(crop, words)
    lead, trail = (not _WORD.fullmatch(words[index].text) for index in (unsure[0], unsure[-1]))
    first = max((index for index in spaces if index <= unsure[0] - lead), default=0)
    last = min((index for index in spaces if index > unsure[-1] + trail), default=len(words))
    start, end = spaces.get(first, (0, 0))[1], spaces.get(last, (crop.shape[1], 0))[0]
    before, after = _spelt(words[:first]), _spelt(words[last:])
    if not _ENOUGH.search("".join(one.text for one in (*before, *after))):
        return _by_general_recogniser(crop)
    middle = [one._replace(x=start + one.x) for one in _by_general_recogniser(crop[:, start:end])]
    return (*before, Character(" ", start, 1.0), *middle, Character(" ", end, 1.0), *after)


def _latin_words(coverage: Pixels) -> list[Word]:
    """None if the line may be cut, holds anything else, or is too little to tell from icons."""
    if coverage.shape[1] < 0.8 * len(coverage):
        return []
    words, cut = latin_lines.map([coverage])[0]
    if any(one.text in "_.," for word in words for one in word.characters):  # a scrap of an underline, maybe
        words = latin_lines.map([without_long_lines(coverage)])[0].words
    text = "".join(word.text for word in words)
    return words if _ENOUGH.search(text) and OTHER not in text and 1 - cut >= _SURE_OF_LATIN else []


def _spaces(coverage: Pixels, words: Sequence[Word]) -> dict[int, tuple[int, int]]:
    """The blank columns before each word that has a clear space before it."""
    blanks = [gap for gap in stretches(coverage.max(axis=0) <= 40) if gap[1] - gap[0] >= 0.25 * len(coverage)]
    return {
        index: gap
        for index, (before, word) in enumerate(pairwise(words), 1)
        for gap in blanks
        if before.characters[-1].x < sum(gap) / 2 < word.characters[0].x
    }


def _spelt(words: Sequence[Word]) -> tuple[Character, ...]:
    characters = []
    for word in words:
        characters += [one._replace(score=word.score) for one in word.characters]
        characters.append(characters[-1]._replace(text=" "))
    return tuple(characters[:-1])


def _by_general_recogniser(coverage: Pixels) -> tuple[Character, ...]:
    height, width = coverage.shape
    crop = without_underlines(coverage)
    if width <= 2 * height:
        return _look(crop, 1)[1]
    sureness, characters = _look(crop, _SQUEEZE)
    # Seen this narrow, a row of icons scores low all along, and a second look would not mend that.
    if sureness >= _SURE or not any(character.score > 0.95 for character in characters):
        return characters
    return _look(crop, 1)[1]


def _look(crop: Pixels, squeeze: float) -> tuple[float, tuple[Character, ...]]:
    """How sure the network was where it was least sure, and the characters. Code 0 is a pause."""
    height, width = crop.shape[:2]
    is_photo = crop.ndim == 3
    rows = _HEIGHT if is_photo else _INK_HEIGHT
    columns = max(round(width * rows / height * squeeze), 2)
    scaled = cv2.resize(
        crop, (columns, rows), interpolation=cv2.INTER_AREA if height > rows else cv2.INTER_CUBIC
    )
    top, right = (_HEIGHT - rows) // 2, _MARGIN + -(columns + 2 * _MARGIN) % _STRIDE
    border = cv2.BORDER_REPLICATE if is_photo else cv2.BORDER_CONSTANT
    sheet = as_pixels(cv2.copyMakeBorder(scaled, top, top, _MARGIN, right, border, value=0))
    planes = sheet[:, :, ::-1].transpose(2, 0, 1) if is_photo else np.stack([255 - sheet] * 3)
    steps = _NETWORK.run(np.ascontiguousarray(planes[None], np.float32) / np.float32(127.5) - 1)[0]

    best = steps.argmax(axis=1).tolist()
    # Doubt between 0 and O, or over a space, is no doubt about what is drawn.
    alike = _families()
    scores = [float(step[alike.get(code, code)].sum()) for step, code in zip(steps, best, strict=True)]
    characters = []
    sureness = []
    for start, end in pairwise([*np.flatnonzero(np.diff(best, prepend=-1)).tolist(), len(best)]):
        if best[start]:
            x = ((start + end) / 2 * _STRIDE - _MARGIN) * width / columns
            characters.append(Character(_alphabet()[best[start]], x, min(max(scores[start:end]), 1)))
        # One stroke too many in "All" shows as l and I with no pause between them.
        if start and best[start - 1] in alike.get(best[start], ()) and best[start] and best[start - 1]:
            sureness.append(0.0)
        # A character need be sure at one of its steps. A pause must be at all, or it may hide one.
        sureness.append((max if best[start] else min)(scores[start:end]))
    return min(sureness), tuple(characters)


def _glance(crop: Pixels) -> tuple[Character, ...]:
    """One narrow look, however doubtful."""
    words = _latin_words(crop)
    is_sure = words and all(word.score >= _SURE_OF_LATIN for word in words)
    return _spelt(words) if is_sure else _look(without_underlines(crop), _SQUEEZE)[1]


glances = PixelMemo(partial(on_all_cores, _glance), capacity=2048)
_READINGS = PixelMemo(partial(on_all_cores, _recognise), capacity=8192)
