"""xa11y's elements in our words: an ARIA role, a name, a value and states."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from screenlore.core.geometry import Box
from screenlore.core.tree import FIELD_ROLES, Node, State

if TYPE_CHECKING:
    from xa11y import App, Element

_MAX_TEXT_CHARS = 20_000  # an editor's value is its whole file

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
# Where the system's own role says more than xa11y's.
_FINER_ROLES = {
    "AXSearchField": "searchbox",
    "check menu item": "menuitemcheckbox",
    "column header": "columnheader",
    "radio menu item": "menuitemradio",
    "row header": "rowheader",
    "table column header": "columnheader",
    "table row header": "rowheader",
    "toggle button": "button",
}
_PASSWORD_ROLES = frozenset({"AXSecureTextField", "PasswordBox", "password text"})
_SCROLLING_ROLES = frozenset({"AXScrollArea", "ScrollViewer", "scroll pane", "viewport"})
_MASKS = "•●∙*"


def top_elements(app: App) -> list[Element]:
    # In xa11y's stub the method `App.list` hides the type `list`.
    return cast("list[Element]", app.children())


def native_roles(element: Element) -> set[str]:
    raw = element.raw
    return {str(raw[key]) for key in ("atspi_role", "ax_role", "ax_subrole", "class_name") if key in raw}


def clips_children(element: Element) -> bool:
    return element.role == "web_area" or bool(native_roles(element) & _SCROLLING_ROLES)


def to_node(element: Element, box: Box) -> Node:
    native = native_roles(element)
    finer = (_FINER_ROLES[role] for role in native if role in _FINER_ROLES)
    role = next(finer, None) or _ARIA_ROLES.get(element.role, element.role)
    name, value = _tidy(element.name), (element.value or "")[:_MAX_TEXT_CHARS]
    # xa11y does not pass on Windows' password flag; there such a field shows only by its dots.
    is_masked = role == "textbox" and bool(value) and not value.strip(_MASKS)
    states: dict[State, object] = {
        "checked": element.checked == "on",
        "disabled": not element.enabled,
        "expanded": element.expanded,
        "focused": element.focused,
        "password": is_masked or native & _PASSWORD_ROLES,
        "selected": element.selected,
    }
    if states["password"]:
        name, value = "" if name == _tidy(value) else name, ""
    elif role in FIELD_ROLES or role == "progressbar":
        number = element.numeric_value
        value = value or ("" if number is None else f"{number:g}")
    else:
        name, value = name or ("" if role in ("scrollbar", "document") else _tidy(value)), ""
    held = frozenset(state for state, holds in states.items() if holds)
    return Node(role, box, name or _tidy(element.description), value, held)


def _tidy(text: str | None) -> str:
    # U+FFFC stands in for each child that is embedded in a text.
    return " ".join((text or "")[:_MAX_TEXT_CHARS].replace("\ufffc", " ").split())
