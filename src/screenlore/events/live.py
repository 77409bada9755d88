"""Waiting for a live screen to be ready."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from screenlore.core.frames import Frame, FrameSource
from screenlore.core.geometry import Box
from screenlore.events.detector import ScreenDetector
from screenlore.events.pump import Pump

_REACTION = 0.22  # seconds that a screen is given to show any effect of an action


@dataclass(frozen=True)
class Readiness:
    """How a wait ended, the frame at that moment, and where things were still moving."""

    status: Literal["settled", "unchanged", "busy"]
    frame: Frame
    moving: tuple[Box, ...] = ()


class Watcher(Pump[ScreenDetector]):
    """Watches a screen whose frames are timed by `time.monotonic`."""

    def __init__(self, source: FrameSource) -> None:
        super().__init__(source, ScreenDetector)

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
        self.latest()
        with self._changed:
            detector = self._detector
            assert detector

            def is_ready() -> bool:
                return self._seen_until >= since + _REACTION and not detector.moving(region, background)

            self._wait(is_ready, timeout)
            if moving := detector.moving(region, background):
                return Readiness("busy", self.latest(), tuple(moving))
            moved = detector.moved_since(since, region, background)
            return Readiness("settled" if moved else "unchanged", self.latest())
