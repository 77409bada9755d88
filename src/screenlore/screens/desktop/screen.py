"""A desktop, a monitor or a window as a Screen."""

from __future__ import annotations

import atexit
import math
import threading
import time
from contextlib import ExitStack
from dataclasses import replace

from screenlore.core import actions
from screenlore.core.actions import Action, Platform
from screenlore.core.errors import ScreenError
from screenlore.core.frames import Frame
from screenlore.core.geometry import Point
from screenlore.core.tree import Tree
from screenlore.screens.desktop.controls import DesktopInput, lacks
from screenlore.screens.desktop.displays import Displays
from screenlore.screens.desktop.grabber import FrameGrabber
from screenlore.screens.desktop.layout import Placement
from screenlore.screens.desktop.scopes import describe_monitors, open_scope
from screenlore.screens.desktop.system import Spot, System, Window, front_window
from screenlore.screens.desktop.tree import DesktopTreeReader, blocking_dialog

# The longest that `close` has to wait for the thread that reads frames.
_READ_SECONDS = 0.2
_TREE_ATTEMPTS = 2
_NUDGE = 8  # a knock on the desk moves a mouse by less


class DesktopScreen:
    platform: Platform = "desktop"

    def __init__(self, system: System, selector: str, timeout: float) -> None:
        self._system = system
        self._displays = Displays()
        self._controls = DesktopInput(system.input)
        self._trees = DesktopTreeReader(system)
        self._reading = threading.Lock()
        self._surveying = threading.Lock()
        self._closed = False
        self._pointer_left_at: list[Spot] = []
        with ExitStack() as opened:
            opened.callback(self._displays.close)
            self._scope = open_scope(selector, system, self._displays, timeout)
            self._grabber = FrameGrabber(system, self._displays, self._scope)
            self.capture()
            opened.callback(system.close)
            opened.callback(self._controls.held.release_all)
            self._opened = opened.pop_all()
        atexit.register(self.close)

    def next_frame(self, timeout: float) -> Frame | None:
        deadline = time.monotonic() + timeout
        while True:
            self._require_open()
            with self._reading:
                self._require_open()
                frame = self._grabber.next_frame(min(deadline - time.monotonic(), _READ_SECONDS))
            if frame or time.monotonic() >= deadline:
                return frame

    def capture(self) -> Frame:
        self._require_open()
        return self._grabber.capture()

    def request_frame(self) -> None:
        self._grabber.request_frame()

    def tree(self) -> Tree:
        windows, placement = self._survey()
        for _ in range(_TREE_ATTEMPTS):
            tree = self._trees.read(self._scope.own(windows), windows, placement, shell=self._scope.has_shell)
            before = [each.box for each in windows]
            windows, placement = self._survey()
            # A window that opened or moved meanwhile has changed the frame, and what is covered.
            if before == [each.box for each in windows]:
                break
        return tree

    def perform(self, action: Action) -> None:
        self._require_open()
        with self._controls.held.released_on_failure():
            self._perform(action)

    def mouse_was_taken(self) -> bool:
        self._require_open()
        left_at, now = self._pointer_left_at, self._system.input.position()
        self._pointer_left_at = [now]
        return bool(left_at) and all(math.dist(spot, now) > _NUDGE for spot in left_at)

    def has_menu_open(self) -> bool:
        self._require_open()
        return any(each.is_menu and each.showing for each in self._system.windows())

    def blocker_at(self, point: Point, *, even_unsure: bool = False) -> str:
        self._require_open()
        windows = [each for each in self._system.windows() if each.showing and each.kind != "tooltip"]
        if even_unsure:
            windows = [replace(each, modal=each.modal is not False) for each in windows]
        spot = Point(*self._grabber.placement(self._scope.layout()).to_desktop(point))
        top = max(
            (each for each in windows if each.box.contains(spot)), key=lambda each: each.level, default=None
        )
        dialog = top and blocking_dialog(top, windows)
        return f"the dialog {dialog.title!r}" if dialog else ""

    def front_app(self) -> str:
        self._require_open()
        front = front_window(self._scope.own(self._system.windows()))
        return front.app if front else ""

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed = True
        with self._reading, self._surveying:
            self._opened.close()

    def describe(self) -> str:
        try:
            windows, _ = self._survey()
            with_tree = self._trees.contents(windows, shell=False)
            trees = f"{len(with_tree)} of {len(windows)} windows have an accessibility tree"
        except ScreenError as error:
            trees = "pixels only: " + str(error).replace("\n", " ")
        return f"{self._system.name}; monitor {describe_monitors(self._displays.monitors)}; {trees}"

    def _survey(self) -> tuple[list[Window], Placement]:
        """The windows that show, and the frame's place. A tree's thread may call this during `close`."""
        with self._surveying:
            self._require_open()
            windows = [each for each in self._system.windows() if each.showing]
            return windows, self._grabber.measure(self._scope.layout())

    def _perform(self, action: Action) -> None:
        # A release must be sent even if the window has gone.
        releasing = isinstance(action, actions.KeyUp | actions.MouseUp)
        if isinstance(action, actions.KeyboardAction):
            if not releasing:
                self._scope.prepare_for_input(keyboard=True)
            self._controls.use_keyboard(action)
        elif isinstance(action, actions.PointerAction):
            if not releasing:
                self._scope.prepare_for_input(keyboard=False)
            layout = self._scope.layout()
            placement = self._grabber.placement(layout)
            self._controls.use_pointer(action, layout, placement)
            if self._pointer_left_at:  # macOS goes on giving the old position for a moment
                points = (each for each in vars(action).values() if isinstance(each, Point))
                aimed_at = map(placement.to_desktop, filter(placement.size.box.contains, points))
                self._pointer_left_at = [self._system.input.position(), *aimed_at]
        else:
            raise lacks(action)

    def _require_open(self) -> None:
        if self._closed:
            raise ScreenError("This desktop screen is closed. Open it again.")
