"""Waiting for a live screen to be ready."""

from __future__ import annotations

import math

from screenlore.core.frames import FrameSource
from screenlore.core.geometry import Box
from screenlore.watching.detector import ScreenDetector
from screenlore.watching.history import History
from screenlore.watching.pump import Pump
from screenlore.watching.readiness import Readiness, is_moving, relevant

_REACTION = 0.22  # seconds that a screen is given to show any effect of an action


class Watcher(Pump[ScreenDetector]):
    """Watches a screen whose frames are timed by `time.monotonic`."""

    def __init__(self, source: FrameSource) -> None:
        super().__init__(source, ScreenDetector)

    @property
    def history(self) -> History:
        return self.detector.history

    def settle(
        self,
        since: float,
        timeout: float,
        *,
        region: Box | None = None,
        ignore_busy_before: float | None = None,
    ) -> Readiness:
        """Wait until the screen, or `region`, is ready after an action at `since`.

        Busy indicators that began before `ignore_busy_before` are background, and are not waited for.
        """
        background = -math.inf if ignore_busy_before is None else ignore_busy_before
        detector = self.detector
        with self._changed:

            def moving() -> list[Box]:
                tracks = detector.tracks
                watched = relevant(tracks, region, background)
                return [track.box for track in watched if is_moving(track, tracks, detector.history)]

            self._wait(lambda: self._seen_until >= since + _REACTION and not moving(), timeout)
            if boxes := moving():
                return Readiness("busy", self.latest(), tuple(boxes))
            moved = any(track.last >= since for track in relevant(detector.tracks, region, background))
            return Readiness("settled" if moved else "unchanged", self.latest())
