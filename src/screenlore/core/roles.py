"""The kinds of element that queries speak of, and the ARIA roles that trees use for each."""

from __future__ import annotations

from typing import Literal, TypeAlias

Kind: TypeAlias = Literal[
    "text", "heading", "link", "button", "field", "select", "checkbox", "radio", "switch",
    "slider", "tab", "item", "row", "icon", "dialog", "group",
]  # fmt: skip

# The first role of each kind is the usual one. A role that is not listed is a group.
_ROLES: dict[Kind, str] = {
    "text": "text paragraph label cell gridcell listitem caption legend status alert tooltip term definition",
    "heading": "heading columnheader rowheader",
    "link": "link",
    "button": "button",
    "field": "textbox searchbox spinbutton",
    "select": "combobox listbox",
    "checkbox": "checkbox menuitemcheckbox",
    "radio": "radio menuitemradio",
    "switch": "switch",
    "slider": "slider",
    "tab": "tab",
    "item": "menuitem option treeitem",
    "row": "row",
    "icon": "img image",
    "dialog": "dialog alertdialog",
}
KIND_OF_ROLE = {role: kind for kind, roles in _ROLES.items() for role in roles.split()}


def role_of(kind: Kind) -> str:
    return _ROLES.get(kind, kind).split()[0]


def _roles_of(*kinds: Kind) -> frozenset[str]:
    return frozenset(role for role, kind in KIND_OF_ROLE.items() if kind in kinds)


DIALOG_ROLES = _roles_of("dialog")
FIELD_ROLES = _roles_of("field", "select", "slider")
TOGGLE_ROLES = frozenset({"checkbox", "radio", "switch"})  # a menu's are pressed as its other items are
PRESSABLE_ROLES = _roles_of("button", "link", "tab", "item", "checkbox", "radio") - TOGGLE_ROLES
CONTROL_ROLES = FIELD_ROLES | TOGGLE_ROLES | PRESSABLE_ROLES
