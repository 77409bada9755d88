"""Listing the elements that a locating model sees, and checking a click against them."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace

from screenlore.automation.agent.usage import UsageMeter
from screenlore.automation.observer import is_rule_based
from screenlore.automation.safety.policy import Refused
from screenlore.automation.safety.views import View
from screenlore.automation.secrets import Secrets
from screenlore.core.actions import Click
from screenlore.core.errors import UnreadableReply, Unsupported
from screenlore.core.geometry import Box, Point
from screenlore.core.layout import distance, in_reading_order, in_rows
from screenlore.core.requests import Count, Read
from screenlore.core.roles import CONTROL_ROLES
from screenlore.core.tree import Node
from screenlore.models.base import Model

_CONTROLS = "every button, link, icon, checkbox and input field"
_REACH = 0.017  # of the screen's longer side: 22 px of 1280
_LISTED = 3
_BLANK_LEVELS = 12


class Eyes:
    def __init__(self, model: Model, meter: UsageMeter, secrets: Secrets) -> None:
        self._model = model
        self._meter = meter
        self._secrets = secrets
        self._seen: tuple[View, tuple[Node, ...]] | None = None
        self._refused: Point | None = None

    def elements(self, view: View) -> tuple[Node, ...]:
        """The view's elements in reading order, with secrets masked."""
        if not self._seen or self._seen[0] is not view:
            scrub = self._secrets.scrub_seen
            nodes = (
                replace(n, name=scrub(n.name), value=scrub(n.value), children=()) for n in self._all(view)
            )
            self._seen = view, tuple(in_reading_order(nodes, lambda node: node.box))
        return self._seen[1]

    def rows(self, view: View) -> list[list[str]]:
        """For a planner. The built-in models give names that a step is sure to find."""
        if is_rule_based(self._model):
            named = in_rows(view.listing.all(), lambda each: each.box)
            return [
                [str(replace(each, text=self._secrets.scrub_seen(each.text))) for each in row]
                for row in named
            ]
        rows = in_rows(self.elements(view), lambda node: node.box)
        return [[f"{node.role} {json.dumps(node.name, ensure_ascii=False)}" for node in row] for row in rows]

    def checked(self, click: Click, view: View) -> tuple[Click, str]:
        """The click to send, with a remark if it was moved. Raises Refused if it is on nothing."""
        point, refused, self._refused = click.point, self._refused, None
        if point is None or click.button != "left":  # a right click on a blank spot may be meant
            return click, ""
        spot, reach = Box(*point, *point), _REACH * max(view.picture.size)
        nearest = sorted(self.elements(view), key=lambda node: distance(spot, node.box))[:_LISTED]
        known = view.tree_node_at(point)
        if (known and known.role in CONTROL_ROLES) or (nearest and nearest[0].box.contains(point)):
            return click, ""
        near = [node for node in nearest if distance(spot, node.box) <= reach]
        near = [node for node in near if node.role not in ("text", "heading")] or near
        gaps = [distance(spot, node.box) for node in near]
        if len(near) == 1 or (near and gaps[1] >= 2 * gaps[0] + 2):
            moved = replace(click, point=near[0].box.center)
            return moved, f"Your click just missed {_named(near[0])}, and was moved onto it."
        # The eyes can miss things, so a repeated click is allowed if something is drawn there.
        if refused and spot.grown(reach).contains(refused) and not near and _is_drawn_on(view, spot):
            return click, ""
        self._refused = point
        hint = f" Nearest: {', '.join(map(_named, nearest))}." if nearest else ""
        raise Refused(f"There is nothing to click at that point.{hint}")

    def _all(self, view: View) -> list[Node]:
        if is_rule_based(self._model):
            if self._model.name == "builtin" or not view.tree_nodes:
                return [_with_icon_name(node, view) for node in view.pixel_nodes]
            return [
                node
                for node in view.tree_nodes
                if node.role in CONTROL_ROLES or (node.name and not node.children)
            ]
        spans = self._meter.ask(self._model, Read(view.picture)).spans
        nodes = [Node("text", span.box, span.text) for span in spans]
        with suppress(Unsupported, UnreadableReply):  # the text alone is still worth having
            for match in self._meter.ask(self._model, Count(view.picture, _CONTROLS)).matches:
                if box := match.box:
                    inside = [node for node in nodes if node.role == "text" and box.contains(node.box.center)]
                    control = Node("control", box, " ".join(node.name for node in inside))
                    nodes = [*(node for node in nodes if node not in inside), control]
        return nodes


def _with_icon_name(node: Node, view: View) -> Node:
    if node.name or node.role not in ("img", "button"):
        return node
    names = (f"{icon.name} icon" for icon in view.icons if node.box.contains(icon.box.center))
    return replace(node, name=next(names, ""))


def _named(node: Node) -> str:
    return f'"{node.name}"' if node.name else f"an unlabelled {node.role}"


def _is_drawn_on(view: View, spot: Box) -> bool:
    pixels = view.picture.crop(spot.grown(_REACH * max(view.picture.size))).pixels
    return int((pixels.max(axis=(0, 1)) - pixels.min(axis=(0, 1))).max()) > _BLANK_LEVELS
