"""A step that is unsure between a few icons reads their tooltips."""

from __future__ import annotations

from dataclasses import replace

from screenlore.automation.context import Context
from screenlore.automation.locator.target import Locator, Lookup
from screenlore.automation.locator.tooltips import TooltipReader, blank_spot
from screenlore.automation.observer import is_rule_based
from screenlore.core.actions import Hover
from screenlore.core.geometry import Box
from screenlore.core.icons import Icon
from screenlore.core.images import Picture
from screenlore.core.layout import holds, level
from screenlore.models.builtin.meanings import EmbeddedMeanings
from screenlore.query.elements import Element
from screenlore.query.guessing import icon_guesses, learnt_guesses
from screenlore.query.parse import labels_in
from screenlore.query.phrases import same_words
from screenlore.query.tooltips import names_for
from screenlore.watching.caret import changed_regions

_MOST_HOVERED = 6


class TooltipCheck:
    """One step's chance to hover. What it reads holds only for as long as the icon's row stays as it was."""

    def __init__(self, context: Context, locator: Locator) -> None:
        self._context, self._locator = context, locator
        can_hover = context.screen.platform != "mobile" and not locator.region.floats
        is_for_icons = not (locator.example or locator.wants_field) and is_rule_based(context.observer.finder)
        self._may_hover = self._may_move = (
            can_hover and is_for_icons and context.observer.finder.name != "tree"
        )
        self._picture: Picture | None = None
        self.icons: list[Icon] = []

    def locator_for(self, picture: Picture) -> Locator:
        if not (self._picture and self.icons):
            return self._locator
        changes = changed_regions(self._picture, picture)
        kept = (
            icon
            for icon in self.icons
            if icon.place and not any(_disturbs(box, icon.place) for box in changes)
        )
        return replace(self._locator, hovered=tuple(kept))

    def at_ties(self, seen: Lookup) -> bool:
        """Whether it has learnt something of the icons that fit equally well."""
        matches = seen.answer.matches
        if not self._may_hover or len(matches) > _MOST_HOVERED or any(m.kind != "icon" for m in matches):
            return False
        # Those that have a name would only say it again.
        return self._hover(
            [i for i in self._icons(seen) if not i.name and any(i.box.contains(m.point) for m in matches)]
        )

    def at_guesses(self, miss: Lookup, *, by_meaning: bool) -> bool:
        """Whether it has learnt something of the icons that could be the target."""
        if not self._may_hover or miss.error or not (by_meaning or self._context.observer.icons):
            return False
        query, icons = self._locator.query, self._icons(miss)
        with self._context.evidence.timing("looking"):
            meant = icon_guesses(query, icons, EmbeddedMeanings()) if by_meaning else []
        return self._hover(list(dict.fromkeys([*learnt_guesses(query, icons), *meant]))[:_MOST_HOVERED])

    def dismisses_tooltip(self, seen: Lookup) -> bool:
        """Whether it moved the pointer off an icon, whose tooltip may hide a learnt icon or bear its name."""
        pointer, matches = self._context.input.pointer, seen.answer.matches
        if not (self._may_move and pointer) or (matches and all(match.kind == "icon" for match in matches)):
            return False
        names = [name for icon in self._context.observer.icons for name in names_for(icon.name, icon.tooltip)]
        if not any(same_words(name, label) for name in names for label in labels_in(self._locator.query)):
            return False
        if not any(
            (icon.name or icon.guesses) and icon.box.grown(4).contains(pointer) for icon in self._icons(seen)
        ):
            return False
        self._may_move = False
        self._context.input.send(Hover(blank_spot(seen.frame.picture)))
        return True

    def _icons(self, seen: Lookup) -> list[Element]:
        context, picture, region = self._context, seen.frame.picture, self._locator.region.last
        tree = context.observer.tree_of(picture)
        with context.evidence.timing("looking"):
            scene = context.observer.reader.scene(picture, tree, context.observer.icons)
            icons = scene.icons() if scene.icons else ()
        return [
            icon for icon in icons if not icon.covered and (not region or region.contains(icon.box.center))
        ]

    def _hover(self, marks: list[Element]) -> bool:
        if not marks:
            return False
        self._may_hover, reader = False, TooltipReader(self._context)
        self._picture = reader.picture
        self.icons = [replace(icon, place=mark.box) for mark in marks if (icon := reader.name(mark))]
        return bool(self.icons)


def _disturbs(change: Box, place: Box) -> bool:
    """A highlight on the icon itself does not. Rows that are sorted anew do."""
    return level(change, place) and not holds(place.grown(place.height), change)
