"""The X11 desktop, through xcffib. Its trees come from AT-SPI, over D-Bus."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack, suppress

from xcffib import randr

from screenlore.core.errors import ScreenError
from screenlore.screens.desktop import IsWayland
from screenlore.screens.desktop.system import Contents, Damage, Window
from screenlore.screens.desktop.x11.atspi import Accessibility
from screenlore.screens.desktop.x11.changes import Changes
from screenlore.screens.desktop.x11.connection import XConnection, translated
from screenlore.screens.desktop.x11.input import XInput
from screenlore.screens.desktop.x11.windows import XWindow, activate, list_windows


class X11:
    @translated()
    def __init__(self) -> None:
        with ExitStack() as opened:
            self._x = x = XConnection()
            opened.callback(x.close)
            self.name = f"X11 on {x.display}"
            if _is_xwayland(x):
                raise IsWayland
            for extension in ("XTEST", "XKEYBOARD"):
                if not x.has(extension):
                    raise ScreenError(
                        f"The X server on {x.display} has no {extension} extension, which input needs. "
                        f"Start it with: +extension {extension}"
                    )
            self.input = XInput(x)
            self._changes = Changes()
            opened.callback(self._changes.close)
            self._accessibility = Accessibility()
            opened.callback(self._accessibility.close)
            opened.callback(self._let_go)
            self._opened = opened.pop_all()

    @translated()
    def wait_for_change(self, timeout: float) -> Damage | None:
        return self._changes.wait(timeout)

    @translated()
    def windows(self) -> Sequence[Window]:
        return list_windows(self._x)

    @translated()
    def activate(self, window: Window) -> None:
        assert isinstance(window, XWindow)
        activate(self._x, window.id)

    def contents(self, windows: Sequence[Window], *, shell: bool, deadline: float) -> Contents:
        return self._accessibility.read([each for each in windows if isinstance(each, XWindow)], deadline)

    def close(self) -> None:
        self._opened.close()

    def _let_go(self) -> None:
        with suppress(ScreenError):  # the server has gone, or a frozen app holds remapped keys
            self.input.close()


def _is_xwayland(x: XConnection) -> bool:
    """Xwayland gives black frames and reaches only some apps. Before 23.1, only monitor names reveal it."""
    if x.has("XWAYLAND"):
        return True
    if not x.has("RANDR"):
        return False
    extension = x.extension(randr.key)
    version = extension.QueryVersion(1, 5).reply()
    has_monitors = (version.major_version, version.minor_version) >= (1, 5)
    monitors = extension.GetMonitors(x.root, True).reply().monitors if has_monitors else []
    names = (x.core.GetAtomName(monitor.name).reply().name.to_string() for monitor in monitors)
    return any(name.startswith("XWAYLAND") for name in names)
