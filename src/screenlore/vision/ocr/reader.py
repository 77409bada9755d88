"""The text of a screen. Regions are found first, and only those that a caller asks for are read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from screenlore.core.answers import Span
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, in_reading_order, level, shared_width
from screenlore.vision.arrays import Rects
from screenlore.vision.focus_rings import without_focus_rings
from screenlore.vision.ocr.borders import freed_lines
from screenlore.vision.ocr.cuts import cut_among, may_be_a_minus
from screenlore.vision.ocr.lines import propose_lines
from screenlore.vision.ocr.marks import find_marks
from screenlore.vision.ocr.photos import detect_lines
from screenlore.vision.ocr.readings import placed, read_lines
from screenlore.vision.ocr.regions import TextRegion, lift, lift_from_photo
from screenlore.vision.ocr.rivals import with_better_lines
from screenlore.vision.ocr.rotated import rotated_lines
from screenlore.vision.ocr.split_numbers import with_numbers_whole
from screenlore.vision.ocr.words import SURE, doubted

_FAINTEST_LONE_MARK = 40  # fainter ones are the corners of pale borders
_BLOCK = 8  # of a JPEG, which is as far as it rings


@dataclass(frozen=True)
class Text:
    span: Span
    region: TextRegion


def regions_of(picture: Picture) -> list[TextRegion]:
    """Every line, lone character and icon that stands on plain paper, unread."""
    return _marks_and_regions(picture)[1]


def marks_of(picture: Picture) -> Rects:
    """The boxes of the connected pieces of ink from which the regions were put together."""
    return _marks_and_regions(picture)[0]


def _marks_and_regions(picture: Picture) -> tuple[Rects, list[TextRegion]]:
    def compute() -> tuple[Rects, list[TextRegion]]:
        marks = find_marks(picture)
        # A codec's ringing can propose one line twice, with edges that are a pixel apart.
        lifted = {each.box: each for each in lift(picture, propose_lines(marks))}
        twins = {box for box, other in pairwise(sorted(lifted)) if box.iou(other) > 0.85}
        kept = [each for box, each in lifted.items() if box not in twins]
        clear = [each for each in kept if each.is_line or each.contrast >= _FAINTEST_LONE_MARK]
        return marks.rects, with_numbers_whole(picture, clear)

    return picture.derived("text regions", compute)


def all_regions_of(picture: Picture) -> list[TextRegion]:
    """With the lines that are turned, touch a border or lie on a photograph, which take longer to find."""

    def compute() -> list[TextRegion]:
        regions = with_better_lines(regions_of(picture), awkward_lines(picture))
        for box in detect_lines(picture):
            met = [
                region for region in regions if level(region.box, box) and shared_width(region.box, box) > 0
            ]
            if not any(shared_width(region.box, box) >= box.width - 1.2 * box.height for region in met):
                regions = [
                    *(region for region in regions if region not in met),
                    lift_from_photo(picture, box),
                ]
        return regions

    return picture.derived("all text regions", compute)


def awkward_lines(picture: Picture) -> list[TextRegion]:
    """Candidates for lines that are rotated or touch a border. They may overlap any other region."""

    def compute() -> list[TextRegion]:
        regions = regions_of(picture)
        return [*rotated_lines(picture, regions), *freed_lines(picture, regions)]

    return picture.derived("awkward lines", compute)


def read_regions(regions: Sequence[TextRegion]) -> list[Text]:
    readings, cut = read_lines([region.level for region in regions]), cut_among(regions)
    texts = [
        Text(placed(doubted(span) if region in cut else span, region.place), region)
        for region, reading in zip(regions, readings, strict=True)
        for span in reading.spans
        if region.contrast >= _FAINTEST_LONE_MARK or span.words
    ]
    index = HeightIndex(texts, lambda text: text.span.box)
    return [
        text
        for text in texts
        if (len(text.span.text) > 1 and (text.span.score or 0) >= SURE)
        or not any(_is_echo(text, other) for other in index.beside(text.span.box, _BLOCK))
    ]


def _is_echo(mark: Text, line: Text) -> bool:
    """A piece of a line may be proposed a second time, and the ringing round it can pass for a dash."""
    is_ringing = mark.span.text == "-" and 3 * mark.region.contrast < line.region.contrast
    is_level_line = len(line.span.text) > len(mark.span.text) and not line.region.rotation
    return is_level_line and line.span.box.grown(_BLOCK * is_ringing).contains(mark.span.box.center)


def read_spans(picture: Picture) -> list[Span]:
    picture = without_focus_rings(picture)
    # A lone dot is a speck or a bullet, and three bars are a menu's icon.
    spans = [text.span for text in read_regions(all_regions_of(picture)) if text.span.text not in (".", "≡")]
    spans = [
        doubted(span) if span.text == "-" and may_be_a_minus(picture, span.box) else span for span in spans
    ]
    return in_reading_order(spans, lambda span: span.box)
