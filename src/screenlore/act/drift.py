"""What a screen does by itself, between our looking and our acting."""

from __future__ import annotations

from collections.abc import Sequence

from screenlore.act.deadline import Deadline
from screenlore.act.stage import Stage
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.watching.caret import changed_regions

_LARGE = 0.12  # of the screen's height; more than a toast: a dialog, or a new page
_HEADING_REACH = 3  # heights of a control, within which the title of its card stands
_CLOCK_SECONDS = 2.3  # long enough for two ticks


class Drift:
    """Clocks, counters and the spinners that we have given up on count for nothing."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def changes(self, before: Picture, after: Picture) -> list[Box]:
        return changed_regions(before, after, ignoring=(*self._stage.background, *self._stage.tickers))

    def has_spoilt(self, seen: Picture, targets: Sequence[Box]) -> bool:
        """Whether what was aimed at in `seen` has changed. With no `targets`, whether anything large has.

        A target's own pixels prove nothing: when rows are reordered, every "Pay" looks as it did.
        """
        with self._stage.timing("looking"):
            now = self._stage.screen.capture().picture
        everything, changes = changed_regions(seen, now), self.changes(seen, now)
        if not targets:
            return any(change.height > _LARGE * now.size.height for change in changes)
        spinning = self._stage.background
        for target in targets:
            row = Box(0, target.y1, now.size.width, target.y2)
            card = target._replace(y1=target.y1 - _HEADING_REACH * target.height)
            on_target = [] if any(map(target.overlaps, spinning)) else everything
            if any(map(target.overlaps, on_target)) or any(
                c.overlaps(row) or c.overlaps(card) for c in changes
            ):
                return True
        return False

    def watch(self) -> None:
        """Do nothing for a while, so that a clock can show itself."""
        spell = Deadline(_CLOCK_SECONDS)
        while not spell.passed and self._stage.await_change(spell.left):
            self._stage.glance(spell.left)
