"""Which elements bear a label, and how well."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from rapidfuzz.distance import Levenshtein

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import holds, in_rows, paragraphs
from screenlore.query.elements import Element
from screenlore.query.phrases import phrase
from screenlore.query.text import Passage


class Fit(IntEnum):
    """A better fit always wins, however many there are of a worse one."""

    ICON = 0
    PARAPHRASE = 1
    PART = 2
    NEAR = 3  # the whole label, but wrapped, or read with a slip
    EXACT = 4


@dataclass(frozen=True)
class Hit:
    """`span` is the text that fitted, and `is_verbatim` whether it needed no trimming to."""

    element: Element
    fit: Fit
    span: Span
    is_verbatim: bool = True

    @property
    def box(self) -> Box:
        """What relations are measured from."""
        return self.span.box


_LONGEST_LABEL = 200  # characters; longer text is prose, on which trimming is slow
_SHORTCUT = r"\b(?:ctrl|alt|shift|cmd|meta|super) ?\+.*|[⌘⌥⇧⌃].{1,3}"
_ASIDE = r"\((?:optional|required|[a-z]|\d+\+?|(?:ctrl|alt|shift|cmd) ?\+.*)\)"
_TRIMMINGS = re.compile(
    rf"^(?:[^\w\s$€£¥#@(\"'.+-]+ ?|[+-] (?=\D))|(?: ?(?:{_SHORTCUT}|{_ASIDE}|[.:*!?,;>·←-⯿×›»]))+$",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"(?:\b(?:not|no|never|non|without|cannot)|n't) $", re.IGNORECASE)
_KEY_FACES = (
    ("*", "×", "x", "multiply", "times"),
    ("/", "÷", "divide"),
    ("+", "plus"),
    ("-", "minus"),
    ("=", "equals"),
    ("0", "o"),
    ("1", "l", "|"),
)


def bare(text: str) -> str:
    """A label without its colon, ellipsis, asterisk, arrow, bullet or shortcut."""
    trimmed = _TRIMMINGS.sub("", text) if len(text) < _LONGEST_LABEL else text
    return trimmed or text


def find_label(label: str, elements: Sequence[Element]) -> list[Hit]:
    hits = [hit for element in elements if element.text for hit in _in_element(label, element)]
    if not (label.isalnum() and label.isascii()):
        whole = {hit.box for hit in hits}
        hits += [hit for hit in _across_elements(bare(label), elements) if hit.box not in whole]
    return hits


def _in_element(label: str, element: Element) -> Iterator[Hit]:
    text, passage = element.text, element.passage
    whole = element.label
    if whole is None:
        return
    if phrase(label).is_all_of(text):
        yield Hit(element, Fit.EXACT, whole, is_verbatim=len(text) < 3 or text.isupper() == label.isupper())
    elif phrase(bare(label)).is_all_of(bare(text)):
        yield Hit(element, Fit.EXACT, whole, is_verbatim=False)
    elif _is_slip(bare(label), bare(text), whole) or _is_same_key(label, text):
        yield Hit(element, Fit.NEAR, whole)
    elif len(label) > 1 or label.isdigit():
        for start, end in phrase(bare(label)).places(text):
            # One word of a sentence is taken only as written: "Copy" is not in "keep a copy of this".
            is_stray = (
                label.isalpha() and text.count(" ") >= 3 and text[start].islower() and label[0].isupper()
            )
            if not is_stray and not _NEGATION.search(text[:start]):
                part = passage.part(start, end)
                link = next((link for link in element.links if holds(link.box, part.box)), None)
                yield Hit(link or element, Fit.PART, part)


def _is_same_key(label: str, text: str) -> bool:
    return len(text) == 1 and any(label.lower() in faces and text.lower() in faces for faces in _KEY_FACES)


def _is_slip(label: str, text: str, seen: Span) -> bool:
    """One wrong letter in a long label, and only where the recogniser itself was unsure."""
    doubts = [word.score for word in seen.words if word.score is not None and word.score < 0.85]
    if len(label) < 5 or not doubts:
        return False
    if re.findall(r"\d+", label) != re.findall(r"\d+", text):
        return False
    wanted, read = (one.lower().replace(" ", "") for one in (label, text))
    return Levenshtein.distance(wanted, read, score_cutoff=1) <= 1


def _across_elements(label: str, elements: Sequence[Element]) -> Iterator[Hit]:
    """A label that wraps, or that a wide space or a change of style has cut in two."""
    sought = phrase(label)
    for run in _runs([element for element in elements if element.text]):
        passage = Passage([element.label for element in run if element.label])
        for start, end in sought.places(passage.text):
            span = passage.part(start, end)
            parts = [element for element in run if any(element.text_box.overlaps(w.box) for w in span.words)]
            if len(parts) < 2 or len({part.box for part in parts if part.kind == "button"}) > 1:
                continue
            is_whole = sought.is_all_of(bare(" ".join(part.text for part in parts)))
            if is_whole or label.count(" ") >= 2:
                first = parts[0]
                box = first.box if first.box != first.text_box else span.box
                yield Hit(replace(first, box=box, label=span), Fit.NEAR if is_whole else Fit.PART, span)


def _runs(elements: Sequence[Element]) -> Iterator[list[Element]]:
    for row in in_rows(elements, lambda element: element.text_box):
        run = [row[0]]
        for element in row[1:]:
            before, box = run[-1].text_box, element.text_box
            if box.x1 - before.x2 > 0.9 * max(box.height, before.height):
                yield run
                run = []
            run.append(element)
        yield run
    yield from paragraphs(elements, lambda element: element.text_box, leading=0.9)
