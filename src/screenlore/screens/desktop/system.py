"""What the desktop screen asks of an operating system.

Boxes and spots here are in the system's own units, with its own origin: pixels on X11 and Windows,
points on macOS. Only `layout.Placement` turns them into pixels of a frame.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypeAlias

from screenlore.core.actions import Button
from screenlore.core.geometry import Box

if TYPE_CHECKING:
    from xa11y import Element

Spot: TypeAlias = tuple[int, int]
WindowKind: TypeAlias = Literal["normal", "dialog", "popup", "tooltip", "panel"]

# Where nobody reports changes, a look this often catches what shows for twice as long.
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Window:
    """`box` takes in the title bar and borders. A window covers those of a lower `level`.

    `owner` is equal for the windows of one program, and `parent` is the window that a dialog is for.
    """

    id: Hashable
    box: Box
    title: str = ""
    app: str = ""
    kind: WindowKind = "normal"
    owner: Hashable = None
    parent: Hashable = None
    level: int = 0
    showing: bool = True
    focused: bool = False

    @property
    def is_app_window(self) -> bool:
        """A window as a person counts them, unlike a menu, a tooltip or a panel."""
        return self.kind in ("normal", "dialog")


def front_window(windows: Sequence[Window]) -> Window | None:
    """Of the apps' windows, that with the focus, or else the highest."""
    candidates = [each for each in reversed(windows) if each.is_app_window]
    return max(candidates, key=lambda each: each.focused, default=None)


class Accessible(NamedTuple):
    """A window's accessibility element, whose bounds times `scale`, plus (dx, dy), are desktop units.

    `menus_float` says that its open menus are not listed as windows, and may be anywhere.
    """

    window: Window
    element: Element
    scale: float = 1
    dx: float = 0
    dy: float = 0
    menus_float: bool = False


class Change(NamedTuple):
    """Where pixels may have changed (None for anywhere), and whether windows may have moved."""

    regions: Sequence[Box] | None
    rearranged: bool


class Input(Protocol):
    @property
    def wheel_step(self) -> float:
        """About the farthest that an app scrolls for one step of the wheel."""

    def position(self) -> Spot: ...

    def move(self, spot: Spot) -> None: ...

    def button(self, button: Button, down: bool) -> None: ...

    def click(self, spot: Spot, button: Button, count: int) -> None: ...

    def scroll(self, spot: Spot, right: int, down: int) -> None: ...

    def pressed(self, key: str) -> AbstractContextManager[object]:
        """Hold a key of `core.keys` for the length of the block."""

    def write(self, text: str) -> None:
        """Type printable characters."""


class System(Protocol):
    """One thread calls `wait_for_change` and `windows` while another calls anything but the first."""

    @property
    def name(self) -> str: ...

    @property
    def input(self) -> Input: ...

    def wait_for_change(self, timeout: float) -> Change | None:
        """What has happened since the last call; None if nothing has, after `timeout` seconds."""

    def windows(self) -> Sequence[Window]:
        """Lowest level first."""

    def activate(self, window: Window) -> None:
        """Ask for the window to be shown, raised and given the keyboard."""

    def accessible(self, windows: Sequence[Window], *, shell: bool) -> Iterable[Accessible]:
        """Those of `windows` that have a tree, and with `shell` the system's own bars too."""

    def close(self) -> None: ...
