"""Literal text on a screen, however it was broken into spans."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz import fuzz

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import HeightIndex, in_reading_order, in_rows, level, paragraphs
from screenlore.query.phrases import phrase, tidy

_LEAST_LIKENESS = 45
_WIDEST_SPACE = 0.9  # in heights of the text
_LONGEST_STATUS = 3  # words
_CLAUSE_END = re.compile(r"[.,:;!?|·()\"]| - | (?:and|but) ")
_NEGATION = re.compile(
    r"\b(?:not|no|never|non|without|cannot|(?:unable|failed) to|nicht|keine?|pas|não|niet|nie)\b|n't\b",
    re.IGNORECASE,
)
_OPEN_NEGATION = re.compile(rf"(?:{_NEGATION.pattern})(?: (?:yet|be|been|being))* $", re.IGNORECASE)


class Passage:
    """Spans read one after another, which knows where on the screen each of its characters is."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._words: list[tuple[int, int, Span]] = []
        self.look_alikes: dict[int, str] = {}
        texts = []
        start = 0
        for span in spans:
            for word in span.words or (span,):
                if text := tidy(word.text):
                    self._words.append((start, start + len(text), word))
                    for index, others in word.look_alikes.items():
                        self.look_alikes[start + len(tidy(word.text[:index]))] = others
                    texts.append(text)
                    start += len(text) + 1
        self.text = " ".join(texts)

    def part(self, start: int, end: int) -> Span:
        """The characters from `start` to `end`. Its `words` keep the boxes of a part that wraps."""
        words = []
        for first, last, word in self._words:
            if first < end and start < last:
                left, right = max(start, first), min(end, last)
                step = word.box.width / (last - first)
                x1, x2 = word.box.x1 + step * (left - first), word.box.x1 + step * (right - first)
                words.append(Span(self.text[left:right], word.box._replace(x1=x1, x2=x2), word.score))
        scores = [word.score for word in words if word.score is not None]
        box = Box.around(word.box for word in words)
        return Span(self.text[start:end], box, min(scores, default=None), tuple(words))

    def clause_around(self, start: int, end: int) -> tuple[str, str, str]:
        """The text before, at and after a place, as far as punctuation, a wide gap or another label."""
        first, last = 0, len(self.text)
        for (_, _, one), (begins, _, other) in pairwise(self._words):
            if level(one.box, other.box):
                is_apart = other.box.x1 - one.box.x2 > _WIDEST_SPACE * max(one.box.height, other.box.height)
            else:  # a line of a log or a list says nothing of the next, unless it breaks off at "not"
                is_apart = not _OPEN_NEGATION.search(self.text[max(begins - 40, 0) : begins])
            if is_apart and begins <= start:
                first = begins
            elif is_apart and begins >= end:
                last = min(last, begins)
        before, after = (
            _CLAUSE_END.split(self.text[first:start])[-1],
            _CLAUSE_END.split(self.text[end:last])[0],
        )
        return before.strip(), self.text[start:end], after.strip()


def lines_of(span: Span) -> list[Span]:
    """A label that wraps, as one span for each of its lines."""
    rows = in_rows(span.words, lambda word: word.box)
    if len(rows) < 2:
        return [span]
    return [
        Span(
            " ".join(word.text for word in row), Box.around(word.box for word in row), span.score, tuple(row)
        )
        for row in rows
    ]


def find_text(spans: Sequence[Span], wanted: str, *, affirmed: bool = False) -> list[Span]:
    """Every place where `wanted` shows as whole words, along a row or down wrapped lines, from the top.

    With `affirmed`, not where the words before it change what it says, as in "Not paid".
    """
    sought = phrase(wanted)
    found: dict[Box, Span] = {}  # by the first word, since a row and a paragraph may both hold a place
    qualified: set[Box] = set()
    for passage in _passages(spans):
        for start, end in sought.places(passage.text, passage.look_alikes):
            place = passage.part(start, end)
            found.setdefault(place.words[0].box, place)
            if affirmed and _is_qualified(sought.text, *passage.clause_around(start, end)):
                qualified.add(place.words[0].box)
    kept = (place for box, place in found.items() if box not in qualified)
    return in_reading_order(kept, lambda place: place.words[0].box)


def is_negated(clause: str) -> bool:
    return bool(_NEGATION.search(clause))


def _is_qualified(wanted: str, before: str, seen: str, after: str) -> bool:
    """Whether the words of its clause that come `before` some text make it say something else."""
    if not before:
        return False
    if is_negated(before):
        return True
    if wanted[0].isupper() and seen[0].islower():
        return True  # "Paid" is a label of its own, and the end of "Partly paid" is not
    # A short label in Title Case or in capitals has no small letter to tell by.
    words = f"{before} {seen}".split()
    is_label = len(words) <= _LONGEST_STATUS and all(word.isalpha() and word[0].isupper() for word in words)
    return is_label and not after and " " not in seen


def nearest_text(spans: Sequence[Span], wanted: str, limit: int = 3) -> list[Span]:
    """The text most like `wanted`, best first, to show beside a failure."""
    wanted = tidy(wanted)
    candidates = list(spans)
    index = HeightIndex(spans, lambda span: span.box)
    for passage in _passages(spans):
        # Text that runs over several spans is offered as the stretch of whole words that fits best.
        fit = fuzz.partial_ratio_alignment(wanted.lower(), passage.text.lower())
        if fit and passage.text[fit.dest_start : fit.dest_end].strip():
            start = passage.text.rfind(" ", 0, fit.dest_start + 1) + 1
            end = (passage.text + " ").find(" ", fit.dest_end - 1)
            part = passage.part(start, end)
            if sum(part.box.overlaps(span.box) for span in index.beside(part.box)) > 1:
                candidates.append(part)
    nearest: list[Span] = []
    for span in sorted(candidates, key=lambda span: -likeness(wanted, span.text)):
        if len(nearest) >= limit or likeness(wanted, span.text) < _LEAST_LIKENESS:
            break
        if not any(span.box.overlaps(other.box) for other in nearest):
            nearest.append(span)
    return nearest


def likeness(wanted: str, seen: str) -> float:
    """From 0 to 100. A long text that holds something like `wanted` counts, a lone letter of it does not."""
    wanted, seen = tidy(wanted).lower(), tidy(seen).lower()
    within = 0.85 * fuzz.partial_ratio(wanted, seen) if len(seen) > len(wanted) > 3 else 0.0
    return max(fuzz.ratio(wanted, seen), within)


def _passages(spans: Sequence[Span]) -> Iterator[Passage]:
    for row in in_rows(spans, lambda span: span.box):
        yield Passage(row)
    for paragraph in paragraphs(spans, lambda span: span.box):
        yield Passage(paragraph)
