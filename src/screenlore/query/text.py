"""Literal text on a screen, however it was broken into spans."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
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
_DENIAL = r"no|not|not yet|never|none|false|off|failed|n/a|nein|non|não|nee|nie|[✗✘✕❌]"
_DENIED = re.compile(rf" ?[:=?-] ?(?:{_DENIAL})(?:$|[.,;!)](?!\S)| [(|·-])", re.IGNORECASE)
_DENIED_APART = re.compile(rf":? (?:{_DENIAL})", re.IGNORECASE)


class Passage:
    """Spans read one after another. It knows where on the screen each of its characters is."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._words: list[tuple[int, int, Span]] = []
        self.look_alikes: dict[int, str] = {}
        texts = []
        start = 0
        for span in spans:
            for word in span.words or (span,):
                if text := tidy(word.text):
                    kept = replace(word, void=span.void) if span.void else word
                    self._words.append((start, start + len(text), kept))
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
                box = word.box._replace(x1=x1, x2=x2)
                words.append(Span(self.text[left:right], box, word.score, void=word.void))
        scores = [word.score for word in words if word.score is not None]
        box = Box.around(word.box for word in words)
        return Span(self.text[start:end], box, min(scores, default=None), tuple(words))

    def cell_around(self, start: int, end: int) -> tuple[int, int]:
        """Where the text around a place begins and ends, at a wide gap or another line."""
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
        return first, last

    def clause_around(self, start: int, end: int) -> tuple[str, str, str]:
        """The text before, at and after a place, as far as punctuation, a wide gap or another label."""
        first, last = self.cell_around(start, end)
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
        replace(
            span,
            text=" ".join(word.text for word in row),
            box=Box.around(word.box for word in row),
            words=tuple(row),
        )
        for row in rows
    ]


def find_text(spans: Sequence[Span], wanted: str, *, affirmed: bool = False) -> list[Span]:
    """Every place where `wanted` shows as whole words, along a row or down wrapped lines, from the top.

    With `affirmed`, only where the screen states it: see `objection_to`.
    """
    return [place for place, objection in _places(spans, wanted, affirmed) if not objection]


def objection_to(spans: Sequence[Span], wanted: str) -> str:
    """Why text that shows is not stated, as a sentence with no full stop. Empty if there is no reason."""
    return next((objection for _, objection in _places(spans, wanted, True) if objection), "")


def _places(spans: Sequence[Span], wanted: str, affirmed: bool) -> list[tuple[Span, str]]:
    sought = phrase(wanted)
    found: dict[Box, Span] = {}  # by the first word, since a row and a paragraph may both hold a place
    objections: dict[Box, str] = {}
    for passage in _passages(spans):
        for start, end in sought.places(passage.text, passage.look_alikes):
            place = passage.part(start, end)
            found.setdefault(key := place.words[0].box, place)
            if affirmed and (objection := _objection(sought.text, passage, start, end)):
                objections[key] = objection
    return [(found[key], objections.get(key, "")) for key in in_reading_order(found, lambda box: box)]


def _objection(wanted: str, passage: Passage, start: int, end: int) -> str:
    if void := next((word.void for word in passage.part(start, end).words if word.void), ""):
        return f"It is {void}"
    if _is_qualified(wanted, *passage.clause_around(start, end)):
        return "The words before it change what it says"
    return "The value after it says no" if _is_denied(passage, start, end) else ""


def _is_denied(passage: Passage, start: int, end: int) -> bool:
    """As in "Verified: No". With no colon the two must be alone, or it may be any cell of a table's row."""
    text = passage.text
    first, last = passage.cell_around(start, end)
    if last < len(text) and text[end:last].strip() == ":":
        last = passage.cell_around(last + 1, last + 1)[1]
    if text[last:].casefold().startswith("yes"):
        return False  # they are the choices of a question
    if _DENIED.match(text[end:last].rstrip()):
        return True
    return first == start == 0 and bool(_DENIED_APART.fullmatch(text[end:]))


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
    for span in sorted(candidates, key=lambda span: -similarity(wanted, span.text)):
        if len(nearest) >= limit or similarity(wanted, span.text) < _LEAST_LIKENESS:
            break
        if not any(span.box.overlaps(other.box) for other in nearest):
            nearest.append(span)
    return nearest


def similarity(wanted: str, seen: str) -> float:
    """From 0 to 100. A long text that holds something like `wanted` counts, a lone letter of it does not."""
    wanted, seen = tidy(wanted).lower(), tidy(seen).lower()
    within = 0.85 * fuzz.partial_ratio(wanted, seen) if len(seen) > len(wanted) > 3 else 0.0
    return max(fuzz.ratio(wanted, seen), within)


def _passages(spans: Sequence[Span]) -> Iterator[Passage]:
    for row in in_rows(spans, lambda span: span.box):
        yield Passage(row)
    for paragraph in paragraphs(spans, lambda span: span.box):
        yield Passage(paragraph)
