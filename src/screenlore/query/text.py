"""Literal text on a screen, however it was broken into spans."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import HeightIndex, in_reading_order, in_rows, paragraphs
from screenlore.query.phrases import phrase, tidy

_LEAST_LIKENESS = 45


class Passage:
    """Spans read one after another, which knows where on the screen each of its characters is."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._words: list[tuple[int, int, Span]] = []
        texts = []
        start = 0
        for span in spans:
            for word in span.words or (span,):
                if text := tidy(word.text):
                    self._words.append((start, start + len(text), word))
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


def find_text(spans: Sequence[Span], wanted: str) -> list[Span]:
    """Every place where `wanted` shows as whole words, along a row or down wrapped lines, from the top."""
    sought = phrase(wanted)
    found: dict[Box, Span] = {}  # by the first word, since a row and a paragraph may both hold a place
    for passage in _passages(spans):
        for start, end in sought.places(passage.text):
            place = passage.part(start, end)
            found.setdefault(place.words[0].box, place)
    return in_reading_order(found.values(), lambda place: place.words[0].box)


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
