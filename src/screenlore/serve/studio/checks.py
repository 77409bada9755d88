"""Checks that a person can add with one click."""

from __future__ import annotations

import re

from screenlore.automation.flows.recorder import RecordedStep
from screenlore.automation.safety.views import View
from screenlore.core.errors import InputError
from screenlore.core.geometry import Point
from screenlore.query.elements import FIELDS, TOGGLES, has_state
from screenlore.query.text import find_text

_MOST_WORDS = 12
_LOOSE_ENDS = re.compile(r"^[^\w\s]+ | [(\[“\"']+$")


def texts_that_came(before: View, after: View) -> list[str]:
    """The likeliest messages first. A field's text is left out, as it shows even if it was refused."""
    if before is after:
        return []
    old = {each.title for each in before.scene.elements}
    new = [
        each
        for each in after.listing.elements
        if each.kind not in FIELDS and each.title not in old and sum(map(str.isalnum, each.text)) > 1
    ]
    alerts = [node.box for node in after.tree_nodes if node.role in ("alert", "status")]
    new.sort(
        key=lambda each: (
            not any(box.contains(each.box.center) for box in alerts),
            each.kind not in ("heading", "text"),
            -min(len(each.text.split()), 4),
        )
    )
    return [_shortened(each.text) for each in new]


def check_at(view: View, point: Point) -> RecordedStep:
    """A step that holds as long as the element at `point` is as it is now."""
    if not (element := view.listing.at(point)):
        raise InputError("There is nothing to check there. Point at a text or a control.")
    named = view.listing.named(element, as_field=element.kind in FIELDS)
    is_checked = has_state(element, "checked") if element.kind in TOGGLES else None
    if named and is_checked is not None:
        return RecordedStep(
            "expect_state", {"target": named.name, "state": "checked" if is_checked else "unchecked"}
        )
    if named and element.kind in FIELDS and element.value is not None:
        return RecordedStep("expect_value", {"target": named.name, "equals": element.value})
    for state in ("disabled", "selected"):
        if named and state in element.states:
            return RecordedStep("expect_state", {"target": named.name, "state": state})
    if cell := view.listing.cell_name(point):
        return RecordedStep("expect_value", {"target": cell[0], "equals": cell[1]})
    if element.kind not in FIELDS and find_text(view.scene.spans, _shortened(element.text), affirmed=True):
        return RecordedStep("expect", _shortened(element.text))
    if named:
        return RecordedStep("scroll_to", named.name)
    raise InputError("That has no text and no state to check. Add an expect_image step for it.")


def _shortened(text: str) -> str:
    """A text that a link interrupts may start or end in the middle of a quotation."""
    return _LOOSE_ENDS.sub("", " ".join(text.split()[:_MOST_WORDS]))
