"""The icons of a screenshot, each with what it is a drawing of."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, distance, holds, level
from screenlore.models.builtin.appearance import appearance_of
from screenlore.models.builtin.windows import with_window_buttons
from screenlore.query.elements import Element
from screenlore.vision.colours import names_of
from screenlore.vision.icons.glyphs import glyphs_of
from screenlore.vision.icons.recogniser import Recognition, icon_recogniser
from screenlore.vision.ocr.reader import read_regions, regions_of
from screenlore.vision.ocr.regions import TextRegion, lift
from screenlore.vision.widgets.controls import controls_of, text_height
from screenlore.vision.widgets.detector import widgets_of
from screenlore.vision.widgets.greying import is_greyed
from screenlore.vision.widgets.layers import layers_of

_SURE = 0.9
_LEAST_SURE = 0.4  # of its drawing, for a mark that the detector did not take for an icon
_EXPANDERS = {True: "expander-open", False: "expander-closed", None: "expander"}


class Proposals(NamedTuple):
    """`glyphs` may lie one inside another. `chosen` are those of them that seem to be whole icons."""

    glyphs: Sequence[TextRegion]
    chosen: Mapping[TextRegion, Recognition]
    captions: HeightIndex[Box]


def icons_of(picture: Picture, known: Sequence[Box] = ()) -> list[Element]:
    """`known` are lines of text that need not be read to be told from icons."""

    def compute() -> list[Element]:
        proposals = proposals_of(picture, known)
        return with_window_buttons([icon_element(picture, glyph, proposals) for glyph in proposals.chosen])

    return picture.derived(("icons", tuple(known)), compute)


def proposals_of(picture: Picture, known: Sequence[Box] = ()) -> Proposals:
    return picture.derived(("icon proposals", tuple(known)), lambda: _propose(picture, known))


def icon_element(picture: Picture, glyph: TextRegion, proposals: Proposals) -> Element:
    cover, seen = layers_of(picture).cover_of(glyph.box), proposals.chosen.get(glyph)
    said = widgets_of(picture).predict(glyph.box)
    is_disabled, drawings = is_greyed(picture, glyph) if cover == "" else None, seen.drawings if seen else {}
    # Some themes draw all their icons pale, so one is surely disabled only beside a stronger one.
    row = (other for other in proposals.chosen if level(other.box, glyph.box))
    if is_disabled and not any(other.contrast > 1.6 * glyph.contrast for other in row):
        is_disabled = None
    if said.kind == "expander":
        drawings = {_EXPANDERS[said.has("expanded")]: said.kinds["expander"]}
    return Element(
        "icon",
        glyph.box,
        None,
        frozenset({"disabled"} if is_disabled else ()),
        unknown=frozenset({"selected", "disabled"} if is_disabled is None else {"selected"}),
        colours=names_of(glyph.colour),
        covered_by=cover,
        drawings=drawings,
        vector=seen.vector if seen else None,
        has_caption=said.kind != "expander" and _has_caption(glyph.box, proposals.captions),
    )


def _propose(picture: Picture, known: Sequence[Box]) -> Proposals:
    regions, lines = appearance_of(picture).readable(regions_of(picture)), HeightIndex(known, lambda box: box)
    wide = (region for region in regions if region.box.width > region.box.height)
    unknown = [region for region in wide if not any(map(region.box.overlaps, lines.beside(region.box)))]
    spans = [text.span for text in read_regions(unknown)]
    # A row of icons is read too, but as lone characters or with doubt.
    texts = [span for span in spans if any(map(_is_word, span.words))]
    words = [word for span in texts for word in span.words if _is_word(word) or word in span.words[1:-1]]
    words += [span for span in spans if span.text == "="]
    taken = [line for line in known if line.width > line.height]
    taken += [control.box for control in controls_of(picture) if control.kind == "switch"]
    long_words = [word.box for word in words if len(word.text) > 3]
    clear = _outside(glyphs_of(picture, text_height(regions)), taken)
    glyphs, boxed = _outside(clear, long_words), _outside(_detected(picture, clear), taken)
    # The box of a word may take in an icon that follows it closely.
    detected = _outside(boxed, long_words)
    detected += [
        glyph
        for glyph in boxed
        if glyph not in detected and glyph in clear and _recognised(picture, glyph).sureness >= _SURE
    ]
    chosen = {glyph: _recognised(picture, glyph) for glyph in detected}
    short_words = [word.box for word in words if len(word.text) <= 3]
    # An icon such as "fx" may as well be text, so it can lead a guess, but no step may act on it.
    for glyph in set(detected).difference(_outside(detected, short_words)):
        chosen[glyph] = chosen[glyph]._replace(drawings={})
    chosen |= _undetected(_outside(glyphs, short_words), detected)
    narrow = HeightIndex(
        [each for each in regions if each.box.width <= 1.5 * each.box.height], lambda each: each.box
    )
    chosen = {glyph: seen for glyph, seen in chosen.items() if not _is_letter(picture, glyph, narrow)}
    captions = HeightIndex([*known, *(span.box for span in texts)], lambda box: box)
    return Proposals(list(dict.fromkeys([*glyphs, *detected])), chosen, captions)


def _detected(picture: Picture, glyphs: Sequence[TextRegion]) -> list[TextRegion]:
    """The detector's boxes are a pixel or two out, so a glyph that fills one takes its place."""
    index, found = HeightIndex(glyphs, lambda glyph: glyph.box), []
    boxes = widgets_of(picture).icons()
    for box in [
        *boxes,
        *(one for one in appearance_of(picture).expanders if not any(map(one.overlaps, boxes))),
    ]:
        best = max(index.beside(box), key=lambda glyph: glyph.box.iou(box), default=None)
        if best and best.box.grown(1).iou(box.grown(1)) >= 0.55:
            found.append(best)
        else:
            found += lift(picture, [box.grown(1).on_grid(picture.size)], is_text=False)
    return list({glyph.box: glyph for glyph in found}.values())


