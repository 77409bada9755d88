"""Where each DOM node of a document shows, from a DevTools snapshot."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from screenlore.core.geometry import Box, Point

STYLES = (
    "overflow-x",
    "overflow-y",
    "position",
    "opacity",
    "overlay",
    "background-color",
    "pointer-events",
    "border-left-width",
    "padding-left",
    "border-top-width",
    "padding-top",
)
_ELEMENT = 1


@dataclass(frozen=True)
class Shown:
    """`visible` is what clipping leaves of the node. An iframe's content starts at `inner_corner`."""

    visible: Box
    inner_corner: Point
    is_password: bool


@dataclass(frozen=True)
class _Clips:
    """What cuts off a node's descendants, which depends on how they are positioned. None hides them."""

    static: Box | None
    absolute: Box | None
    fixed: Box | None


@dataclass(frozen=True)
class Projection:
    """How a document maps to the frame: its corner, what shows of it, and frame pixels per unit."""

    corner: Point
    clip: Box
    per_layout_pixel: float
    per_css_pixel: float


def place_nodes(document: dict[str, Any], strings: list[str], projection: Projection) -> dict[int, Shown]:
    """The visible nodes, by backend id."""
    nodes, layout = document["nodes"], document["layout"]
    row_of = {node: row for row, node in reversed(list(enumerate(layout["nodeIndex"])))}
    whole = _Clips(projection.clip, projection.clip, projection.clip)
    clips: list[_Clips] = []
    placed: dict[int, Shown] = {}
    covers: list[int] = []
    for index, parent in enumerate(nodes["parentIndex"]):
        inherited = clips[parent] if parent >= 0 else whole
        row = row_of.get(index)
        if row is None or parent < 0:
            clips.append(inherited)
            continue
        box = (
            Box.from_xywh(*layout["bounds"][row])
            .shifted(-document.get("scrollOffsetX", 0), -document.get("scrollOffsetY", 0))
            .scaled(projection.per_layout_pixel, projection.per_layout_pixel)
            .shifted(*projection.corner)
        )
        is_element = nodes["nodeType"][index] == _ELEMENT
        values = [strings[value] for value in layout["styles"][row]] if is_element else []
        style = dict(zip(STYLES, values, strict=False))
        tag = strings[nodes["nodeName"][index]]
        # The root's overflow is the viewport's, and a drop-down's options show outside it.
        if tag in ("HTML", "BODY") or (tag == "SELECT" and style.get("overflow-y") != "scroll"):
            style |= {"overflow-x": "visible", "overflow-y": "visible"}
        on_top = style.get("overlay") == "auto"  # a modal or a popover, which no ancestor clips
        clip, passed_on = _clip(box, style, whole if on_top else inherited)
        clips.append(passed_on)
        if visible := clip and box.intersection(clip):
            words = [strings[word].lower() if word >= 0 else "" for word in nodes["attributes"][index]]
            is_password = ("type", "password") in zip(words[::2], words[1::2], strict=True)
            inner_corner = Point(box.x1, box.y1).shifted(
                _inset(style, "left") * projection.per_css_pixel,
                _inset(style, "top") * projection.per_css_pixel,
            )
            placed[index] = Shown(visible, inner_corner, is_password)
            covers += [index] if _may_cover(style) else []

    def is_covered(index: int) -> bool:
        """By a banner, a backdrop or the like, which would take a click meant for it."""
        order, centre = layout["paintOrders"][row_of[index]], placed[index].visible.center
        return strings[nodes["nodeName"][index]] != "IFRAME" and any(
            layout["paintOrders"][row_of[cover]] > order
            and placed[cover].visible.contains(centre)
            and not _descends(cover, index, nodes["parentIndex"])
            for cover in covers
        )

    return {nodes["backendNodeId"][index]: place for index, place in placed.items() if not is_covered(index)}


def _may_cover(style: dict[str, str]) -> bool:
    is_lifted = style.get("position") in ("absolute", "fixed", "sticky")
    return is_lifted and style["pointer-events"] != "none" and style["background-color"] != "rgba(0, 0, 0, 0)"


def _descends(index: int, ancestor: int, parents: list[int]) -> bool:
    while index > ancestor:  # a parent always comes before its children
        index = parents[index]
    return index == ancestor


def _clip(box: Box, style: dict[str, str], inherited: _Clips) -> tuple[Box | None, _Clips]:
    """What cuts off this node, and what will cut off its descendants."""
    if style.get("opacity") == "0":
        return None, _Clips(None, None, None)
    position = style.get("position", "static")
    own = {"absolute": inherited.absolute, "fixed": inherited.fixed}.get(position, inherited.static)
    inner = own
    if inner and style.get("overflow-x", "visible") != "visible":
        inner = inner.intersection(Box(box.x1, inner.y1, box.x2, inner.y2))
    if inner and style.get("overflow-y", "visible") != "visible":
        inner = inner.intersection(Box(inner.x1, box.y1, inner.x2, box.y2))
    return own, _Clips(inner, inherited.absolute if position == "static" else inner, inherited.fixed)


def _inset(style: dict[str, str], side: str) -> float:
    lengths = (style.get(f"border-{side}-width", ""), style.get(f"padding-{side}", ""))
    return sum(float(length[:-2]) for length in lengths if length.endswith("px") and "(" not in length)
