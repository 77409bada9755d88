"""Pointer actions as the touches of one finger."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from screenlore.core import actions
from screenlore.core.errors import InputError, Unsupported
from screenlore.core.geometry import Point, Size
from screenlore.screens.android.device import Device
from screenlore.screens.android.injection import check, inject
from screenlore.screens.held import Held

_FINGER = "finger"
_DOUBLE_TAP_SECONDS = 0.12
_SWIPE_SECONDS = 0.2
_DRAG_SECONDS = 0.8
# These are shares of the screen's shorter side. A scroll is slow so that it does not fling, begins clear of
# the edges' system gestures, and is never so short that it would count as a tap.
_SCROLL_PER_SECOND = 0.8
_MARGIN = 0.12
_SHORTEST_STROKE = 0.06
_MOST_STROKES = 20


class Display(NamedTuple):
    """The size of the latest screenshot, and its pixels for each unit of touch."""

    frame: Size
    scale: float

    def touch(self, point: Point) -> tuple[int, int]:
        width, height = self.frame
        if not self.frame.box.contains(point):
            raise InputError(
                f"The point ({point.x:g}, {point.y:g}) is outside the screen, which is {width}x{height}."
            )
        return int(min(point.x, width - 1) / self.scale), int(min(point.y, height - 1) / self.scale)


class Touch:
    def __init__(self, device: Device) -> None:
        self.held = Held()
        self._device = device
        self._last: tuple[int, int] | None = None

    def perform(self, action: actions.PointerAction, display: Display) -> None:
        at = partial(self._at, display)
        if getattr(action, "button", "left") != "left":
            raise Unsupported("A finger has no right or middle button. Use a long press.")
        match action:
            case actions.Click(point, _, count):
                self._tap(at(point), count)
            case actions.LongPress(point, seconds):
                self._stroke("swipe", at(point), at(point), seconds)
            case actions.Swipe(start, end):
                self._stroke("swipe", at(start), at(end), _SWIPE_SECONDS)
            case actions.Drag(start, end):
                # Android holds the finger still for the length of a long press before it moves.
                self._stroke("draganddrop", at(start), at(end), _DRAG_SECONDS)
            case actions.Scroll(dx, dy, point):
                self._scroll(display, point or display.frame.box.center, dx, dy)
            case actions.MouseDown(point, _):
                at(point)
                self.held.press(_FINGER, partial(self._motion, "DOWN"), self._lift)
            case actions.Hover(point) | actions.MouseUp(point, _):
                at(point)
                self._carry(action)

    def _at(self, display: Display, point: Point | None) -> tuple[int, int]:
        """Where the finger goes, which is remembered for an action without a point."""
        self._last = display.touch(point) if point else self._last
        if self._last is None:
            raise InputError("A touch screen has no pointer, so the action needs a point.")
        return self._last

    def _tap(self, spot: tuple[int, int], count: int) -> None:
        if count > 2:
            raise Unsupported("Android knows single and double taps only.")
        if count == 2:
            reply = self._device.run_twice("input", "tap", *spot, apart=_DOUBLE_TAP_SECONDS)
            check(self._device, "tap", reply)
        else:
            inject(self._device, "tap", *spot)

    def _stroke(self, kind: str, start: tuple[int, int], end: tuple[int, int], seconds: float) -> None:
        inject(self._device, kind, *start, *end, round(seconds * 1000), seconds=seconds)

    def _carry(self, action: actions.Hover | actions.MouseUp) -> None:
        if _FINGER in self.held:
            self._motion("MOVE")
        elif isinstance(action, actions.Hover):
            raise Unsupported("A finger cannot hover. Tap, or use a long press.")
        if isinstance(action, actions.MouseUp):
            self.held.release(_FINGER)

    def _motion(self, phase: str) -> None:
        inject(self._device, "motionevent", phase, *self._last or ())

    def _lift(self) -> None:
        with suppress(Unsupported):  # the finger never went down
            self._motion("UP")

    def _scroll(self, display: Display, origin: Point, dx: float, dy: float) -> None:
        display.touch(origin)  # refuses a point that is off the screen
        side = min(display.frame)
        for axis, distance in enumerate((dx, dy)):
            if not distance:
                continue
            low, high = _MARGIN * side, display.frame[axis] - _MARGIN * side
            limit = low if distance > 0 else high  # the finger goes against the scroll
            shortest = _SHORTEST_STROKE * side
            room = max(abs(min(max(origin[axis], low), high) - limit), 2 * shortest)
            strokes = min(math.ceil(abs(distance) / room), _MOST_STROKES)
            length = min(max(abs(distance) / strokes, shortest), room)
            begin = limit + math.copysign(room, distance)
            start, end = (
                display.touch(Point(origin.x, along) if axis else Point(along, origin.y))
                for along in (begin, begin - math.copysign(length, distance))
            )
            for _ in range(strokes):
                self._stroke("swipe", start, end, length / side / _SCROLL_PER_SECOND)
