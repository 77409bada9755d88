"""Whether text that was read with doubt, or not at all, could be a given phrase."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import in_rows, paragraphs
from screenlore.vision.ocr.words import SURE

# What the recogniser makes of a Cyrillic or Greek letter that is drawn as a Latin one, and what it confuses.
_TWINS = str.maketrans("авеіјкмнорсѕтухαβεζηικμνορτυχil|oc", "abe1jkmh0pestyxabezh1kmn0ptyx1110e")
_LEAST_LIKENESS = 75
_MOST_LOST = 3
_NARROWEST_LETTER = 0.3  # in heights, on average over a word


def doubtful_places(
    lines: Sequence[Sequence[Span]], wanted: str, *, is_leftward: bool = False
) -> Iterator[Box]:
    """Where the words of `lines` come close to `wanted`, and the recogniser was unsure of one of them."""
    sought = _skeleton(wanted)
    boxed = [(Box.around(word.box for word in words), words) for words in lines if words]
    if not sought or all((word.score or 0) >= SURE for _, words in boxed for word in words):
        return
    rows = [row[::-1] if is_leftward else row for row in in_rows(boxed, lambda line: line[0])]
    for passage in (*rows, *paragraphs(boxed, lambda line: line[0])):
        words = [word for _, its in passage for word in its]
        skeletons = [_skeleton(word.text) for word in words]
        for index, word in enumerate(words):
            if (word.score or 0) < SURE and skeletons[index]:
                for first, last in _runs_around(index, skeletons, len(sought)):
                    if _could_be(words[first:last], skeletons[first:last], sought):
                        yield Box.around(one.box for one in words[first:last])
                        break


def near_misses(words: Sequence[Span], wanted: str) -> list[Box]:
    """Where the words of one line are `wanted` but for a few letters, however surely they were read."""
    seen, sought = _skeleton_of(words), _skeleton(wanted)
    # The quick comparison spares most lines the search.
    if len(seen) < len(sought) - _MOST_LOST or fuzz.partial_ratio(sought, seen) < _LEAST_LIKENESS - 15:
        return []
    return list(doubtful_places([[replace(word, score=0.0) for word in words]], wanted))


def is_drawn_alike(span: Span, wanted: str) -> bool:
    """Whether it has the shapes of `wanted`, though it may have been read in another script."""
    return _skeleton(span.text) == _skeleton(wanted) != ""


def is_part_of(words: Sequence[Span], wanted: str) -> bool:
    """Whether a line could be `wanted` with up to two thirds of its letters lost."""
    sought = len(_skeleton(wanted))
    return sought - lacking(words, wanted) >= max(4, 0.8 * len(_skeleton_of(words)), sought / 3)


def lacking(words: Sequence[Span], wanted: str) -> int:
    """How many of the letters of `wanted` a line does not have."""
    return len(_skeleton(wanted)) - LCSseq.similarity(_skeleton_of(words), _skeleton(wanted))


def _runs_around(index: int, skeletons: Sequence[str], length: int) -> Iterator[tuple[int, int]]:
    """The runs of whole words that hold word `index`, and are not much longer than `length` without it."""
    for first in range(index, -1, -1):
        for last in range(index + 1, len(skeletons) + 1):
            if sum(map(len, skeletons[first:last])) - len(skeletons[index]) > length:
                if last == index + 1:
                    return
                break
            yield first, last


def _could_be(words: Sequence[Span], skeletons: Sequence[str], sought: str) -> bool:
    """A word that was read surely must be in the phrase as it stands, and the rest must have room."""
    sure = [text for word, text in zip(words, skeletons, strict=True) if (word.score or 0) >= SURE]
    if not all(text in sought for text in sure):
        return False
    longest = max(words, key=lambda word: len(word.text)).box
    height = min(longest.width, longest.height)
    room = sum(max(word.box.width, word.box.height) for word in words if (word.score or 0) < SURE)
    if sure and room < _NARROWEST_LETTER * height * (len(sought) - sum(map(len, sure))):
        return False
    seen = "".join(skeletons)
    # Where a script has no spaces, or they were lost, the phrase may be any part of a word.
    is_run_on = len(words) == 1 and len(seen) > len(sought) and (not sought.isascii() or len(sought) >= 10)
    return (fuzz.partial_ratio if is_run_on else fuzz.ratio)(sought, seen) >= _LEAST_LIKENESS


def _skeleton_of(words: Sequence[Span]) -> str:
    return "".join(_skeleton(word.text) for word in words)


@lru_cache(maxsize=4096)
def _skeleton(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold().translate(_TWINS)))
