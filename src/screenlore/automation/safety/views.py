"""A settled screen, with what its tree and its pixels say is on it."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from screenlore.automation.context import Context
from screenlore.core.errors import ScreenError, Unsupported
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.core.images import Picture
from screenlore.core.roles import CONTROL_ROLES, DIALOG_ROLES, FIELD_ROLES, role_of
from screenlore.core.tree import Node, Tree
from screenlore.models.builtin.icons import icons_of
from screenlore.models.builtin.scene import full_scene
from screenlore.models.spec import built_in
from screenlore.query.elements import CONTAINERS, Element, Scene
from screenlore.query.listing import Listing

# A flat button shows no outline, so a press this many text heights from its label may still be on it.
_LABEL_REACH = 1.0


class View:
    """`tree` is empty where the screen has none. `pixel_nodes` are the elements found in the pixels.

    `scene` and `listing` are what the steps of `context` would see.
    """

    def __init__(
        self, frame: Frame, tree: Tree, *, is_busy: bool = False, context: Context | None = None
    ) -> None:
        self._context = context
        self.frame = frame
        self.tree = tree
        self.is_busy = is_busy

    @classmethod
    def of(cls, context: Context, frame: Frame, *, is_busy: bool = False) -> View:
        tree = Tree(())
        with context.evidence.timing("looking"), suppress(ScreenError, Unsupported):
            tree = context.screen.tree()
        return cls(frame, tree, is_busy=is_busy, context=context)

    @property
    def picture(self) -> Picture:
        return self.frame.picture

    @cached_property
    def scene(self) -> Scene:
        observer = self._context and self._context.observer
        reader = observer.reader if observer else built_in("auto")
        has_tree = reader.name == "tree" or (reader.uses_tree and (self.tree.roots or self.tree.covered))
        return reader.scene(self.picture, self.tree if has_tree else None, observer.icons if observer else ())

    @cached_property
    def listing(self) -> Listing:
        secrets = self._context and self._context.secrets
        return Listing(self.scene, lambda words: not secrets or secrets.scrub_seen(words) == words)

    @cached_property
    def pixel_nodes(self) -> tuple[Node, ...]:
        elements = full_scene(self.picture).elements
        return tuple(_node(each) for each in elements if each.kind not in CONTAINERS and not each.covered)

    @cached_property
    def has_backdrop(self) -> bool:
        """Whether the pixels show a modal dialog. If so, `pixel_nodes` holds only that dialog."""
        return any(each.covered for each in full_scene(self.picture).elements)

    @cached_property
    def icons(self) -> tuple[Node, ...]:
        """The icons, each named for its likely meaning, as in "trash"."""
        return tuple(
            Node("img", icon.box, name)
            for icon in icons_of(self.picture)
            for name, chance in icon.drawings.items()
            if chance > 0.5 and not icon.covered
        )

    @cached_property
    def tree_nodes(self) -> tuple[Node, ...]:
        return tuple(self.tree.walk())

    @property
    def focused(self) -> Node | None:
        controls = (node for node in reversed(self.tree_nodes) if node.role in CONTROL_ROLES)
        return next((node for node in controls if "focused" in node.states), None)

    def tree_node_at(self, point: Point) -> Node | None:
        """The tree's control at `point`, or else its text or picture there."""
        here = [node for node in self.tree_nodes if node.box.contains(point)]
        controls = [node for node in here if node.role in CONTROL_ROLES]
        leaves = [node for node in here if node.name and not node.children]
        return min(reversed(controls or leaves), key=lambda node: node.box.area, default=None)

    def pixel_node_at(self, point: Point) -> Node | None:
        inside = [node for node in self.pixel_nodes if node.box.contains(point)]
        return min(inside, key=lambda node: node.box.area, default=None)

    def pixel_nodes_near(self, point: Point) -> list[Node]:
        """All that a press at `point` may be on, going by pixels alone."""
        here = self.pixel_node_at(point)
        if here and here.role in CONTROL_ROLES - {"link"}:
            return [node for node in self.pixel_nodes if here.box.contains(node.box.center) or node is here]
        loose = (node for node in self.pixel_nodes if node.role not in ("button", *FIELD_ROLES))
        return [node for node in loose if node.box.grown(_LABEL_REACH * node.box.height).contains(point)]

    def panel_around(self, box: Box) -> Box | None:
        """The form, dialog or card that `box` is part of."""
        holders = [
            node.box
            for node in self.tree_nodes
            if node.role in ("form", "search", *DIALOG_ROLES) and node.box.contains(box.center)
        ]
        return min(holders, key=lambda each: each.area, default=None) or full_scene(
            self.picture
        ).panel_around(box)


def _node(element: Element) -> Node:
    box = Box.around([element.box, element.text_box])
    return Node(role_of(element.kind), box, element.text, states=element.states)
