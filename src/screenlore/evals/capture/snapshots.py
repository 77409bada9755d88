"""A picture and a tree of the same moment."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.core.errors import ScreenError, Unsupported
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.tree import Tree
from screenlore.watching.caret import changed_regions

SETTLE_SECONDS = 10.0

_TRIES = 3


@dataclass(frozen=True)
class Snapshot:
    """`moving` is where the picture and the tree may be of different moments."""

    picture: Picture
    tree: Tree
    moving: Sequence[Box]
    no_tree_because: str = ""


def snapshot_of(context: Context) -> Snapshot:
    """A tree takes a while to read, so the picture is captured both before and after it."""
    picture, background, secrets = (
        context.screen.capture().picture,
        context.waiter.background,
        context.secrets,
    )
    for _ in range(_TRIES):
        try:
            tree = context.screen.tree()
        except (ScreenError, Unsupported) as error:
            return Snapshot(secrets.cover(context.screen.capture().picture), Tree(()), background, str(error))
        before, picture = picture, context.screen.capture().picture
        if not (moved := changed_regions(before, picture, ignoring=background)):
            break
    return Snapshot(secrets.cover(picture), secrets.scrub_tree(tree), [*background, *moved])


def settled_snapshot(context: Context) -> Snapshot:
    context.waiter.ready(Deadline(SETTLE_SECONDS))
    return snapshot_of(context)
