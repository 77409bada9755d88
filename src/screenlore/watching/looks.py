"""Choosing and reading the looks in a history. A look is what one region showed after one change."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from typing import TypeAlias

import cv2
import numpy as np

from screenlore.core.answers import Span
from screenlore.core.frames import GAP_SECONDS
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.core.layout import holds
from screenlore.watching.diff import window
from screenlore.watching.grouping import clustered
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import INK, LONGEST_FADE, scale_of, steps
from screenlore.watching.text import cleaned

Reader: TypeAlias = Callable[[Picture], Sequence[Span]]

STROKES_IN_A_WORD = 5  # a pixel row through a word crosses this many strokes, and one through a ring fewer
# Text that keeps still for GAP_SECONDS is seen for at least this long, even if a frame comes late.
_HELD = 0.7 * GAP_SECONDS
_NEAR = 8  # pixels
_LINE = 32  # points; room for the rest of a changed letter, and for the line that a phrase wraps on to
_ROWS_REMEMBERED = 16
_TIME = attrgetter("time")


@dataclass(frozen=True)
class Look:
    """What was drawn in `box` at `time`. Part of it stayed for `held` seconds, counted up to a limit."""

    time: float
    box: Box
    held: float
    contrast: int

    @property
    def is_held(self) -> bool:
        return self.held >= _HELD

    @property
    def rank(self) -> tuple[float, float]:
        """The sort key: the longest held first, and among those the smallest, which is quickest to read."""
        return (-self.held, self.box.area) if self.is_held else (0, -self.contrast)

    def touches(self, box: Box) -> bool:
        return self.box.grown(_NEAR).overlaps(box)


@dataclass(frozen=True)
class Rows:
    """A band of the screen from side to side, which begins at `top`. `spans` are placed on the screen."""

    picture: Picture
    top: float
    spans: Sequence[Span]


class Looks:
    """Follows a history from `since` on. A look needs `strokes` strokes across it to count as text."""

    def __init__(self, history: History, since: float, read: Reader, strokes: int) -> None:
        self._history = history
        self._since = since
        self._read = read
        self._strokes = strokes
        self._listed_until = since
        self._unread: list[Look] = []
        self._taken: list[Look] = []
        self._rows: OrderedDict[tuple[object, float], Rows] = OrderedDict()

    def unread(self, until: float, area: Box | None) -> Iterator[Look]:
        """Yield each look up to `until` that could hold new text, once, and the longest held first.

        The frames of an animation follow, the clearest first. They are sampled, and skipped if they are only
        a fainter copy of a look already taken. Held looks with no new strokes come last.
        """
        self._list(until)
        wanted = (look for look in self._unread if look.time <= until and (not area or look.touches(area)))
        slight = []
        for look in sorted(wanted, key=attrgetter("rank")):
            if (look.is_held or not self._is_sampled(look)) and self.has_new_strokes(look):
                yield from self._take(look)
            elif look.is_held:
                slight.append(look)
            else:
                self._unread.remove(look)
        for look in slight:
            yield from self._take(look)

    def has_new_strokes(self, look: Look) -> bool:
        """Whether `look` has text that is clearer than at its last rest, and than in the looks around it."""
        box = Box(*look.box.grown(1).on_grid(self._history.latest.size))
        own = steps(self._history.gray(look.time, box))
        near = [other for other in self._taken if other.box.overlaps(box)]
        before = max((other for other in near if other.time < look.time), key=_TIME, default=None)
        after = min((other for other in near if other.time > look.time), key=_TIME, default=None)
        known = [(other.time, other.box.grown(_NEAR)) for other in (before, after) if other]
        if (rest := self._last_rest(look.time, box)) is not None:
            known = [(rest, box), *((time, part) for time, part in known if time >= rest)]
        for time, part in known:
            theirs = steps(self._history.gray(time, box))
            if theirs.shape == own.shape:  # else the screen had another size
                shared = window(part.shifted(-box.x1, -box.y1))
                own[shared] *= own[shared] > 1.25 * theirs[shared] + 8
        return self._is_lettering(own)

    def rows(self, time: float, box: Box) -> Rows:
        """The whole lines that pass through `box`, as they were at `time`."""
        band = self._band(box)
        return self._rows_of(self._history.picture(time, band), band.y1)

    def cleaned_rows(self, look: Look, rows: Rows) -> Rows | None:
        """`rows` without the text that shows through a panel or sticks out from under it, if any does."""
        earlier = self._history.changes(max(look.time - LONGEST_FADE, self._since), look.time, look.box)
        began = min((change.time for change in earlier if change.box.iou(look.box) > 0.3), default=look.time)
        under = self._history.picture(just_before(began), self._band(look.box))
        if under.size != rows.picture.size or not self._is_lettering(
            steps(self._history.gray(just_before(began), look.box))
        ):
            return None
        picture = cleaned(rows.picture, under, look.box.shifted(0, -rows.top))
        return None if picture.digest == rows.picture.digest else self._rows_of(picture, rows.top)

    def held_between(self, start: float, end: float, box: Box) -> list[float]:
        """The times at which `box` changed and then kept still for a while."""
        times = sorted({change.time for change in self._history.changes(start, end, box)} | {end})
        return [time for time, later in pairwise(times) if time > start and later - time >= _HELD]

    def _take(self, look: Look) -> Iterator[Look]:
        """The look stays unread if the caller stops iterating at it."""
        yield look
        self._taken.append(look)
        self._unread.remove(look)

    def _list(self, until: float) -> None:
        """List the new looks. The newest wait until their hold is known, unless `until` includes them."""
        seen_until = self._history.seen_until
        until = until if until <= seen_until else seen_until - _HELD
        changes = self._history.changes(math.nextafter(self._listed_until, math.inf), until)
        if changes:
            self._listed_until = changes[-1].time
        gap = 2 * _NEAR * scale_of(self._history.latest.size)
        for time, of_frame in groupby(changes, _TIME):
            for pieces in clustered(of_frame, gap, gap):
                box = Box.around(piece.box for piece in pieces)
                strokes = steps(self._history.gray(time, self._around(box)))
                if self._is_lettering(strokes):
                    held = max(self._held(time, piece.box) for piece in pieces)
                    self._unread.append(Look(time, box, held, int(cv2.sumElems(strokes)[0])))
        oldest = min((look.time for look in self._unread), default=self._listed_until)
        self._taken = [look for look in self._taken if look.time >= oldest - 10 * LONGEST_FADE]

    def _held(self, time: float, box: Box) -> float:
        later = self._history.changes(math.nextafter(time, math.inf), time + LONGEST_FADE, box.grown(_NEAR))
        return later[0].time - time if later else LONGEST_FADE

    def _last_rest(self, time: float, box: Box) -> float | None:
        """When `box` last kept still before `time`, if that was recent. It counts as still at the start."""
        start = max(time - 2 * LONGEST_FADE, self._since)
        times = [start, *(change.time for change in self._history.changes(start, time, box))]
        rests = (earlier for earlier, later in pairwise(times) if later - earlier >= _HELD)
        return max(rests, default=start if start == self._since else None)

    def _is_sampled(self, look: Look) -> bool:
        """Whether a look that was taken just after this one covers it."""
        return any(
            0 < other.time - look.time < 0.9 * GAP_SECONDS and holds(other.box, look.box, _NEAR)
            for other in self._taken
        )

    def _is_lettering(self, strokes: Pixels) -> bool:
        drawn = strokes >= INK // 2
        crossings = np.count_nonzero(drawn[:, 1:] & ~drawn[:, :-1], axis=1)
        return bool(np.count_nonzero(crossings >= self._strokes) >= 3)

    def _around(self, box: Box) -> Box:
        """`box` with the neighbouring letters, as one stroke of a word may be all that changed."""
        margin = 2 * _LINE * scale_of(self._history.latest.size)
        wider = Box(box.x1 - margin, box.y1 - _NEAR, box.x2 + margin, box.y2 + _NEAR)
        return Box(*wider.on_grid(self._history.latest.size))

    def _band(self, box: Box) -> Box:
        size = self._history.latest.size
        margin = _LINE * scale_of(size)
        # On a grid, so that a small thing that moves about is read in the same band each time.
        top, bottom = (box.y1 - margin) // _NEAR * _NEAR, -((-box.y2 - margin) // _NEAR) * _NEAR
        return Box(*Box(0, top, size.width, bottom).on_grid(size))

    def _rows_of(self, picture: Picture, top: float) -> Rows:
        key = picture.digest, top
        if key not in self._rows:
            self._rows[key] = Rows(picture, top, [span.shifted(0, top) for span in self._read(picture)])
            if len(self._rows) > _ROWS_REMEMBERED:
                self._rows.popitem(last=False)
        self._rows.move_to_end(key)
        return self._rows[key]
