"""The English that queries are worded in. Labels themselves may be in any language."""

from __future__ import annotations

from typing import Literal, TypeAlias, TypeVar

from screenlore.core.roles import Kind
from screenlore.core.tree import State

T = TypeVar("T")
Relation: TypeAlias = Literal["right", "left", "above", "below", "beside", "row", "column", "inside"]


def _list(words: str) -> list[str]:
    return words.split(", ")


def _spelled(meanings: dict[T, str]) -> dict[str, T]:
    return {word: meaning for meaning, words in meanings.items() for word in _list(words)}


DIALOGS = _list("dialog, dialog box, dialog window, dialogue, modal, modal dialog")
_KINDS: dict[Kind | None, str] = {
    "button": "button, btn, push button, key",
    "link": "link, hyperlink",
    "field": "field, input, box, text field, input field, form field, text box, textbox, input box, "
    "edit box, text input, text area, textarea, entry field, spin box",
    "slider": "slider",
    "select": "select, select box, dropdown, drop-down, drop down, dropdown menu, drop-down menu, "
    "dropdown list, drop-down list, combo box, combobox, picker, selector",
    "checkbox": "checkbox, check box, tick box, tickbox",
    "radio": "radio, radio button, radio option",
    "switch": "switch, toggle, toggle switch, toggle button",
    "tab": "tab",
    "item": "menu, menu item, menu entry, menu option, list item, item, entry, option",
    "row": "row, table row",
    "icon": "icon, symbol",
    "dialog": ", ".join([*DIALOGS, "popup", "pop-up"]),
    "heading": "heading, title, header, column header",
    "text": "text, label, word, value, message, cell, number, amount",
    None: "element, control, one, thing",
}
KINDS = _spelled(_KINDS)
KINDS |= {word + ("es" if word.endswith(("x", "ch")) else "s"): kind for word, kind in KINDS.items()}
# Kinds that labels often end with: "Phone number", "Add entry".
LABEL_NOUNS = _list("amount, entry, item, label, message, number, text, title, value, word, one, thing")
# The verbs of links that offer to do something about a value, and stand where it would.
COMMANDS = _list(
    "add, apply, assign, attach, browse, change, choose, clear, configure, connect, copy, create, delete, "
    "download, edit, enable, enter, generate, hide, manage, modify, remove, rename, reset, reveal, select, "
    "set, show, update, upload, verify, view"
)

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
# Places in a list, as Python counts them.
ORDINALS = {word: place for place, word in enumerate(_ORDINALS.split())} | _spelled(
    {-1: "last, final", -2: "second last, second to last, second-to-last, next to last, penultimate"}
)

_STATES: dict[tuple[State, bool], str] = {
    ("checked", True): "checked, ticked, switched on, turned on",
    ("checked", False): "unchecked, unticked, switched off, turned off",
    ("disabled", True): "disabled, greyed out, grayed out, greyed-out, grayed-out, greyed, grayed",
    ("disabled", False): "enabled",
    ("selected", True): "selected, active, highlighted",
    ("selected", False): "unselected",
}
STATES = _spelled(_STATES)
FINAL_STATES = STATES | {"on": STATES["checked"], "off": STATES["unchecked"]}  # as in "Dark mode is on"

_COLOURS = _list("red, orange, yellow, green, teal, blue, purple, pink, brown, black, grey, white")
COLOURS = {name: name for name in _COLOURS} | {"gray": "grey", "violet": "purple", "cyan": "teal"}

_SIDES = {"left": 0.0, "right": 1.0}
_ENDS = {"top": 0.0, "upper": 0.0, "bottom": 1.0, "lower": 1.0}
# Shares of the screen's width and height; None where the words do not say.
REGIONS: dict[str, tuple[float | None, float | None]] = {
    **{side: (x, None) for side, x in _SIDES.items()},
    **{end: (None, y) for end, y in _ENDS.items()},
    **{
        f"{end}{joint}{side}": (x, y)
        for end, y in _ENDS.items()
        for side, x in _SIDES.items()
        for joint in " -"
    },
    **{f"{end} {word}": (0.5, y) for end, y in _ENDS.items() for word in ("centre", "center", "middle")},
    **dict.fromkeys(("centre", "center", "middle"), (0.5, 0.5)),
}
EXTREMES: dict[str, tuple[float | None, float | None]] = {
    "leftmost": (0, None),
    "rightmost": (1, None),
    "topmost": (None, 0),
    "bottommost": (None, 1),
}

_RELATIONS: dict[Relation, str] = {
    "right": "right of, to the right of, on the right of, at the right of, on the right side of, after",
    "left": "left of, to the left of, on the left of, at the left of, on the left side of, before",
    "above": "above, over, on top of",
    "below": "below, under, beneath, underneath",
    "beside": "next to, beside, near, nearest, nearest to, closest to, close to, adjacent to",
    "row": "in the row of, in the row with, in the row for, in the row containing, in row, on the row of, "
    "in the same row as, on the same row as, in the line of, on the same line as, for, of",
    "column": "in the column of, in column, in the same column as",
    "inside": "in, inside, inside of, within, on, from",
}
RELATIONS = _spelled(_RELATIONS)
# These are as likely to be part of a label ("Open in Terminal") as to relate two things.
COMMON_RELATIONS = frozenset({"after", "before", "over", "for", "of", "in", "on", "from"})

PANELS = _list(
    "card, panel, section, dialog, form, group, box, fieldset, window, modal, pane, area, table, list, menu"
)
# "In the toolbar" narrows nothing, since these are not told apart. A popup may be a menu.
PLACES = _list(
    "popup, pop-up, window, screen, page, toolbar, tool bar, menu, menu bar, menubar, context menu, sidebar, "
    "side bar, navigation, navigation bar, navbar, status bar, form, list, table, keypad",
)

# "Insert link" and "Close tab" are commands of their own, not a link called Insert and a tab called Close.
COMMAND_VERBS = _list(
    "add, clear, close, copy, create, delete, duplicate, insert, move, new, next, open, paste, previous, "
    "remove, select"
)
# What a row or a panel offers to do with its subject, often by an icon alone.
ICON_VERBS = _list(
    "add, close, collapse, configure, copy, debug, delete, download, edit, expand, filter, pause, play, "
    "print, refresh, remove, rename, run, search, share"
)
