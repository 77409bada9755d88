"""The three things that a desktop screen can show: everything, one monitor, or one window."""

from __future__ import annotations

import threading
import time
from collections.abc import Hashable, Sequence
from typing import Protocol

from screenlore.core.errors import InputError, ScreenError
from screenlore.core.geometry import Box
from screenlore.screens.desktop.displays import Displays, Monitor
from screenlore.screens.desktop.layout import Layout, uncovered
from screenlore.screens.desktop.system import System, Window

_WINDOW_PREFIX = "window="
_POLL_SECONDS = 0.02
_FRONT_SECONDS = 5.0
_LANDED_SECONDS = 0.2
_FOCUS_SECONDS = 0.3  # the pointer can do without the focus, which some windows never take
# A program may close its splash or login window a moment before it opens the next.
_REOPEN_SECONDS = 5.0
_LISTED_TITLES = 8


class Scope(Protocol):
    has_shell: bool  # whether the system's menu bar, dock or taskbar is part of it

    def layout(self) -> Layout: ...

    def own(self, windows: Sequence[Window]) -> list[Window]:
        """Those of `windows` that are part of this scope."""

    def prepare_for_input(self, *, keyboard: bool) -> None: ...


def open_scope(selector: str, system: System, displays: Displays, timeout: float) -> Scope:
    if not selector.startswith(_WINDOW_PREFIX):
        return AreaScope(displays, selector)
    title = selector.removeprefix(_WINDOW_PREFIX).strip()
    if not title:
        raise InputError("No window was named. Give part of its title, as in desktop:window=Calculator.")
    return WindowScope(system, displays, title, timeout)


class AreaScope:
    """One monitor, or with no name all of them."""

    has_shell = True

    def __init__(self, displays: Displays, monitor: str) -> None:
        self._displays = displays
        self._monitor = monitor
        if monitor and not self._find(monitors := displays.monitors):
            raise InputError(
                f"There is no monitor {monitor!r}. Use one of: {describe_monitors(monitors)}; "
                "or desktop:window=TITLE for a window."
            )

    def layout(self) -> Layout:
        if not self._monitor:
            return Layout(self._displays.extent)
        if found := self._find(self._displays.monitors):
            return Layout(found.box)
        raise ScreenError(f"Monitor {self._monitor} is no longer there. Plug it in again.")

    def own(self, windows: Sequence[Window]) -> list[Window]:
        return list(windows)

    def prepare_for_input(self, *, keyboard: bool) -> None:
        """Nothing to do: input goes wherever a person's would."""

    def _find(self, monitors: Sequence[Monitor]) -> Monitor | None:
        wanted = self._monitor.casefold()
        if wanted == "primary":
            return max(monitors, key=lambda monitor: monitor.primary)
        named = (each for n, each in enumerate(monitors, 1) if wanted in (str(n), each.name.casefold()))
        return next(named, None)


def describe_monitors(monitors: Sequence[Monitor]) -> str:
    return ", ".join(
        f"{number} ({f'{name}, ' if name else ''}{box.width:g}x{box.height:g})"
        for number, (box, name, _) in enumerate(monitors, 1)
    )


