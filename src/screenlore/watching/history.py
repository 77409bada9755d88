"""What each part of a screen looked like and when, and which spans of time were not seen."""

from __future__ import annotations

import math
import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from screenlore.core.frames import Frame, Planes
from screenlore.core.geometry import Box, Size
from screenlore.core.images import DeferredPicture, Picture, Pixels
from screenlore.core.layout import holds
from screenlore.watching.diff import RIM, Change, Differ, gray, window

_TILE = 32  # pixels
_FRAMES_KEPT, _LEAST_BYTES, _MOST_BYTES = 40, 64 * 2**20, 512 * 2**20
_OVERHEAD = 1_000  # bytes that a patch takes besides its pixels
_MOST_GAPS = 256
_FEW = 16  # patches; scanning this many is quicker than the tile index
_RECENT = 10.0  # seconds that labels may look back
_TIME = attrgetter("time")


class Gap(NamedTuple):
    """What showed in `box` between these times is not known."""

    start: float
    end: float
    box: Box


@dataclass(eq=False, slots=True)
class _Patch:
    """The pixels of `box` that `change` replaced. They had shown from `since`, on a screen of `size`."""

    time: float
    change: Change
    box: Box
    planes: Planes
    size: Size
    since: float
    bytes: int


class History:
    """An undo log: the latest frame, and the pixels that each change replaced. Any thread may read it.

    It is bounded. When it is full, the oldest patches go first, up to `keep_since`. Then the patches of
    whichever size takes most room are thinned, so that a video does not push out a toast. Each loss is a gap.
    """

    def __init__(self, first: Frame, ignore: Sequence[Box] = ()) -> None:
        self.latest = first
        self.seen_until, self.keep_since = first.time, math.inf
        self.keyframe_times = deque([first.time] if first.keyframe else [], maxlen=16)
        self._differ = Differ(first, ignore)
        self._patches: list[_Patch] = []
        self._by_tile: defaultdict[tuple[int, int], list[_Patch]] = defaultdict(list)
        self._gaps: list[Gap] = []
        self._began = first.time
        self._bytes = 0
        self._lock = threading.Lock()

    def record(self, frame: Frame) -> list[Change]:
        changes, previous = self._differ.advance(frame), self.latest
        if frame.keyframe:
            self.keyframe_times.append(frame.time)
        with self._lock:
            if frame.after_gap:
                since = previous.time if frame.gap_since is None else frame.gap_since
                self._note_gap(Gap(since, frame.time, frame.gap_box or frame.size.box))
            for change in changes:
                self._keep(change, previous, is_resize=frame.size != previous.size)
            self.latest, self.seen_until = frame, max(self.seen_until, frame.time)
            if changes and self._bytes > (budget := _budget(frame)):
                self._shrink_to(budget * 3 // 4)
        return changes

    def changes(self, since: float, until: float = math.inf, box: Box | None = None) -> list[Change]:
        """The changes from `since` to `until`, in `box` if one is given, in order of time."""
        with self._lock:
            logs = [self._by_tile.get(tile, []) for tile in _tiles(box)] if box else [self._patches]
            spans = (
                log[bisect_left(log, since, key=_TIME) : bisect_right(log, until, key=_TIME)] for log in logs
            )
            changes = dict.fromkeys(patch.change for span in spans for patch in span)
        return sorted((change for change in changes if not box or change.box.overlaps(box)), key=_TIME)

    def gaps(self, since: float, until: float = math.inf) -> list[Gap]:
        with self._lock:
            return [gap for gap in self._gaps if gap.end > since and gap.start < until]

    def picture(self, time: float, box: Box | None = None) -> Picture:
        """The screen, or the pixels `box.on_grid` of it, as they were at `time`."""
        planes, part = self._compose(time, box, luma_only=False)
        return DeferredPicture(
            Size(int(part.width), int(part.height)), partial(self.latest.to_rgb, planes, part)
        )

    def gray(self, time: float, box: Box) -> Pixels:
        planes, part = self._compose(time, box, luma_only=True)
        return gray(planes[0][window(part)])

    def _compose(self, time: float, box: Box | None, *, luma_only: bool) -> tuple[Planes, Box]:
        """Planes that hold `box`, and where it lies in them. They start on an even pixel, as chroma does."""
        with self._lock:
            latest, following = self.latest, bisect_right(self._patches, time, key=_TIME)
            size = self._patches[following].size if following < len(self._patches) else latest.size
            wanted = Box(*(box or size.box).on_grid(size))
            area = Box(wanted.x1 // 2 * 2, wanted.y1 // 2 * 2, wanted.x2, wanted.y2)
            undone = self._to_undo(time, area, following)
        if luma_only and not undone and size == latest.size:
            return latest.planes, wanted
        width, height = int(area.width), int(area.height)
        planes = []
        for index, plane in enumerate(latest.planes[: 1 if luma_only else None]):
            step = 2 if index else 1
            canvas = np.empty((-(-height // step), -(-width // step), *plane.shape[2:]), np.uint8)
            _paste(canvas, plane, -area.x1 // step, -area.y1 // step)
            for patch in undone:
                x, y = patch.box.x1 - area.x1, patch.box.y1 - area.y1
                _paste(canvas, patch.planes[index], x // step, y // step)
            planes.append(canvas)
        return planes, wanted.shifted(-area.x1, -area.y1)

    def _to_undo(self, time: float, area: Box, following: int) -> list[_Patch]:
        """For each tile, the first patch after `time`, newest first. Extra patches are harmless."""
        if following == len(self._patches):
            return []
        near: list[_Patch] = []
        for patch in self._patches[following : following + _FEW]:
            near += [patch] if patch.box.overlaps(area) else []
            if patch is self._patches[-1] or holds(patch.box, area, 0):
                return near[::-1]
        logs = (log for tile in _tiles(area) if (log := self._by_tile.get(tile)) and log[-1].time > time)
        return sorted({log[bisect_right(log, time, key=_TIME)] for log in logs}, key=_TIME, reverse=True)

    def _keep(self, change: Change, previous: Frame, *, is_resize: bool) -> None:
        size = previous.size
        x1, y1, x2, y2 = (size.box if is_resize else change.box.grown(RIM * previous.lossy)).on_grid(size)
        x1, y1, x2, y2 = x1 - x1 % _TILE, y1 - y1 % _TILE, x2 + -x2 % _TILE, y2 + -y2 % _TILE
        luma, *chroma = previous.planes if is_resize else self._differ.before(change, previous)
        halves = (plane[y1 // 2 : y2 // 2, x1 // 2 : x2 // 2].copy() for plane in chroma)
        planes, box = [luma[y1:y2, x1:x2].copy(), *halves], Box(x1, y1, x2, y2)
        logs = [self._by_tile[tile] for tile in _tiles(box)]
        since = min([log[-1].time if log else self._began for log in logs])
        weight = _OVERHEAD + sum(plane.nbytes for plane in planes)
        patch = _Patch(change.time, change, box, planes, size, since, weight)
        for log in (self._patches, *logs):
            log.append(patch)
        self._bytes += weight

    def _shrink_to(self, most_bytes: int) -> None:
        lost = set()
        for patch in self._least_needed():
            if self._bytes <= most_bytes:
                break
            lost.add(patch)
            self._bytes -= patch.bytes
            self._note_gap(Gap(patch.since, patch.time, patch.box))
        self._patches = [patch for patch in self._patches if patch not in lost]
        for tile, log in self._by_tile.items():
            self._by_tile[tile] = [patch for patch in log if patch not in lost]

    def _least_needed(self) -> Iterator[_Patch]:
        first_needed = bisect_right(
            self._patches, min(self.keep_since, self.latest.time - _RECENT), key=_TIME
        )
        yield from self._patches[:first_needed]
        by_size = defaultdict(list)
        for patch in self._patches[first_needed:]:
            by_size[patch.bytes.bit_length()].append(patch)
        for patches in sorted(by_size.values(), key=lambda patches: -sum(p.bytes for p in patches)):
            yield from sorted(patches, key=lambda patch: patch.time - patch.since)

    def _note_gap(self, gap: Gap) -> None:
        self._gaps.append(gap)
        if len(self._gaps) > _MOST_GAPS:  # merge the older half into one gap that covers them all
            self._gaps.sort(key=attrgetter("end"))
            starts, ends, boxes = zip(*self._gaps[: _MOST_GAPS // 2], strict=True)
            self._gaps[: _MOST_GAPS // 2] = [Gap(min(starts), max(ends), Box.around(boxes))]


def just_before(time: float) -> float:
    """The last moment at which a change made at `time` did not show yet."""
    return math.nextafter(time, -math.inf)


def _budget(frame: Frame) -> int:
    return min(max(_FRAMES_KEPT * sum(plane.nbytes for plane in frame.planes), _LEAST_BYTES), _MOST_BYTES)


def _tiles(box: Box) -> Iterator[tuple[int, int]]:
    x1, y1, x2, y2 = map(int, box)
    return product(range(y1 // _TILE, -(-y2 // _TILE)), range(x1 // _TILE, -(-x2 // _TILE)))


def _paste(canvas: Pixels, pixels: Pixels, x: float, y: float) -> None:
    """Draw `pixels` with their corner at (x, y), as far as they fall on `canvas`."""
    x, y = int(x), int(y)
    x1, y1 = max(x, 0), max(y, 0)
    x2, y2 = min(x + pixels.shape[1], canvas.shape[1]), min(y + len(pixels), len(canvas))
    if x1 < x2 and y1 < y2:
        canvas[y1:y2, x1:x2] = pixels[y1 - y : y2 - y, x1 - x : x2 - x]
