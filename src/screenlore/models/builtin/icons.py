"""The icons of a screenshot, each with what it is a drawing of."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, distance, holds, level
from screenlore.models.builtin.windows import with_window_buttons
from screenlore.query.elements import Element
from screenlore.vision.colours import names_of
from screenlore.vision.controls import controls_of, text_height
from screenlore.vision.covers import cover_of
from screenlore.vision.glyphs import glyphs_of
from screenlore.vision.greying import greying_of
from screenlore.vision.icons import icon_recogniser
from screenlore.vision.ink import Ink
from screenlore.vision.ocr import inks_of, read_inks


class _Guess(NamedTuple):
    glyph: Ink
    drawings: Mapping[str, float]

    @property
    def sureness(self) -> float:
        """An empty square or circle is all that the network makes of a button with an unknown icon on it."""
        return max((p for name, p in self.drawings.items() if name not in ("square", "circle")), default=0)


class Proposals(NamedTuple):
    """`glyphs` may lie one inside another. `chosen` are those of them that seem to be whole icons."""

    glyphs: Sequence[Ink]
    chosen: Mapping[Ink, Mapping[str, float]]
    captions: HeightIndex[Box]


def icons_of(picture: Picture, known: Sequence[Box] = ()) -> list[Element]:
    """`known` are lines of text that need not be read to be told from icons."""

    def compute() -> list[Element]:
        proposals = proposals_of(picture, known)
        return with_window_buttons([icon_element(picture, glyph, proposals) for glyph in proposals.chosen])

    return picture.derived(("icons", tuple(known)), compute)


def proposals_of(picture: Picture, known: Sequence[Box] = ()) -> Proposals:
    return picture.derived(("icon proposals", tuple(known)), lambda: _propose(picture, known))


def icon_element(picture: Picture, glyph: Ink, proposals: Proposals) -> Element:
    cover = cover_of(picture, glyph.box)
    is_greyed = None if cover else greying_of(picture).icon(glyph)
    return Element(
        "icon",
        glyph.box,
        None,
        frozenset({"disabled"} if is_greyed else ()),
        unknown=frozenset({"selected", "disabled"} if is_greyed is None else {"selected"}),
        colours=names_of(glyph.colour),
        covered_by=cover,
        drawings=proposals.chosen.get(glyph, {}),
        has_caption=_has_caption(glyph.box, proposals.captions),
    )


def _propose(picture: Picture, known: Sequence[Box]) -> Proposals:
    inks, lines = inks_of(picture), HeightIndex(known, lambda box: box)
    wide = [ink for ink in inks if ink.box.width > ink.box.height]
    spans = [
        text.span
        for text in read_inks([ink for ink in wide if not any(map(ink.box.overlaps, lines.beside(ink.box)))])
    ]
    # A row of icons is read too, but as lone characters or with doubt.
    texts = [span for span in spans if any(map(_is_word, span.words))]
    words = [word.box for span in texts for word in span.words if _is_word(word) or word in span.words[1:-1]]
    words += [span.box for span in spans if span.text == "="]
    taken = [line for line in known if line.width > line.height]
    taken += [control.box for control in controls_of(picture) if control.kind == "switch"]
    height = text_height(inks)
    free = _outside(glyphs_of(picture, height), taken)
    glyphs = _outside(free, words)
    named = _one_of_each(list(map(_Guess, glyphs, icon_recogniser.map([glyph.coverage for glyph in glyphs]))))
    captions = HeightIndex([*known, *(span.box for span in texts)], lambda box: box)
    chosen = {guess.glyph: guess.drawings for guess in named}
    lettered = _lettered([g for g in set(free).difference(glyphs) if g.box.height >= 0.9 * height], texts)
    index = HeightIndex([glyph.box for glyph in chosen], lambda box: box)
    chosen |= {glyph: {} for glyph in lettered if not any(map(glyph.box.overlaps, index.beside(glyph.box)))}
    return Proposals([*glyphs, *lettered], chosen, captions)


def _lettered(glyphs: Sequence[Ink], texts: Sequence[Span]) -> list[Ink]:
    """Of marks that were read as text, those that may be icons, such as "fx". They stand in no sentence."""
    long = (word.box for span in texts for word in span.words if sum(map(str.isalpha, word.text)) >= 4)
    words, kept = HeightIndex(long, lambda box: box), list[Ink]()
    for glyph in sorted(glyphs, key=lambda glyph: (-glyph.box.area, glyph.box)):
        box = glyph.box
        is_in_text = any(distance(box, word) < box.height for word in words.beside(box.grown(-2)))
        if box.width <= 1.7 * box.height and not is_in_text and not any(box.overlaps(k.box) for k in kept):
            kept.append(glyph)
    return kept


def _is_word(word: Span) -> bool:
    return sum(map(str.isalnum, word.text)) >= 2 and (word.score or 0) >= (0.9 if len(word.text) < 4 else 0.5)


def _outside(glyphs: Sequence[Ink], taken: Sequence[Box]) -> list[Ink]:
    """Those that are no part of a word, and are not mostly one."""
    index = HeightIndex(taken, lambda box: box)

    def is_free(box: Box) -> bool:
        shared = filter(None, map(box.intersection, index.beside(box)))
        return sum(part.area for part in shared) < 0.4 * box.area

    return [glyph for glyph in glyphs if is_free(glyph.box)]


def _one_of_each(guesses: Sequence[_Guess]) -> list[_Guess]:
    """Of guesses that lie one inside another the outer is taken, unless it is a doubtful frame or pair."""
    smallest_first = sorted(guesses, key=lambda guess: guess.glyph.box.area)
    index = HeightIndex(smallest_first, lambda guess: guess.glyph.box)
    kept: set[Ink] = set()
    for guess in smallest_first:
        box = guess.glyph.box
        parts = [part for part in index.beside(box, 1) if part.glyph in kept and holds(box, part.glyph.box)]
        main = max(parts, key=lambda part: part.glyph.box.area, default=None)
        if main and stands_alone(main.glyph.box, box) and guess.sureness < max(main.sureness, 0.6):
            continue
        if main and main.glyph.box.area >= 0.55 * box.area and guess.sureness < 0.4 and main.sureness > 0.8:
            continue  # the rest is a speck, such as the corner mark of a tool that has others behind it
        kept.difference_update(part.glyph for part in parts)
        kept.add(guess.glyph)
    return [guess for guess in smallest_first if guess.glyph in kept]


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
