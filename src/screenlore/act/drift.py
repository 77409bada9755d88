"""What a screen does by itself, between our looking and our acting."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from screenlore.act.deadline import Deadline
from screenlore.act.differences import changed_regions
from screenlore.act.stage import Stage
from screenlore.core.geometry import Box
from screenlore.core.images import Picture

_REMEMBERED = 64
_SMALL = 0.07  # of the screen's height: a line of text, or a badge
_LARGE = 0.12  # more than a toast: a dialog, or a new page
_HEADING_REACH = 3  # heights of a control, within which the title of its card stands
_CLOCK_SECONDS = 2.3  # long enough for two ticks


class Drift:
    """A small thing that has changed by itself twice is a clock or a counter, and counts for nothing."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._seen: deque[Box] = deque(maxlen=_REMEMBERED)
        self._restless: deque[Box] = deque(maxlen=_REMEMBERED)

    def changes(self, before: Picture, after: Picture) -> list[Box]:
        return changed_regions(before, after, ignoring=(*self._stage.background, *self._restless))

    def has_spoilt(self, seen: Picture, targets: Sequence[Box]) -> bool:
        """Whether what was aimed at in `seen` has changed. With no `targets`, whether anything large has.

        A target's own pixels prove nothing: when rows are reordered, every "Pay" looks as it did.
        """
        with self._stage.timing("looking"):
            now = self._stage.screen.capture().picture
        everything, changes = changed_regions(seen, now), self.changes(seen, now)
        self._note(changes, now)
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
        """Do nothing for a while, to learn what changes all the same."""
        spell, last = Deadline(_CLOCK_SECONDS), self._stage.last_seen.picture
        while not spell.passed and self._stage.await_change(spell.left):
            now = self._stage.glance(spell.left).picture
            self._note(self.changes(last, now), now)
            last = now

    def _note(self, changes: Sequence[Box], picture: Picture) -> None:
        small = [box for box in changes if box.height <= _SMALL * picture.size.height]
        for box in small:
            if any(map(box.overlaps, self._seen)):  # its other digits will turn in time
                self._restless.append(
                    box.grown(2)._replace(x1=box.x1 - 3 * box.height, x2=box.x2 + box.height)
                )
        self._seen += small
