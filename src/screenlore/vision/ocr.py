"""The text of a screen, read no sooner than it is needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.core.layout import in_reading_order, level, shared_width
from screenlore.vision.ink import Ink, lift, lift_from_photo
from screenlore.vision.lines import propose_lines
from screenlore.vision.marks import find_marks
from screenlore.vision.memo import PixelMemo
from screenlore.vision.photos import detect_lines
from screenlore.vision.recogniser import recognise
from screenlore.vision.signs import as_sign
from screenlore.vision.words import to_spans

_FAINTEST_LONE_MARK = 40  # fainter ones are the corners of pale borders
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)


@dataclass(frozen=True)
class Text:
    span: Span
    ink: Ink


def inks_of(picture: Picture) -> list[Ink]:
    """Every line, lone character and icon that stands on plain paper, unread."""

    def compute() -> list[Ink]:
        lifted = lift(picture, propose_lines(find_marks(picture)))
        return [ink for ink in lifted if ink.is_line or ink.contrast >= _FAINTEST_LONE_MARK]

    return picture.derived("inks", compute)


def all_inks_of(picture: Picture) -> list[Ink]:
    """With the lines on photographs too, which take the detector to find."""

    def compute() -> list[Ink]:
        inks = inks_of(picture)
        for box in detect_lines(picture):
            met = [ink for ink in inks if level(ink.box, box) and shared_width(ink.box, box) > 0]
            if not any(shared_width(ink.box, box) >= box.width - 1.2 * box.height for ink in met):
                inks = [*(ink for ink in inks if ink not in met), lift_from_photo(picture, box)]
        return inks

    return picture.derived("all inks", compute)


def read_inks(inks: Sequence[Ink]) -> list[Text]:
    plain = [ink for ink in inks if ink.photo is None]
    texts = [
        Text(span.shifted(ink.box.x1, ink.box.y1), ink)
        for ink, spans in zip(plain, _SPANS.map([ink.coverage for ink in plain]), strict=True)
        for span in spans
        if ink.contrast >= _FAINTEST_LONE_MARK or span.words
    ]
    on_photos = {ink: ink.photo for ink in inks if ink.photo is not None and _is_legible(ink.photo)}
    for ink, reading in zip(on_photos, recognise(list(on_photos.values())), strict=True):
        texts += [Text(span, ink) for span in to_spans(ink, reading)]
    return texts


def _is_legible(crop: Pixels) -> bool:
    return bool(5 <= crop.shape[0] <= 4 * crop.shape[1] + 20)


def _read(coverages: list[Pixels]) -> list[list[Span]]:
    """The spans of each, measured from its own corner. A sign has no words."""
    inks = [Ink(Box(0, 0, *coverage.shape[::-1]), coverage, _BLACK, _WHITE) for coverage in coverages]
    spans = {ink: [Span(sign, ink.box, 0.9)] for ink in inks if (sign := as_sign(ink.coverage))}
    lines = [ink for ink in inks if ink not in spans and _is_legible(ink.coverage)]
    for ink, reading in zip(lines, recognise([ink.coverage for ink in lines]), strict=True):
        spans[ink] = to_spans(ink, reading)
    return [spans.get(ink, []) for ink in inks]


_SPANS = PixelMemo(_read, capacity=4096)


def read_spans(picture: Picture) -> list[Span]:
    # A lone dot is a speck or a bullet, and three bars are a menu's icon.
    spans = [text.span for text in read_inks(all_inks_of(picture)) if text.span.text not in (".", "≡")]
    return in_reading_order(spans, lambda span: span.box)
