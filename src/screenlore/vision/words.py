"""From recognised characters to words and spans, with boxes that hug the ink."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import cv2

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.vision.edges import above
from screenlore.vision.ink import Ink
from screenlore.vision.lines import stretches
from screenlore.vision.recogniser import Character


def to_spans(ink: Ink, characters: Sequence[Character]) -> list[Span]:
    """One span, or several where the line turns out to be labels side by side."""
    words = _words(ink, characters)
    if not words:
        return []
    pitch = sum(word.box.width for word in words) / sum(len(word.text) for word in words)
    groups = [[words[0]]]
    for before, word in pairwise(words):
        if word.box.x1 - before.box.x2 > max(1.75 * pitch, 0.6 * ink.box.height):
            groups.append([])
        groups[-1].append(word)
    spans = [join(group) for group in groups]
    return [span for span in spans if (span.score or 0) >= 0.6]


def join(words: Sequence[Span]) -> Span:
    score = fmean([word.score or 0 for word in words], [len(word.text) for word in words])
    text = " ".join(word.text for word in words)
    return Span(text, Box.around(word.box for word in words), score, tuple(words))


def _words(ink: Ink, characters: Sequence[Character]) -> list[Span]:
    solid = above(ink.coverage, 40)
    gaps = [(end, start) for (_, end), (start, _) in pairwise(stretches(solid.any(axis=0)))]
    height = ink.box.height
    groups: list[list[Character]] = []
    cuts = [0]
    spaced = False
    for character in characters:
        if character.text.isspace():
            spaced = True
            continue
        if groups:
            left, right = groups[-1][-1].x, character.x
            between = [gap for gap in gaps if left <= (gap[0] + gap[1]) / 2 <= right]
            middle = round((left + right) / 2)
            start, end = max(between, key=lambda gap: gap[1] - gap[0], default=(middle, middle))
            if spaced or end - start > 0.75 * height:
                groups.append([])
                cuts += [start, end]
        else:
            groups.append([])
        groups[-1].append(character)
        spaced = False
    cuts.append(solid.shape[1])
    words = []
    for group, start, end in zip(groups, cuts[::2], cuts[1::2], strict=False):
        start = min(max(start, 0), solid.shape[1] - 1)
        left, top, width, tall = cv2.boundingRect(solid[:, start : max(end, start + 1)])
        box = Box.from_xywh(ink.box.x1 + start + left, ink.box.y1 + top, max(width, 1), max(tall, 1))
        words.append(Span("".join(c.text for c in group), box, fmean(c.score for c in group)))
    return words
