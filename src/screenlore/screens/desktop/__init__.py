"""The desktop screen: all of it, one monitor or one window, on X11, Wayland, macOS and Windows."""

from __future__ import annotations

import os
import sys
from contextlib import closing
from typing import TYPE_CHECKING

from screenlore.core.errors import ScreenError
from screenlore.core.extras import needs_extra
from screenlore.screens.base import Screen

if TYPE_CHECKING:
    from screenlore.screens.desktop.screen import DesktopScreen
    from screenlore.screens.desktop.system import System
    from screenlore.screens.streamed import StreamedScreen


def open_desktop(selector: str, *, timeout: float = 15) -> Screen:
    """Open "" (every monitor), a monitor by number or name, or "window=TITLE".

    A window is waited for, up to `timeout` seconds, and brought to the front.
    """
    return _open(selector, timeout)


def check_desktop() -> str:
    """One line on the desktop that would be opened. Raises what opening it would raise."""
    with closing(_open("", 0)) as screen:
        return screen.describe()


class IsWayland(ScreenError):
    """The X server is Xwayland, or there is none beside the compositor."""


def _open(selector: str, timeout: float) -> DesktopScreen | StreamedScreen:
    with needs_extra("desktop", "A desktop screen"):
        from screenlore.screens.desktop.screen import DesktopScreen

        try:
            system = _system(sys.platform)
        except IsWayland:
            from screenlore.screens.desktop.wayland import open_wayland

            return open_wayland(selector)
    try:
        return DesktopScreen(system, selector, timeout)
    except BaseException:
        system.close()
        raise


def _system(platform: str) -> System:
    if platform in ("darwin", "win32"):
        from screenlore.screens.desktop.native import open_native

        return open_native(platform)
    if not os.environ.get("DISPLAY"):
        if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
            raise IsWayland
        raise ScreenError(
            "There is no desktop: DISPLAY is not set. Set it, or start a virtual one with xvfb-run."
        )
    try:
        from screenlore.screens.desktop.x11 import X11
    except OSError as error:
        raise ScreenError(f"The X11 client library did not load ({error}). Install libxcb1.") from error
    return X11()
