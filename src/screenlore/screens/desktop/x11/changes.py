"""Hearing from the X server what was drawn, so that a still screen costs nothing to watch."""

from __future__ import annotations

import time

from xcffib import damage, xfixes, xproto

from screenlore.core.geometry import Box
from screenlore.screens.desktop.system import POLL_SECONDS, Change
from screenlore.screens.desktop.x11.connection import Connection


class Changes:
    """Has a connection of its own, so that no other thread reads its events off the socket."""

    def __init__(self) -> None:
        self._x = x = Connection()
        x.listen_on_root(xproto.EventMask.SubstructureNotify | xproto.EventMask.PropertyChange)
        self._reported = x.has("DAMAGE") and x.has("XFIXES")
        if self._reported:
            self._damage, self._fixes = x.extension(damage.key), x.extension(xfixes.key)
            self._fixes.QueryVersion(2, 0).reply()
            self._damage.QueryVersion(1, 1).reply()
            self._drawn, self._region = x.new_id(), x.new_id()
            self._fixes.CreateRegion(self._region, 0, [])
            self._damage.Create(self._drawn, x.root, damage.ReportLevel.NonEmpty)
            x.sync()

    def wait(self, timeout: float) -> Change | None:
        if not self._reported:
            time.sleep(min(timeout, POLL_SECONDS))
            return Change(None, rearranged=bool(self._x.events()))
        if not (events := self._x.events(timeout)):
            return None
        # Moves all that was drawn into our region in one step, so nothing falls between two reports.
        self._damage.Subtract(self._drawn, 0, self._region)
        drawn = self._fixes.FetchRegion(self._region).reply().rectangles
        return Change(
            [Box.from_xywh(part.x, part.y, part.width, part.height) for part in drawn],
            rearranged=any(not isinstance(event, damage.NotifyEvent) for event in events),
        )

    def close(self) -> None:
        self._x.close()
