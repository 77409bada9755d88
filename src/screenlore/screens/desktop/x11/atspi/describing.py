"""A widget's name, value and placeholder, from wherever its toolkit keeps them."""

from __future__ import annotations

import asyncio
import html
import re
from collections.abc import Sequence
from dataclasses import replace

from screenlore.core.tree import Node, Tree
from screenlore.screens.desktop.nodes import MAX_TEXT_CHARS, is_masked, number_text, tidy
from screenlore.screens.desktop.x11.atspi import roles
from screenlore.screens.desktop.x11.atspi.bus import Accessible

_LABELLED_BY = 2
_LINE = 3
_FIELDS = frozenset({"combobox", "progressbar", "slider", "spinbutton", "textbox"})
_CONTROLS = frozenset(
    {"button", "checkbox", "link", "menuitem", "menuitemcheckbox", "menuitemradio", "radio", "switch", "tab"}
)
_ITEMS = frozenset({"cell", "columnheader", "listitem", "rowheader", "treeitem"})
_CLASS_NAME = re.compile(r"[A-Z][a-z]+(?:[A-Z][a-z0-9]*)+")
_RICH_TEXT = re.compile(r"</\w+>|<(?:br|html|p|qt)\b[^<>]*>")
_TAG = re.compile(r"<(/?(?:br|div|li|p|td)\b)?[^<>]*>")
_SHORTCUT = re.compile(r" \((?:(?:Alt|Ctrl|Meta|Shift|Super)\+\S+|F\d\d?)\)$")


async def described(widget: Accessible, node: Node, bits: int, toolkit: roles.Toolkit) -> Node:
    """`node` has the toolkit's own name for the widget, and its children."""
    if toolkit == "gtk4" and _CLASS_NAME.fullmatch(node.name):
        # Older versions name an unnamed widget after its class. A label's true text is asked for below.
        node = replace(node, name="")
    if node.role in _FIELDS:
        return await _field(widget, node, bits, toolkit)
    if node.role in _CONTROLS:
        return await _control(widget, node, toolkit)
    if node.role in _ITEMS:
        name = tidy(node.name) or _text_within(node.children)
        # GTK 3 makes a cell of each icon, toggle and text in a cell.
        parts = tuple(each for each in node.children if not name or (each.role, each.name) != ("cell", name))
        return replace(node, name=name, children=parts)
    if node.role == "heading" or (node.role == "text" and not node.children):
        return replace(node, name=tidy(node.name or await _text(widget)))
    if node.role == "tablist":
        return replace(node, name="")  # Qt names it after the current tab
    if node.role == "img":
        return replace(node, name=tidy(node.name) or await _tooltip(widget))
    if node.role == "group" and node.children and not any(each.name for each in node.children):
        return await _wrapper(widget, node)
    return replace(node, name=tidy(node.name))


async def _wrapper(widget: Accessible, node: Node) -> Node:
    """A toolbar's item has the name or tooltip, and the button or drop-down field inside it has none."""
    first, *rest = node.children
    if [each.role for each in node.children] not in (["button"], ["textbox"], ["textbox", "button"]):
        return replace(node, name=tidy(node.name))
    name = tidy(node.name) or await _tooltip(widget)
    return replace(node, name="", children=(replace(first, name=name), *rest))


async def _control(widget: Accessible, node: Node, toolkit: roles.Toolkit) -> Node:
    if node.role == "button" and [each.role for each in node.children] == ["button"]:
        inner = node.children[0]  # a menu button wraps a plain one
        node = replace(inner, box=node.box, name=inner.name or node.name, states=node.states | inner.states)
    elif (
        node.role == "button"
        and "expanded" in node.states
        and any(each.role != "text" for each in node.children)
    ):
        return replace(node, role="group", name="")  # an open expander's box includes all its contents
    name, within = tidy(node.name.partition("\t")[0]), _text_within(node.children)
    if toolkit == "gtk4" and within:
        # GTK 4 calls every tab "Tab", and names a button by both its source and its label: "_Save Save".
        is_doubled = name.replace("_", "") == f"{within} {within}".replace("_", "")
        name = within if is_doubled or node.role == "tab" else name
    if not within and (not name or _SHORTCUT.search(name)):
        tooltip = await _tooltip(widget)
        name = tooltip if tooltip == _SHORTCUT.sub("", name) else name or tooltip
    if node.role.startswith("menuitem"):  # drop its label and its shortcut
        node = replace(node, children=tuple(each for each in node.children if each.role != "text"))
    return replace(node, name=name or within or await _label(widget, toolkit))


