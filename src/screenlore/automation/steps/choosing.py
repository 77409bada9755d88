"""Choosing from a list and setting a number, and seeing that each took effect."""

from __future__ import annotations

from dataclasses import replace

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.actionability import TO_PRESS, TO_SEE, wait_for
from screenlore.automation.locator.regions import Region
from screenlore.automation.locator.target import Locator, Lookup
from screenlore.automation.observer import is_rule_based, read_spans
from screenlore.automation.steps.fields import FieldState, text_in
from screenlore.automation.steps.keyboard import Typing
from screenlore.core.actions import Click, Press
from screenlore.core.answers import Span
from screenlore.core.errors import ExpectationUnmet, StepFailed, TargetAbsent
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.tree import Tree
from screenlore.query.elements import FIELDS
from screenlore.query.entries import holds_number, shows_option
from screenlore.query.parse import PART, readings
from screenlore.query.phrases import is_readable, same_words
from screenlore.query.text import find_text
from screenlore.watching.caret import changed_regions

_LIST_MARGIN = 6
_MOST_PRESSES = 2000
_MOST_ROUNDS = 5


def select(context: Context, option: str, field: Locator, deadline: Deadline, *, force: bool) -> None:
    is_button = any(each.kind == "button" for each in readings(field.query))  # a button opens a menu
    field = replace(field, wants_field=not is_button)
    closed = wait_for(context, field, deadline, () if force else TO_PRESS)
    before = FieldState.read(context, closed.frame, closed.box)
    # An option's name is never read as a description, such as "second", or as the name of an icon.
    is_literal = is_rule_based(context.observer.finder) and not option.startswith(PART) and '"' not in option
    name, where = f'"{option}"' if is_literal else option, f" in the list of {field}"
    if before.in_place and before.in_place.role == "listbox":  # the options always show
        entry = Locator(name, Region(lambda _: closed.box, where, floats=True))
        listed = wait_for(context, entry, deadline)
        context.input.act(Click(listed.match.point))
    else:
        context.input.act(Click(closed.match.point))
        opened = Region(lambda frame: _opened_list(context, field, closed, frame), where, floats=True)
        try:
            listed = wait_for(context, Locator(name, opened, avoid=closed.box), deadline)
            found = listed.match
            # In a multi-select list, a second click would deselect the option.
            if found.states & {"selected", "checked"} and find_text(
                [Span(_choice(before), closed.box)], found.label
            ):
                context.input.send(Press(("Escape",)))
                context.evidence.outcome = "chosen already"
                return
            context.input.send(Click(found.point))
        except StepFailed:
            if opened.last and opened.last.height > 2 * closed.box.height:
                context.input.send(Press(("Escape",)))
            raise
    if not force:
        _read_back(context, option.removeprefix(PART), field, before, listed, deadline)


def _opened_list(context: Context, field: Locator, closed: Lookup, frame: Frame) -> Box:
    changes = changed_regions(closed.frame.picture, frame.picture, ignoring=context.waiter.background)
    if not changes:
        raise TargetAbsent(f"Clicking {field} opened no list.")
    # The pointer's last target has changed too, but it is seldom in line with this field.
    in_line = [box for box in changes if box.x1 < closed.box.x2 and closed.box.x1 < box.x2]
    return Box.around(in_line or changes).grown(_LIST_MARGIN)


def _read_back(
    context: Context, option: str, field: Locator, before: FieldState, listed: Lookup, deadline: Deadline
) -> None:
    """`listed` is the option, as it was found in the open list."""
    shown, was, evidence = "", _choice(before), replace(context.evidence)

    def is_chosen(frame: Frame) -> bool:
        nonlocal shown
        now = FieldState.read(context, frame, before.box)
        if shows_option(option, was, shown := _choice(now)) or (now.tree and _is_selected(now.tree, option)):
            return True
        if not is_readable(option) and not now.in_place:
            return shown != was
        if not is_rule_based(context.observer.finder):  # such a model may give a point, and no box to read in
            row = Box(0, before.box.y1, frame.picture.size.width, before.box.y2) if before.box else None
            return bool(
                row and shows_option(option, text_in(before.frame.picture, row), text_in(frame.picture, row))
            )
        # The choice may have moved the field, or led to another page.
        again = field.resolve(context, frame)
        if not again.answer:
            # A list that was named by its old choice is not found either, and shows another of its options.
            column = Box(listed.box.x1, 0, listed.box.x2, listed.frame.picture.size.height)
            others = (span.text for span in read_spans(listed.frame.picture) if span.box.overlaps(column))
            return shown != was and not any(shows_option(other, "", shown) for other in others)
        return again.is_unique and shows_option(
            option, was, shown := _choice(FieldState(frame, now.tree, again.box))
        )

    is_done = context.waiter.until(is_chosen, deadline)
    context.evidence.show(
        evidence.frame or context.waiter.last_seen, evidence.region, evidence.targets, is_hit=is_done
    )
    if not is_done:
        still = FieldState.read(context, context.waiter.last_seen, before.box).in_place
        if still and "expanded" in still.states:
            context.input.send(Press(("Escape",)))
        raise ExpectationUnmet(
            f'"{option}" was clicked, but {field} shows "{shown}".\nIf it is meant to, use force.'
        )


