"""AT-SPI's numbers for roles and states, and what they are in our words."""

from __future__ import annotations

from typing import Literal, TypeAlias

from screenlore.core.tree import State

# "atk" is GTK 3 and all else that speaks through ATK, such as LibreOffice, Chromium and Firefox.
Toolkit: TypeAlias = Literal["atk", "gtk4", "qt"]

MENU = 33
PASSWORD_TEXT = 40
SPREADSHEET = 92
SCROLLING = frozenset({49, 68})  # a scroll pane and a viewport

_ROLES = {
    "alert": (2, 101),
    "button": (43, 62, 129),
    "cell": (56,),
    "checkbox": (7,),
    "columnheader": (10, 57),
    "combobox": (11,),
    "dialog": (16,),
    "document": (82, SPREADSHEET, 93, 94, 95, 96),
    "heading": (83,),
    "img": (26, 27),
    "link": (88,),
    "list": (31, 98),
    "listitem": (32,),
    "menu": (MENU, 41),
    "menubar": (34,),
    "menuitem": (35,),
    "menuitemcheckbox": (8,),
    "menuitemradio": (45,),
    "progressbar": (42, 103),
    "radio": (44,),
    "row": (90,),
    "rowheader": (47, 58),
    "scrollbar": (48,),
    "separator": (50,),
    "slider": (15, 51),
    "spinbutton": (52,),
    "status": (54,),
    "switch": (130,),
    "tab": (37,),
    "table": (55, 66),
    "tablist": (38,),
    "text": (1, 29, 73, 81, 116),
    "textbox": (PASSWORD_TEXT, 61, 79),
    "toolbar": (63,),
    "tooltip": (64,),
    "tree": (65,),
    "treeitem": (91,),
}
_ARIA_ROLES = {number: role for role, numbers in _ROLES.items() for number in numbers}

ACTIVE = 1 << 1
CHECKED = 1 << 4
EDITABLE = 1 << 7
ENABLED = 1 << 8
EXPANDED = 1 << 10
FOCUSED = 1 << 12
MULTI_LINE = 1 << 17
PRESSED = 1 << 20
SELECTED = 1 << 23
SENSITIVE = 1 << 24
SHOWING = 1 << 25
VISIBLE = 1 << 30
MANAGES_DESCENDANTS = 1 << 31
INDETERMINATE = 1 << 32
READ_ONLY = 1 << 43


def aria_role(number: int) -> str:
    return _ARIA_ROLES.get(number, "group")


def shows(bits: int, toolkit: Toolkit) -> bool:
    """GTK 4 sets SHOWING on few widgets, and not even on every window, so VISIBLE is used."""
    return bool(bits & (VISIBLE if toolkit == "gtk4" else SHOWING))


def node_states(role: str, bits: int, toolkit: Toolkit) -> set[State]:
    is_qt_tab = toolkit == "qt" and role == "tab"  # Qt calls the current tab focused
    states: dict[State, object] = {
        "checked": (bits & CHECKED or (bits & PRESSED and role == "button")) and not bits & INDETERMINATE,
        # GTK 4 says only "sensitive", and LibreOffice at times only "enabled".
        "disabled": not bits & (ENABLED | SENSITIVE),
        "expanded": bits & EXPANDED,
        "focused": bits & FOCUSED and not is_qt_tab,
        "mixed": bits & INDETERMINATE and role != "progressbar",
        "readonly": (role == "textbox" and not bits & EDITABLE)
        or (role in ("spinbutton", "textbox") and bits & READ_ONLY),
        "selected": bits & SELECTED or (is_qt_tab and bits & FOCUSED),
    }
    return {state for state, holds in states.items() if holds}
