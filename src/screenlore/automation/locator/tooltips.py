"""Resting the pointer on an icon, and reading the tooltip that comes. Nothing is clicked."""

from __future__ import annotations

import time
from collections.abc import Iterator

import cv2
import numpy as np

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.core.actions import Hover
from screenlore.core.geometry import Box, Point
from screenlore.core.icons import Icon
from screenlore.core.images import Picture
from screenlore.core.layout import holds
from screenlore.core.roles import PRESSABLE_ROLES, TOGGLE_ROLES
from screenlore.core.tree import Node
from screenlore.query.elements import Element
from screenlore.query.tooltips import name_in
from screenlore.vision.edges import edges_of
from screenlore.vision.icons.matching import picture_of
from screenlore.vision.icons.tooltips import read_tooltip, tooltip_place
from screenlore.watching.caret import changed_regions

_LONGEST_DELAY = 2.5  # seconds before a tooltip shows; toolkits take from 0.5 to 1.5
_SPARE_SECONDS = 0.5
_STILL_SECONDS = 0.2  # so that a tooltip has faded in
_ENOUGH_DELAYS = 3


class TooltipReader:
    """`picture` is the screen with the pointer out of the way. Each reading leaves it so."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._delays: list[float] = []
        self._rest = blank_spot(context.screen.capture().picture)
        context.input.send(Hover(self._rest))
        self.picture = self._at_rest = context.waiter.ready(Deadline(2 * _LONGEST_DELAY)).frame.picture
        self._tree = context.observer.tree_of(self.picture)

    def name(self, icon: Element) -> Icon | None:
        """None where it has no tooltip and no accessible name, or has moved since `picture`."""
        if changed_regions(self.picture.crop(icon.box), self._at_rest.crop(icon.box)):
            return None
        node = self._node_of(icon.box)
        # A browser draws the tooltip of a `title` outside the page, or not at all.
        title = node.description if node and self._context.screen.platform == "browser" else ""
        tooltip, label = title or self._hover(icon.box), node.name if node else ""
        name = name_in(tooltip or ("" if icon.has_caption else label))
        if not name or self._context.secrets.scrub(f"{tooltip} {label}") != f"{tooltip} {label}":
            return None
        return Icon(name, picture_of(self.picture, icon.box), tooltip, label, captioned=icon.has_caption)

    def _node_of(self, box: Box) -> Node | None:
        roles, reach = PRESSABLE_ROLES | TOGGLE_ROLES | {"img"}, box.grown(16 + max(box.width, box.height))
        nodes = [
            node
            for node in (self._tree.walk() if self._tree else ())
            if node.role in roles and node.box.contains(box.center) and holds(reach, node.box)
        ]
        return max(nodes, key=lambda node: (bool(node.description), node.role != "img"), default=None)

    def _hover(self, box: Box) -> str:
        """What lights up is a control, so it gets a second, longer chance: a busy app may lose the first."""
        tooltip, has_reacted = self._visit(box, self._patience)
        return tooltip or (self._visit(box, _LONGEST_DELAY)[0] if has_reacted else "")

    def _visit(self, box: Box, patience: float) -> tuple[str, bool]:
        """The tooltip, and whether the icon's look changed."""
        # Some toolkits start to count only once the pointer has moved within the control.
        self._context.input.send(Hover(box.center.shifted(-1, 0)))
        self._context.input.send(Hover(box.center))
        began = time.monotonic()
        for picture in self._still_pictures(Deadline(patience)):
            seen_at = time.monotonic()
            if lines := read_tooltip(self._at_rest, picture, box):
                self._delays.append(seen_at - began)
                # A slow app may have drawn only a part of it.
                if tooltip_place(picture, later := self._context.screen.capture().picture, box):
                    lines = read_tooltip(self._at_rest, later, box)
                break
        has_reacted = self._at_rest.crop(box.grown(6)).digest != picture.crop(box.grown(6)).digest
        self._context.input.send(Hover(self._rest))
        for picture in self._still_pictures(Deadline(2 * _LONGEST_DELAY)):
            if not (
                tooltip_place(self._at_rest, picture, box)
                or changed_regions(self._at_rest.crop(box), picture.crop(box))
            ):
                break
        # A text that is still there once the pointer has left, such as a clock's, was no tooltip.
        has_gone = not read_tooltip(self._at_rest, picture, box)
        self._at_rest = picture
        return "\n".join(lines) if has_gone else "", has_reacted

    @property
    def _patience(self) -> float:
        """Once a few tooltips have shown, the app's delay is known."""
        is_known = len(self._delays) >= _ENOUGH_DELAYS
        return (
            min(1.5 * max(self._delays) + _SPARE_SECONDS, 2 * _LONGEST_DELAY) if is_known else _LONGEST_DELAY
        )

    def _still_pictures(self, deadline: Deadline) -> Iterator[Picture]:
        """The screen each time that it has stopped changing, and at the deadline in any case."""
        context, shown = self._context, None
        frame = context.watcher.latest()
        while not deadline.passed:
            with context.evidence.timing("waiting"):
                newer = context.watcher.newer_frame(frame, _STILL_SECONDS)
            if newer and changed_regions(frame.picture, newer.picture, ignoring=context.waiter.background):
                frame = newer
            elif frame is not shown:
                shown = frame
                yield context.screen.capture().picture
        yield context.screen.capture().picture


def blank_spot(picture: Picture) -> Point:
    """The point that is furthest from anything drawn, and from the screen's sides."""
    is_blank = np.pad(edges_of(picture).strength()[1:-1, 1:-1] < 8, 1)
    return Point(*cv2.minMaxLoc(cv2.distanceTransform(is_blank.view(np.uint8), cv2.DIST_C, 3))[3])
