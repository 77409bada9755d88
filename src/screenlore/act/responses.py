"""Whether a click or a drag did anything, beyond the hover, focus and selection that any would cause."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from screenlore.act.context import Context
from screenlore.core.answers import Span
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.requests import Read
from screenlore.core.tree import CONTROL_ROLES, Tree
from screenlore.query.phrases import skeleton
from screenlore.vision.edges import edges_of
from screenlore.watching.caret import changed_regions

_FOCUS_RING = 5
_EDGE = 40  # of 255


@dataclass(frozen=True)
class Before:
    """The screen just before the input."""

    context: Context
    frame: Frame
    tree: Tree | None

    @classmethod
    def read(cls, context: Context, frame: Frame) -> Before:
        return cls(context, frame, context.observer.tree_of(frame.picture))

    def shows_click(self, target: Box, now: Frame) -> bool:
        """The pointer must have been on the target already."""
        inner = target.grown(-min(_FOCUS_RING, target.height / 4, target.width / 4))
        return bool(
            self._changes(now, [target.grown(_FOCUS_RING)])
            or changed_regions(self.frame.picture.crop(inner), now.picture.crop(inner))
            or self._is_restated(now)
        )

    def shows_drag(self, start: Box, end: Box, now: Frame) -> bool:
        """A drag that lifts nothing selects text, and lights up either end."""
        if self._is_restated(now):
            return True
        if not (changes := self._changes(now, [])):
            return False
        words = (word for span in self.context.observer.text_on(now) for word in span.words or (span,))
        if any(self._is_new(word) for word in words if any(map(word.box.overlaps, changes))):
            return True
        if self._has_left(start, now):
            return True
        lines = [span.box for span in self._text]
        for change in self._changes(now, [box.grown(box.height) for box in lines]):
            ends = sum(map(change.overlaps, (start, end)))
            if ends == 2 or (ends and not any(map(change.overlaps, lines))):
                return True
        return False

    @cached_property
    def _text(self) -> Sequence[Span]:
        return self.context.observer.reader.answer(Read(self.frame.picture, tree=self.tree)).spans

    def _is_new(self, word: Span) -> bool:
        """The edge of a selection may cut a word in two, or be read as a letter."""
        was = "".join(skeleton(span.text) for span in self._text if span.box.overlaps(word.box))
        return skeleton(word.text) not in was and (len(word.text) > 1 or word.text.isdigit())

    def _has_left(self, box: Box, now: Frame) -> bool:
        """Selected text changes its colours, and keeps its edges."""
        was, left = (edges_of(frame.picture.crop(box)).strength() for frame in (self.frame, now))
        return was.shape != left.shape or 2 * (left[was > _EDGE] < _EDGE / 4).sum() > (was > _EDGE).sum()

    def _changes(self, now: Frame, ignoring: Sequence[Box]) -> list[Box]:
        nodes = self.tree.walk() if self.tree else ()
        # What had the focus loses its ring. What else happens to a control, the tree says.
        rings = [
            node.box.grown(_FOCUS_RING)
            for node in nodes
            if "focused" in node.states and node.role in CONTROL_ROLES
        ]
        return changed_regions(
            self.frame.picture, now.picture, ignoring=[*ignoring, *rings, *self.context.waiter.background]
        )

    def _is_restated(self, now: Frame) -> bool:
        tree = self.context.observer.tree_of(now.picture)
        return bool(self.tree and tree and _facts(self.tree) != _facts(tree))


def _facts(tree: Tree) -> list[object]:
    nodes = ((node.role, node.name, node.value, node.states - {"focused"}) for node in tree.walk())
    return [tree.title, *nodes]
