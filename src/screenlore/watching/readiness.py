"""Whether what has moved on a screen has come to rest."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.watching.history import History
from screenlore.watching.placeholders import is_skeleton, looks_unfinished
from screenlore.watching.strokes import scale_of
from screenlore.watching.tracks import QUIET, Track

_STALL = 0.7  # seconds for which a likely indicator may pause and still be running
_SKELETON_DELAY, _SHIMMER_PAUSE = 1.0, 1.5  # kits wait before the first wave, and between waves
_LONGEST_REST = 2.0
_LONGEST_TRANSITION = 0.25  # seconds, for a hover or a focus ring


@dataclass(frozen=True)
class Readiness:
    """How a wait ended, the frame at that moment, and where things were still moving."""

    status: Literal["settled", "unchanged", "busy"]
    frame: Frame
    moving: tuple[Box, ...] = ()


def relevant(
    tracks: Iterable[Track], region: Box | None = None, ignore_busy_before: float = -math.inf
) -> list[Track]:
    return [
        track
        for track in tracks
        if (region is None or track.box.overlaps(region))
        and not (track.onset and track.start < ignore_busy_before)
    ]


def is_moving(track: Track, tracks: Sequence[Track], history: History) -> bool:
    """Frames arrive late, so a track's rest is counted only up to the last time that has been seen."""
    rest = history.seen_until - track.last
    if not QUIET <= rest < _LONGEST_REST:
        return rest < QUIET
    if is_covered(track, tracks):
        return False
    if track.settle_seconds is None:
        track.settle_seconds = _settle_seconds(track, tracks, history)
    return rest < track.settle_seconds


def is_covered(track: Track, tracks: Iterable[Track]) -> bool:
    """Whether another track has drawn over `track` since it last moved."""
    place = track.steps[-1].box.center
    return any(
        other is not track
        and other.last >= track.last
        and other.last > track.start
        and other.steps[-1].box.contains(place)
        and (other.box.area >= track.box.area / 2 or (track.is_faint and not other.is_faint))
        for other in tracks
    )


def _settle_seconds(track: Track, tracks: Sequence[Track], history: History) -> float:
    """How long `track` must rest to count as stopped. An indicator that shows may only have stalled."""
    box, steps, scale = track.box, track.steps, scale_of(history.latest.size)
    has_gone = np.ptp(history.gray(track.last, box.grown(2))) < 4
    if track.is_faint and is_skeleton(history, track.last, box):
        return _SHIMMER_PAUSE
    if len(steps) <= 2 and is_skeleton(history, track.last, box, drawn_at=track.start):
        return _SKELETON_DELAY
    if track.onset and track.is_slight and not has_gone:
        return track.may_rest
    if _is_placeholder(track, history) or (box.height <= 5 * scale and box.width <= 24 * scale):
        return _STALL
    if track.is_slight and not has_gone:
        around = (other for other in tracks if other is not track and other.box.grown(24).overlaps(box))
        if (track.is_small or track.is_faint) and any(
            0 < track.start - other.last < _STALL and _is_placeholder(other, history) for other in around
        ):
            return _STALL
        if len(steps) > 1 and not track.brings_lettering(steps) and not track.is_typing:
            outlasts_transition = track.last - track.start >= _LONGEST_TRANSITION or track.pause >= 0.1
            return max(_STALL, 1.5 * track.pause) if outlasts_transition or track.advances else 2 * QUIET
    # A starved machine draws an ordinary animation in slow steps.
    return min(1.5 * track.pause, 2 * QUIET) if len(steps) > 2 and not track.onset else QUIET


def _is_placeholder(track: Track, history: History) -> bool:
    is_young = len(track.steps) <= 2 or track.is_faint or track.is_thin
    return is_young and looks_unfinished(history, track.start, track.last, track.box)
