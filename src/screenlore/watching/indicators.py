"""Recognising a busy indicator: it keeps moving, and stays in one place."""

from __future__ import annotations

from itertools import pairwise

from screenlore.core.layout import holds
from screenlore.watching.diff import CELL
from screenlore.watching.placeholders import is_skeleton
from screenlore.watching.tracks import FAINT, QUIET, Track, is_level

_BUSY_AFTER, _SHIMMER_AFTER, _ANIMATION_AFTER = 0.45, 0.9, 1.5  # seconds
_MANY_STEPS = 16


def is_indicator(track: Track, *, has_ended: bool = False, under_pointer: bool = False) -> bool:
    """Whether the track is a spinner, dots, a bar, a shimmer or an animation."""
    box, steps, age = track.box, track.steps, track.last - track.start
    in_place_for = track.last - track.grew_at
    if track.shifts or len(steps) < 4 or age < _BUSY_AFTER:
        return False
    if under_pointer or not track.is_slight:
        # A highlight that follows a recorded pointer lights only a little of its range at a time.
        is_hover = track.history.latest.lossy and not under_pointer and 3 * track.lead.box.area < box.area
        is_lasting = age >= _ANIMATION_AFTER and in_place_for >= _ANIMATION_AFTER / 2
        return is_lasting and not (is_hover or track.fades_in_text)
    if track.pause >= QUIET and len(steps) < _MANY_STEPS and not _is_periodic(track):
        return False
    if track.is_faint:  # a tall one is a scroll bar that fades
        return age >= _SHIMMER_AFTER and 2 * box.width >= box.height and not track.fades_in_text
    if track.is_thin and track.advances:
        return not track.is_typing and all(is_level(step.box, box) for step in steps[-3:])
    if not (has_ended or in_place_for > max(track.last - steps[-3].time, age / 3)):
        return False
    # Text that fades or is replaced is no indicator, but a number that keeps changing is.
    if age >= _ANIMATION_AFTER and track.pause < QUIET:
        return True
    # The first step may draw a spinner's label as well, and then the second is smaller.
    return not track.brings_lettering(steps if steps[0].box.iou(steps[1].box) > 0.8 else steps[1:])


def is_part_of(track: Track, indicator: Track) -> bool:
    """Whether `track` is a piece of `indicator`, such as one end of an arc or one bar of a skeleton."""
    box = indicator.box
    room = box.grown(min(max(box.width, box.height) / 2, 24 * track.scale))
    is_inside = holds(room, track.box) and track.is_slight
    is_in_line = indicator.is_in_row_of(track.box)
    is_alike = room.overlaps(track.box) and (
        track.is_faint if indicator.is_faint else is_inside or is_in_line
    )
    return is_alike and (track.onset is not None or not track.brings_lettering(track.steps))


def is_opening_of(track: Track, indicator: Track) -> bool:
    """Whether `track` drew the empty bar or the skeleton in which `indicator` then began to move."""
    is_just_before = 0 < indicator.start - track.last < _BUSY_AFTER and not track.onset
    is_bare = (
        track.is_thin or (indicator.is_faint and track.steps[0].strength < 2 * FAINT)
    ) and not track.shifts
    is_ground = is_just_before and is_bare and holds(track.box, indicator.steps[0].box, CELL)
    return is_ground and not track.brings_lettering(track.steps)


def is_shimmer_on(track: Track, opening: Track) -> bool:
    """Whether `track` lights a skeleton that `opening` has just drawn. A codec hides most of such steps."""
    if not (track.is_faint and is_opening_of(opening, track)):
        return False
    return is_skeleton(track.history, opening.last, opening.box, drawn_at=opening.start)


def _is_periodic(track: Track) -> bool:
    pauses = sorted(b.time - a.time for a, b in pairwise(track.steps[-5:]))
    return pauses[-1] <= 1.5 * pauses[len(pauses) // 2 - 1]
