"""Checkboxes, radio buttons and switches: changing one, and seeing that it changed."""

from __future__ import annotations

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.actionability import TO_SEE, wait_for
from screenlore.automation.locator.target import Locator, Lookup
from screenlore.core.actions import Click
from screenlore.core.answers import Match
from screenlore.core.errors import ExpectationUnmet
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.layout import distance
from screenlore.models.builtin.scene import full_scene
from screenlore.models.builtin.tree import tree_scene
from screenlore.query.elements import TOGGLES, Element, has_state
from screenlore.vision.ocr.reader import regions_of
from screenlore.watching.caret import changed_regions

_NEAR_LABEL = 2  # heights of the toggle


def click_toggle(context: Context, locator: Locator, lookup: Lookup, deadline: Deadline) -> None:
    """Click the label first and then the box itself, since text beside a checkbox may not toggle it."""
    match = lookup.match
    box = match.toggle or lookup.box
    was = _toggle_at(context, lookup.frame, box)

    def has_responded(frame: Frame) -> bool:
        now = _toggle_at(context, frame, box)
        if not (was and now) or now.covered or _mark(now) != _mark(was):
            return True
        if has_state(now, "checked") is None:
            return bool(changed_regions(lookup.frame.picture.crop(box), frame.picture.crop(box)))
        is_guessed = match.toggle is not None or now.source == "pixels"
        return (now.kind == "radio" and "checked" in now.states) or (
            is_guessed and _has_new_text(lookup.frame, frame, box)
        )

    is_far = match.toggle and distance(match.toggle, lookup.box) > _NEAR_LABEL * match.toggle.height
    is_direct = match.kind == "switch" and is_far
    context.input.act(Click(box.center if is_direct else match.point))
    if match.toggle and not is_direct and not context.waiter.until(has_responded, Deadline(0)):
        context.input.send(Click(box.center))
    if not context.waiter.until(has_responded, deadline):
        raise ExpectationUnmet(f"The {match.kind} {locator} was clicked, and did not change.")


def set_toggle(context: Context, locator: Locator, wanted: bool, deadline: Deadline) -> Match:
    """A toggle that is already in the wanted state is left alone, even if it is disabled."""
    state = "checked" if wanted else "unchecked"
    lookup = wait_for(context, locator, deadline, TO_SEE)
    for _ in range(2):  # a half-checked box may take two clicks
        match = lookup.match
        if has_state(match, "checked") == wanted:
            context.evidence.outcome = context.evidence.outcome or f"{state} already"
            return match
        if has_state(match, "checked") is None and "mixed" not in match.states:
            raise ExpectationUnmet(
                f"Cannot tell whether {locator} is checked, so it was left alone.\n"
                "Name a checkbox, a radio button or a switch, or click it."
            )
        if match.kind == "radio" and not wanted:
            raise ExpectationUnmet(f"{locator} is a radio button. Check another of its group.")
        lookup = wait_for(context, locator, deadline)
        if lookup.match.states - {"focused"} != match.states - {"focused"}:
            continue
        context.input.act(Click(lookup.match.toggle.center if lookup.match.toggle else lookup.match.point))
        context.evidence.outcome, before = state, match.states & {"checked", "mixed"}

        def has_changed(frame: Frame, before: frozenset[str] = before) -> bool:
            nonlocal lookup
            lookup = locator.resolve(context, frame)
            return (
                lookup.is_unique
                and "checked" not in lookup.match.unknown
                and lookup.match.states & {"checked", "mixed"} != before
            )

        if not context.waiter.until(has_changed, deadline):
            break
    if not lookup.is_unique or has_state(lookup.match, "checked") != wanted:
        raise ExpectationUnmet(f"{locator} was clicked, and is not {state}.")
    return lookup.match


def _toggle_at(context: Context, frame: Frame, box: Box) -> Element | None:
    picture, tree = frame.picture, context.observer.tree_of(frame.picture)

    def among(elements: list[Element]) -> Element | None:
        toggles = (each for each in elements if each.kind in TOGGLES and each.box.overlaps(box))
        return max(toggles, key=lambda each: each.box.iou(box), default=None)

    with context.evidence.timing("looking"):
        listed = among(list(tree_scene(tree, picture.size).elements)) if tree else None
        return listed or among(list(full_scene(picture, [picture.size.box]).elements))


def _mark(toggle: Element) -> frozenset[str]:
    return toggle.states & {"checked", "mixed"}


def _has_new_text(before: Frame, after: Frame, toggle: Box) -> bool:
    """Whether a text line has appeared or moved, which a highlight or a focus ring never causes."""
    known = [region.box for region in regions_of(before.picture)]
    lines = (
        region.box
        for region in regions_of(after.picture)
        if region.is_line and not region.box.overlaps(toggle)
    )
    return any(not any(line.iou(box) > 0.6 for box in known) for line in lines)
