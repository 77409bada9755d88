"""The places where a phrase may show though it was not read. Absence needs there to be none."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, in_reading_order
from screenlore.vision.focus_rings import without_focus_rings
from screenlore.vision.ocr.borders import is_cut_off, touches_border
from screenlore.vision.ocr.likeness import doubtful_places, is_drawn_alike, is_part_of, lacking, near_misses
from screenlore.vision.ocr.reader import all_regions_of, awkward_lines, regions_of
from screenlore.vision.ocr.readings import Reading, chances_of, read_as, readings_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.ocr.script_id import OTHER, SCRIPTS, UPSIDE_DOWN
from screenlore.vision.ocr.tesseract import can_read, scripts_in

_POSSIBLE, _CERTAIN = 0.1, 0.9


def unread_text(picture: Picture, wanted: str) -> list[Box]:
    """The places that look like text, were not read with confidence, and could say `wanted`.

    Not finding `wanted` among the picture's spans shows that it is absent only if there are none.
    """
    picture = without_focus_rings(picture)

    def compute() -> dict[TextRegion, Reading]:
        # A line that a better one replaced may still hold the truer reading.
        regions = list(
            dict.fromkeys([*all_regions_of(picture), *regions_of(picture), *awkward_lines(picture)])
        )
        return dict(zip(regions, readings_of(regions), strict=True))

    read = picture.derived("readings", compute)
    places = list(doubtful_places([reading.words for reading in read.values()], wanted))
    places += [*_spoilt(picture, read, wanted), *_in_pieces(picture, read, wanted)]
    for script in scripts_in(wanted):
        places += _in_script(script, read, wanted)
    return in_reading_order(dict.fromkeys(places), lambda box: box)


def _spoilt(picture: Picture, read: dict[TextRegion, Reading], wanted: str) -> Iterator[Box]:
    """A border or a turn takes strokes and words from a line, and the recogniser is sure of what is left."""
    for line in awkward_lines(picture):
        yield from (span.box for span in read[line].spans if is_drawn_alike(span, wanted))
    index = picture.derived("regions by height", lambda: HeightIndex(list(read), lambda one: one.box))
    for region, reading in read.items():
        yield from near_misses(reading.as_latin, wanted)
        near = near_misses(reading.words, wanted)
        if near and (_is_turned(region) or touches_border(picture, region)):
            yield from near
        elif is_part_of(reading.words, wanted) and (
            reading.score < 0.5
            or _is_turned(region)
            or is_cut_off(picture, region, max(lacking(reading.words, wanted), 1), index)
        ):
            yield region.box


def _in_pieces(picture: Picture, read: dict[TextRegion, Reading], wanted: str) -> Iterator[Box]:
    """A line that a border crosses, or that slopes, may be read as several, none of which is enough."""
    for chain in picture.derived("chains", lambda: _chains([one for one in read if read[one].words])):
        whole = [word for region in chain for word in read[region].words]
        near = near_misses(whole, wanted)
        if near and all(lacking(read[region].words, wanted) > lacking(whole, wanted) for region in chain):
            yield from near


def _chains(regions: list[TextRegion]) -> list[list[TextRegion]]:
    """Each region with the two that may follow it, each no more than a letter from the one before."""
    index = HeightIndex(regions, lambda region: region.box)

    def after(region: TextRegion) -> list[TextRegion]:
        box = region.box
        return [
            other
            for other in index.beside(box)
            if other.box.x1 > box.x1 and abs(other.box.x1 - box.x2) <= 1.3 * min(box.height, other.box.height)
        ]

    following = {region: after(region) for region in regions}
    return [[first, second, *following[second][:1]] for first in regions for second in following[first]]


def _is_turned(region: TextRegion) -> bool:
    return bool(region.rotation) or chances_of(region).get(UPSIDE_DOWN, 0) >= 0.5


def _in_script(script: str, read: dict[TextRegion, Reading], wanted: str) -> Iterator[Box]:
    """An installed recogniser errs more often than its scores say, so whatever comes close is in doubt."""
    name, doubted, guesses = script if script in SCRIPTS else OTHER, [], []
    for region, reading in read.items():
        if script in scripts_in(" ".join(span.text for span in reading.spans)):
            guesses.append([replace(word, score=0.0) for word in reading.words])
            continue
        yield from (one.box for one in (*reading.spans, *reading.words) if is_drawn_alike(one, wanted))
        if not reading.is_sure and chances_of(region.level).get(name, 0) >= _POSSIBLE:
            doubted.append(region)
    if not can_read(script):
        yield from (region.box for region in doubted)
        return
    for region, reading in zip(doubted, read_as(script, [region.level for region in doubted]), strict=True):
        guesses.append([Span(word.text, region.box, 0.0) for word in reading.words])
        length = region.level.box.width / region.level.box.height
        if chances_of(region.level)[name] >= _CERTAIN and not reading.is_sure and length >= 0.2 * len(wanted):
            yield region.box
    yield from doubtful_places(guesses, wanted, is_leftward=script in ("Arabic", "Hebrew"))
