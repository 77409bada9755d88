"""Frames of a scope: on demand, and as a stream of those that differ."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace

import cv2

from screenlore.core.errors import ScreenError
from screenlore.core.frames import GAP_SECONDS, Frame
from screenlore.core.geometry import Box, Size
from screenlore.core.images import Picture, Pixels
from screenlore.screens.desktop.displays import Displays
from screenlore.screens.desktop.layout import Layout, Placement, uncovered
from screenlore.screens.desktop.scopes import Scope
from screenlore.screens.desktop.system import POLL_SECONDS, Damage, System

BLANK = 128
_FRAME_SECONDS = 1 / 40
# Some compositors draw without the X server's knowledge, so its reports are checked against the pixels.
_AUDIT_SECONDS = 1.0
# Without damage reports, one grab of a large display can take longer than GAP_SECONDS.
_POLLED_GAP_SECONDS = 0.5


class FrameGrabber:
    def __init__(self, system: System, displays: Displays, scope: Scope) -> None:
        self._system = system
        self._displays = displays
        self._scope = scope
        self._placement: Placement | None = None
        self._streamed: tuple[Layout, Pixels] | None = None
        self._polled_at = self._full_grab_due = 0.0
        self._full_grab_seconds = _AUDIT_SECONDS
        self._grabbed_late: Sequence[Box] = ()
        self._is_requested = False

    def request_frame(self) -> None:
        self._is_requested = True

    def capture(self) -> Frame:
        now = time.monotonic()
        return Frame(now, Picture(self._shoot(self._scope.layout())[1]))

    def placement(self, layout: Layout) -> Placement:
        """Where the latest frame's pixels are now. They move with a window, but do not stretch with it."""
        seen = self._placement or self.measure(layout)
        if (seen.area.width, seen.area.height) == (layout.area.width, layout.area.height):
            return replace(seen, area=layout.area)
        return seen

    def measure(self, layout: Layout) -> Placement:
        """Where the pixels of a frame taken now would be. Input still uses the latest frame's placement."""
        if (seen := self._placement) and seen.area == layout.area:
            return seen
        layout, pixels = self._grab_whole(layout)
        return Placement(layout.area, _size(pixels))

    def next_frame(self, timeout: float) -> Frame | None:
        deadline = time.monotonic() + timeout
        while True:
            due = self._polled_at + _FRAME_SECONDS
            time.sleep(max(min(due, deadline) - time.monotonic(), 0))
            if deadline < due:
                return None
            if is_requested := self._is_requested:
                self._is_requested = False
            longest_wait = 0 if is_requested else min(deadline, self._full_grab_due) - time.monotonic()
            change = self._system.wait_for_change(max(longest_wait, 0))
            now = time.monotonic()
            late, self._grabbed_late = self._grabbed_late, ()
            if change or is_requested or now >= self._full_grab_due:
                last_poll, self._polled_at = self._polled_at, now
                pixels = self._poll(change)
                if change and change.regions and time.monotonic() - now > GAP_SECONDS:
                    self._grabbed_late = change.regions
                unseen = self._unseen(change, late, time.monotonic() - last_poll) if last_poll else None
                if pixels is not None or unseen or is_requested:
                    assert self._streamed
                    frame = Frame(now, Picture(self._streamed[1]))
                    if unseen:
                        frame.note_gap(last_poll, unseen)
                    return frame
            if now >= deadline:
                return None

    def _unseen(self, change: Damage | None, late: Sequence[Box], seconds: float) -> Box | None:
        """The area in which something may have come and gone in the `seconds` since the last grab."""
        assert self._streamed
        layout, pixels = self._streamed
        if self._full_grab_seconds == POLL_SECONDS or (change and change.regions is None):
            return _size(pixels).box if seconds > _POLLED_GAP_SECONDS else None
        if not (change and change.regions):
            return None
        # A region whose grab was slow may have been drawn over before it was read.
        redrawn = [box for box in late if any(map(box.overlaps, change.regions))]
        parts = (box.intersection(layout.area) for box in (*redrawn, change.overdrawn) if box)
        shown = uncovered(filter(None, parts), layout.blank)
        return Placement(layout.area, _size(pixels)).to_frame(Box.around(shown)) if shown else None

    def _poll(self, change: Damage | None) -> Pixels | None:
        """The scope's pixels, unless they are those of the last frame."""
        last_layout, last = self._streamed or (None, None)
        layout = last_layout if last_layout and change and not change.rearranged else self._scope.layout()
        regions = change.regions if change and self._polled_at < self._full_grab_due else None
        if last is not None and regions is not None and layout == last_layout and _is_unscaled(layout, last):
            pixels = self._patched(layout, last, regions)
        else:
            layout, pixels = self._shoot(layout)
            self._full_grab_due = self._polled_at + self._full_grab_seconds
            if last is not None and _equal(pixels, last):
                pixels = last
            elif last is not None and not change:
                self._fall_back_to_polling()
        self._streamed = layout, pixels
        return None if pixels is last else pixels

    def _fall_back_to_polling(self) -> None:
        """Pixels changed with no damage report. Unless the report was only late, poll from now on."""
        if self._system.wait_for_change(0):
            self._full_grab_due = 0.0
        else:
            self._full_grab_seconds = POLL_SECONDS
            self._full_grab_due = self._polled_at + POLL_SECONDS

    def _patched(self, layout: Layout, last: Pixels, regions: Sequence[Box]) -> Pixels:
        """`last` itself if the regions look as they did; otherwise a copy with their new pixels."""
        inside = (part for region in regions if (part := region.intersection(layout.area)))
        if not (parts := uncovered(inside, layout.blank)):
            return last
        region = Box.around(parts)
        patch = self._grab(Layout(region, layout.blank))
        if patch is None:
            self._full_grab_due = 0.0
            return last
        x1, y1, x2, y2 = map(round, region.shifted(-layout.area.x1, -layout.area.y1))
        if _equal(patch, last[y1:y2, x1:x2]):
            return last
        if patch.shape == last.shape:
            return patch
        pixels = last.copy()
        pixels[y1:y2, x1:x2] = patch
        return pixels

    def _shoot(self, layout: Layout) -> tuple[Layout, Pixels]:
        layout, pixels = self._grab_whole(layout)
        self._placement = Placement(layout.area, _size(pixels))
        return layout, pixels

    def _grab_whole(self, layout: Layout) -> tuple[Layout, Pixels]:
        pixels = self._grab(layout)
        if pixels is None:
            layout = self._scope.layout()
            pixels = self._grab(layout)
        if pixels is None:
            raise ScreenError("The monitors keep changing. Try again once they have settled.")
        return layout, pixels

    def _grab(self, layout: Layout) -> Pixels | None:
        pixels = self._displays.grab(layout.area)
        if pixels is not None:
            placement = Placement(layout.area, _size(pixels))
            for part in filter(None, map(layout.area.intersection, layout.blank)):
                x1, y1, x2, y2 = placement.to_frame(part).on_grid(placement.size)
                pixels[y1:y2, x1:x2] = BLANK
        return pixels


def _size(pixels: Pixels) -> Size:
    return Size(pixels.shape[1], pixels.shape[0])


def _is_unscaled(layout: Layout, pixels: Pixels) -> bool:
    return _size(pixels) == (layout.area.width, layout.area.height)


def _equal(one: Pixels, other: Pixels) -> bool:
    return one.shape == other.shape and not cv2.norm(one, other, cv2.NORM_INF)
