"""Walking one app's widgets, and asking only about those that show."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from screenlore.core.geometry import Box
from screenlore.core.limits import MAX_TREE_NODES
from screenlore.core.tree import Node
from screenlore.screens.desktop.nodes import MAX_DEPTH, is_sliver, visible_parts, without_structure
from screenlore.screens.desktop.system import Contents
from screenlore.screens.desktop.x11.atspi import roles, views
from screenlore.screens.desktop.x11.atspi.bus import Accessible
from screenlore.screens.desktop.x11.atspi.describing import described
from screenlore.screens.desktop.x11.atspi.placing import Top, Transform, padding, popover_shift
from screenlore.screens.desktop.x11.windows import XWindow

# With more children than this, those in view are found by hit tests. An item view makes each on demand.
_MOST_CHILDREN, _MOST_ITEMS = 1000, 150
_POPUP_FOR = 15
_GTK_WITHOUT_PADDING = (4, 14)
_VIEWS = frozenset({"list", "table", "tree"})
_MENU_ITEMS = frozenset({"menuitem", "menuitemcheckbox", "menuitemradio"})
_OPENERS = _MENU_ITEMS | {"button", "combobox", "menu"}
_OPENED = _MENU_ITEMS | _VIEWS | {"menu", "separator"}


@dataclass(frozen=True)
class _Parent:
    """What a widget's children need to know. Boxes are in the desktop's units."""

    window: XWindow
    transform: Transform
    clip: Box
    box: Box
    role: str = "window"
    name: str = ""
    has_one_child: bool = False
    disabled: bool = False
    depth: int = 0


class Walk:
    def __init__(self, toolkit: roles.Toolkit, version: tuple[int, ...], windows: Sequence[XWindow]) -> None:
        self._toolkit = toolkit
        self._keeps_left_pages = toolkit == "gtk4" and version < (4, 10)
        self._omits_padding = toolkit == "gtk4" and version >= _GTK_WITHOUT_PADDING
        self._popups = [each for each in windows if each.kind == "popup"]
        self._in_popups: dict[XWindow, list[Node]] = {}
        self._left = MAX_TREE_NODES

    async def read(self, pairs: Sequence[tuple[Top, XWindow, Transform]]) -> Contents:
        found = await asyncio.gather(*(self._window(*each) for each in pairs))
        contents: Contents = {
            popup: tuple(sorted(nodes, key=lambda node: (node.box.y1, node.box.x1)))
            for popup, nodes in self._in_popups.items()
        }
        return contents | {window: nodes for (_, window, _), nodes in zip(pairs, found, strict=True)}

    async def _window(self, top: Top, window: XWindow, transform: Transform) -> tuple[Node, ...]:
        children = await top.accessible.children()
        if self._omits_padding:  # a window's own box starts that far before its content
            transform = transform.shifted(-top.box.x1 * transform.scale, -top.box.y1 * transform.scale)
        found = await self._each(children, _Parent(window, transform, window.content, window.content))
        nodes: list[Node] = []
        for child, own in zip(children, found, strict=True):
            # GTK 3 draws a popover inside the window, over the widgets that came before it.
            if own and nodes and await _is_popover(child) and (box := await child.box()):
                nodes = list(visible_parts(nodes, window.content, [transform.apply(box)]))
            nodes += own
        return tuple(nodes)

    async def _nodes(self, widget: Accessible, stated: Box | None, parent: _Parent) -> tuple[Node, ...]:
        """The widget's node, or its children's if it is only structure."""
        if stated is None or not stated.area:
            return await self._unplaced(widget, parent, has_size=stated is not None)
        place = self._realigned(parent.transform.apply(stated), parent)
        # Most hidden widgets can be ruled out by their box alone, which saves the other calls.
        if not (self._popups or place.transform.apply(stated).overlaps(place.clip)):
            return ()
        bits, number, name, count, is_mapped = await asyncio.gather(
            widget.states(),
            widget.role(),
            widget.name(),
            widget.get("Accessible.ChildCount"),
            self._is_mapped(widget, stated),
        )
        if not (is_mapped and roles.shows(bits, self._toolkit)):
            return ()
        role = self._role(number, parent)
        name = "" if self._is_false_name(name, role, parent) else name
        place = self._in_popup(stated, role, count, parent) or place
        whole = place.transform.apply(stated)
        if not (box := whole.intersection(place.clip)) or is_sliver(box, whole):
            return ()
        states = roles.node_states(role, bits, self._toolkit)
        if parent.disabled:
            states.add("disabled")
        if number == roles.PASSWORD_TEXT:
            states.add("password")
        clips = self._toolkit != "atk" or number in roles.SCROLLING or role in _VIEWS or role == "document"
        inner = replace(
            place,
            clip=box if clips else place.clip,
            box=whole,
            role=role,
            name=name,
            has_one_child=count == 1,
            # GTK 4 marks only the widget that was disabled, and not those inside it.
            disabled=self._toolkit == "gtk4" and "disabled" in states,
            depth=parent.depth + 1,
        )
        node = Node(role, box, name, states=frozenset(states))
        if count and number != roles.SPREADSHEET and self._has_contents(role):
            node = await self._filled(widget, node, bits, count, inner)
        nodes = await self._finished(widget, node, bits, stated)
        if place.window is parent.window:
            return nodes
        self._in_popups.setdefault(place.window, []).extend(nodes)
        return ()

    async def _unplaced(self, widget: Accessible, parent: _Parent, *, has_size: bool) -> tuple[Node, ...]:
        """The children of a wrapper that has no box: a stack's page, or a page whose tab is not drawn."""
        if has_size and self._toolkit != "atk":
            return ()
        bits, number = await asyncio.gather(widget.states(), widget.role())
        role = roles.aria_role(number)
        if not (
            (role == "group" and roles.shows(bits, self._toolkit))
            or (role == "tab" and bits & roles.SELECTED)
        ):
            return ()
        if not 0 < (await widget.get("Accessible.ChildCount") or 0) <= _MOST_CHILDREN:
            return ()
        inner = replace(parent, has_one_child=False, depth=parent.depth + 1)
        return await self._all(await widget.children(), inner)

    async def _each(self, widgets: Sequence[Accessible], parent: _Parent) -> list[tuple[Node, ...]]:
        self._left -= len(widgets)
        if self._left < 0 or parent.depth >= MAX_DEPTH:
            return [() for _ in widgets]
        boxes = await asyncio.gather(*(each.box() for each in widgets))
        if self._omits_padding and parent.role not in ("window", *_VIEWS):
            placed = [parent.transform.apply(box) for box in boxes if box and box.area]
            shift = padding(parent.box, placed, parent.transform.scale)
            parent = replace(parent, transform=parent.transform.shifted(*shift))
        return await asyncio.gather(
            *(self._nodes(*each, parent) for each in zip(widgets, boxes, strict=True))
        )

    async def _all(self, widgets: Sequence[Accessible], parent: _Parent) -> tuple[Node, ...]:
        return tuple(node for nodes in await self._each(widgets, parent) for node in nodes)

    async def _filled(self, widget: Accessible, node: Node, bits: int, count: int, inner: _Parent) -> Node:
        """The node with its children, and marked if they overflow it."""
        is_view = bits & roles.MANAGES_DESCENDANTS
        if count > (_MOST_ITEMS if is_view else _MOST_CHILDREN):
            widgets = await views.children_in_view(widget, inner.transform.undo(node.box))
        else:
            widgets = await widget.children()
        children = await self._all(widgets, inner)
        overflows = False
        if is_view:
            children, overflows = await self._items(widget, children, inner)
        # Qt wraps each scroll bar in a widget of the bar's own size.
        overflows |= any(
            each.role == "scrollbar" and not each.box.contains(node.box.center) for each in children
        )
        return replace(
            node, children=children, states=node.states | {"scrollable"} if overflows else node.states
        )

    async def _items(
        self, view: Accessible, children: tuple[Node, ...], place: _Parent
    ) -> tuple[tuple[Node, ...], bool]:
        """A view's items as they are drawn, and whether it scrolls by bars that it does not list."""
        scale = place.transform.scale
        children = views.clear_of_headers(children, place.box)
        if self._toolkit != "qt":
            return views.with_expander_room(children, place.box, scale), False
        children = await views.without_stale_headers(view, children)
        wide, tall = await views.overflow(view, place.transform.undo(place.box))
        wide &= place.window.kind != "popup"  # a drop-down list cuts its items short
        return views.clear_of_scroll_bars(children, place.box, scale, below=wide, beside=tall), wide or tall

    async def _finished(self, widget: Accessible, node: Node, bits: int, stated: Box) -> tuple[Node, ...]:
        if node.role == "scrollbar":
            return (replace(node, name="", children=()),) if await _has_range(widget, stated) else ()
        page: tuple[Node, ...] = ()
        if node.role == "tab":  # GTK 3 hangs a tab's page under the tab
            page = tuple(each for each in node.children if not node.box.contains(each.box.center))
            node = replace(node, children=tuple(each for each in node.children if each not in page))
        return without_structure(await described(widget, node, bits, self._toolkit)) + page

    async def _is_mapped(self, widget: Accessible, stated: Box) -> bool:
        """Up to GTK 4.8, a hidden page keeps its box and its states, but fails a hit test."""
        return not self._keeps_left_pages or await widget.contains(stated.center)

    def _has_contents(self, role: str) -> bool:
        """Skip the contents of closed menus, which hold most of an app's widgets."""
        return bool(self._popups) or self._toolkit == "gtk4" or role not in _MENU_ITEMS

    def _role(self, number: int, parent: _Parent) -> str:
        role = roles.aria_role(number)
        if number == roles.MENU and self._toolkit == "atk" and parent.role in ("menubar", "menu", "menuitem"):
            return "menuitem"  # an item that opens a submenu
        if self._toolkit == "qt" and (role, parent.role) == ("checkbox", "toolbar"):
            return "button"  # a toggle button
        if (role, parent.role) == ("cell", "tree"):
            return "treeitem"
        return role

    def _is_false_name(self, name: str, role: str, parent: _Parent) -> bool:
        if role == "group":
            # GTK 4 names a stack's pages, even those that do not show.
            return name == parent.window.title or self._toolkit == "gtk4"
        # Qt names a field that has no label after the group box around it.
        return self._toolkit == "qt" and name == parent.name and role in ("slider", "spinbutton", "textbox")

    def _realigned(self, box: Box, parent: _Parent) -> _Parent:
        """An only child of its parent's size is placed on its parent, whatever position it reports.

        That corrects offsets between toolkits. LibreOffice's own widgets leave GTK's menu bar out of their
        coordinates, and the GTK widgets inside those count it again.
        """
        same_size = max(abs(box.width - parent.box.width), abs(box.height - parent.box.height)) < 0.5
        if self._toolkit != "atk" or not (parent.has_one_child and same_size):
            return parent
        return replace(
            parent, transform=parent.transform.shifted(parent.box.x1 - box.x1, parent.box.y1 - box.y1)
        )

    def _in_popup(self, stated: Box, role: str, count: int | None, parent: _Parent) -> _Parent | None:
        """An open menu hangs in the tree under what opened it, but is drawn in a window of its own."""
        box = parent.transform.apply(stated)
        if self._toolkit == "gtk4":
            for popup in self._popups if count == 1 else ():
                shift = popover_shift(box, parent.box, popup.drawn, parent.transform.scale)
                if shift and popup is not parent.window:
                    return replace(
                        parent, window=popup, clip=popup.box, transform=parent.transform.shifted(*shift)
                    )
        elif parent.role in _OPENERS and role in _OPENED:
            around = (each for each in self._popups if each.box.contains(box.center))
            # A submenu may overlap its menu, so choose the popup whose width matches the item's.
            best = min(
                around, key=lambda each: abs(each.box.x1 - box.x1) + abs(each.box.x2 - box.x2), default=None
            )
            if best:
                return replace(parent, window=best, clip=best.box)
        return None


async def _is_popover(widget: Accessible) -> bool:
    return any(kind == _POPUP_FOR for kind, _ in await widget.call("Accessible.GetRelationSet") or ())


async def _has_range(bar: Accessible, box: Box) -> bool:
    """Some panes draw a scroll bar even when all of their content fits."""
    for each in (bar, *await bar.children()):
        low, high = await asyncio.gather(each.get("Value.MinimumValue"), each.get("Value.MaximumValue"))
        if high is not None:
            # GTK 4 keeps the numbers in a child, and includes the visible page in the range.
            page = 0 if each is bar else max(box.width, box.height)
            return bool(high - (low or 0) not in (0, page))
    return True
