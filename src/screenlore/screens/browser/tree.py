"""A page's accessibility tree, frames included, with boxes in frame pixels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from screenlore.core.geometry import Point
from screenlore.core.limits import MAX_NESTING, MAX_TREE_NODES
from screenlore.core.tree import Node, State, Tree
from screenlore.screens.browser.layout import STYLES, Projection, Shown, place_nodes
from screenlore.screens.browser.tab import Tab

# Chromium's own roles, where ARIA has another name. Any other that begins with a capital is only structure.
_ARIA_ROLES = {
    "StaticText": "text",
    "DisclosureTriangle": "button",
    "ColorWell": "button",
    "Canvas": "img",
    "image": "img",
    "Date": "textbox",
    "DateTime": "textbox",
    "InputTime": "textbox",
    "Iframe": "document",
}
_STRUCTURE = frozenset({"generic", "none", "paragraph", "presentation", "rowgroup", "strong", "emphasis"})
_SELF_CONTAINED = frozenset({"searchbox", "spinbutton", "text", "textbox"})
_STATES: tuple[State, ...] = ("checked", "disabled", "expanded", "focused", "selected")


@dataclass(frozen=True)
class _Process:
    """The documents that one renderer draws: the page's, or those of a frame from another site."""

    cdp: CDPSession
    snapshot: dict[str, Any]

    @classmethod
    async def read(cls, cdp: CDPSession) -> _Process:
        return cls(
            cdp,
            await cdp.send(
                "DOMSnapshot.captureSnapshot", {"computedStyles": list(STYLES), "includePaintOrder": True}
            ),
        )


_Documents = dict[str, tuple[_Process, dict[str, Any]]]


async def read_tree(tab: Tab) -> Tree:
    per_css_pixel = await tab.pixels_per_css_pixel()
    metrics = await tab.cdp.send("Page.getLayoutMetrics")
    css_per_layout_pixel = (
        metrics["cssVisualViewport"]["clientWidth"] / metrics["visualViewport"]["clientWidth"]
    )
    frame = tab.last_frame or await tab.fresh_frame()
    projection = Projection(
        Point(0, 0), frame.picture.size.box, per_css_pixel * css_per_layout_pixel, per_css_pixel
    )
    async with AsyncExitStack() as sessions:
        processes = [await _Process.read(tab.cdp)]
        for child in tab.page.frames[1:]:
            with suppress(PlaywrightError):  # a frame in its parent's process has no session of its own
                cdp = await tab.page.context.new_cdp_session(child)
                sessions.push_async_callback(cdp.detach)
                processes.append(await _Process.read(cdp))
        documents = {
            process.snapshot["strings"][document["frameId"]]: (process, document)
            for process in processes
            for document in process.snapshot["documents"]
        }
        roots = await _read_document(documents, next(iter(documents)), projection, depth=0)
    return Tree(roots, title=await tab.page.title())


async def _read_document(
    documents: _Documents, frame_id: str, projection: Projection, depth: int
) -> tuple[Node, ...]:
    process, document = documents[frame_id]
    placed = place_nodes(document, process.snapshot["strings"], projection)
    entries = (await process.cdp.send("Accessibility.getFullAXTree", {"frameId": frame_id}))["nodes"]
    by_id = {entry["nodeId"]: entry for entry in entries}
    built: dict[str, tuple[Node, ...]] = {}
    kept = _kept(entries[0], by_id, placed, depth)
    for entry, shown, level, child_ids in reversed(list(kept)):
        children = tuple(node for child in child_ids for node in built.pop(child, ()))
        if shown and _value(entry, "role") == "Iframe":
            owner = await process.cdp.send("DOM.describeNode", {"backendNodeId": entry["backendDOMNodeId"]})
            if (inner_id := owner["node"].get("frameId")) in documents:
                inner = replace(projection, corner=shown.inner_corner, clip=shown.visible)
                children = await _read_document(documents, inner_id, inner, level + 1)
        built[entry["nodeId"]] = (_node(entry, shown, children),) if shown else children
    return built[entries[0]["nodeId"]]


def _kept(
    root: dict[str, Any], by_id: dict[str, dict[str, Any]], placed: dict[int, Shown], depth: int
) -> Iterator[tuple[dict[str, Any], Shown | None, int, list[str]]]:
    """Each entry, parents first, with where it shows if it is to be a node, its level and its children."""
    stack, nodes_left = [(root, depth)], MAX_TREE_NODES
    while stack and nodes_left:
        entry, level = stack.pop()
        role = _role(entry)
        child_ids = [] if role in _SELF_CONTAINED else entry.get("childIds", [])
        too_deep = level >= MAX_NESTING and child_ids
        shown = placed.get(entry.get("backendDOMNodeId", 0)) if role and not too_deep else None
        nodes_left -= bool(shown)
        yield entry, shown, level, child_ids
        stack.extend((by_id[child], level + bool(shown)) for child in reversed(child_ids) if child in by_id)


def _role(entry: dict[str, Any]) -> str | None:
    """None for what a reader of the tree has no use for."""
    role = _value(entry, "role")
    if role == "generic" and _properties(entry).get("editable") and _properties(entry).get("focusable"):
        return "textbox"
    is_empty_text = role == "StaticText" and not _value(entry, "name")
    if entry.get("ignored") or role in _STRUCTURE or is_empty_text:
        return None
    return _ARIA_ROLES.get(role, role if role[:1].islower() else None)


def _node(entry: dict[str, Any], shown: Shown, children: tuple[Node, ...]) -> Node:
    name, properties = _value(entry, "name"), _properties(entry)
    states = {state for state in _STATES if properties.get(state) in (True, "true")}
    if shown.is_password:
        states.add("password")
    if all(child.role == "text" for child in children) and _squeeze(name) == _squeeze(
        *(c.name for c in children)
    ):
        children = ()  # they only repeat the name
    value = "" if shown.is_password else _value(entry, "value")
    return Node(_role(entry) or "", shown.visible, name, value, frozenset(states), children)


def _value(entry: dict[str, Any], key: str) -> str:
    return " ".join(str(entry.get(key, {}).get("value", "")).split())


def _properties(entry: dict[str, Any]) -> dict[str, Any]:
    return {item["name"]: item["value"].get("value") for item in entry.get("properties", ())}


def _squeeze(*texts: str) -> str:
    return "".join("".join(texts).split())
