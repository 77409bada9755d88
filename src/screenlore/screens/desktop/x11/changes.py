"""Damage reports from the X server, so that a still screen costs nothing to watch."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

from xcffib import damage, xproto

from screenlore.core.frames import GAP_SECONDS
from screenlore.core.geometry import Box
from screenlore.screens.desktop.system import POLL_SECONDS, Damage
from screenlore.screens.desktop.x11.connection import XConnection

_MOST_REGIONS = 32


class Changes:
    """Has a connection of its own, so that no other thread reads its events off the socket."""

    def __init__(self) -> None:
        self._x = x = XConnection()
        x.listen_on_root(xproto.EventMask.SubstructureNotify | xproto.EventMask.PropertyChange)
        self._reported = x.has("DAMAGE")
        if self._reported:
            extension = x.extension(damage.key)
            extension.QueryVersion(1, 1).reply()
            # Only at this level does each drawing come with its time.
            extension.Create(x.new_id(), x.root, damage.ReportLevel.RawRectangles)
            x.sync()

    def wait(self, timeout: float) -> Damage | None:
        if not self._reported:
            time.sleep(min(timeout, POLL_SECONDS))
            return Damage(None, rearranged=bool(self._x.events()))
        if not (events := self._x.events(timeout)):
            return None
        drawn = [event for event in events if isinstance(event, damage.NotifyEvent)]
        regions = list(dict.fromkeys(map(_area, drawn)))
        return Damage(
            regions if len(regions) <= _MOST_REGIONS else [Box.around(regions)],
            rearranged=len(drawn) < len(events),
            overdrawn=_overdrawn(drawn),
        )

    def close(self) -> None:
        self._x.close()


def _area(event: Any) -> Box:
    return Box.from_xywh(event.area.x, event.area.y, event.area.width, event.area.height)


def _overdrawn(drawn: Sequence[Any]) -> Box | None:
    """The area where early drawings overlap drawings that came over GAP_SECONDS later."""

    def are_apart(earlier: Any, later: Any) -> bool:
        return bool((later.timestamp - earlier.timestamp) % 2**32 > 1000 * GAP_SECONDS)

    if not (early := [_area(event) for event in drawn if are_apart(event, drawn[-1])]):
        return None
    return Box.around(early).intersection(
        Box.around(_area(each) for each in drawn if are_apart(drawn[0], each))
    )
