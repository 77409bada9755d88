"""xa11y's elements, on macOS and Windows, as nodes: an ARIA role, a name, a value and states."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import cast

from xa11y import App, Element, XA11yError

from screenlore.core.geometry import Box
from screenlore.core.limits import MAX_TREE_NODES
from screenlore.core.roles import FIELD_ROLES
from screenlore.core.tree import Node, State
from screenlore.screens.desktop.nodes import (
    MAX_DEPTH,
    MAX_TEXT_CHARS,
    is_masked,
    is_sliver,
    number_text,
    tidy,
    without_structure,
)

_ARIA_ROLES = {
    "check_box": "checkbox",
    "combo_box": "combobox",
    "image": "img",
    "list_item": "listitem",
    "menu_bar": "menubar",
    "menu_item": "menuitem",
    "progress_bar": "progressbar",
    "radio_button": "radio",
    "scroll_bar": "scrollbar",
    "spin_button": "spinbutton",
    "static_text": "text",
    "tab_group": "tablist",
    "table_cell": "cell",
    "table_row": "row",
    "text_area": "textbox",
    "text_field": "textbox",
    "tree_item": "treeitem",
    "web_area": "document",
    **dict.fromkeys(("application", "scroll_thumb", "split_group", "unknown"), "group"),
}
_PASSWORD_ROLES = frozenset({"AXSecureTextField", "PasswordBox"})
_SCROLLING_ROLES = frozenset({"AXScrollArea", "ScrollViewer"})
_OPENERS = frozenset({"button", "combo_box", "menu", "menu_item", "switch"})
_SELF_CONTAINED = frozenset({"scrollbar", "searchbox", "spinbutton", "textbox"})
_ANYWHERE = Box(-1e9, -1e9, 1e9, 1e9)


class NativeWalk:
    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._left = MAX_TREE_NODES

    def children(self, element: Element, clip: Box, depth: int = 0) -> tuple[Node, ...]:
        if self._left <= 0 or depth >= MAX_DEPTH or time.monotonic() > self._deadline:
            return ()
        try:
            children = element.children()
        except XA11yError:
            return ()  # the element has gone, or its program stopped answering
        return tuple(node for child in children for node in self._nodes(child, clip, depth + 1))

    def _nodes(self, element: Element, clip: Box, depth: int) -> tuple[Node, ...]:
        if not element.visible or self._left <= 0:
            return ()
        if not (whole := box_of(element)) or not whole.area:
            # A wrapper may have no size of its own; a closed menu has none either.
            return () if element.role in _OPENERS else self.children(element, clip, depth)
        if not (box := whole.intersection(clip)) or is_sliver(box, whole):
            return ()
        self._left -= 1
        node = _node(element, box)
        if element.role in _OPENERS:
            clip = _ANYWHERE  # an open menu hangs under what opened it, and may reach beyond the window
        elif element.role == "web_area" or _native_roles(element) & _SCROLLING_ROLES:
            clip = box
        children = () if node.role in _SELF_CONTAINED else self.children(element, clip, depth)
        if any(child.role == "scrollbar" and "disabled" not in child.states for child in children):
            node = replace(node, states=node.states | {"scrollable"})
        return without_structure(replace(node, children=children))


def box_of(element: Element) -> Box | None:
    bounds = element.bounds
    return Box.from_xywh(bounds.x, bounds.y, bounds.width, bounds.height) if bounds else None


def top_elements(app: App) -> list[Element]:
    # In xa11y's stub the method `App.list` hides the type `list`.
    return cast("list[Element]", app.children())


def _native_roles(element: Element) -> set[str]:
    raw = element.raw
    return {str(raw[key]) for key in ("ax_role", "ax_subrole", "class_name") if key in raw}


def _node(element: Element, box: Box) -> Node:
    native = _native_roles(element)
    role = "searchbox" if "AXSearchField" in native else _ARIA_ROLES.get(element.role, element.role)
    name, value = tidy(element.name), (element.value or "")[:MAX_TEXT_CHARS]
    states: dict[State, object] = {
        "checked": element.checked == "on",
        "disabled": not element.enabled,
        "expanded": element.expanded,
        "focused": element.focused,
        "mixed": element.checked == "mixed",
        # xa11y does not pass on Windows' password flag; there such a field shows only by its dots.
        "password": native & _PASSWORD_ROLES or (role == "textbox" and is_masked(value)),
        "selected": element.selected,
    }
    if states["password"]:
        name, value = "" if name == tidy(value) else name, ""
    elif role in FIELD_ROLES or role == "progressbar":
        value = value or number_text(element.numeric_value)
    else:
        name, value = name or ("" if role in ("scrollbar", "document") else tidy(value)), ""
    held = frozenset(state for state, holds in states.items() if holds)
    return Node(role, box, name or tidy(element.description), value, held)
