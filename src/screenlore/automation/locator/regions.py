"""What `within` means: a box, a named part of the screen, or the panel that holds some text."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.observer import is_rule_based
from screenlore.core.errors import InputError, StepFailed, TargetAbsent, TargetAmbiguous
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Size, parse_box
from screenlore.core.requests import Locate
from screenlore.models.builtin.tree import tree_scene
from screenlore.query.labels import is_identifier
from screenlore.query.parse import PART
from screenlore.vision.widgets.panels import enclosing_panel
from screenlore.watching.caret import changed_regions

Within: TypeAlias = str | Sequence[float] | None

_PART = re.compile(r"(top|bottom)?[ -]?(left|right)?( half)?")
_CORNERS = re.compile(r"[\d. ]+(,[\d. ]+){3}")
_HALVES = {None: (0, 1), "top": (0, 0.5), "left": (0, 0.5), "bottom": (0.5, 1), "right": (0.5, 1)}


class Region:
    """The area in which a step searches, found anew in each frame. With no `find`, the whole screen.

    `floats` marks an open list or menu, which would close if the page under it were scrolled.
    """

    def __init__(
        self, find: Callable[[Frame], Box] | None = None, words: str = "", *, floats: bool = False
    ) -> None:
        self.floats = floats
        self._find = find
        self._words = words
        self.last: Box | None = None

    def __str__(self) -> str:
        return self._words

    def on(self, frame: Frame) -> Box | None:
        """The box in whole pixels, or None for the whole screen. Raises a StepFailed if it is not found."""
        if self._find is None:
            return None
        size = frame.picture.size
        box = self._find(frame)
        if not box.overlaps(size.box):
            raise InputError(f"The region {list(box)} lies outside the {size.width}x{size.height} screen.")
        self.last = Box(*box.on_grid(size))
        return self.last

    def once_there(self, context: Context, deadline: Deadline) -> Box | None:
        """Wait for a panel that has yet to show. A box or a part of the screen is there at once."""
        frame = context.watcher.latest()
        while True:
            try:
                return self.on(frame)
            except StepFailed:
                context.waiter.last_seen = frame
                if deadline.passed or not context.waiter.await_change(deadline.left):
                    raise
            frame = context.waiter.ready(deadline).frame

    def when_ready(self, context: Context, deadline: Deadline) -> tuple[Frame, Box | None]:
        """The ready screen, and this region on it."""
        self.once_there(context, deadline)
        frame = context.waiter.ready_to_read(deadline).frame
        area = self.on(frame)
        context.evidence.show(frame, area, (), is_hit=True)
        return frame, area

    @classmethod
    def of(cls, context: Context, within: Within) -> Region:
        if within is None:
            return cls()
        if not isinstance(within, str) or _CORNERS.fullmatch(within):
            box = parse_box(within)
            return cls(lambda _: box, f" within [{', '.join(f'{edge:g}' for edge in box)}]")
        words = f' within "{within}"'
        if (part := _PART.fullmatch(within.strip().lower())) and (part[1] or part[2]):
            return cls(lambda frame: _part(frame.picture.size, part[1], part[2]), words)
        return cls(_Panel(context, within).find, words)


def _part(size: Size, vertical: str | None, horizontal: str | None) -> Box:
    (x1, x2), (y1, y2) = _HALVES[horizontal], _HALVES[vertical]
    return Box(x1, y1, x2, y2).scaled(*size)


class _Panel:
    def __init__(self, context: Context, text: str) -> None:
        self._context = context
        self._text = text
        self._last: tuple[Frame, Box] | None = None

    def find(self, frame: Frame) -> Box:
        # An identifier may be part of a longer label, as it may in the anchor of a relation.
        is_part = is_rule_based(self._context.observer.finder) and is_identifier(self._text)
        answer = self._context.observer.locate(Locate(frame.picture, PART * is_part + self._text, exact=True))
        if not answer:
            if self._last:
                seen, known = self._last
                outside = changed_regions(seen.picture, frame.picture, ignoring=[known.grown(2)])
                if not outside:  # the panel has scrolled, and taken its heading out of sight
                    return known
            nearest = f"\nNearest: {', '.join(map(str, answer.nearest))}." if answer.nearest else ""
            raise TargetAbsent(f'The region "{self._text}" is not on the screen.{nearest}')
        if answer.ambiguous:
            places = ", ".join(map(str, answer.matches))
            raise TargetAmbiguous(f'The region "{self._text}" could be any of: {places}.')
        match = answer.matches[0]
        anchor = match.box or Box(*match.point, *match.point).grown(4)
        panel = anchor if match.kind == "dialog" else enclosing_panel(frame.picture, anchor)
        if panel is None and (tree := self._context.observer.tree_of(frame.picture)):
            panel = tree_scene(tree, frame.picture.size).panel_around(anchor)
        if panel is None:
            raise TargetAbsent(
                f'No border or background sets "{self._text}" apart as a region. '
                f'Use a relation, as in "Save below {self._text}", or a box.'
            )
        self._last = frame, panel
        return panel
