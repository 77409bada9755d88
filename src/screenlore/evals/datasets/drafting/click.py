"""Click cases: controls that are visible, enabled and uniquely named."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from screenlore.core.files import Record
from screenlore.core.geometry import Box
from screenlore.core.icons import Icons
from screenlore.core.layout import distance, level
from screenlore.core.roles import FIELD_ROLES
from screenlore.evals.datasets.drafting.visible_tree import VisibleNode, VisibleTree, key_of
from screenlore.evals.datasets.records import box_json
from screenlore.models.spec import built_in

_TOGGLES = {"checkbox": "checkbox", "radio": "radio button", "switch": "switch"}
_PRESSED = {
    "button": "button",
    "link": "link",
    "tab": "tab",
    "option": "option",
    "treeitem": "item",
    **dict.fromkeys(("menuitem", "menuitemcheckbox", "menuitemradio"), "menu item"),
}
_FIELDS = {"textbox": "field", "searchbox": "field", "spinbutton": "field", "combobox": "drop-down"}
NOUNS = _PRESSED | _TOGGLES | _FIELDS

_LONGEST_NAME = 48
# Title bars and tabs draw these too, and trees often leave those out.
_ON_EVERY_WINDOW = ("close", "minimize", "maximize", "restore", "menu", "more")
# A programmer's name for a control: "edit-copy-symbolic", "btn_ok", "toolButton3".
_IDENTIFIER = re.compile(r"^\S*(?:_|[a-z]-[a-z]+-|[a-z][A-Z]|[a-z]\d|[a-z]\.[a-z])\S*$|^[a-z]+-[a-z]+$")


def is_quotable(name: str) -> bool:
    """Whether `name` can stand between quotes in a question."""
    return 0 < len(name) <= _LONGEST_NAME and name.isprintable() and not re.search('["“”•]', name)


def click_drafts(visible: VisibleTree) -> Iterator[Record]:
    for item in visible.front:
        states = item.node.states.union(*(parent.node.states for parent in item.parents))
        is_part = item.node.role in FIELD_ROLES and any(p.node.role in FIELD_ROLES for p in item.parents)
        if item.node.role in NOUNS and not is_part and not states & {"disabled", "password"}:
            yield from _drafts(item, visible)


def learnt_icon_drafts(visible: VisibleTree, icons: Icons) -> Iterator[Record]:
    """The box is the icon's with a margin, since the button around it is seldom drawn."""
    scene = built_in("builtin").scene(visible.picture, None, icons) if icons else None
    named = [each for each in scene.elements if each.source == "learnt"] if scene else []
    counts = Counter(key_of(each.name) for each in named)
    for icon in named:
        is_free = not (
            icon.covered or "disabled" in icon.states or any(map(icon.box.overlaps, visible.unsure))
        )
        is_listed = any(
            i.name and i.node.role in NOUNS and i.node.box.contains(icon.box.center) for i in visible.items
        )
        if is_free and not is_listed and is_quotable(icon.name) and counts[key_of(icon.name)] == 1:
            box = Box(
                *icon.box.grown(0.2 * max(icon.box.width, icon.box.height)).on_grid(visible.picture.size)
            )
            draft = _draft(f"{icon.name} icon", icon.name, box, "icon")
            yield draft | {"from_tree": False, "tags": {"rule": "learnt icon"}}


def _drafts(item: VisibleNode, visible: VisibleTree) -> Iterator[Record]:
    role, box = item.node.role, item.node.box
    if role == "link":  # a link's box is one line high, even if it holds a picture
        box = Box.around([box, *(child.box for child in item.node.children)])
    label = None if role in _PRESSED else visible.label_of(item)
    name = (label or item).bare_name or item.name
    if not (is_quotable(name) and visible.is_unique(name, *filter(None, (item, label)))):
        return
    if label and visible.is_clear(item) and not any(map(box.overlaps, visible.unsure)):
        beside = label.node.box
        if role in _TOGGLES and level(beside, box) and distance(beside, box) <= 2 * box.height:
            box = Box.around([box, beside])  # a click on the label toggles it too
    elif not visible.shows_name(item):
        if role not in FIELD_ROLES and _is_named_icon(item) and visible.shows_icon(item):
            yield _draft(f"{name} icon", name, box, "icon")
        return
    is_editable = any(child.role == "textbox" for child in item.node.children)
    yield _draft(f'"{name}" {"field" if is_editable else NOUNS[role]}', name, box, "text")


def _is_named_icon(item: VisibleNode) -> bool:
    """Whether the icon's name identifies it. In a list or a table, a name does not say which row."""
    in_row = any(parent.node.role in ("row", "cell", "gridcell", "listitem") for parent in item.parents)
    is_worded = sum(map(str.isalpha, item.name)) >= 3 and not _IDENTIFIER.search(item.name)
    is_plain = is_worded and not in_row and key_of(item.name) not in _ON_EVERY_WINDOW
    return item.node.role in ("button", "link", "tab") and is_plain


def _draft(question: str, label: str, box: Box, target: str) -> Record:
    return {"kind": "click", "question": question, "box": box_json(box), "label": label, "target": target}
