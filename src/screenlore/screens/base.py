"""The one interface of everything that can be watched and acted on. Provisional."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from screenlore.core.actions import Action, Platform
from screenlore.core.errors import ScreenError
from screenlore.core.frames import Frame, FrameSource
from screenlore.core.geometry import Box, Point
from screenlore.core.tree import Tree


class NotListening(ScreenError):
    """Nothing answers at the address, or not yet."""


@runtime_checkable
class Screen(FrameSource, Protocol):
    """Frames, tree boxes and action points share one space: pixels of the frame.

    One thread reads `next_frame` while another calls the rest, and a third may call `tree`.
    Any method may raise ScreenError.
    """

    @property
    def platform(self) -> Platform: ...

    def capture(self) -> Frame:
        """What shows at this moment, with no lag; it does not disturb `next_frame`."""

    def tree(self) -> Tree: ...

    def perform(self, action: Action) -> None:
        """Send the input and return, without waiting for its effect.

        Raises Unsupported for an action that this screen has no means for.
        """

    def close(self) -> None:
        """Release held keys and buttons, and end what this screen started. Safe to call twice."""


@runtime_checkable
class HasAddress(Protocol):
    """A screen that shows pages."""

    @property
    def url(self) -> str: ...


@runtime_checkable
class Fenced(HasAddress, Protocol):
    """One that can be kept from opening some pages."""

    def fenced(self, allows: Callable[[str], bool]) -> AbstractContextManager[None]:
        """Within the block, a tab requests only URLs that `allows` accepts. It runs on another thread."""


class Pane(NamedTuple):
    """A part of the screen that scrolls. `key` is the screen's own name for it.

    `range` holds the least and the greatest `offset`, in pixels of the frame. It is None for a pane that only
    the wheel can scroll. `has_text` says that the pane holds a text that was asked about.
    """

    box: Box
    key: Hashable = None
    offset: Point = Point(0, 0)
    range: Box | None = None
    has_text: bool = False


@runtime_checkable
class HasPanes(Protocol):
    """A screen that knows what scrolls on it, and can scroll that without the wheel."""

    def panes(self, texts: Collection[str] = ()) -> Sequence[Pane]: ...

    def scroll_pane(self, pane: Pane, to: Point) -> None: ...


class PageRequest(NamedTuple):
    """A network request, named by its method and path. `ended` is None while it is open."""

    name: str
    ended: float | None


@runtime_checkable
class HasPage(Protocol):
    """A screen that can ask its page about work that shows in no pixel."""

    def responds(self, timeout: float) -> bool:
        """Whether the page runs a script within `timeout` seconds."""

    def requests(self, since: float) -> Sequence[PageRequest]:
        """The requests that the page began at or after `since`, except streams and polls."""

    def undrawn_texts(self, since: float) -> Sequence[str]:
        """Texts that came and went from `since` on, while the browser was too busy to draw them."""


class Download(NamedTuple):
    """A file that is being saved. It has a `path` once it is whole, or else a `failure`."""

    name: str
    began: float
    path: Path | None = None
    failure: str = ""


@runtime_checkable
class HasDownloads(Protocol):
    """A browser. Unless it `keeps_downloads` for us, they go wherever its user has set them to."""

    @property
    def keeps_downloads(self) -> bool: ...

    def downloads(self) -> Sequence[Download]: ...


def request_frame(screen: Screen) -> bool:
    """Have `next_frame` give a frame from after this moment, changed or not. False if the screen cannot.

    Once that frame has come, so has every earlier frame and gap.
    """
    if request := getattr(screen, "request_frame", None):
        request()
    return request is not None


def mouse_was_taken(screen: Screen) -> bool:
    """Whether a person has moved the mouse since the last call, on a screen that can tell."""
    return bool(getattr(screen, "mouse_was_taken", lambda: False)())


def front_app(screen: Screen) -> str:
    """The program that keys would go to, on a screen that can tell without its tree."""
    return str(getattr(screen, "front_app", lambda: "")())


def has_menu_open(screen: Screen) -> bool:
    """Whether a menu has taken hold of the pointer, on a screen that can tell."""
    return bool(getattr(screen, "has_menu_open", lambda: False)())


def blocker_at(screen: Screen, point: Point, *, even_unsure: bool = False) -> str:
    """The modal dialog that keeps input from the window at `point`, on a screen that can tell.

    With `even_unsure`, also a dialog whose toolkit does not say whether it is modal.
    """
    ask = getattr(screen, "blocker_at", None)
    return str(ask(point, even_unsure=even_unsure)) if ask else ""


def hides_modality(screen: Screen) -> bool:
    """Whether it is a desktop that cannot say which of its windows are modal, as one over VNC is."""
    return screen.platform == "desktop" and not hasattr(screen, "blocker_at")


def has_mac_keys(screen: Screen) -> bool:
    """Whether its shortcuts take Cmd. A screen on another machine says so by its optional `is_mac`."""
    return screen.platform != "mobile" and bool(getattr(screen, "is_mac", sys.platform == "darwin"))


def is_loading(screen: Screen) -> bool:
    """Whether the screen knows of work that shows in no pixel, by its optional `is_loading`."""
    return bool(getattr(screen, "is_loading", False))
