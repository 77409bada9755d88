"""The desktop's accessibility tree, cut down to what shows, with boxes in frame pixels."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace

import xa11y

from screenlore.core.errors import ScreenError
from screenlore.core.geometry import Box
from screenlore.core.limits import MAX_NESTING, MAX_TREE_NODES
from screenlore.core.tree import Node, Tree
from screenlore.screens.desktop.layout import Placement, uncovered
from screenlore.screens.desktop.roles import clips_children, to_node
from screenlore.screens.desktop.system import Accessible, System, Window, front_window

TREE_SECONDS = 30.0
_MAX_DEPTH = 200  # toolkits nest many boxes for each node that we keep
_SLIVER = 2
_OPENERS = frozenset({"button", "combo_box", "menu", "menu_item", "switch"})
_NEEDS_A_NAME = frozenset({"document", "group", "img", "scrollbar", "separator", "text"})
_SELF_CONTAINED = frozenset({"searchbox", "spinbutton", "textbox"})


def read_tree(
    system: System, own: Sequence[Window], windows: Sequence[Window], placement: Placement, *, shell: bool
) -> Tree:
    """The tree of `own`, less what any of `windows` covers."""
    inside = [each for each in own if each.box.overlaps(placement.area)]
    walk = _Walk(windows, placement)
    roots: Future[tuple[Node, ...]] = Future()

    def work() -> None:
        try:
            roots.set_result(walk.roots(list(system.accessible(inside, shell=shell))))
        except BaseException as error:
            roots.set_exception(error)

    # A call to a frozen program never returns and cannot be cancelled, so it gets a thread that we can leave.
    threading.Thread(target=work, name="screenlore-tree", daemon=True).start()
    try:
        found = roots.result(TREE_SECONDS)
    except TimeoutError:
        raise ScreenError(
            f"The accessibility tree took over {TREE_SECONDS:g} s: a program is frozen, or huge.\n"
            "Close that program, or use a model that reads pixels."
        ) from None
    finally:
        walk.nodes_left = 0  # ends a walk that was left behind
    front = front_window(inside)
    return Tree(found, title=front.title, app=front.app) if front else Tree(found)


@dataclass(frozen=True)
class _Place:
    """Where the walk is: the window that draws these elements, and the part of it that they may use."""

    source: Accessible
    window: Window
    clip: Box
    depth: int = 0
    nesting: int = 0
    under_opener: bool = False


class _Walk:
    def __init__(self, windows: Sequence[Window], placement: Placement) -> None:
        self.nodes_left = MAX_TREE_NODES
        self._windows = windows
        self._placement = placement
        self._seen_in_popups: set[tuple[str, str, Box]] = set()

    def roots(self, sources: Sequence[Accessible]) -> tuple[Node, ...]:
        return tuple(node for source in sources for node in self._root(source))

    def _root(self, source: Accessible) -> Iterator[Node]:
        window = source.window
        box = window.box.intersection(self._placement.area)
        if not box or not uncovered([box], self._covers(window)):
            return
        children = self._children(source.element, _Place(source, window, box))
        if window.is_app_window:
            role = "dialog" if window.kind == "dialog" else "window"
            yield Node(role, self._placement.to_frame(box), window.title, children=children)
        else:
            yield from children

    def _children(self, element: xa11y.Element, place: _Place) -> tuple[Node, ...]:
        if self.nodes_left <= 0 or place.depth >= _MAX_DEPTH:
            return ()
        try:
            children = element.children()
        except xa11y.XA11yError:
            return ()  # it went away while we read, or its program gives no more
        deeper = replace(place, depth=place.depth + 1)
        return tuple(node for child in children for node in self._nodes(child, deeper))

    def _nodes(self, element: xa11y.Element, place: _Place) -> Sequence[Node]:
        """The element's node, or its children's if it is only structure."""
        if not element.visible or self.nodes_left <= 0:
            return ()
        if not (whole := _desktop_box(element, place.source)):
            # A wrapper may have no size of its own; a closed menu has none either.
            return () if element.role in _OPENERS else self._children(element, place)
        place = self._into_popup(whole, place)
        if not (box := whole.intersection(place.clip)):
            return ()
        node = to_node(element, box)
        is_structure = (node.role in _NEEDS_A_NAME and not node.name) or place.nesting >= MAX_NESTING
        inner = replace(
            place,
            clip=box if clips_children(element) else place.clip,
            nesting=place.nesting + (not is_structure),
            under_opener=place.under_opener or element.role in _OPENERS,
        )
        is_leaf = node.role in _SELF_CONTAINED or (element.role == "menu_item" and self._no_menu_open(place))
        children = () if is_leaf else self._children(element, inner)
        return children if is_structure else self._shown(node, children, place.window)

    def _shown(self, node: Node, children: tuple[Node, ...], window: Window) -> Sequence[Node]:
        parts = uncovered([node.box], self._covers(window))
        largest = max(parts, key=lambda part: part.area, default=None)
        if not largest or min(largest.width, largest.height) < _SLIVER:
            return children
        if window.kind == "popup":
            # Qt lists an open menu twice: under what opened it, and as a window.
            if (node.role, node.name, node.box) in self._seen_in_popups:
                return ()
            self._seen_in_popups.add((node.role, node.name, node.box))
        if all(child.role == "text" and child.name == node.name for child in children):
            children = ()  # they only repeat the name
        self.nodes_left -= 1
        box = self._placement.to_frame(Box.around(parts) if children else largest)
        return (replace(node, box=box, children=children),)

    def _into_popup(self, box: Box, place: _Place) -> _Place:
        """An open menu hangs in the tree under what opened it, but is drawn in a window of its own."""
        if not place.under_opener:
            return place
        if place.source.menus_float:
            return replace(place, clip=self._placement.area)
        for popup in reversed(self._windows):
            if popup.kind == "popup" and popup.owner == place.window.owner:
                clip = popup.box.intersection(self._placement.area)
                if clip and popup.box.grown(1).intersection(box) == box:
                    return place if popup == place.window else replace(place, window=popup, clip=clip)
        return place

    def _no_menu_open(self, place: _Place) -> bool:
        """Closed menus hold most of an app's elements, and each costs a dozen calls to read."""
        return not place.source.menus_float and all(each.kind != "popup" for each in self._windows)

    def _covers(self, window: Window) -> list[Box]:
        return [each.box for each in self._windows if each.level > window.level]


def _desktop_box(element: xa11y.Element, source: Accessible) -> Box | None:
    bounds = element.bounds
    if not (bounds and bounds.width and bounds.height):
        return None
    box = Box.from_xywh(bounds.x, bounds.y, bounds.width, bounds.height)
    return box.scaled(source.scale, source.scale).shifted(source.dx, source.dy)
