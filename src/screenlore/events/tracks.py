"""Following a patch of change from frame to frame, and telling whether it is a busy indicator."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.events import ink
from screenlore.events.blobs import FAINT, Blob, holds
from screenlore.events.glimpses import Glimpse, Moment
from screenlore.events.placeholders import looks_unfinished

# What a track may be: a spinner or dots, a progress bar, a shimmering skeleton, or any larger animation.
Shape: TypeAlias = Literal["spinner", "bar", "shimmer", "animation"]

_BUSY_AFTER: dict[Shape, float] = {"spinner": 0.45, "bar": 0.45, "shimmer": 0.8, "animation": 1.5}  # seconds
_LONGEST_TRANSITION = 0.25  # of a hover or a focus ring
_DOUBT, _STALL = 0.7, 1.0  # how long a likely indicator, and a known one, may rest and still be running
_SPINNER_SIDE, _BAR_HEIGHT = 120, 36
_SIMILAR_AREA = 5
_MOST_PIXELS_TO_RANK = 400_000


@dataclass
class Scrolled:
    total: Point = field(default=Point(0, 0))
    last: Point | None = None
    furthest: float = 0.0
    steps: int = 0


@dataclass(eq=False)
class Track:
    """One thing in motion. `step` is where it last changed, and `before` is the moment before it began."""

    box: Box
    start: float
    before: Moment
    scale: float
    scrolled: Scrolled | None = None
    busy: bool = False
    shape: Shape | None = None  # None if it does not look like an indicator, or has been seen to go
    placeholder: bool = False  # it looks like one, or is a small part of one
    steps: int = 0
    strength: int = 0
    clearest: Moment | None = None

    def __post_init__(self) -> None:
        self.last, self.step = self.start, self.box
        self.longest_pause = 0.0
        self._faint_steps = self._backward_steps = 0
        self._pointed_steps = self._dragged_steps = 0  # with the pointer moving: anywhere, and on it
        self._grew_at = self.start
        self._more_to_come = self.holds_text = False
        self._best_clarity = -1.0

    def takes(self, blob: Blob) -> bool:
        """Whether `blob` is more of the same, and not something else that happens in the same place."""
        box, scale = blob.box, self.scale
        together = Box.around([self.box, box])
        if self.scrolled:
            return self.box.overlaps(box) and 4 * box.area >= self.step.area  # too fast to be matched
        if self.shape == "shimmer" or (self._is_faint and blob.faint and not self.busy):
            # A shimmer lights one bar after another.
            return blob.strength < 2 * FAINT and self.box.grown(100 * scale).overlaps(box)
        if self.shape == "bar":
            in_line = together.height <= self.box.height + 6 * scale
            return in_line and self.box.grown(max(96 * scale, self.box.width)).overlaps(box)
        if self.shape == "spinner":
            side = max(self.box.width, self.box.height)
            return (
                self._fits_spinner(together)
                and holds(self.box.grown(side + 8 * scale), box)
                and box.area <= 4 * side * side + 200
            )
        areas = sorted(b.grown(4 * scale).area for b in (box, self.step))
        if self.busy:
            return holds(self.box.grown(32 * scale), box) and (
                blob.faint or areas[1] <= _SIMILAR_AREA * areas[0]
            )
        if self.steps == 1 and not self._fits_spinner(self.box) and max(box.width, box.height) <= 48 * scale:
            return False  # a spinner that came with its surroundings
        return areas[1] <= _SIMILAR_AREA * areas[0] and self.step.grown(20 * scale).overlaps(box)

    def extend(self, blob: Blob, time: float) -> None:
        if not holds(self.box.grown(2), blob.box):
            self._grew_at = time
        self.box, self.strength = Box.around([self.box, blob.box]), max(self.strength, blob.strength)
        if self.steps and time == self.last:
            self.step = Box.around([self.step, blob.box])
            return
        self.longest_pause = max(self.longest_pause * 0.9, time - self.last)
        self._backward_steps += self.steps > 0 and blob.box.x2 <= self.step.x2
        self.last, self.step = time, blob.box
        self.steps += 1
        self._faint_steps += blob.faint

    def absorb(self, other: Track) -> None:
        self.box = Box.around([self.box, other.box])
        if other.start < self.start:
            self.start, self.before = other.start, other.before

    def scroll_by(self, shift: Point, now: Moment) -> None:
        scrolled = self.scrolled = self.scrolled or Scrolled()
        scrolled.total, scrolled.last = scrolled.total.shifted(*shift), shift
        scrolled.steps += 1
        if (distance := max(map(abs, scrolled.total))) > scrolled.furthest:
            scrolled.furthest, self.clearest = distance, now  # a banner that pushed the page is all in view

    def review(self, now: Moment) -> None:
        """Take stock after a frame that extended this track."""
        frame = now.frame
        if self.scrolled:
            self._more_to_come = self.steps == 1 and looks_unfinished(frame, self.before.frame, self.box)
            return
        if self.busy:
            is_replaced = self._grew_at == frame.time and self.steps > 1 and ink.is_text(frame, self.step)
            is_gone = self.shape == "animation" or is_replaced or ink.is_blank(frame, self.box.grown(2))
            self._more_to_come = not is_gone
            return
        self._pointed_steps += now.pointing
        self._dragged_steps += bool(now.pointing and now.pointer and now.pointer.grown(8).overlaps(self.step))
        self.shape = self._likely_shape(frame)
        is_dots = self.box.height <= 5 * self.scale and self.box.width <= 24 * self.scale
        is_part = self._fits_spinner(self.box) or self._is_faint
        if self.steps <= 2 and not (self.placeholder and is_part):
            self.placeholder = looks_unfinished(frame, self.before.frame, self.box)
        self.placeholder = self.placeholder and (self.steps <= 2 or is_part)
        outlasts_transition = self.last - self.start >= _LONGEST_TRANSITION or self.longest_pause >= 0.1
        is_indicator = self.shape == "bar" or (self.shape is not None and outlasts_transition)
        self._more_to_come = is_dots or is_indicator or self.placeholder
        if self.box.area <= _MOST_PIXELS_TO_RANK * self.scale**2:
            score = ink.clarity(frame, self.before.frame, self.box)
            if score > self._best_clarity:
                self.clearest, self._best_clarity = now, score

    def passing_text(self, now: Moment) -> Glimpse | None:
        """Text that faded in and straight out again never held still, and is known only by its peak."""
        look = self.clearest
        if look is None or self.scrolled or self.steps < 4 or not ink.is_text(look.frame, self.box):
            return None
        if 3 * ink.clarity(now.frame, self.before.frame, self.box) > self._best_clarity:
            return None
        return Glimpse(
            self.box, self.start, self.last, look.frame, look.pointer, is_text=True, amid_motion=False
        )

    def turns_busy(self, now: Moment) -> bool:
        """True once, when it has gone on for long enough."""
        shape = self.shape or "animation"
        if self.busy or self.scrolled or self.steps < 4 or self.last - self.start < _BUSY_AFTER[shape]:
            return False
        if 2 * (self._pointed_steps if shape == "animation" else self._dragged_steps) > self.steps:
            return False  # a hover, a drag, or a readout that follows the pointer
        age, grown_for = self.last - self.start, self.last - self._grew_at
        if (
            shape == "spinner"
            and not grown_for
            and age < 2 * _BUSY_AFTER[shape]
            and max(self.box.width, self.box.height) > 48 * self.scale
        ):
            return False  # it may be on its way somewhere
        if shape == "animation" and grown_for < _BUSY_AFTER[shape] / 2:
            return False  # text is being written, or something travels
        self.busy, self.shape, self.clearest = True, shape, now
        return True

    def may_go_on(self, time: float) -> bool:
        """Whether it has rested, up to `time`, for no longer than it has between its own steps."""
        return time - self.last <= 1.5 * self.longest_pause

    def patience(self, quiet: float, *, covered: bool = False) -> float:
        """How long it must rest to have stopped. An indicator that still shows may only have stalled."""
        if covered:
            return quiet
        if self._more_to_come:
            return max(quiet, _STALL if self.busy else _DOUBT, min(2.5 * self.longest_pause, 2.0))
        if self.shape:  # an ellipsis is blank for one step in each round
            return max(2 * quiet, min(1.5 * self.longest_pause, _DOUBT))
        return max(quiet, min(1.5 * self.longest_pause, 2 * quiet)) if self.steps > 2 else quiet

    @property
    def is_restless(self) -> bool:
        return self.busy or (self.scrolled is not None and self.steps > 1)

    @property
    def _is_faint(self) -> bool:
        return self._faint_steps * 2 > self.steps

    def _fits_spinner(self, box: Box) -> bool:
        return max(box.width, box.height) <= _SPINNER_SIDE * self.scale

    def _likely_shape(self, frame: Frame) -> Shape | None:
        box = self.box
        is_thin = box.height <= _BAR_HEIGHT * self.scale
        if not (self._is_faint or is_thin or self._fits_spinner(box)):
            return None
        self.holds_text = self.holds_text or (box.width > 48 * self.scale and ink.is_text(frame, box))
        if self.steps < 2 or self.holds_text or ink.is_blank(frame, box.grown(2)):
            return None
        if self._is_faint and not self._fits_spinner(box):
            return "shimmer"
        advances = self._backward_steps * 3 <= self.steps
        if is_thin and (advances or not self._fits_spinner(box)):
            # Typing advances as a bar does, but leaves strokes behind.
            return "bar" if ink.most_strokes(frame, box) <= 2 else None if advances else "spinner"
        return "spinner"
