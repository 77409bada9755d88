"""What the detectors report."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point, coordinates_json
from screenlore.core.images import Picture
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import with_whole_lines

EventKind: TypeAlias = Literal["change", "transient", "busy", "scroll", "motion", "gap", "summary"]

LONGEST_TRANSIENT = 8.0  # seconds; toasts and snackbars are commonly set to between 2 and 7
LARGEST_TOAST = 0.2  # of the screen
_SLIDE_IN = 0.1  # seconds for which a toast may slide before its text shows


@dataclass(frozen=True)
class Event:
    """Something that happened at `box` from `start` to `end`, in seconds. A busy onset has no end.

    `crop` is the screen at `crop_box`, which is `box` with room for whole lines of text, at its clearest:
    while a transient showed, or once a change had stopped. `before` is the same part before it began,
    and `after` is what changed as a transient went, in case its text has only moved there.
    `seen` is the last time at which the screen was as in `crop`.
    `shift` is how far a scroll moved the content. `description` is a model's, where one was asked for.
    """

    kind: EventKind
    start: float
    end: float | None
    box: Box
    text: str | None = None
    shift: Point | None = field(default=None, kw_only=True)
    description: str | None = field(default=None, kw_only=True)
    seen: float | None = field(default=None, kw_only=True, repr=False, compare=False)
    crop: Picture | None = field(default=None, kw_only=True, repr=False, compare=False)
    crop_box: Box | None = field(default=None, kw_only=True, repr=False, compare=False)
    before: Picture | None = field(default=None, kw_only=True, repr=False, compare=False)
    after: Picture | None = field(default=None, kw_only=True, repr=False, compare=False)

    @property
    def moment(self) -> float:
        """The time by which events are sorted: the start, except that a finished busy event uses its end."""
        return self.end if self.kind == "busy" and self.end is not None else self.start

    def supersedes(self, other: Event) -> bool:
        """Whether `other` is a change that has turned out to be a stage of this transient or indicator."""
        if other.kind != "change" or self.kind not in ("transient", "busy"):
            return False
        if self.kind == "busy":
            return self.start == other.start and self.box.iou(other.box) > 0.5
        shared, end = self.box.intersection(other.box), other.end or 0
        if not shared or end >= (self.end or 0):
            return False
        if self.start - _SLIDE_IN <= other.start and end <= (self.seen or 0):  # its crop shows all that came
            return 2 * shared.area > other.box.area
        return self.start <= other.start and self.box.iou(other.box) > 0.5

    def counted_from(self, origin: float) -> Event:
        """The same event, with times in seconds from `origin`."""
        end, seen = (None if time is None else max(time - origin, 0.0) for time in (self.end, self.seen))
        return replace(self, start=max(self.start - origin, 0.0), end=end, seen=seen)

    def to_json(self) -> Record:
        record: Record = {
            "kind": self.kind,
            "start": round(self.start, 3),
            "end": None if self.end is None else round(self.end, 3),
            "box": coordinates_json(self.box),
            "text": self.text,
        }
        if self.shift is not None:
            record["shift"] = coordinates_json(self.shift)
        if self.description is not None:
            record["description"] = self.description
        return record


def pictured(
    history: History, kind: EventKind, start: float, end: float | None, box: Box, *, seen: float | None = None
) -> Event:
    """An event with pictures from just before `start`, and from `seen`, which is `end` unless it is given."""
    seen = next(time for time in (seen, end, history.latest.time) if time is not None)
    crop_box = with_whole_lines(history, seen, box)
    crop, before = (history.picture(time, crop_box) for time in (seen, just_before(start)))
    return Event(kind, start, end, box, seen=seen, crop=crop, crop_box=crop_box, before=before)
