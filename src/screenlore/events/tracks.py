"""Following a patch of change from frame to frame."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.events.gate import Blob
from screenlore.events.ink import clarity, is_blank, is_text

T = TypeVar("T")

_SPINNER_SECONDS, _ANIMATION_SECONDS = 0.45, 1.3  # how long each runs before it is called busy
_SPINNER_SIDE = 110
_STALL_SECONDS = 1.0
_SIMILAR_AREA = 6
_MOST_PIXELS_TO_RANK = 600_000


@dataclass(eq=False)
class Track:
    """One thing in motion. `step` is where it last changed, and `before` the frame before it began."""

    box: Box
    start: float
    before: Frame
    last: float
    step: Box
    steps: int = 0
    faint_steps: int = 0
    small_steps: int = 0
    grew_at: float = 0.0
    longest_pause: float = 0.0
    busy: bool = False
    lingers: bool = False  # it looks like an indicator, and has not been seen to go
    shift: Point | None = None  # set if it is a scroll
    last_shift: Point | None = None
    scrolled_steps: int = 0
    furthest: float = 0.0  # that it has been from where it began
    clearest: Frame | None = None
    pointer_before: Box | None = None
    _best_clarity: float = field(default=-1.0, repr=False)

    @property
    def faint(self) -> bool:
        return self.faint_steps * 3 >= self.steps * 2

    def takes(self, blob: Blob, scale: float) -> bool:
        """Whether `blob` is more of the same, and not something else that happens in the same place."""
        box = blob.box
        if self.shift is not None:
            return self.box.overlaps(box) and 4 * box.area >= self.step.area  # too fast to be matched
        if blob.faint and self.faint:
            return self.box.grown(120 * scale).overlaps(box)  # a shimmer lights one bar after another
        if self.busy or self.lingers:
            if _holds(self.box.grown(8 * scale + min(self.box.width, self.box.height) / 2), box):
                return True
            in_line = self.box.y1 - 4 * scale <= box.y1 and box.y2 <= self.box.y2 + 4 * scale
            if in_line and self.box.grown(max(96 * scale, self.box.width)).overlaps(box):
                return True
            if self.busy:
                return self.step.iou(box) > 0.5
        areas = sorted(b.grown(4 * scale).area for b in (box, self.step))
        return areas[1] <= _SIMILAR_AREA * areas[0] and self.step.grown(20 * scale).overlaps(box)

    def extend(self, blob: Blob, frame: Frame, scale: float) -> None:
        if not _holds(self.box.grown(2), blob.box):
            self.grew_at = frame.time
        self.box = Box.around([self.box, blob.box])
        if self.steps and frame.time == self.last:
            self.step = Box.around([self.step, blob.box])
            return
        self.longest_pause = max(self.longest_pause * 0.9, frame.time - self.last)
        self.last, self.step = frame.time, blob.box
        self.steps += 1
        self.faint_steps += blob.faint
        thin = blob.box.height <= 14 * scale
        self.small_steps += thin or max(blob.box.width, blob.box.height) <= _SPINNER_SIDE * scale

    def scroll_by(self, shift: Point) -> None:
        self.shift, self.last_shift = (self.shift or Point(0, 0)).shifted(*shift), shift
        self.scrolled_steps += 1
        self.furthest = max(self.furthest, *map(abs, self.shift))

    def review(self, frame: Frame) -> None:
        """Take stock after a frame that extended this track."""
        if self.shift is not None:
            if self.furthest > self._best_clarity:  # a banner that pushed the page is widest then
                self.clearest, self._best_clarity = frame, self.furthest
            return
        small = self.small_steps * 3 >= self.steps * 2
        if self.steps >= 3 and (self.busy or self.faint or small):
            gone = is_blank(frame, self.box.grown(2))
            self.lingers = not gone and (self.busy or self.faint or not is_text(frame, self.box))
        elif self.faint:
            self.lingers = self.steps >= 2
        if not self.busy and self.box.area <= _MOST_PIXELS_TO_RANK:
            score = clarity(frame, self.before, self.box)
            if score > self._best_clarity:
                self.clearest, self._best_clarity = frame, score

    def has_become_busy(self, frame: Frame) -> bool:
        age = self.last - self.start
        if self.busy or self.shift is not None or self.steps < 4:
            return False
        if self.lingers:
            return age >= _SPINNER_SECONDS * (2 if self.faint else 1)
        still_writing = self.last - self.grew_at < _ANIMATION_SECONDS / 2 and is_text(frame, self.box)
        return age >= _ANIMATION_SECONDS and not still_writing

    def patience(self, quiet: float) -> float:
        """How long it must rest to have stopped. An indicator that still shows may only have stalled."""
        if self.lingers:
            return max(quiet, _STALL_SECONDS if self.busy else 0.6, min(2.5 * self.longest_pause, 2.0))
        return max(quiet, min(1.5 * self.longest_pause, 2 * quiet))


def _holds(outer: Box, inner: Box) -> bool:
    return outer.x1 <= inner.x1 and outer.y1 <= inner.y1 and inner.x2 <= outer.x2 and inner.y2 <= outer.y2


def clusters(items: Sequence[T], box_of: Callable[[T], Box], gap_x: float, gap_y: float) -> list[list[T]]:
    """Group the items whose boxes, or whose groups' boxes, come within a gap of each other."""
    groups: list[tuple[Box, list[T]]] = []
    for item in items:
        (x1, y1, x2, y2), members = box_of(item), [item]
        index = 0
        while index < len(groups):
            box, others = groups[index]
            if x1 - gap_x < box.x2 and box.x1 < x2 + gap_x and y1 - gap_y < box.y2 and box.y1 < y2 + gap_y:
                x1, y1, x2, y2 = min(x1, box.x1), min(y1, box.y1), max(x2, box.x2), max(y2, box.y2)
                members = others + members
                del groups[index]
                index = 0
            else:
                index += 1
        groups.append((Box(x1, y1, x2, y2), members))
    return [members for _, members in groups]


def merged(blobs: Sequence[Blob]) -> Blob:
    box = Box.around(blob.box for blob in blobs)
    return Blob(box, max(blob.strength for blob in blobs), sum(blob.cells for blob in blobs))


def joined(blobs: Sequence[Blob], scale: float, most: int = 8) -> list[Blob]:
    """Join letters into lines and lines into panels, and go on until there are `most` at most."""
    gap = 12 * scale
    while True:
        blobs = [merged(group) for group in clusters(blobs, lambda blob: blob.box, 1.5 * gap, gap)]
        if len(blobs) <= most:
            return blobs
        gap *= 2
