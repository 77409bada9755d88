"""Numbers that were parted from a sign or from raised cents. A large sign falls apart, or passes for a frame.

By its shape, a ring of a % could as well be a button beside a label. So the recogniser decides.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import shared_height, shared_width
from screenlore.vision.arrays import above, components
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.latin import RAISED, Word, latin_lines
from screenlore.vision.ocr.numbers import is_figure
from screenlore.vision.ocr.readings import Reading, read_lines
from screenlore.vision.ocr.regions import TextRegion, distance_from, lift

_WIDEST_GAP, _FURTHEST = 0.65, 6  # in heights
_LOWEST = 7  # pixels, of a digit
_NUMBER_WITH_SIGN = re.compile(rf"(?=.*\d)(?=.*\D)[\d\W{RAISED}]+")


def with_numbers_whole(picture: Picture, regions: list[TextRegion]) -> list[TextRegion]:
    """One region takes the place of those in ink that is read as one number."""
    for piece in [region for region in regions if _has_ink_beside(picture, region)]:
        for number in _numbers_by(picture, piece) if piece in regions else ():
            parts = [region for region in regions if number.contains(region.box.center)]
            whole = _lifted(picture, [number, *(part.box for part in parts)])
            if any(_has_number(reading, parts) for reading in read_lines(whole)):
                regions = [*(region for region in regions if region not in parts), *whole]
    return regions


def has_figure(region: TextRegion) -> bool:
    """Whether the quick recogniser sees a digit or a currency sign in it."""
    return any(is_figure(one.text) for word in _words(region) for one in word.characters)


def _has_number(whole: Reading, parts: Sequence[TextRegion]) -> bool:
    """A whole that is in doubt is better than parts that are sure, if it is likely or they bear it out."""
    numbers = [word.text for word in whole.words if _NUMBER_WITH_SIGN.fullmatch(word.text)]
    if not numbers or whole.score > 0.5:
        return bool(numbers)
    readings = read_lines(sorted(parts, key=lambda part: part.box.x1))
    pieces = [word.text for reading in readings for word in reading.words]
    return len(pieces) > 1 and ".".join(pieces) in numbers


def _numbers_by(picture: Picture, region: TextRegion) -> Iterator[Box]:
    """What may be numbers that start or end in the region, and go on outside it."""
    strays = _ink_beside(picture, region)
    if not strays or not has_figure(region):
        return
    for line in _lifted(picture, [region.box, *strays]):
        words = _words(line)
        for word in words:
            own = [box for box in strays if _is_in(box.shifted(-line.box.x1, 0), word, words)]
            goes_on = own and _is_in(region.box.shifted(-line.box.x1, 0), word, words)
            if goes_on and _NUMBER_WITH_SIGN.fullmatch(word.text):
                yield Box.around([region.box, *own])


def _has_ink_beside(picture: Picture, region: TextRegion) -> bool:
    """A quick look, which spares most regions the rest."""
    x1, y1, x2, y2 = map(int, region.box)
    rows, gap = edges_of(picture).across[y1:y2], round(_WIDEST_GAP * (y2 - y1))
    sides = rows[:, max(x1 - gap, 0) : max(x1 - 1, 0)], rows[:, x2 + 2 : x2 + gap + 1]
    return y2 - y1 >= _LOWEST and any(side.max(initial=0) > region.contrast // 3 for side in sides)


def _ink_beside(picture: Picture, region: TextRegion) -> list[Box]:
    """The marks that lead up to either end of it. One that is much taller is a border, and ends them."""
    box, height = region.box, region.box.height
    around = Box(
        box.x1 - _FURTHEST * height, box.y1 - height, box.x2 + _FURTHEST * height, box.y2 + height / 3
    )
    x1, y1, x2, y2 = around.on_grid(picture.size)
    ink = above(distance_from(region.paper, picture.pixels[y1:y2, x1:x2]), region.contrast // 2)
    marks = [Box(*rect).shifted(x1, y1) for rect in components(ink)[1].tolist()]
    level = [mark for mark in marks if shared_height(mark, box) > 0]
    strays = []
    for side in (
        sorted((mark for mark in level if mark.x2 > box.x2 + 1), key=lambda mark: mark.x1),
        sorted((mark for mark in level if mark.x1 < box.x1 - 1), key=lambda mark: -mark.x2),
    ):
        reached = box
        for mark in side:
            is_near = -shared_width(mark, reached) <= _WIDEST_GAP * height
            if not is_near or mark.y1 == y1 or mark.y2 == y2:
                break
            strays.append(mark)
            reached = Box.around([reached, mark])
    return strays


def _words(region: TextRegion) -> list[Word]:
    return latin_lines.map([region.coverage])[0].words


def _lifted(picture: Picture, boxes: Sequence[Box]) -> list[TextRegion]:
    return lift(picture, [Box.around(boxes).grown(1).on_grid(picture.size)])


def _is_in(box: Box, word: Word, words: Sequence[Word]) -> bool:
    """Whether it holds a character of `word`, or no other word has one that is nearer."""

    def distance(word: Word) -> float:
        return min(max(box.x1 - one.x, one.x - box.x2, 0) for one in word.characters)

    return distance(word) == min(map(distance, words))
