"""Marking the words that are struck out."""

from __future__ import annotations

import re
from dataclasses import replace

from screenlore.core.answers import Span
from screenlore.core.images import Picture
from screenlore.vision.ocr.strikes import is_struck

_SEPARATE_LETTERS = re.compile(r"[0-9A-Za-z].*[0-9A-Za-z]")  # other scripts join theirs, as dashes do


def with_strikes(picture: Picture, span: Span) -> Span:
    if span.words:
        return replace(span, words=tuple(with_strikes(picture, word) for word in span.words))
    is_void = _SEPARATE_LETTERS.search(span.text) and is_struck(picture, span.box)
    return replace(span, void="struck out") if is_void else span
