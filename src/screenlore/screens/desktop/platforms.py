"""The few calls on macOS and Windows that xa11y has no sound way to make."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

from mss import darwin

from screenlore.core.actions import Button
from screenlore.core.errors import ScreenError
from screenlore.screens.desktop.system import Spot
from screenlore.screens.held import Held

if TYPE_CHECKING:
    from xa11y import InputSim

_APPLICATION_SERVICES = "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"
# Quartz's number for each button, and its event types for down, up and dragged.
_QUARTZ_BUTTONS = {"left": (0, 1, 2, 6), "right": (1, 3, 4, 7), "middle": (2, 25, 26, 27)}
_QUARTZ_FLAGS = {"Shift": 1 << 17, "Ctrl": 1 << 18, "Alt": 1 << 19, "Meta": 1 << 20}
_HID_EVENT_TAP = _IN_PIXELS = 0


class _CGPoint(ctypes.Structure):
    _fields_ = (("x", ctypes.c_double), ("y", ctypes.c_double))


class _WindowsPoint(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int32), ("y", ctypes.c_int32))


_POINTER, _WORD = ctypes.c_void_p, ctypes.c_uint32
_QUARTZ_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "AXIsProcessTrusted": (ctypes.c_bool, []),
    "CFRelease": (None, [_POINTER]),
    "CGEventCreate": (_POINTER, [_POINTER]),
    "CGEventCreateMouseEvent": (_POINTER, [_POINTER, _WORD, _CGPoint, _WORD]),
    "CGEventCreateScrollWheelEvent2": (_POINTER, [_POINTER, _WORD, _WORD, *[ctypes.c_int32] * 3]),
    "CGEventGetLocation": (_CGPoint, [_POINTER]),
    "CGEventPost": (None, [_WORD, _POINTER]),
    "CGEventSetFlags": (None, [_POINTER, ctypes.c_uint64]),
    "CGEventSetLocation": (None, [_POINTER, _CGPoint]),
    "CGPreflightScreenCaptureAccess": (ctypes.c_bool, []),
    "CGRequestPostEventAccess": (ctypes.c_bool, []),
    "CGRequestScreenCaptureAccess": (ctypes.c_bool, []),
}


def load_library(name: str) -> Any:
    return ctypes.CDLL(name)


class MacOS:
    """xa11y 0.15 posts a lone button press at (0, 0), and a move with a button down as no drag.

    It also declares the wheel's variadic function with fixed arguments, which Apple silicon passes otherwise.
    """

    name = "macOS"
    wheel_step = 40.0
    text_chunk = 10  # an event carries 20 UTF-16 units, and an emoji takes two

    def __init__(self) -> None:
        self._quartz = load_library(_APPLICATION_SERVICES)
        for name, (result, arguments) in _QUARTZ_SIGNATURES.items():
            function = getattr(self._quartz, name)
            function.restype, function.argtypes = result, arguments
        self._spot: Spot | None = None
        self._down: list[Button] = []
        self._flags = 0
        # Without a permission macOS raises no error: it shows bare wallpaper, and drops the input.
        if not (self._quartz.CGPreflightScreenCaptureAccess() or self._quartz.CGRequestScreenCaptureAccess()):
            raise _not_granted("Screen Recording")
        darwin.IMAGE_OPTIONS &= (
            ~darwin.kCGWindowImageNominalResolution
        )  # or a Retina screen comes at half size

    def require_access(self) -> None:
        if not self._quartz.AXIsProcessTrusted():
            self._quartz.CGRequestPostEventAccess()  # which has macOS ask the person
            raise _not_granted("Accessibility")

    def scroll(self, sim: InputSim, spot: Spot, right: int, down: int) -> None:
        self.move(sim, spot)
        up, left = (-round(steps * self.wheel_step) for steps in (down, right))
        event = self._quartz.CGEventCreateScrollWheelEvent2(None, _IN_PIXELS, 2, up, left, 0)
        self._quartz.CGEventSetLocation(event, _CGPoint(*spot))
        self._quartz.CGEventPost(_HID_EVENT_TAP, event)
        self._quartz.CFRelease(event)

    def position(self) -> Spot:
        event = self._quartz.CGEventCreate(None)
        location = self._quartz.CGEventGetLocation(event)
        self._quartz.CFRelease(event)
        return int(location.x), int(location.y)

    def move(self, sim: InputSim, spot: Spot) -> None:
        self._spot = spot
        if self._down:
            number, _, _, dragged = _QUARTZ_BUTTONS[self._down[0]]
            self._post(dragged, spot, number)
        else:
            sim.move_to(spot)

    def button(self, sim: InputSim, button: Button, down: bool, keys: Held) -> None:
        self._flags = sum(flag for key, flag in _QUARTZ_FLAGS.items() if key in keys)
        self._down = [each for each in self._down if each != button]
        if down:
            self._down.append(button)
        number, pressed, released, _ = _QUARTZ_BUTTONS[button]
        # The system takes a moment to move the pointer, so our last move is more current than its position.
        self._post(pressed if down else released, self._spot or self.position(), number)

    def _post(self, kind: int, spot: Spot, button: int) -> None:
        event = self._quartz.CGEventCreateMouseEvent(None, kind, _CGPoint(*spot), button)
        self._quartz.CGEventSetFlags(event, self._flags)
        self._quartz.CGEventPost(_HID_EVENT_TAP, event)
        self._quartz.CFRelease(event)


def _not_granted(permission: str) -> ScreenError:
    return ScreenError(
        f"macOS has not granted {permission} to the program that runs screenlore.\n"
        "Allow your terminal or editor in System Settings > Privacy & Security, then restart it."
    )


class Windows:
    name = "Windows"
    wheel_step = 120.0
    text_chunk = 100

    def __init__(self) -> None:
        self._user32 = load_library("user32")

    def require_access(self) -> None:
        """Windows asks for none."""

    def scroll(self, sim: InputSim, spot: Spot, right: int, down: int) -> None:
        sim.scroll(spot, right, -down)

    def position(self) -> Spot:
        point = _WindowsPoint()
        self._user32.GetCursorPos(ctypes.pointer(point))
        return point.x, point.y

    def move(self, sim: InputSim, spot: Spot) -> None:
        sim.move_to(spot)

    def button(self, sim: InputSim, button: Button, down: bool, keys: Held) -> None:
        (sim.mouse_down if down else sim.mouse_up)(button)