def _recognised(picture: Picture, glyph: TextRegion) -> Recognition:
    """An icon may be a sign on a plate or a disc, and is then known by the sign alone."""
    inside = glyph.box.grown(-0.12 * min(glyph.box.width, glyph.box.height))
    signs = [
        sign
        for sign in lift(picture, [inside.on_grid(picture.size)], is_text=False)
        if holds(inside, sign.box, 0) and sign.box.area >= 0.15 * glyph.box.area
    ]
    whole, *parts = icon_recogniser.map([each.coverage for each in (glyph, *signs)])
    return parts[0] if parts and whole.sureness < min(0.5, parts[0].sureness) else whole


def _undetected(
    glyphs: Sequence[TextRegion], detected: Sequence[TextRegion]
) -> dict[TextRegion, Recognition]:
    """The detector misses thin icons, such as a minus or three dots, whose drawings are still plain."""
    index = HeightIndex([glyph.box for glyph in detected], lambda box: box)
    rest = [glyph for glyph in glyphs if not any(map(glyph.box.overlaps, index.beside(glyph.box)))]
    rest.sort(key=lambda glyph: (-glyph.box.area, glyph.box))
    named: dict[TextRegion, Recognition] = {}
    for glyph, seen in zip(rest, icon_recogniser.map([glyph.coverage for glyph in rest]), strict=True):
        if seen.sureness >= _LEAST_SURE and not any(glyph.box.overlaps(other.box) for other in named):
            named[glyph] = seen
    return named


def _is_letter(picture: Picture, glyph: TextRegion, narrow: HeightIndex[TextRegion]) -> bool:
    """The B of a toolbar is an icon. A B in a cell, or between an A and a C, is not."""

    def letter_of(region: TextRegion) -> int:
        spans = [text.span for text in read_regions([region]) if (text.span.score or 0) >= _SURE]
        return next((ord(span.text) for span in spans if len(span.text) == 1 and span.text.isalnum()), 0)

    row = [region for region in narrow.beside(glyph.box) if level(region.box, glyph.box)]
    row.sort(key=lambda region: distance(region.box, glyph.box))
    if not (row and row[0].box.iou(glyph.box) > 0.7 and (letter := letter_of(row[0]))):
        return False
    kinds = widgets_of(picture).predict(glyph.box).kinds
    return kinds["cell"] + kinds["text"] >= _SURE or any(
        abs(letter_of(other) - letter) == 1 for other in row[1:3]
    )


def _is_word(word: Span) -> bool:
    return sum(map(str.isalnum, word.text)) >= 2 and (word.score or 0) >= (0.9 if len(word.text) < 4 else 0.5)


def _outside(glyphs: Sequence[TextRegion], taken: Sequence[Box]) -> list[TextRegion]:
    """Those that are no part of a word, and are not mostly one."""
    index = HeightIndex(taken, lambda box: box)

    def is_free(box: Box) -> bool:
        shared = filter(None, map(box.intersection, index.beside(box)))
        return sum(part.area for part in shared) < 0.4 * box.area

    return [glyph for glyph in glyphs if is_free(glyph.box)]


def stands_alone(part: Box, whole: Box) -> bool:
    """Whether the rest is a neighbour, such as a menu's arrow, or else the outline of a button."""
    if part.height >= 0.8 * whole.height:
        return whole.width > 1.25 * max(part.width, whole.height) and part.width > 0.5 * part.height
    is_centred = abs(part.center.x - whole.center.x) + abs(part.center.y - whole.center.y) <= 3
    return is_centred and whole.height >= 24 and max(part.width, part.height) <= 0.72 * whole.height


def _has_caption(box: Box, captions: HeightIndex[Box]) -> bool:
    """Text that starts just after it, or stands under it. A tab's cross belongs to the text before it."""
    size = max(box.width, box.height)
    texts = captions.beside(box, size)
    row = [text for text in texts if level(text, box) and not holds(box, text)]
    after = min((text.x1 - box.x2 for text in row if text.x2 > box.x2 + 2), default=math.inf)
    before = min((box.x1 - text.x2 for text in row if text.x1 < box.x1 - 2), default=math.inf)
    if after <= min(1.1 * size, before):
        return True
    return any(
        0 <= text.y1 - box.y2 <= 0.6 * size and abs(text.center.x - box.center.x) <= 3 for text in texts
    )
