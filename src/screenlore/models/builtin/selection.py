"""Which tab or item is selected. That shows only beside others that are not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from screenlore.core.images import Picture
from screenlore.core.layout import distance
from screenlore.vision.arrangements import highlighted_items, tab_strips
from screenlore.vision.controls import Control
from screenlore.vision.ink import Ink


class Selection:
    """`selected` has only the inks of a strip or list in which one stands out."""

    def __init__(self, picture: Picture, inks: Sequence[Ink], owners: Mapping[Ink, Control]) -> None:
        self.tabs: set[Ink] = set()
        self.selected: dict[Ink, bool] = {}
        self._owners = owners
        for items, chosen in highlighted_items(inks):
            self._note(items, chosen)
        for strip, chosen, has_bar in tab_strips(picture, inks):
            if has_bar and not (chosen in owners and owners[chosen].kind == "button"):
                self.tabs.update(strip)
            self._note(strip, chosen)

    def _note(self, inks: Sequence[Ink], chosen: Ink) -> None:
        """A field among labels stands out too, and so does the main button among others."""
        own = self._owners.get(chosen)
        if own and chosen not in self.tabs:
            others = [self._owners[ink].box for ink in inks if self._owners.get(ink, own) is not own]
            is_apart = bool(others) and min(distance(own.box, box) for box in others) > 2
            if is_apart or own.kind == "select" or (own.kind == "field" and min(own.fill) >= 253):
                return
        for ink in inks:
            self.selected[ink] = ink is chosen or self.selected.get(ink, False)
