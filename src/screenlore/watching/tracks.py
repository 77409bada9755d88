"""Following a thing in motion from frame to frame."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence
from itertools import pairwise

from screenlore.core.geometry import Box, Point
from screenlore.core.layout import holds
from screenlore.watching.diff import Change
from screenlore.watching.event import Event
from screenlore.watching.grouping import merged
from screenlore.watching.history import History, just_before
from screenlore.watching.overlays import Overlays
from screenlore.watching.strokes import is_lettering, new_strokes

QUIET = 0.16  # seconds without change after which ordinary motion has stopped
_LINGER = 0.8  # the longest pause between keys, or between the steps of a slow indicator
_SPINNER_SIDE, _LINE_HEIGHT = 120, 36  # points
FAINT = 24  # levels: a shimmer or a hover tint changes by less, and legible text by more
_SIMILAR_AREA = 5
_STEPS_KEPT = 120  # for an indicator, which may never end


class Track:
    """The steps, one for each frame, of one thing that moves.

    `shifts` are a scroll's shifts, by time. `onset` is the busy event, if the track is an indicator.
    """

    def __init__(self, first: Change, history: History, scale: float) -> None:
        self.steps, self.box, self.start = [first], first.box, first.time
        self.shifts: dict[float, Point] = {}
        self.onset: Event | None = None
        self.overlays: Overlays | None = None
        self.settle_seconds: float | None = None  # cached: how long it must rest to count as stopped
        self.history, self.scale = history, scale
        self.grew_at, self._grew_to = first.time, first.box
        self.lead = first  # the last step that was no fragment

    @property
    def last(self) -> float:
        return self.steps[-1].time

    @property
    def pause(self) -> float:
        """The longest interval between the latest steps."""
        return max((b.time - a.time for a, b in pairwise(self.steps[-8:])), default=0.0)

    @property
    def is_small(self) -> bool:
        return self._fits_spinner(self.box)

    @property
    def is_thin(self) -> bool:
        return self.box.height <= _LINE_HEIGHT * self.scale

    @property
    def is_faint(self) -> bool:
        return self.steps[-1].strength < 2 * FAINT and self.steps[len(self.steps) // 2].strength < FAINT

    @property
    def is_slight(self) -> bool:
        """Whether it could be an indicator, by its size or its strength."""
        return self.is_small or self.is_thin or self.is_faint

    @property
    def may_rest(self) -> float:
        """How long the track may pause and still continue."""
        if self.onset:
            return max(1.0, min(2.5 * self.pause, 2.0))
        box = self.lead.box
        is_message = box.width > _SPINNER_SIDE * self.scale and box.height > _LINE_HEIGHT * self.scale / 2
        return _LINGER if self.is_faint or (self.is_slight and not is_message) else QUIET

    @property
    def shift(self) -> Point | None:
        """How far the content scrolled. None for a thing that slid, since a scroll's pane stays in place."""
        matched = [step for step in self.steps if step.time in self.shifts]
        if not matched or 3 * len(matched) < len(self.steps):
            return None
        total = Point(*map(sum, zip(*self.shifts.values(), strict=True)))
        axis = int(abs(total.y) >= abs(total.x))
        travel = total[axis] - self.shifts[matched[0].time][axis]
        ends = [matched[-1].box[side] - matched[0].box[side] for side in (axis, axis + 2)]
        has_slid = abs(travel) >= 16 and any(0.6 <= end / travel <= 1.4 for end in ends)
        return total if total[axis] and not has_slid else None

    def takes(self, step: Change) -> bool:
        """Whether `step` continues this track, and is not something else in the same place."""
        box, previous, scale = step.box, self.lead.box, self.scale
        if not self.box.grown(max(100 * scale, self.box.width)).overlaps(box):
            return False
        if self._is_fragment(step):
            return True
        if self.shifts:  # a scroll too fast to be matched
            return self.box.overlaps(box) and 4 * box.area >= previous.area
        if box.width > 1.5 * previous.width and self._is_covered_by(step):
            return False
        if self.onset and box.iou(self.box) > 0.8:  # it goes
            return True
        if self.is_faint and step.strength < FAINT * (2 if len(self.steps) > 2 else 1):
            return self.box.grown(100 * scale).overlaps(box)  # a shimmer lights one bar after another
        together, side = Box.around([self.box, box]), max(self.box.width, self.box.height)
        is_near = self.box.grown(max(12 * scale, min(side, 24 * scale))).overlaps(box)
        if is_near and self._fits_spinner(together) and box.area <= 4 * side * side + 200 * scale**2:
            return True
        smaller, larger = sorted(each.grown(4 * scale).area for each in (box, previous))
        is_similar = larger <= _SIMILAR_AREA * smaller
        if self.is_in_row_of(box) and (is_similar or len(self.steps) > 1):
            return True  # the ends of a progress bar's segment may be far apart
        is_in_line = self.is_thin and together.height <= max(self.box.height + 6 * scale, 26 * scale)
        if is_in_line and not self.onset:
            goes_on = is_similar or len(self.steps) > 1 or box.x2 >= previous.x2 - 2
            return goes_on and self.box.grown(24 * scale).overlaps(box)
        if self.onset:
            return is_similar and holds(self.box, box, (4 if self.is_thin else 32) * scale)
        return is_similar and step.time - self.last < QUIET and previous.grown(20 * scale).overlaps(box)

    def is_in_row_of(self, box: Box) -> bool:
        """Whether it is a bar as high as `box`. Its own box may also hold a panel that was drawn with it."""
        rows = (self.box, self.lead.box) if len(self.steps) > 2 else (self.box,)
        return any(is_level(box, row) and row.height <= _LINE_HEIGHT * self.scale for row in rows)

    def _is_covered_by(self, step: Change) -> bool:
        """Whether `step` is a message over an indicator, which may be too young to be known as one."""
        is_running = self.is_slight and len(self.steps) > 1 and step.time - self.start > QUIET
        if not (self.onset or is_running) or not self.brings_lettering([step]):
            return False
        return bool(self.onset) or not self.brings_lettering(self.steps)

    def _is_fragment(self, step: Change) -> bool:
        """Whether `step` is a small change inside a zoom, a pan or a transition that is under way."""
        is_under_way = len(self.steps) > 1 and step.time - self.lead.time < QUIET
        is_lesser = _SIMILAR_AREA * step.box.area < self.lead.box.area
        is_inside = holds(self.box, step.box, 24 * self.scale)
        return is_under_way and is_lesser and is_inside and not self.is_slight

    def extend(self, step: Change) -> None:
        is_fragment = self._is_fragment(step)
        if not holds(self._grew_to, step.box, 2):
            self.grew_at, self._grew_to = step.time, Box.around([self.box, step.box])
        self.box, self.settle_seconds = Box.around([self.box, step.box]), None
        self.steps.append(merged([self.steps.pop(), step]) if step.time == self.last else step)
        self.lead = self.lead if is_fragment else self.steps[-1]
        if self.onset and len(self.steps) > 2 * _STEPS_KEPT:
            del self.steps[:-_STEPS_KEPT]

    def absorb(self, other: Track) -> None:
        self._set_steps([*self.steps, *other.steps])
        self.start, self.box = min(self.start, other.start), Box.around([self.box, other.box])

    def drop(self, changes: Sequence[Change]) -> bool:
        """Forget the steps that are among `changes`. Returns whether any others are left."""
        at = {change.time: merged([c for c in changes if c.time == change.time]).box for change in changes}
        left = [s for s in self.steps if not (s.time in at and holds(at[s.time], s.box))]
        if left and len(left) < len(self.steps):
            self._set_steps(left)
            self.start, self.box = left[0].time, merged(left).box
        return bool(left)

    def runs(self) -> list[list[Change]]:
        """The steps, split wherever the track came to rest."""
        runs = [[self.steps[0]]]
        for previous, step in pairwise(self.steps):
            if step.time - previous.time >= QUIET:
                runs.append([])
            runs[-1].append(step)
        return runs

    @property
    def is_typing(self) -> bool:
        """Whether the track advances along a line a few letters at a time, and leaves strokes behind."""
        if not (self.is_thin and self.advances):
            return False
        heights = sorted(step.box.height for step in self.steps)
        times = just_before(self.start), self.last
        before, after = (self.history.gray(time, self.box.grown(1)) for time in times)
        strokes = new_strokes(after, before)
        return heights[len(heights) // 2] > 5 * self.scale and bool(strokes.sum(axis=1).max() > 4)

    @property
    def advances(self) -> bool:
        moves = [b.box.x2 - a.box.x2 for a, b in pairwise(self.steps[-_STEPS_KEPT:])]
        return bool(moves) and 2 * sum(0 < move <= 96 * self.scale for move in moves) > len(moves)

    @property
    def fades_in_text(self) -> bool:
        """A message fades all at once. A shimmer lights a part at a time, and may only lie under one."""
        is_gradual = statistics.median(step.strength for step in self.steps) < 2 * FAINT
        is_whole = 2 * self.steps[0].box.area >= self.box.area
        return is_gradual and is_whole and self.brings_lettering(self.steps)

    def brings_lettering(self, steps: Sequence[Change]) -> bool:
        """Whether there is a word after the middle or the last of `steps` that was not there before them."""
        box = merged(steps).box.grown(1)
        before = self.history.gray(just_before(steps[0].time), box)
        times = {steps[len(steps) // 2].time, steps[-1].time}
        return any(is_lettering(new_strokes(self.history.gray(time, box), before)) for time in times)

    def _fits_spinner(self, box: Box) -> bool:
        return max(box.width, box.height) <= _SPINNER_SIDE * self.scale

    def _set_steps(self, steps: Iterable[Change]) -> None:
        by_time: dict[float, Change] = {}
        for step in sorted(steps):
            by_time[step.time] = merged([by_time[step.time], step]) if step.time in by_time else step
        self.steps = list(by_time.values())
        self.lead = self.steps[-1]


def is_level(one: Box, other: Box) -> bool:
    return abs(one.y1 - other.y1) <= 2 and abs(one.y2 - other.y2) <= 2
