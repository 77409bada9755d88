"""Giving a step that failed the target that a person has picked."""

from __future__ import annotations

import re
from functools import reduce
from typing import Any

from screenlore.automation.flows import steps
from screenlore.automation.flows.editing import FlowText
from screenlore.automation.flows.recorder import RecordedStep
from screenlore.automation.flows.syntax import Entry
from screenlore.automation.flows.targets import crop_for, words_for
from screenlore.automation.flows.writing import FlowWriter
from screenlore.automation.safety.views import View
from screenlore.automation.secrets import Secrets
from screenlore.core.errors import InputError
from screenlore.core.geometry import Point
from screenlore.serve.studio.flow_file import FlowFile

_COMMENT = re.compile(r"\s+# [^'\"]*$")
_TAKES_A_FIELD = (steps.Type, steps.Select, steps.ExpectValue, steps.Read)
_TAKES_TEXT = (steps.Expect, steps.WaitUntilGone)


def key_to_pick(entry: Entry, file: FlowFile, message: str) -> str | None:
    """The key of the step that names what it could not use. None if the step is not this file's to change."""
    step = entry.step
    if (
        file.problem
        or entry.document.lines != (now := file.flow().document).lines
        or entry.document.value != now.value
    ):
        return None
    if isinstance(step, steps.Select) and "in the list of" in message:
        return "option"
    if isinstance(step, steps.Drag):
        return "from" if isinstance(step.source, str) and f'"{step.source}"' in message else "to"
    if isinstance(step, _TAKES_TEXT):
        return "text"
    return next((key for key in ("into", "target", "label", "over") if getattr(step, key, None)), None)


def repair(file: FlowFile, entry: Entry, key: str, view: View, point: Point, secrets: Secrets) -> None:
    step, element = entry.step, view.listing.at(point)
    if key in ("text", "option"):
        target: object = element and element.title
    else:
        is_field = (
            isinstance(step, _TAKES_A_FIELD) and element is not None and element.kind in ("field", "select")
        )
        cell = view.listing.cell_name(point) if isinstance(step, steps.ExpectValue | steps.Read) else None
        target = cell[0] if cell and not is_field else words_for(view, point, as_field=is_field)
        target = target or (
            isinstance(step, steps.Click | steps.Hover | steps.Drag) and crop_for(view, point, secrets)
        )
    if not target:
        raise InputError("That has no name that this step could use. Pick something else, or edit the step.")
    written: Any = reduce(lambda holder, part: holder[part], entry.place, entry.document.value)
    value, beside = written[step.name], {name: each for name, each in written.items() if name != step.name}
    keys = (value if isinstance(value, dict) else {type(step).bare: value}) | beside
    # The name that was picked is unique on the whole screen, and is the very place to act on.
    stale = ("within", "image", "where", "offset", *["from"] * (key == "into"))
    keys = {name: each for name, each in keys.items() if name not in stale} | {key: target}
    kept = {text: text for text in step.texts()}  # as they were written, variables and all
    writer = FlowWriter(file.path, templates=kept)
    line = writer.lines(RecordedStep(step.name, target if list(keys) == [type(step).bare] else keys))
    comment = _COMMENT.search(file.text.splitlines()[entry.line - 1])
    writer.save_crops()
    file.write(
        FlowText(file.text, file.path).with_repairs({entry.place: [line + (comment[0] if comment else "")]})
    )
