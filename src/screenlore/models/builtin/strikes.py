"""Marking the words that are struck out."""

from __future__ import annotations

import re
from dataclasses import replace

from screenlore.core.answers import Span
from screenlore.core.images import Picture
from screenlore.vision.ocr.recogniser import DOUBTFUL
from screenlore.vision.ocr.strikes import is_struck

_SEPARATE_LETTERS = re.compile(r"[0-9A-Za-z].*[0-9A-Za-z]")  # other scripts join theirs, as dashes do


def with_strikes(picture: Picture, span: Span) -> Span:
    """The line hides a minus and makes a 5 of a $, so it casts doubt on what the recogniser read."""
    if span.words:
        words = tuple(with_strikes(picture, word) for word in span.words)
        return replace(_doubted(span) if any(word.void for word in words) else span, words=words)
    is_void = _SEPARATE_LETTERS.search(span.text) and is_struck(picture, span.box)
    return replace(_doubted(span), void="struck out") if is_void else span


def _doubted(span: Span) -> Span:
    return replace(span, score=span.score and min(span.score, DOUBTFUL))
