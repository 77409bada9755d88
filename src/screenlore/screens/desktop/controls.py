"""Actions as pointer and keyboard input."""

from __future__ import annotations

import math
import time
from contextlib import AbstractContextManager, ExitStack
from functools import partial

from screenlore.core import actions
from screenlore.core.actions import Button
from screenlore.core.errors import InputError, Unsupported
from screenlore.core.geometry import Point
from screenlore.screens.desktop.layout import Layout, Placement
from screenlore.screens.desktop.system import Input, Spot
from screenlore.screens.held import Held
from screenlore.screens.text import runs_and_keys

# Toolkits begin a drag, and a drop target accepts it, only after several moves that they had time to handle.
_DRAG_STEPS = 12
_DRAG_STEP_SECONDS = 0.02
_DROP_SECONDS = 0.1
_PICK_UP_SECONDS = 0.55  # some lists and boards lift an item only after a hold of up to half a second
_INSTEAD = {
    "launch": "Start the program with a flow's `launch:`, or yourself.",
    "navigate": "Type the address into the browser's bar, or use a browser screen.",
    "select_option": "Click the list, then the option.",
    "system_button": "Press the app's own shortcut, such as Alt+Left.",
    "upload": "Click the button, then type the path into the dialog that opens.",
}


def lacks(action: actions.Action) -> Unsupported:
    return Unsupported(f"A desktop has no means for {action.name!r}. {_INSTEAD.get(action.name, '')}".strip())


class DesktopInput:
    def __init__(self, device: Input) -> None:
        self.held = Held()
        self._input = device

    def use_pointer(self, action: actions.PointerAction, layout: Layout, placement: Placement) -> None:
        aim = partial(self._aim, layout, placement)
        match action:
            case actions.Click(point, button, count):
                self._input.click(aim(point), button, count)
            case actions.Hover(point):
                self._input.move(placement.to_desktop(point))
            case actions.LongPress(point, seconds):
                self._input.move(aim(point))
                with self._button_down("left"):
                    time.sleep(seconds)
            case actions.MouseDown(point, button):
                self._input.move(aim(point))
                send = partial(self._input.button, button)
                self.held.press(button, partial(send, True), partial(send, False))
            case actions.MouseUp(point, button):
                if point:
                    self._input.move(placement.to_desktop(point))
                self.held.release(button)
            case actions.Drag(start, end):
                self._drag(aim(start), placement.to_desktop(end))
            case actions.Swipe(start, end):
                self._scroll(aim(start), start.x - end.x, start.y - end.y, placement)
            case actions.Scroll(dx, dy, point):
                if not (point or placement.area.contains(Point(*self._input.position()))):
                    point = placement.size.box.center
                self._scroll(aim(point), dx, dy, placement)

    def use_keyboard(self, action: actions.KeyboardAction) -> None:
        match action:
            case actions.Type(text):
                for run, key in runs_and_keys(text):
                    if run:
                        self._input.write(run)
                    if key:
                        self._press((key,))
            case actions.Press(keys, repeat):
                for _ in range(repeat):
                    self._press(keys)
            case actions.KeyDown(keys):
                for key in keys:
                    if key not in self.held:
                        stack = ExitStack()
                        self.held.press(
                            key, partial(stack.enter_context, self._input.pressed(key)), stack.close
                        )
            case actions.KeyUp(keys):
                for key in reversed(keys):
                    self.held.release(key)

    def _aim(self, layout: Layout, placement: Placement, point: Point | None) -> Spot:
        """The spot at which to press or scroll, which must be one that the frame shows."""
        x, y = spot = placement.to_desktop(point) if point else self._input.position()
        pixel = Point(x + 0.5, y + 0.5)
        if not layout.area.contains(pixel) or any(part.contains(pixel) for part in layout.blank):
            what = f"The point ({point.x:g}, {point.y:g})" if point else "The pointer"
            raise InputError(f"{what} is not on this screen, so no input was sent. Aim at what shows now.")
        return spot

    def _press(self, keys: tuple[str, ...]) -> None:
        with ExitStack() as stack:
            for key in keys:
                if key not in self.held:
                    stack.enter_context(self._input.pressed(key))

    def _button_down(self, button: Button) -> AbstractContextManager[None]:
        send = partial(self._input.button, button)
        return self.held.holding(button, partial(send, True), partial(send, False))

    def _drag(self, start: Spot, end: Spot) -> None:
        self._input.move(start)
        with self._button_down("left"):
            time.sleep(_PICK_UP_SECONDS)
            for step in range(1, _DRAG_STEPS + 1):
                time.sleep(_DRAG_STEP_SECONDS)
                x, y = (round(a + (b - a) * step / _DRAG_STEPS) for a, b in zip(start, end, strict=True))
                self._input.move((x, y))
            time.sleep(_DROP_SECONDS)

    def _scroll(self, spot: Spot, dx: float, dy: float, placement: Placement) -> None:
        def steps(pixels: float, scale: float) -> int:
            # Rounded down, so that scrolling by a screenful skips nothing.
            whole = max(abs(pixels) // (scale * self._input.wheel_step), 1)
            return int(math.copysign(whole, pixels)) if pixels else 0

        x_scale, y_scale = placement.scale
        self._input.scroll(spot, steps(dx, x_scale), steps(dy, y_scale))
