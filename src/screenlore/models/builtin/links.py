"""Links inside a sentence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.query.elements import Element
from screenlore.vision.arrays import above
from screenlore.vision.colours import Colour, chroma, names_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.detector import widgets_of

_LEAST_CHROMA_STEP = 40


def with_links(line: Element, regions: Sequence[TextRegion], picture: Picture) -> Element:
    """`line` with its links. `regions` are its lines.

    A step takes a link for a whole label, so one may start and end only where the colour changes.
    """
    words = line.label.words if line.label else ()
    if len(words) < 2 or regions[0].photo is not None:
        return line
    runs: list[tuple[Colour, list[Span]]] = []
    for word in words:
        colour = _colour_of(word.box, regions, picture)
        if not runs or abs(chroma(colour) - chroma(runs[-1][0])) > _LEAST_CHROMA_STEP:
            runs.append((colour, []))
        runs[-1][1].append(word)
    if len(runs) == 1:
        return line
    links = tuple(
        _link(line, run, colour)
        for colour, run in runs
        if any(widgets_of(picture).predict(word.box).kind == "link" for word in run)
    )
    return replace(line, kind="text" if line.kind == "link" else line.kind, links=links)


def _link(line: Element, words: Sequence[Span], colour: Colour) -> Element:
    box = Box.around(word.box for word in words)
    label = Span(" ".join(word.text for word in words), box, words=tuple(words))
    return replace(line, kind="link", box=box, label=label, colours=names_of(colour))


def _colour_of(box: Box, regions: Sequence[TextRegion], picture: Picture) -> Colour:
    """The mean of its strokes, in which the coloured fringes of smoothed text cancel out."""
    region = min(regions, key=lambda region: abs(region.box.center.y - box.center.y))
    x1, y1, x2, y2 = box.on_grid(picture.size)
    left, top = int(region.box.x1), int(region.box.y1)
    coverage = region.coverage[y1 - top : y2 - top, x1 - left : x2 - left]
    strokes = above(coverage, int(coverage.max()) // 2)
    red, green, blue = map(round, cv2.mean(picture.pixels[y1:y2, x1:x2], strokes)[:3])
    return red, green, blue
