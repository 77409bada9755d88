"""Dialogs, as things to find and as places to find things in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from screenlore.core.answers import Span
from screenlore.query.elements import Scene
from screenlore.query.labels import Fit, Hit
from screenlore.query.titles import heading_of, title_of


def dialogs_in(scene: Scene, *, doubtful: bool = False) -> list[Hit]:
    """Each under its title. With `doubtful`, those that may be dialogs instead of those that are."""
    return [
        Hit(each, Fit.EXACT, Span(title_of(each, scene), each.box))
        for each in scene.elements
        if each.kind == "dialog" and each.is_doubtful == doubtful
    ]


def dialogs_titled(titles: Sequence[Hit], scene: Scene) -> list[Hit]:
    """A dialog is called by its name or its heading, and not by one of its buttons."""
    return [
        replace(dialog, fit=title.fit)
        for dialog in dialogs_in(scene)
        for own in [(dialog.element, heading_of(dialog.element, scene))]
        for title in titles
        if title.element in own and title.fit > Fit.PARAPHRASE
    ]


def in_dialogs(hits: Sequence[Hit], scene: Scene) -> list[Hit]:
    boxes = [each.box for each in scene.elements if each.kind == "dialog" and not each.is_doubtful]
    return [hit for hit in hits if any(box != hit.box and box.contains(hit.box.center) for box in boxes)]
