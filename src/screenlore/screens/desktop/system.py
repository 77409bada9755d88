"""What the desktop screen asks of an operating system.

Boxes and spots here are in the system's own units, with its own origin: pixels on X11 and Windows,
points on macOS. Only `layout.Placement` turns them into pixels of a frame.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias

from screenlore.core.actions import Button
from screenlore.core.errors import ScreenError
from screenlore.core.geometry import Box
from screenlore.core.tree import Node

Spot: TypeAlias = tuple[int, int]
WindowKind: TypeAlias = Literal["normal", "dialog", "popup", "tooltip", "panel"]

# Without damage reports, polling this often catches whatever shows for twice as long.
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
    modal: bool | None = False  # None where its toolkit does not say
    is_menu: bool = False  # a popup, other than the list of a combo box

    @property
    def is_app_window(self) -> bool:
        """A window as a person counts them, unlike a menu, a tooltip or a panel."""
        return self.kind in ("normal", "dialog")


def front_window(windows: Sequence[Window]) -> Window | None:
    """The app window that has the focus, or else the highest one."""
    candidates = [each for each in reversed(windows) if each.is_app_window]
    return max(candidates, key=lambda each: each.focused, default=None)


# The nodes of each window that has a tree, with boxes in the system's units.
Contents: TypeAlias = dict[Window, tuple[Node, ...]]


def no_answer() -> ScreenError:
    return ScreenError(
        "The accessibility tree did not come in time: a program is frozen, or busy.\n"
        "Wait for that program or close it, or use a model that reads pixels."
    )


class Damage(NamedTuple):
    """Where pixels may have changed (None for anywhere), and whether windows may have moved.

    In `overdrawn`, something showed for a while and was drawn over before we asked.
    """

    regions: Sequence[Box] | None
    rearranged: bool
    overdrawn: Box | None = None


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
    """Any thread may call `windows`. One calls `wait_for_change`, one `contents`, and one the rest."""

    @property
    def name(self) -> str: ...

    @property
    def input(self) -> Input: ...

    def wait_for_change(self, timeout: float) -> Damage | None:
        """What has happened since the last call; None if nothing has, after `timeout` seconds."""

    def windows(self) -> Sequence[Window]:
        """Lowest level first."""

    def activate(self, window: Window) -> None:
        """Ask for the window to be shown, raised and given the keyboard."""

    def contents(self, windows: Sequence[Window], *, shell: bool, deadline: float) -> Contents:
        """What `windows` hold, and with `shell` the system's own bars too. It gives up at `deadline`."""

    def close(self) -> None: ...
