"""An app's own icons in a scene, under the names that were learnt for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.icons import Icon, Icons
from screenlore.core.images import Picture
from screenlore.core.layout import holds
from screenlore.models.builtin.icons import Proposals, icon_element, proposals_of, stands_alone
from screenlore.query.elements import PRESSABLE, Element, Scene
from screenlore.query.phrases import same_words
from screenlore.query.tooltips import name_in, names_for
from screenlore.vision.icons.matching import SAME, IconMatch, match_icons
from screenlore.vision.ocr.regions import TextRegion

_TIE = 0.04  # in the differences of `match_icons`


class Recognised(NamedTuple):
    """Unless it `is_sure`, the mark may be any of `icons`, or none."""

    element: Element
    icons: Sequence[Icon]
    is_sure: bool


def with_learnt_icons(scene: Scene, picture: Picture, icons: Icons, known: Sequence[Box] = ()) -> Scene:
    if not icons or (drawn := scene.icons) is None:
        return scene
    found = picture.derived(("learnt", icons, tuple(known)), lambda: list(_recognise(picture, icons, known)))
    elements = {element: element for element in scene.elements}
    controls = [each for each in scene.elements if each.source == "tree" and each.kind in PRESSABLE]
    others = list(drawn())
    for element, fitting, is_sure in found:
        twins = [
            icon for icon in others if icon.box.contains(element.box.center) or holds(element.box, icon.box)
        ]
        here = (each for each in controls if each.box.contains(element.box.center))
        control = min(here, key=lambda each: each.box.area, default=None)
        if control and control.kind == "icon" and control.box.area > 9 * element.box.area:
            control = None  # a canvas, or a picture of a toolbar
        if control and control.names and not any(_is_true_of(control, icon) for icon in fitting):
            continue
        own = next((twin for twin in twins if twin.box == element.box or twin.source == "tree"), element)
        names = tuple(dict.fromkeys(icon.name for icon in fitting))
        if not is_sure:
            named = replace(own, guesses=names)
        else:
            named = replace(
                own, name=names[0], source="learnt", has_caption=False, aliases=_aliases(fitting, own.box)
            )
            elements[control or named] = named if control is None else _called(control, named)
        others = [*(icon for icon in others if icon not in twins), named]
    return replace(scene, elements=list(elements.values()), icons=lambda: others)


def _is_true_of(control: Element, icon: Icon) -> bool:
    """The app's own name counts for more: the picture of "Delete row" may also stand for "Delete account"."""
    said = (name_in(icon.tooltip), icon.label)
    is_stated = any(same_words(name_in(name.text), each) for name in control.names for each in said if each)
    return is_stated or icon.place is not None or not any(said)


def _aliases(icons: Sequence[Icon], box: Box) -> tuple[Span, ...]:
    """An icon that a person has renamed still answers to its tooltip."""
    texts = (text for icon in icons for text in names_for(icon.name, icon.tooltip))
    return tuple(Span(text, box) for text in dict.fromkeys(texts))


def _called(control: Element, icon: Element) -> Element:
    aliases = (replace(alias, box=control.box) for alias in icon.aliases)
    return replace(control, name=control.name or icon.name, aliases=(*control.aliases, *aliases))


def _recognise(picture: Picture, icons: Icons, known: Sequence[Box]) -> Iterator[Recognised]:
    proposals = proposals_of(picture, known)
    matched = match_icons(picture, proposals.glyphs, [icon.picture for icon in icons])
    kept: list[Box] = []
    # A sure match comes before a doubtful one, and the whole before a part: a plus may be a badge.
    for glyph in sorted(matched, key=lambda glyph: (matched[glyph][0].difference > SAME, -glyph.box.area)):
        if not any(box.overlaps(glyph.box) for box in kept):
            element = icon_element(picture, glyph, proposals)
            if found := _settle(element, matched[glyph], icons, is_whole=_is_whole(glyph, proposals)):
                kept.append(glyph.box)
                yield found


def _settle(
    element: Element, matches: Sequence[IconMatch], icons: Icons, *, is_whole: bool
) -> Recognised | None:
    pairs = [(icons[match.template], match.difference) for match in matches]
    if placed := [icon for icon, _ in pairs if icon.place and icon.place.iou(element.box) > 0.5]:
        return Recognised(element, placed, True)
    if not (pairs := [pair for pair in pairs if pair[0].place is None]):
        return None
    least = pairs[0][1]
    best = [icon for icon, difference in pairs if difference <= least + _TIE]
    is_one = len({name_in(icon.tooltip or icon.label).casefold() for icon in best} - {""}) <= 1
    is_one &= len({icon.name.casefold() for icon in best if not (icon.tooltip or icon.label)}) <= 1
    is_free = not element.has_caption or any(icon.captioned or not icon.tooltip for icon in best)
    is_sure = least <= SAME and is_whole and is_one and is_free and not any(icon.shared for icon in best)
    return Recognised(element, best, is_sure)


def _is_whole(glyph: TextRegion, proposals: Proposals) -> bool:
    """The floppy disk in a "Save as" icon is no "Save"."""
    around = (each.box for each in proposals.chosen if each is not glyph and holds(each.box, glyph.box))
    return all(box.area < 1.2 * glyph.box.area or stands_alone(glyph.box, box) for box in around)
