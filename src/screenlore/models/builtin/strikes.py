"""Marking the words that are struck out."""

from __future__ import annotations

import re
from dataclasses import replace

from screenlore.core.answers import Span
from screenlore.core.images import Picture
from screenlore.vision.ocr.numbers import is_figure
from screenlore.vision.ocr.strikes import is_crossed, is_struck
from screenlore.vision.ocr.words import doubted

_SEPARATE_LETTERS = re.compile(
    r"[A-Za-z$€£].*[A-Za-z]|[0-9].|.[0-9]"
)  # other scripts join theirs, as dashes do


def with_strikes(picture: Picture, span: Span) -> Span:
    """The line hides a minus and makes a 5 of a $, so it casts doubt on what the recogniser read."""
    if span.words:
        words = tuple(with_strikes(picture, word) for word in span.words)
        return span if words == span.words else replace(doubted(span), words=words)
    if _SEPARATE_LETTERS.search(span.text) and is_struck(picture, span.box):
        return replace(doubted(span), void="struck out")
    return doubted(span) if is_figure(span.text) and is_crossed(picture, span.box) else span
