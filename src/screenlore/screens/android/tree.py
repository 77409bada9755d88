"""uiautomator's dump as a tree, with boxes in frame pixels."""

from __future__ import annotations

import re
import secrets
from itertools import islice
from xml.etree import ElementTree

from screenlore.core.errors import ScreenError
from screenlore.core.geometry import Box
from screenlore.core.limits import MAX_NESTING, MAX_TREE_NODES
from screenlore.core.tree import Node, State, Tree
from screenlore.screens.android.device import Device
from screenlore.screens.android.touch import Display

_ATTEMPTS = 3  # it fails while one screen gives way to the next
_MAX_DEPTH = 200
# Roles by the end of the class name. The first match is used.
_ROLES = {
    "EditText": "textbox",
    "AutoCompleteTextView": "textbox",
    "CheckBox": "checkbox",
    "CheckedTextView": "checkbox",
    "RadioButton": "radio",
    "Switch": "switch",
    "SwitchCompat": "switch",
    "ToggleButton": "switch",
    "Button": "button",
    "Spinner": "combobox",
    "SeekBar": "slider",
    "ProgressBar": "progressbar",
    "ListView": "list",
    "GridView": "list",
    "RecyclerView": "list",
    "WebView": "document",
}
_FLAGGED_ROLES = {
    "password": "textbox",
    "checkable": "checkbox",
    "scrollable": "group",
    "clickable": "button",
}
_STATES: tuple[State, ...] = ("checked", "focused", "password", "scrollable", "selected")
_SURROGATE_PAIR = re.compile(r"&#(5[56]\d{3});&#(5[67]\d{3});")


def read_tree(device: Device, display: Display) -> Tree:
    path = f"/data/local/tmp/screenlore-{secrets.token_hex(4)}.xml"
    for _ in range(_ATTEMPTS):
        try:
            reply = device.run("uiautomator", "dump", path)
            # MIUI prints an exception about its themes, and writes the dump all the same.
            if not (error_text := reply.error_text) or f"dumped to: {path}" in reply.text:
                return parse_dump(device.ask("cat", path), display)
        finally:
            device.run("rm", "-f", path)
        if "idle state" in error_text:
            break  # uiautomator has waited ten seconds already
    raise ScreenError(
        f"The Android device {device.serial} gave no tree ({error_text}).\n"
        "uiautomator needs a still screen, and no other tool using it. Use a model that reads pixels."
    )


def parse_dump(xml: str, display: Display) -> Tree:
    try:
        hierarchy = ElementTree.fromstring(_SURROGATE_PAIR.sub(_joined, xml))
    except ElementTree.ParseError as error:
        raise ScreenError(
            f"uiautomator's tree cannot be read ({error}). Use a model that reads pixels."
        ) from error
    for element in islice(hierarchy.iter(), MAX_TREE_NODES, None):
        element.attrib.clear()  # an element with no bounds is left out
    roots = _children(hierarchy, display, display.frame.box, depth=0, nesting=0)
    return Tree(roots, app=next((top.get("package", "") for top in hierarchy), ""))


def _joined(pair: re.Match[str]) -> str:
    """Some versions write an emoji as its two UTF-16 halves, which XML forbids."""
    halves = chr(int(pair[1])) + chr(int(pair[2]))
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _children(
    parent: ElementTree.Element, display: Display, clip: Box, depth: int, nesting: int
) -> tuple[Node, ...]:
    nodes: list[Node] = []
    for element in parent if depth < _MAX_DEPTH else ():
        corners = re.findall(r"-?\d+", element.get("bounds", ""))
        if len(corners) != 4 or element.get("visible-to-user") == "false":
            continue
        box = Box(*map(float, corners)).scaled(display.scale, display.scale).intersection(clip)
        if box is None:
            continue
        role = _role(element) if nesting < MAX_NESTING else None
        inner = box if element.get("scrollable") == "true" else clip
        children = _children(element, display, inner, depth + 1, nesting + bool(role))
        nodes += [_node(element, role, box, children)] if role else children
    return tuple(nodes)


def _role(element: ElementTree.Element) -> str | None:
    """None for a view that only lays others out."""
    kind = element.get("class", "")
    if role := next((role for suffix, role in _ROLES.items() if kind.endswith(suffix)), None):
        return role
    for flag, role in _FLAGGED_ROLES.items():
        if element.get(flag) == "true":
            return role
    if element.get("text", "").strip():
        return "text"
    if element.get("content-desc", "").strip():
        return "img" if kind.endswith("ImageView") else "group"
    return None


def _node(element: ElementTree.Element, role: str, box: Box, children: tuple[Node, ...]) -> Node:
    states = {state for state in _STATES if element.get(state) == "true"}
    if element.get("enabled") == "false":
        states.add("disabled")
    text, description, hint = (element.get(key, "") for key in ("text", "content-desc", "hint"))
    # An empty field gives its hint as its text.
    text = "" if "password" in states or text == hint else text
    if role == "combobox":
        states.discard("scrollable")  # a spinner with several choices claims to scroll
        if not text and [child.role for child in children] in (["text"], ["checkbox"]):
            text, children = children[0].name, ()  # the child shows the choice
    is_field = role in ("combobox", "textbox")
    name, value = (description or hint, text) if is_field else (text or description, "")
    if not name and role == "button" and len(children) == 1 and children[0].role in ("text", "img"):
        name, children = children[0].name, children[0].children  # as Compose draws a button
    return Node(role, box, " ".join(name.split()), value, frozenset(states), children, " ".join(hint.split()))
