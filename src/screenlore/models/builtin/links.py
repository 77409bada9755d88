"""Links inside a sentence, told by their colour."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import cv2

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.query.elements import Element
from screenlore.vision.arrays import above
from screenlore.vision.colours import Colour, chroma, names_of
from screenlore.vision.ink import Ink

_LEAST_CHROMA = 60


def with_links(line: Element, inks: Sequence[Ink], picture: Picture) -> Element:
    """`line` with each run of blue words in it as a link, unless all are blue. `inks` are its lines."""
    words = line.label.words if line.label else ()
    if len(words) < 2 or inks[0].photo is not None or _is_blue(inks[0].paper):
        return line
    runs = [
        (is_blue, tuple(run))
        for is_blue, run in groupby(words, lambda word: _is_blue(_colour_of(word.box, inks, picture)))
    ]
    if len(runs) == 1:
        return line
    links = tuple(_link(line, run) for is_blue, run in runs if is_blue)
    return replace(line, kind="text" if line.kind == "link" else line.kind, links=links)


def _link(line: Element, words: tuple[Span, ...]) -> Element:
    box = Box.around(word.box for word in words)
    label = Span(" ".join(word.text for word in words), box, words=words)
    return replace(line, kind="link", box=box, label=label, colours=frozenset({"blue"}))


def _colour_of(box: Box, inks: Sequence[Ink], picture: Picture) -> Colour:
    """The mean of its strokes, in which the coloured fringes of smoothed text cancel out."""
    ink = min(inks, key=lambda ink: abs(ink.box.center.y - box.center.y))
    x1, y1, x2, y2 = box.on_grid(picture.size)
    left, top = int(ink.box.x1), int(ink.box.y1)
    coverage = ink.coverage[y1 - top : y2 - top, x1 - left : x2 - left]
    strokes = above(coverage, int(coverage.max()) // 2)
    red, green, blue = map(round, cv2.mean(picture.pixels[y1:y2, x1:x2], strokes)[:3])
    return red, green, blue


def _is_blue(colour: Colour) -> bool:
    return chroma(colour) > _LEAST_CHROMA and "blue" in names_of(colour)
