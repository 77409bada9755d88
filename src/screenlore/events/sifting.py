"""Sifting glimpses: one for each thing that came and went, and none for the steps of a transition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.events import ink
from screenlore.events.blobs import mostly_in
from screenlore.events.cells import CELL
from screenlore.events.glimpses import Glimpse
from screenlore.events.panels import with_its_panel
from screenlore.events.tracks import Track

_BRIEF = 0.095  # seconds
_MOST_PIXELS_TO_SEARCH = 400_000
_VALUES_OF_A_COUNTER = 3


def distinct(
    glimpses: Sequence[Glimpse], before: Frame, after: Frame, box: Box, tracks: Sequence[Track]
) -> list[Glimpse]:
    """One glimpse for each thing that is in neither `before` nor `after`: the clearest, with all its time."""
    around = Box.around([box, *(track.box for track in tracks)])
    peaks = [
        (track.box, track.clearest.frame) for track in tracks if track.clearest and not track.is_restless
    ]
    # One changed digit is news, but a frame of a short-lived spinner is not.
    glimpses = [g for g in glimpses if g.is_text or ink.is_text(g.frame, ink.line_through(g.frame, g.box))]
    glimpses = [
        replace(g, box=own) for g in glimpses if (own := ink.own_part(g.frame, (before, after), g.box))
    ]
    peaks += [(glimpse.box, glimpse.frame) for glimpse in glimpses]
    kept: list[Glimpse] = []
    for glimpse in sorted(glimpses, key=lambda glimpse: _worth(glimpse, before), reverse=True):
        if glimpse.pointer and mostly_in(glimpse.box, glimpse.pointer.grown(CELL)):
            continue
        if ink.is_between(glimpse.frame, before, after, glimpse.box):
            continue
        glimpse = _at_its_fullest(glimpse, peaks, before)
        if any(_repeats(glimpse, frame, around) for frame in (after, before)):
            continue
        for index, other in enumerate(kept):
            if _repeats(glimpse, other.frame, around):
                start, end = min(other.start, glimpse.start), max(other.end, glimpse.end)
                kept[index] = replace(other, start=start, end=end)
                break
        else:
            kept.append(glimpse)
    wholes = [replace(g, box=with_its_panel(g.frame, before, g.box)) for g in kept]
    return sorted(_by_frame(_without_counters(wholes)), key=lambda glimpse: glimpse.start)


def _worth(glimpse: Glimpse, before: Frame) -> tuple[bool, float, float]:
    """Amid motion, what shows through a faint toast is new too, so there the longest look is the best."""
    seconds = (glimpse.end - glimpse.start) * glimpse.amid_motion
    return not _is_brief(glimpse), seconds, ink.clarity(glimpse.frame, before, glimpse.box)


def _is_brief(glimpse: Glimpse) -> bool:
    return glimpse.end - glimpse.start < _BRIEF


def _at_its_fullest(glimpse: Glimpse, peaks: Sequence[tuple[Box, Frame]], before: Frame) -> Glimpse:
    """A fade may have rested before its peak."""
    look, box = glimpse.frame, glimpse.box
    for fuller in (frame for place, frame in peaks if place.overlaps(box)):
        if ink.is_fainter(look, fuller, before, box) and ink.is_between(look, before, fuller, box):
            look = fuller
    return replace(glimpse, frame=look)


def _repeats(glimpse: Glimpse, other: Frame, around: Box) -> bool:
    look, box = glimpse.frame, glimpse.box
    if other is look:
        return False
    if ink.shows_the_same(look, other, box, glimpse.pointer):
        return True
    if box.width <= 3 * CELL or box.area > _MOST_PIXELS_TO_SEARCH:
        return False
    if (_is_brief(glimpse) or glimpse.amid_motion) and ink.is_on_its_way(look, box, other):
        return True
    return around.area <= _MOST_PIXELS_TO_SEARCH and ink.shows_it_moved(look, box, other, around.grown(CELL))


def _without_counters(glimpses: Sequence[Glimpse]) -> list[Glimpse]:
    """Where a part of one line keeps changing, someone is typing or a number is running."""
    if len(glimpses) < _VALUES_OF_A_COUNTER:
        return list(glimpses)
    lines = {glimpse: ink.line_through(glimpse.frame, glimpse.box) for glimpse in glimpses}
    parts = [g for g, line in lines.items() if 2 * g.box.width < line.width and 4 * line.height < line.width]
    values = {g: {other.frame for other in parts if lines[g].overlaps(other.box)} for g in parts}
    running = [glimpse for glimpse in parts if len(values[glimpse]) >= _VALUES_OF_A_COUNTER]
    return [glimpse for glimpse in glimpses if glimpse not in running]


def _by_frame(glimpses: Sequence[Glimpse]) -> list[Glimpse]:
    """Join the parts of a page that was redrawn as one."""
    by_frame: dict[Frame, Glimpse] = {}
    for glimpse in glimpses:
        other = by_frame.get(glimpse.frame, glimpse)
        box = Box.around([other.box, glimpse.box])
        by_frame[glimpse.frame] = replace(other, box=box, start=max(other.start, glimpse.start))
    return list(by_frame.values())
