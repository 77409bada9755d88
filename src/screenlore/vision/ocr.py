"""The text of a screen, read no sooner than it is needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from screenlore.core.answers import Span
from screenlore.core.images import Picture
from screenlore.vision.ink import Ink, lift
from screenlore.vision.layout import in_reading_order
from screenlore.vision.lines import propose_lines
from screenlore.vision.marks import find_marks
from screenlore.vision.recogniser import recogniser
from screenlore.vision.words import to_spans


@dataclass(frozen=True)
class Text:
    span: Span
    ink: Ink


def inks_of(picture: Picture) -> list[Ink]:
    """Every line, lone character and icon, unread."""

    def compute() -> list[Ink]:
        lifted = (lift(picture, rect) for rect in propose_lines(find_marks(picture)))
        return [ink for ink in lifted if ink]

    return picture.derived("inks", compute)


def read_inks(inks: Sequence[Ink]) -> list[Text]:
    inks = [ink for ink in inks if ink.box.height >= 5]
    readings = recogniser.map([ink.coverage for ink in inks])
    return [
        Text(span, ink)
        for ink, reading in zip(inks, readings, strict=True)
        for span in to_spans(ink, reading)
    ]


def read_spans(picture: Picture) -> list[Span]:
    return in_reading_order((text.span for text in read_inks(inks_of(picture))), lambda span: span.box)
