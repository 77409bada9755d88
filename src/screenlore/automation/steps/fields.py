"""What a field holds at one moment: by the tree where there is one, and else as it is drawn."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from screenlore.automation.context import Context
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import in_reading_order
from screenlore.core.roles import FIELD_ROLES
from screenlore.core.tree import Node, Tree
from screenlore.models.builtin.tree import has_lines
from screenlore.vision.ocr.reader import read_regions, regions_of


@dataclass(frozen=True)
class FieldState:
    """`box` is where the step found the field. With no box, the field is the one that has the focus."""

    frame: Frame
    tree: Tree | None
    box: Box | None

    @classmethod
    def read(cls, context: Context, frame: Frame, box: Box | None) -> FieldState:
        return cls(frame, context.observer.tree_of(frame.picture), box)

    @cached_property
    def fields(self) -> list[Node]:
        """Every field in the tree, even a covered one, as a field's own suggestions may lie over it."""
        nodes = [*self.tree.walk(), *(node for node, _ in self.tree.covered)] if self.tree else []
        return [node for node in nodes if node.role in FIELD_ROLES]

    @cached_property
    def knows_focus(self) -> bool:
        """True in a browser. A desktop toolkit may report a field's inner part, or a window behind."""
        return bool(self.tree and has_lines(self.tree))

    @cached_property
    def in_place(self) -> Node | None:
        if not (box := self.box):
            return None
        here = (
            node for node in self.fields if node.box.contains(box.center) or box.contains(node.box.center)
        )
        return max(here, key=lambda node: (bool(node.value), node.box.iou(box)), default=None)

    @cached_property
    def focused(self) -> Node | None:
        return next((node for node in reversed(self.fields) if "focused" in node.states), None)

    @property
    def node(self) -> Node | None:
        """The field that keys go to. A click on a list may pass the focus to a search field that it opens."""
        is_trusted = self.focused and (
            self.knows_focus or not self.box or self.focused.box.overlaps(self.box)
        )
        return self.focused if is_trusted else self.in_place

    @cached_property
    def text(self) -> str:
        return self.node.value if self.node else text_in(self.frame.picture, self.box) if self.box else ""


def text_in(picture: Picture, box: Box) -> str:
    spans = [
        text.span
        for text in read_regions([region for region in regions_of(picture) if region.box.overlaps(box)])
    ]
    words = [
        word for span in in_reading_order(spans, lambda span: span.box) for word in span.words or (span,)
    ]
    return " ".join(word.text for word in words if box.contains(word.box.center))