def _choice(field: FieldState) -> str:
    """The choice that a list shows. Some UI kits draw it beside an input that stays empty."""
    node = field.in_place
    if node and node.value:
        return node.value
    box = field.box
    if field.knows_focus and field.tree and box:
        return " ".join(
            line.text for each in field.tree.walk() for line in each.lines if box.contains(line.box.center)
        )
    return text_in(field.frame.picture, box) if box else ""


def _is_selected(tree: Tree, option: str) -> bool:
    """Whether an open multi-select list has `option` checked. "selected" only follows the pointer."""
    options = [node for node in tree.walk() if node.role in ("option", "listitem", "menuitemcheckbox")]
    return any(same_words(node.name, option) and "checked" in node.states for node in options)


def set_number(context: Context, locator: Locator, wanted: float, deadline: Deadline) -> None:
    lookup = wait_for(context, locator, deadline, TO_SEE)
    # From pixels, a spin box with its arrows showing passes for a drop-down list.
    (_type_number if lookup.match.kind in FIELDS else _move_slider)(
        context, lookup, locator, wanted, deadline
    )


def _type_number(
    context: Context, field: Lookup, locator: Locator, wanted: float, deadline: Deadline
) -> None:
    """Type the number and Tab, since a field clamps a number to its range only on losing the focus."""
    Typing(context, locator, deadline, force=False).run(f"{wanted:.15g}\t", clear=True)
    shown = ""

    def holds_it(frame: Frame) -> bool:
        nonlocal shown
        shown = _choice(FieldState.read(context, frame, field.box))
        return holds_number(wanted, shown)

    context.waiter.ready(deadline)
    if not context.waiter.until(holds_it, Deadline(0)):
        raise ExpectationUnmet(f'{locator} could not be set to {wanted:g}. It holds "{shown}".')


def _move_slider(
    context: Context, slider: Lookup, locator: Locator, wanted: float, deadline: Deadline
) -> None:
    """Use the arrow keys, which every slider takes, and which land exactly on its steps."""
    value = _number(slider.match.value)
    if value is None:
        raise ExpectationUnmet(
            f"Cannot tell the value of {locator}, so it was left alone.\n"
            "That takes an accessibility tree. Without one, click it and press an arrow key."
        )
    if value == wanted:
        context.evidence.outcome = f"{wanted:g} already"
        return

    def value_after(*, changes_from: float | None) -> float | None:
        found = None

        def is_read(frame: Frame) -> bool:
            nonlocal found
            state = FieldState.read(context, frame, slider.box)
            found = _number(state.node.value if state.node and state.node.role == "slider" else None)
            return found is not None and found != changes_from

        context.waiter.until(is_read, Deadline(0))
        return found

    context.input.act(Click(wait_for(context, locator, deadline).match.point))
    value, step = value_after(changes_from=None), None
    for _ in range(_MOST_ROUNDS):
        if value is None or value == wanted:
            break
        presses = round(abs(wanted - value) / step) if step else 1
        if not 0 < presses <= _MOST_PRESSES:
            break
        context.input.send(Press(("ArrowRight" if wanted > value else "ArrowLeft",), presses))
        earlier, value = value, value_after(changes_from=value)
        if value is None or value == earlier:
            break
        step = step or abs(value - earlier)
    if value is None or abs(value - wanted) > 1e-9:
        at = "" if value is None else f" It stands at {value:g}."
        raise ExpectationUnmet(
            f"{locator} could not be set to {wanted:g}.{at}\nCheck its range and its step."
        )


def _number(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None
