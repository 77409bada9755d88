"""Links inside a sentence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.query.elements import Element
from screenlore.vision.arrays import above, stretches
from screenlore.vision.colours import Colour, chroma, names_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.detector import widgets_of

_LEAST_CHROMA_STEP = 40
_NARROWEST_SPACE = 0.22  # of a line's height


def with_links(line: Element, regions: Sequence[TextRegion], picture: Picture) -> Element:
    """`line` with its links. `regions` are its lines.

    A step takes a link for a whole label, so one may start and end only where the colour or the
    underline does.
    """
    words = line.label.words if line.label else ()
    if len(words) < 2 or regions[0].photo is not None:
        return line
    runs: list[list[_Word]] = []
    for word in (_Word.of(span, regions, picture) for span in words):
        if not runs or _is_other_colour(word, runs[-1][0]) or _underline_breaks(runs[-1][-1], word):
            runs.append([])
        runs[-1].append(word)
    if len(runs) == 1:
        return line
    links = tuple(_link(line, run) for run in runs if any(_is_linked(word, picture) for word in run))
    return replace(line, kind="text" if line.kind == "link" else line.kind, links=links)


class _Word(NamedTuple):
    span: Span
    region: TextRegion
    colour: Colour
    is_underlined: bool

    @classmethod
    def of(cls, span: Span, regions: Sequence[TextRegion], picture: Picture) -> _Word:
        """Its colour is the mean of its strokes, in which the fringes of smoothed text cancel out."""
        region = min(regions, key=lambda region: abs(region.box.center.y - span.box.center.y))
        x1, y1, x2, y2 = span.box.on_grid(picture.size)
        left, top = int(region.box.x1), int(region.box.y1)
        coverage = region.coverage[y1 - top : y2 - top, x1 - left : x2 - left]
        strokes = above(coverage, int(coverage.max()) // 2)
        red, green, blue = map(round, cv2.mean(picture.pixels[y1:y2, x1:x2], strokes)[:3])
        # The feet of letters stand on the baseline, but an underline has a blank row over it.
        rows = strokes.mean(axis=1)
        is_underlined = bool(((rows[1:] > 0.6) & (rows[:-1] < 0.3))[len(rows) * 2 // 3 - 1 :].any())
        return cls(span, region, (red, green, blue), is_underlined)


def _is_other_colour(word: _Word, other: _Word) -> bool:
    return abs(chroma(word.colour) - chroma(other.colour)) > _LEAST_CHROMA_STEP


def _underline_breaks(before: _Word, word: _Word) -> bool:
    """One link's underline runs on under its spaces, and is parted only narrowly for a letter's tail."""
    if before.region is not word.region or not (before.is_underlined and word.is_underlined):
        return False
    if {before.span.text[-1], word.span.text[0]} <= set("gjpqy"):  # two tails may leave none of it
        return False
    box = word.region.box
    start, end = int(before.span.box.x2 - box.x1), int(word.span.box.x1 - box.x1)
    blanks = stretches(word.region.coverage[:, start:end].max(axis=0) <= 60) if end > start else []
    return any(last - first >= _NARROWEST_SPACE * box.height for first, last in blanks)


def _is_linked(word: _Word, picture: Picture) -> bool:
    is_classic = word.is_underlined and chroma(word.colour) > _LEAST_CHROMA_STEP
    return is_classic or widgets_of(picture).predict(word.span.box).kind == "link"


def _link(line: Element, run: Sequence[_Word]) -> Element:
    words = tuple(word.span for word in run)
    box = Box.around(word.box for word in words)
    label = Span(" ".join(word.text for word in words), box, words=words)
    return replace(line, kind="link", box=box, label=label, colours=names_of(run[0].colour))
