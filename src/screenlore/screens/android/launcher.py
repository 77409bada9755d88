"""Starting an app by the name under its icon, which adb cannot list."""

from __future__ import annotations

from collections.abc import Callable

from screenlore.core.actions import Action, Click, Swipe, SystemButton
from screenlore.core.geometry import Point, Size
from screenlore.core.tree import Tree

_MOST_PAGES = 12
# As shares of the screen. A swipe up opens the list of all apps and scrolls it. Some phones have only pages.
_SWIPES = (Point(0.5, 0.75), Point(0.5, 0.3)), (Point(0.85, 0.5), Point(0.15, 0.5))


def tap_icon(name: str, perform: Callable[[Action], None], read_tree: Callable[[], Tree], size: Size) -> bool:
    """Whether the launcher had an icon of that whole name."""
    for start, end in _SWIPES:
        for _ in range(2):  # the second press goes to the first page
            perform(SystemButton("home"))
        seen: list[list[str]] = []
        while len(seen) < _MOST_PAGES:
            nodes = list(read_tree().walk())
            if icon := next((node for node in nodes if node.name.casefold() == name.casefold()), None):
                perform(Click(icon.box.center))
                return True
            if (names := [node.name for node in nodes]) in seen:
                break
            seen.append(names)
            perform(Swipe(start.scaled(*size), end.scaled(*size)))
    return False