async def _field(widget: Accessible, node: Node, bits: int, toolkit: roles.Toolkit) -> Node:
    label, value = await asyncio.gather(_label(widget, toolkit), _value(widget, node, bits, toolkit))
    name, states, placeholder = tidy(node.name), node.states, ""
    if node.role == "combobox" and name == tidy(value):
        name = ""  # Qt and GTK 3 name it after what is chosen
    if node.role == "textbox":
        placeholder = await _placeholder(widget, toolkit)
        if is_masked(value):
            value, states = "", states | {"password"}
    children = tuple(each for each in node.children if each.role in ("scrollbar", "textbox"))
    # GTK 3 describes a slider by its number.
    name = label or name or ("" if (node.role, toolkit) == ("slider", "atk") else await _tooltip(widget))
    return replace(node, name=name, value=value, states=states, placeholder=placeholder, children=children)


async def _value(widget: Accessible, node: Node, bits: int, toolkit: roles.Toolkit) -> str:
    if "password" in node.states:
        return ""
    if node.role == "combobox":
        return await _choice(widget, node, toolkit)
    if node.role == "textbox":
        if toolkit == "gtk4" and not bits & roles.MULTI_LINE:
            # The full text of a password entry is the secret itself, but its lines are the dots that show.
            line = await widget.call("Text.GetStringAtOffset", "iu", 0, _LINE)
            if line is None or is_masked(line):
                return line or ""
        return await _text(widget)
    shown = await _text(widget) if node.role == "spinbutton" else ""
    if node.role == "spinbutton" and not shown and await widget.get("Text.CharacterCount") == 0:
        return ""  # an empty spin button still reports a number
    return shown or number_text(await widget.get("Value.CurrentValue"))


async def _choice(widget: Accessible, node: Node, toolkit: roles.Toolkit) -> str:
    if entry := next((each for each in node.children if each.role == "textbox"), None):
        return entry.value
    if toolkit == "qt":
        return node.name
    if toolkit == "gtk4":
        # The inner button is named after the choice, unless it has the field's label.
        named = (each.name for each in node.children if each.name not in ("", node.name))
        return _text_within(node.children) or next(named, "")
    for holder in (widget, await widget.find("Accessible.GetChildAtIndex", "i", 0)):  # itself, or its list
        if holder and (chosen := await holder.find("Selection.GetSelectedChild", "i", 0)):
            return await chosen.name()
    return tidy(await _text(widget))


async def _placeholder(widget: Accessible, toolkit: roles.Toolkit) -> str:
    attributes = await widget.call("Accessible.GetAttributes") or {}
    stated = tidy(attributes.get("placeholder-text") or attributes.get("placeholder"))
    return stated or (await _tooltip(widget) if toolkit == "qt" else "")  # Qt gives it as the description


async def _label(widget: Accessible, toolkit: roles.Toolkit) -> str:
    for kind, targets in await widget.call("Accessible.GetRelationSet") or ():
        for target in filter(None, map(widget.other, targets if kind == _LABELLED_BY else ())):
            if toolkit == "gtk4":  # a label may have no role and no name, but it has its text
                if text := tidy(await _text(target)):
                    return text
            # Qt also counts the group box around a field as its label.
            elif roles.aria_role(await target.role()) == "text":
                return tidy(await target.name())
    return ""


async def _text(widget: Accessible) -> str:
    length = min(await widget.get("Text.CharacterCount") or 0, MAX_TEXT_CHARS)
    return (await widget.call("Text.GetText", "ii", 0, length) or "") if length > 0 else ""


async def _tooltip(widget: Accessible) -> str:
    """As plain text, and without the shortcut that many end with."""
    text = (await widget.get("Accessible.Description") or "")[:MAX_TEXT_CHARS]
    if _RICH_TEXT.search(text):
        text = html.unescape(_TAG.sub(lambda tag: " " if tag[1] else "", text))
    return _SHORTCUT.sub("", tidy(text))


def _text_within(children: Sequence[Node]) -> str:
    texts = (each.name for each in Tree(tuple(children)).walk() if each.role in ("cell", "text"))
    return tidy(" ".join(texts))
