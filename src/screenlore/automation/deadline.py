"""How long a step may wait."""

from __future__ import annotations

import math
import time

from screenlore.core.errors import InputError

DEFAULT_TIMEOUT = 15.0
_LONGEST = 4e6  # a lock on Windows can wait no longer


class Deadline:
    def __init__(self, timeout: float) -> None:
        if not (math.isfinite(timeout) and timeout >= 0):
            raise InputError(f"A timeout is a number of seconds from 0, not {timeout}.")
        self.timeout = min(timeout, _LONGEST)
        self._at = time.monotonic() + self.timeout

    @property
    def left(self) -> float:
        return max(self._at - time.monotonic(), 0.0)

    @property
    def passed(self) -> bool:
        return self.left == 0

    @property
    def busy_wait_left(self) -> float:
        """The time left to wait for a busy screen. After half the timeout, a step goes on regardless."""
        return max(self.left - self.timeout / 2, 0.0)

    def extend(self, seconds: float) -> None:
        self._at += seconds
