"""Checking what a tree says against the pixels. A tree can be stale, or have its boxes in the wrong place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
from rapidfuzz import fuzz

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, distance, in_reading_order
from screenlore.query.elements import CONTAINERS, PRESSABLE, TOGGLES, Element
from screenlore.query.phrases import is_readable, skeleton
from screenlore.query.text import lines_of
from screenlore.vision.ocr.reader import read_regions, regions_of
from screenlore.vision.ocr.regions import TextRegion

_LEAST_CONTRAST, _CLEAR_CONTRAST = 6, 150  # of 255
_SURE = 0.95  # the recogniser's score for a word that it is seldom wrong about
_LEAST_SIMILARITY = 70
_LEAST_INKED = 0.6
_NEIGHBOURS = 5


def is_blank(picture: Picture, element: Element) -> bool:
    """Whether nothing is drawn where it should be. An empty field or row may well be one colour."""
    if element.covered or not (element.label or element.kind in PRESSABLE):
        return False
    x1, y1, x2, y2 = element.text_box.on_grid(picture.size)
    darkest, lightest, _, _ = cv2.minMaxLoc(_grey(picture)[y1:y2, x1:x2])
    # A swatch is one colour too, and is told by its edge.
    if lightest - darkest < _LEAST_CONTRAST and not element.label:
        x1, y1, x2, y2 = element.box.grown(2).on_grid(picture.size)
        darkest, lightest, _, _ = cv2.minMaxLoc(_grey(picture)[y1:y2, x1:x2])
    return bool(lightest - darkest < _LEAST_CONTRAST)


def is_pale(picture: Picture, element: Element) -> bool:
    """A quick check of whether its label is worth judging for a greyed look."""
    if not element.label or "disabled" in element.states:
        return False
    x1, y1, x2, y2 = element.text_box.on_grid(picture.size)
    darkest, lightest, _, _ = cv2.minMaxLoc(_grey(picture)[y1:y2, x1:x2])
    return bool(lightest - darkest < _CLEAR_CONTRAST)


def lies_on_ink(picture: Picture, lines: Sequence[Box]) -> bool:
    """A quick check of a whole tree, with no reading: text is drawn where most of its lines are."""
    regions = _regions(picture)

    def is_inked(line: Box) -> bool:
        return any(
            line.y1 - 2 <= region.box.y1 and region.box.y2 <= line.y2 + 2 and region.box.overlaps(line)
            for region in regions.beside(line)
        )

    return bool(lines) and sum(map(is_inked, lines)) >= _LEAST_INKED * len(lines)


def is_contradicted(picture: Picture, element: Element) -> bool:
    """Whether the pixels surely read otherwise than one of its lines."""
    lines = lines_of(element.label) if element.label and element.source == "tree" else []
    return any(_says_otherwise(_drawn_in(picture, line.box, line.text), line.text) for line in lines)


def witnessed(picture: Picture, elements: Sequence[Element], *, has_lines: bool) -> list[Element]:
    """Those that the pixels bear out. One with no text to check goes by its nearest neighbours."""
    read_regions(regions_of(picture))  # all at once, on every core
    # An editor's text is one value, with no word on where each line is.
    placed = [each for each in elements if has_lines or not (each.label and "\n" in each.label.text)]
    checked = [_checked(picture, element, has_lines) for element in placed]
    judged = [(element.box, verdict) for element, verdict in checked if verdict is not None]
    if all(verdict for _, verdict in judged):
        return [element for element, _ in checked]

    def has_sound_neighbours(element: Element) -> bool:
        nearest = sorted(judged, key=lambda each: distance(each[0], element.box))[:_NEIGHBOURS]
        return 2 * sum(verdict for _, verdict in nearest) > len(nearest)

    return [
        element
        for element, verdict in checked
        if verdict or (verdict is None and has_sound_neighbours(element))
    ]


def reads_as(drawn: str, stated: str) -> bool:
    return skeleton(drawn) == skeleton(stated) != ""


def _checked(picture: Picture, element: Element, has_lines: bool) -> tuple[Element, bool | None]:
    """The element with the label that is really drawn, and whether the pixels agree, if they can say."""
    if is_blank(picture, element):
        return element, False
    if not element.label or element.kind in CONTAINERS:
        return element, None
    if has_lines:
        return element, not is_contradicted(picture, element)
    stated = element.label.text
    spans = _drawn_in(picture, element.box, stated)
    spans = [span for span in spans if reads_as(span.text, stated)][:1] or spans
    if _says_otherwise(spans, stated):
        return element, False
    words = tuple(word for span in spans for word in span.words or (span,))
    drawn = " ".join(word.text for word in words)
    if not is_readable(stated) and element.kind not in PRESSABLE - TOGGLES:
        return element, None
    if not skeleton(stated):
        return element, None  # a sign, such as the plus of a key
    if not any(_is_in(word, stated) for word in words) and _similarity(drawn, stated) < _LEAST_SIMILARITY:
        return replace(element, label=None, name=stated), None  # an icon, whose name is not drawn
    box = Box.around(word.box for word in words)
    is_whole = len(skeleton(drawn)) >= len(skeleton(stated)) - 1 and ".." not in drawn.replace("…", "..")
    if reads_as(drawn, stated) or (is_whole and _similarity(drawn, stated) >= _LEAST_SIMILARITY):
        return replace(element, label=Span(stated, box)), True
    score = min(word.score or 0 for word in words)
    is_cut = skeleton(stated).startswith(skeleton(drawn)) and (element.kind == "text" or drawn[-1] in ".…")
    return replace(element, label=Span(drawn, box, score, words), name=stated, is_cut=is_cut), True


def _drawn_in(picture: Picture, box: Box, stated: str) -> list[Span]:
    """The text in `box` that bears on `stated`. A shortcut or a badge that stands apart from it does not."""
    spans = []
    for text in read_regions(
        [region for region in _regions(picture).beside(box) if region.box.overlaps(box)]
    ):
        if words := [word for word in text.span.words or (text.span,) if box.contains(word.box.center)]:
            spans.append(replace(text.span, words=tuple(words)))
    related = [span for span in spans if any(_is_in(word, stated) for word in span.words)]
    return in_reading_order(related or spans, lambda span: span.box)


def _says_otherwise(spans: Sequence[Span], stated: str) -> bool:
    return is_readable(stated) and any(
        (word.score or 0) >= _SURE and len(skeleton(word.text)) > 1 and not _is_in(word, stated)
        for span in spans
        for word in span.words
    )


def _is_in(word: Span, stated: str) -> bool:
    """A word may also run on past the end of a node, as it does after a link."""
    drawn, said = skeleton(word.text), skeleton(stated)
    return bool(drawn) and (
        drawn == said or (len(drawn) > 1 and drawn in said) or (len(said) > 1 and said in drawn)
    )


def _similarity(drawn: str, stated: str) -> float:
    return fuzz.ratio(skeleton(drawn), skeleton(stated))


def _regions(picture: Picture) -> HeightIndex[TextRegion]:
    return picture.derived(
        "regions by height", lambda: HeightIndex(regions_of(picture), lambda region: region.box)
    )


def _grey(picture: Picture) -> cv2.typing.MatLike:
    return picture.derived("luma", lambda: cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY))
