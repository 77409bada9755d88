"""Click cases: controls that a name, a place or a state singles out. The tag `rule` says which."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from screenlore.core.files import Record
from screenlore.core.geometry import Box
from screenlore.core.icons import Icons
from screenlore.core.layout import distance, level
from screenlore.core.roles import FIELD_ROLES
from screenlore.evals.datasets.drafting.places import named_cells, neighbours, ordinal_of, row_name, row_of
from screenlore.evals.datasets.drafting.states import singled_out
from screenlore.evals.datasets.drafting.visible_tree import VisibleNode, VisibleTree, is_quotable, key_of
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

_NEARLY_THE_SAME = 80  # of 100
# Title bars and tabs draw these too, and trees often leave those out.
_ON_EVERY_WINDOW = ("close", "minimize", "maximize", "restore", "menu", "more")
# A programmer's name for a control: "edit-copy-symbolic", "btn_ok", "toolButton3".
_IDENTIFIER = re.compile(r"^\S*(?:_|[a-z]-[a-z]+-|[a-z][A-Z]|[a-z]\d|[a-z]\.[a-z])\S*$|^[a-z]+-[a-z]+$")


class Control(NamedTuple):
    """`target` is "text" or "icon", and `bearers` are the nodes that bear its name."""

    item: VisibleNode
    name: str
    box: Box
    target: str
    bearers: tuple[VisibleNode, ...]

    @property
    def words(self) -> str:
        is_editable = any(child.role == "textbox" for child in self.item.node.children)
        noun = "field" if is_editable else NOUNS[self.item.node.role]
        return f"{self.name} icon" if self.target == "icon" else f'"{self.name}" {noun}'


def controls_of(visible: VisibleTree) -> list[Control]:
    """Those that show their name or an icon. A disabled one is among them."""
    items = (item for item in visible.front if item.node.role in NOUNS and "password" not in item.node.states)
    whole = (
        i
        for i in items
        if not (i.node.role in FIELD_ROLES and any(p.node.role in FIELD_ROLES for p in i.parents))
    )
    return list(filter(None, (_control(item, visible) for item in whole)))


def click_drafts(visible: VisibleTree, controls: Sequence[Control]) -> Iterator[Record]:
    twins = defaultdict(list)
    for control in controls:
        twins[key_of(control.name)].append(control)
    for control in filter(lambda control: _is_enabled(control.item), controls):
        if visible.is_unique(control.name, *control.bearers):
            yield from _by_name(control, list(twins))
        else:
            yield from _among_twins(control, twins[key_of(control.name)], visible)
    by_item = {control.item: control for control in controls}
    for word, item in singled_out(visible):
        question = f"the {NOUNS[item.node.role]} that is {word}"
        if found := by_item.get(item):
            yield _draft(question, found.box, found.target, "state")
        elif item.node.role in _TOGGLES and _is_free(item, visible):
            yield _draft(question, item.node.box, "icon", "state")
    yield from _by_place(visible, by_item)


def _by_name(control: Control, names: Sequence[str]) -> Iterator[Record]:
    key = key_of(control.name)
    is_close = any(
        other != key and (fuzz.ratio(key, other) >= _NEARLY_THE_SAME or other.startswith(f"{key} "))
        for other in names
    )
    # Trees often leave out the other rows' icons and the title bar's, so such a name is not enough.
    in_row = any(
        parent.node.role in ("row", "cell", "gridcell", "listitem") for parent in control.item.parents
    )
    if control.target == "text" or not (in_row or key in _ON_EVERY_WINDOW):
        rule = "icon" if control.target == "icon" else "near miss" if is_close else "label"
        yield _draft(control.words, control.box, control.target, rule) | {"label": control.name}


def _among_twins(control: Control, twins: Sequence[Control], visible: VisibleTree) -> Iterator[Record]:
    """These have no `label`, since naming a twin must not pass."""
    item, items = control.item, [twin.item for twin in twins]
    if (row := row_name(visible, item)) and sum(each in items for each in row_of(visible, item)) == 1:
        yield _draft(f'{control.words} in the row of "{row}"', control.box, control.target, "repeated label")
    elif (
        control.target == "text"
        and len({twin.words for twin in twins}) == 1 < len(twins)
        and visible.is_unique(control.name, *(bearer for twin in twins for bearer in twin.bearers))
        and (place := ordinal_of(item, items))
    ):
        yield _draft(f"the {place[0]} {control.words} {place[1]}", control.box, "text", "repeated label")


def _by_place(visible: VisibleTree, controls: dict[VisibleNode, Control]) -> Iterator[Record]:
    for words, cell in named_cells(visible):
        yield _draft(f"the cell under {words}", cell.node.box, "text", "cell")
    for words, item in neighbours(visible, [item for item in controls if item.node.role in _PRESSED]):
        if _is_enabled(item):
            yield _draft(f"the {NOUNS[item.node.role]} {words}", controls[item].box, "text", "relation")
    for item in visible.front:
        role = item.node.role
        is_usable = role in _TOGGLES | _FIELDS and _is_enabled(item) and _is_free(item, visible)
        is_alone = is_usable and [each.node.role for each in row_of(visible, item)].count(role) == 1
        if is_alone and (row := row_name(visible, item)):
            box = controls[item].box if item in controls else item.node.box
            yield _draft(f'the {NOUNS[role]} in the row of "{row}"', box, "icon", "relation")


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
            yield _draft(f"{icon.name} icon", box, "icon", "icon") | {"label": icon.name, "from_tree": False}


def _control(item: VisibleNode, visible: VisibleTree) -> Control | None:
    role, box = item.node.role, item.node.box
    if role == "link":  # a link's box is one line high, even if it holds a picture
        box = Box.around([box, *(child.box for child in item.node.children)])
    label = None if role in _PRESSED else visible.label_of(item)
    name = (label or item).bare_name or item.name or " ".join(item.node.description.split())
    if not is_quotable(name):
        return None
    bearers = (item, label) if label else (item,)
    if label and _is_free(item, visible):
        beside = label.node.box
        if role in _TOGGLES and level(beside, box) and distance(beside, box) <= 2 * box.height:
            box = Box.around([box, beside])  # a click on the label toggles it too
    elif not (item.name and visible.shows_name(item)):
        is_worded = sum(map(str.isalpha, name)) >= 3 and not _IDENTIFIER.search(name)
        is_icon = role in ("button", "link", "tab") and is_worded and visible.shows_icon(item)
        return Control(item, name, box, "icon", bearers) if is_icon else None
    return Control(item, name, box, "text", bearers)


def _is_free(item: VisibleNode, visible: VisibleTree) -> bool:
    return visible.is_clear(item) and not any(map(item.node.box.overlaps, visible.unsure))


def _is_enabled(item: VisibleNode) -> bool:
    return not any("disabled" in each.node.states for each in (item, *item.parents))


def _draft(question: str, box: Box, target: str, rule: str) -> Record:
    return {
        "kind": "click",
        "question": question,
        "box": box_json(box),
        "target": target,
        "tags": {"rule": rule},
    }
