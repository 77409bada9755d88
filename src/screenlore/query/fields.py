"""Which field a label names."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise

from screenlore.core.geometry import Box
from screenlore.core.layout import distance, holds, level, shared_width
from screenlore.core.roles import Kind
from screenlore.query.elements import CONTAINERS, FIELDS, TOGGLES, Element
from screenlore.query.labels import Hit

_PLACEHOLDER = 8.0  # costlier than any near label: the text in a field may be a value


def field_of(
    label: Hit, elements: Sequence[Element], kinds: Collection[Kind]
) -> tuple[float, Element] | None:
    """The field that holds the label, or stands to its right or under it, and a cost for the doubt."""
    own = label.element
    if own.source == "tree" and own.kind not in ("text", "heading"):
        return (0.0, own) if own.kind in kinds else None
    if named := [each for each in elements if _is_named_by(each, own)]:
        control = min(named, key=lambda each: distance(each.box, own.text_box))
        return (0.0, control) if control.kind in kinds else None
    holders = [each for each in elements if each.kind in FIELDS and each.box.contains(own.text_box.center)]
    if own.kind not in FIELDS and holders and not _floats_on(own.text_box, holders[0].box):
        return (_PLACEHOLDER, holders[0]) if holders[0].kind in kinds else None
    costs = [
        (cost + (0 if field.kind in kinds else 4), field)
        for field in elements
        if _may_take_input(field, kinds) and field.box != own.box and field.covered == own.covered
        if (cost := _cost(own.text_box, field.box, elements)) is not None
        if not _has_other_label(field, own, elements)
    ]
    best = min(costs, key=lambda pair: pair[0], default=None)
    if own.kind not in FIELDS and own.kind != "button":
        return best
    # Text inside a field labels no other field, unless its own is only a prefix that touches the other.
    if (
        best
        and own.kind != "select"
        and level(own.box, best[1].box)
        and abs(best[1].box.x1 - own.box.x2) <= 3
    ):
        return best
    if own.kind == "button" and (before := _unlabelled_before(own.box, elements)) and before.kind in kinds:
        return 2 * _PLACEHOLDER, before
    return (_PLACEHOLDER, own) if own.kind in kinds else None


def _unlabelled_before(button: Box, elements: Sequence[Element]) -> Element | None:
    """The button that follows a field with no words of its own labels it, as "Search" does (WCAG's G167)."""
    fields = (each for each in elements if each.kind == "field" and not each.names and not each.covered)
    for field in (
        each for each in fields if level(each.box, button) and -2 <= button.x1 - each.box.x2 <= button.height
    ):
        texts = (
            each
            for each in elements
            if each.kind in ("text", "heading") and each.box.width > 1.5 * each.box.height
        )
        near = (each for each in texts if distance(each.text_box, field.box) < 2 * field.box.height)
        if not any(_cost(each.text_box, field.box, elements) is not None for each in near):
            return field
    return None


def past_lists(
    measured: Sequence[tuple[float, Hit]], elements: Sequence[Element]
) -> Sequence[tuple[float, Hit]]:
    """In "[Year v] [= v] [     ]", the field right of "Year" is the one to type in, and not the next list."""
    row = [hit for _, hit in sorted(measured, key=lambda pair: pair[0])]
    for earlier, hit in pairwise(row):
        gap = Box(earlier.box.x2, hit.box.y1, hit.box.x1, hit.box.y2)
        if earlier.element.kind != "select" or _between(gap, hit.box.height / 3, elements):
            break
        if hit.element.kind == "field":
            return [(0, hit)]
    return measured


def _is_named_by(control: Element, label: Element) -> bool:
    is_input = control.kind in (*FIELDS, *TOGGLES, "slider") and control.source == "tree"
    is_near = is_input and 0 < distance(control.box, label.text_box) < 6 * label.text_box.height
    return is_near and bool(control.name) and control.name == label.text


def _has_other_label(field: Element, label: Element, elements: Sequence[Element]) -> bool:
    """Whether the app names the field by some other text that shows outside it."""
    texts = (
        each for each in elements if each.kind == "text" and not field.box.contains(each.text_box.center)
    )
    return field.name not in ("", label.text) and any(each.text == field.name for each in texts)


def _may_take_input(element: Element, kinds: Collection[Kind]) -> bool:
    """From pixels, a field whose value fills it looks like a plain button."""
    is_blank_button = element.kind == "button" and element.source == "pixels" and "white" in element.colours
    if element.kind == "slider" and element.source == "pixels":
        return "field" not in kinds  # Only a tree can say that it takes keys.
    return element.kind in kinds or (is_blank_button and "field" in kinds)


def _floats_on(label: Box, field: Box) -> bool:
    """Whether it stands on the top border, as Material's labels do."""
    return (
        field.x1 <= label.x1
        and label.x2 <= field.x2
        and label.y1 - 2 <= field.y1 < label.y2 - 2
        and label.height < field.height - 4
    )


def _cost(label: Box, field: Box, elements: Sequence[Element]) -> float | None:
    unit = max(label.height, 8)
    if _floats_on(label, field):
        return 0.0
    if field.x1 >= label.x2 - 2 and (level(label, field) or abs(label.y1 - field.y1) < unit):
        gap = Box(label.x2, label.y1, field.x1, label.y2)
        if gap.width < 40 * unit and not _between(gap, unit, elements):
            return 1 + gap.width / unit / 10
    is_under = field.y1 >= label.y2 - 2 and shared_width(label, field) > 0.5 * min(label.width, field.width)
    if is_under and not holds(field, label):
        gap = Box(field.x1, label.y2, field.x2, field.y1)
        between = _between(gap, unit, elements)
        is_toolbar = all(each.kind in ("button", "icon", "select") for each in between)
        if is_toolbar and field.height > 4 * unit and gap.height < 8 * unit and _has_buttons(gap, elements):
            # This is the label over a large editor.
            return 4.0
        # A hint may stand between the two. Another label may not: then this one is a heading.
        is_hint = all(
            e.kind == "text" and e.text.count(" ") >= 2 and e.box.height <= 1.3 * unit for e in between
        )
        if gap.height <= (2.6 + 2 * len(between)) * unit and is_hint and len(between) <= 2:
            return 0.5 + gap.height / unit + min(abs(field.x1 - label.x1) / unit, 3)
    return None


def _has_buttons(gap: Box, elements: Sequence[Element]) -> bool:
    return sum(each.kind == "button" and gap.contains(each.box.center) for each in elements) >= 3


def _between(gap: Box, unit: float, elements: Sequence[Element]) -> list[Element]:
    """What stands in the gap, other than asterisks and small icons."""
    return [
        element
        for element in elements
        if element.kind not in CONTAINERS
        and (element.kind, element.source) != ("slider", "pixels")
        and element.box.width > 1.6 * unit
        and gap.contains(element.box.center)
        and not element.text.startswith("(")
    ]
