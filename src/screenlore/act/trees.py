"""Reading a screen's accessibility tree without ever waiting long for it."""

from __future__ import annotations

import math
import threading
import time

from screenlore.core.images import Picture
from screenlore.core.tree import Tree
from screenlore.models.builtin.tree import has_lines
from screenlore.screens.base import Screen
from screenlore.watching.caret import changed_regions

_PATIENCE_SECONDS = 2.0
_BRIEF_PATIENCE_SECONDS = 0.05
_MOMENT_SECONDS = 0.1
_LEAST_LIFE_SECONDS = 0.25


class _Reading(threading.Thread):
    """A call to a frozen program cannot be cancelled, so it gets a thread that we can leave behind."""

    def __init__(self, screen: Screen, picture: Picture) -> None:
        super().__init__(name="screenlore-tree", daemon=True)
        self.picture = picture
        self.tree: Tree | None = None
        self.began, self.ended = time.monotonic(), math.inf
        self._screen = screen
        self.start()

    def run(self) -> None:
        try:
            self.tree = self._screen.tree()
        except Exception:  # whatever the reason that there is no tree, the pixels are still there
            self.tree = None
        self.ended = time.monotonic()

    def is_about(self, picture: Picture, last_input_at: float) -> bool:
        """A tree can change with no sign in the pixels, so one is kept only for about as long as it took."""
        life = max(2 * (self.ended - self.began), _LEAST_LIFE_SECONDS)
        is_recent = self.began >= last_input_at and time.monotonic() < self.ended + life
        return is_recent and not changed_regions(self.picture, picture)


class TreeReader:
    """Reads one tree at a time. Once one has been slow, no step waits for the next."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._reading: _Reading | None = None
        self._is_slow = False
        self.is_late = False  # whether the last look went without a tree that may yet come

    def begin(self, picture: Picture, last_input_at: float) -> _Reading | None:
        """Start on the tree of `picture`. None while that of an earlier screen is still being read."""
        if reading := self._reading:
            self._is_slow = min(reading.ended, time.monotonic()) - reading.began > _PATIENCE_SECONDS
            if reading.is_about(picture, last_input_at):
                return reading
            reading.join(0 if self._is_slow else _PATIENCE_SECONDS)
            if reading.is_alive():
                return None
        self._reading = _Reading(self._screen, picture)
        return self._reading

    @property
    def is_current(self) -> bool:
        """Whether a page has only just said where all of it is, which makes a fresh frame needless."""
        if (
            not ((reading := self._reading) and reading.tree)
            or time.monotonic() > reading.ended + _MOMENT_SECONDS
        ):
            return False
        return has_lines(reading.tree) and not any(node.is_canvas for node in reading.tree.walk())

    def read(self, picture: Picture, last_input_at: float) -> Tree | None:
        if reading := self.begin(picture, last_input_at):
            left = reading.began + _PATIENCE_SECONDS - time.monotonic()
            reading.join(_BRIEF_PATIENCE_SECONDS if self._is_slow else max(left, 0))
        self.is_late = reading is None or reading.is_alive()
        tree = reading and reading.tree
        return tree if tree and (tree.roots or tree.covered) else None