class WindowScope:
    """A window with its menus and dialogs, and the windows that its program opens later.

    The title only finds it: it stays the same window however it is renamed, moved or resized.
    """

    has_shell = False

    def __init__(self, system: System, displays: Displays, title: str, timeout: float) -> None:
        self._system = system
        self._displays = displays
        self._title = title
        self._lock = threading.Lock()
        window, others = self._wait_for_window(timeout)
        self._owner = window.owner
        # The main windows that were open already, which never join this one.
        self._siblings: set[Hashable] = {each.id for each in others if each.kind == "normal"} - {window.id}
        self._area = window.box
        self._closed_at: float | None = None
        self.prepare_for_input(keyboard=False)

    def layout(self) -> Layout:
        windows = self._system.windows()
        own = self.own(windows)
        extent = self._displays.extent
        # A tooltip that sticks out would change the frame's size each time the pointer rests.
        shown = [each for each in own if each.showing and each.kind != "tooltip"]
        parts = [part for each in shown if (part := each.box.intersection(extent))]
        with self._lock:
            self._notice_closing(bool(own))
            area = self._area = Box.around(parts) if parts else self._area
        blank = uncovered([area], parts)
        for cover in _foreign_windows_above(windows, own):
            above = (each.box for each in shown if each.level >= cover.level)
            blank += uncovered(filter(None, [cover.box.intersection(area)]), above)
        return Layout(area, tuple(blank))

    def own(self, windows: Sequence[Window]) -> list[Window]:
        ours = {each.id for each in windows if each.owner == self._owner} - self._siblings
        theirs = set(self._siblings)
        # A dialog goes with the window that it is for, even if another program draws it.
        for _ in windows:  # each round follows a chain of dialogs one step further
            theirs |= {each.id for each in windows if each.parent in theirs}
            ours = (ours | {each.id for each in windows if each.parent in ours}) - theirs
        return [each for each in windows if each.id in ours]

    def prepare_for_input(self, *, keyboard: bool) -> None:
        """Come to the front, so that input never lands in another program."""
        began = time.monotonic()
        asked = None
        while True:
            windows = self._system.windows()
            own = self.own(windows)
            managed = [each for each in own if each.kind not in ("popup", "tooltip")]
            if not managed:
                raise self._closed()
            waited = time.monotonic() - began
            in_front = managed[-1].showing and not _foreign_windows_above(windows, own)
            if any(each.focused for each in own) and (asked or in_front):
                return
            if waited > (_FRONT_SECONDS if keyboard or not in_front else _FOCUS_SECONDS):
                break
            if asked != managed[-1].id:
                asked = managed[-1].id
                self._system.activate(managed[-1])
                if not managed[-1].showing:
                    self._wait_until_restored(asked)
            time.sleep(_POLL_SECONDS)
        if keyboard:
            raise ScreenError(
                f"The window {self._title!r} would not take the keyboard, so nothing was typed. "
                "Close whatever holds the focus."
            )

    def _wait_until_restored(self, window: Hashable) -> None:
        """A restored window is animated into place, and misses clicks until the animation ends."""
        began = moved_at = time.monotonic()
        place = None
        while (now := time.monotonic()) - began < _FRONT_SECONDS:
            found = next((each for each in self._system.windows() if each.id == window), None)
            if found is None or (found.showing and found.box == place and now - moved_at > _LANDED_SECONDS):
                return
            if not found.showing or found.box != place:
                place, moved_at = found.box, now
            time.sleep(_POLL_SECONDS)

    def _wait_for_window(self, timeout: float) -> tuple[Window, Sequence[Window]]:
        deadline = time.monotonic() + timeout
        while True:
            windows = self._system.windows()
            titled = [each for each in windows if each.title and each.is_app_window]
            if matches := [each for each in titled if self._title.casefold() in each.title.casefold()]:
                return max(reversed(matches), key=self._fit), windows
            if time.monotonic() >= deadline:
                titles = ", ".join(repr(each.title) for each in titled[::-1][:_LISTED_TITLES])
                raise ScreenError(
                    f"No window with {self._title!r} in its title showed within {timeout:g} s. "
                    + (f"The open ones are {titles}." if titles else "None is open: start the app first.")
                )
            time.sleep(_POLL_SECONDS * 5)

    def _fit(self, window: Window) -> tuple[bool, ...]:
        """The whole title beats a part; the app of that name beats a terminal that only mentions it."""
        wanted = self._title.casefold()
        return window.title.casefold() == wanted, wanted in window.app.casefold(), window.showing

    def _notice_closing(self, is_open: bool) -> None:
        if is_open:
            self._closed_at = None
        elif self._closed_at is None:
            self._closed_at = time.monotonic()
        elif time.monotonic() - self._closed_at > _REOPEN_SECONDS:
            raise self._closed()

    def _closed(self) -> ScreenError:
        return ScreenError(f"The window {self._title!r} was closed. To outlive a window, use `desktop`.")


def _foreign_windows_above(windows: Sequence[Window], own: Sequence[Window]) -> list[Window]:
    """Other programs' windows that lie above one of ours."""
    return [
        other
        for other in windows
        if other.showing
        and other.is_app_window
        and other not in own
        and any(each.showing and each.level < other.level and each.box.overlaps(other.box) for each in own)
    ]
