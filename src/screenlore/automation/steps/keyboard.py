"""Typing into a field, and reading it back."""

from __future__ import annotations

import re

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.actionability import TO_TYPE, wait_for
from screenlore.automation.locator.target import Locator, Lookup
from screenlore.automation.observer import read_spans
from screenlore.automation.steps.fields import FieldState, text_in
from screenlore.automation.steps.passwords import shows_as_dots
from screenlore.core.actions import Action, Click, Press, Type
from screenlore.core.errors import ExpectationUnmet, TargetNotActionable
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.core.layout import level
from screenlore.models.builtin.scene import full_scene
from screenlore.query.entries import holds_typed, shows_typed
from screenlore.query.phrases import skeleton
from screenlore.screens.base import Screen, has_mac_keys
from screenlore.screens.text import runs_and_keys
from screenlore.watching.caret import changed_regions

_SEGMENTED = re.compile(r"(\d{2,4}|([a-z-])\2{1,3}) ?[/.:-] ?(\d\d|([a-z-])\4)", re.IGNORECASE)
# The places that a mask keeps for what is still to come, as in "(___) ___" or "mm/dd".
_SLOTS = re.compile(r"__|_[ ()/.:-]+_|([dmyh])\1[/.:-]", re.IGNORECASE)
_LEAST_CODE_BOXES = 3
_FULL = 0.6  # of a field's width
_QUOTED_CHARS = 60
_LONGEST_UNIT = 3


def editing_keys(screen: Screen) -> tuple[Press, Press]:
    """The chords that select all, and that go to the end."""
    if screen.platform == "mobile":
        return Press(("Control", "a")), Press(("End",))
    if has_mac_keys(screen):
        return Press(("Meta", "a")), Press(("Meta", "ArrowDown"))
    return Press(("Control", "a")), Press(("Control", "End"))


class Typing:
    """One `type` step. `is_password` stays None until the field has shown whether it hides its text."""

    def __init__(self, context: Context, field: Locator | None, deadline: Deadline, *, force: bool) -> None:
        self._context, self._field, self._deadline, self._force = context, field, deadline, force
        self._subject = f"T{str(field)[1:]}" if field else "The field that has the focus"
        self._box: Box | None = None
        self._found_on: Frame | None = None
        self._has_acted = self._is_on_text = False
        self.is_password: bool | None = None
        self.passwords: list[str] = []

    def run(self, text: str, *, clear: bool) -> None:
        """Text is read back before the Enter or Tab that follows it, so a wrong value is never sent."""
        (first, key), *rest = runs_and_keys(text)
        if self._field is None:
            self._context.evidence.frame = self._context.waiter.ready(self._deadline).frame
            self._fill(first, clear=clear)
        else:
            lookup = wait_for(self._context, self._field, self._deadline, () if self._force else TO_TYPE)
            if boxes := self._code_boxes(lookup, first):
                self._fill_boxes(boxes, first, clear=clear)
            else:
                self._focus(lookup)
                self._fill(first, clear=clear)
        for run, next_key in rest:
            self._send(Type("\t" if key == "Tab" else "\n"))
            self._field, self._box, self._subject, key = None, None, "The next field or line", next_key
            if run:
                self._context.waiter.ready(self._deadline)
                self._fill(run, clear=False)

    def _send(self, *inputs: Action) -> None:
        for action in inputs:
            (self._context.input.send if self._has_acted else self._context.input.act)(action)
            self._has_acted = True

    def _state(self, frame: Frame) -> FieldState:
        state = FieldState.read(self._context, frame, self._box)
        if state.node and "password" in state.node.states:
            self.is_password = True
        return state

    def _focus(self, lookup: Lookup) -> None:
        """Click the field and wait for the focus, since stray keys would run the page's shortcuts."""
        self._box, self._found_on = lookup.box, lookup.frame
        before = FieldState.read(self._context, lookup.frame, lookup.box)
        others = {node.box for node in before.fields if not node.box.overlaps(lookup.box)}
        point = _place_to_click(lookup, is_hit_tested=before.knows_focus)
        self._is_on_text = point != lookup.match.point
        self._send(Click(point))
        self._context.waiter.ready(self._deadline)

        def has_focus(frame: Frame) -> bool:
            now = self._state(frame)
            return not now.tree or bool(now.focused and now.focused.box not in others)

        def shows_focus(frame: Frame) -> bool:
            """Whether a caret or a focus ring has changed the field."""
            return frame.picture.crop(lookup.box).digest != lookup.frame.picture.crop(lookup.box).digest

        is_doubtful = "disabled" in lookup.match.unknown
        check = has_focus if before.knows_focus and before.in_place else shows_focus if is_doubtful else None
        if check and not self._force and not self._context.waiter.until(check, self._deadline):
            raise TargetNotActionable(f"{self._subject} did not take the focus, so nothing was typed.")

    def _fill(self, text: str, *, clear: bool) -> None:
        before = self._state(self._context.waiter.last_seen)
        select_all, go_to_end = editing_keys(self._context.screen)
        old = before.text
        if clear:
            self._send(select_all, Press(("Backspace",)))
            before = self._state(self._context.waiter.ready(self._deadline).frame)
            # A default may have come back, and in Tk, Ctrl+A only goes to the start of the line.
            if _has_content(before.text) or (not before.node and self._context.screen.platform == "desktop"):
                self._send(Press(("End",)), Press(("Shift", "Home")))
                if not text:
                    self._send(Press(("Backspace",)))
        elif self._field and self._may_be_inside(before):
            self._send(go_to_end)
        if self.is_password:
            self.passwords.append(text)
        if text:
            self._send(Type(text))
            self._read_back(text, before, replaces=clear)
        # Without a tree, old text may be a placeholder. It counts only if it stayed, give or take a caret.
        shorter, longer = sorted((skeleton(old), skeleton(before.text)), key=len)
        has_stayed = shorter in longer and len(longer) - len(shorter) <= 1
        if clear and not self._force and (before.node or has_stayed):
            self._check_cleared(old if before.node else shorter, text)

    def _may_be_inside(self, field: FieldState) -> bool:
        """Whether the caret may have text after it. In a mask, the end is past the slots to be filled."""
        if field.node:
            return bool(self.is_password) or _has_content(field.text)
        if self._box and _shows_dots(field.frame, self._box):
            return True
        # A caret or the slash of a mask can be read as one character.
        return _has_content(field.text) and (self._is_on_text or sum(map(str.isalnum, field.text)) > 1)

    def _read_back(self, text: str, before: FieldState, *, replaces: bool) -> None:
        now = before

        def has_taken(frame: Frame) -> bool:
            nonlocal now
            now = self._state(frame)
            if self._has_taken(text, before, now, replaces=replaces) or self._force:
                return True
            return not now.node and self._has_moved_with(text, "" if replaces else before.text, frame)

        if self._context.waiter.until(has_taken, self._deadline):
            return
        if self._box is None and now.node is None:
            raise ExpectationUnmet(
                "Typing changed nothing on the screen, so no field has the focus.\n"
                "Name one with into. If what is typed is never shown, use force."
            )
        holds = f'It holds "{now.text[-_QUOTED_CHARS:]}"' if now.text else "Nothing came into it"
        raise ExpectationUnmet(
            f"{self._subject} did not take the text. {holds}.\n"
            "If it is meant to change what is typed, use force."
        )

    def _has_taken(self, text: str, before: FieldState, now: FieldState, *, replaces: bool) -> bool:
        picture, box = now.frame.picture, now.node.box if now.node else self._box
        changes = changed_regions(before.frame.picture, picture, ignoring=self._context.waiter.background)
        inside = [change for change in changes if box is None or change.overlaps(box)]
        # With no field named, the text must show only if a browser says that a field has the focus.
        must_show = self._box is not None or bool(now.node and now.knows_focus)
        if now.node and "password" in now.node.states:
            if now.node.password_length is None or not before.node:
                return bool(inside)
            kept = 0 if replaces else before.node.password_length or 0
            return now.node.password_length == kept + len(text)
        is_stated = now.node and now.text and (replaces or now.text != before.text)
        if is_stated and holds_typed(text, "" if replaces else before.text, now.text):
            self.is_password = bool(self.is_password)
            return True
        is_masked = not now.node and box and inside and _shows_dots(now.frame, box)
        if is_masked or shows_as_dots(text, before.frame.picture, picture, box):
            self.is_password = True
            self.passwords.append(text)
            return True
        if now.node:
            self.is_password = bool(self.is_password)
        if is_stated:
            return not must_show
        if before.node and not now.node and now.tree and changes:
            return True  # the field has gone, as a code's field does on its last digit
        if not inside:
            is_retitled = before.tree and now.tree and before.tree.title != now.tree.title
            return not text.strip() or bool(is_retitled and not must_show)
        if must_show and not self._shows(text, before, now, inside, replaces=replaces):
            return self._has_gone(now.frame, changes)
        self.is_password = bool(self.is_password)
        return True

    def _shows(
        self, text: str, before: FieldState, now: FieldState, changes: list[Box], *, replaces: bool
    ) -> bool:
        # An editor that draws its own text has an empty field in the tree, which may lie beside that text.
        area = Box.around([*changes, now.node.box]) if now.node else self._box or Box.around(changes)
        was, shown = (text_in(each.frame.picture, area) for each in (before, now))
        return shows_typed(text, "" if replaces else was, shown, is_full=_fills(now.frame, area))

    def _has_gone(self, frame: Frame, changes: list[Box]) -> bool:
        """Whether the page has moved on, and taken the field with it."""
        lookup = self._look_again(frame, changes)
        return lookup is not None and not lookup.answer

    def _has_moved_with(self, text: str, old: str, frame: Frame) -> bool:
        """Whether the field shows the text in a new place, as when a dialog grows or a page scrolls."""
        changes = changed_regions(self._found_on.picture, frame.picture) if self._found_on else []
        lookup = self._look_again(frame, changes)
        if lookup is None or not lookup.answer or lookup.box.iou(self._box or lookup.box) > 0.7:
            return False
        if not shows_typed(text, old, text_in(frame.picture, lookup.box), is_full=_fills(frame, lookup.box)):
            return False
        self._box, self.is_password = lookup.box, bool(self.is_password)
        return True

    def _look_again(self, frame: Frame, changes: list[Box]) -> Lookup | None:
        """None while the field is where it was."""
        if not (self._field and self._box and changes and Box.around(changes).height > 3 * self._box.height):
            return None
        is_still_drawn = any(each.box.iou(self._box) > 0.7 for each in full_scene(frame.picture).elements)
        return None if is_still_drawn else self._field.resolve(self._context, frame)

    def _check_cleared(self, old: str, text: str) -> None:
        def is_cleared(frame: Frame) -> bool:
            now = self._state(frame)
            if not now.node:  # what stays in an empty field may be its placeholder, or a unit
                is_unit = len(old) <= _LONGEST_UNIT and not any(map(str.isdigit, old))
                return is_unit or not text or skeleton(old) not in skeleton(now.text)
            return old.strip() not in now.text or holds_typed(now.text, "", text)

        could_stay = _has_content(old) and skeleton(old) not in skeleton(text)
        if could_stay and not self._context.waiter.until(is_cleared, Deadline(0)):
            raise ExpectationUnmet(f'{self._subject} could not be cleared of "{old[-_QUOTED_CHARS:]}".')

    def _code_boxes(self, lookup: Lookup, text: str) -> list[Box]:
        """The row of boxes that take one character each, if the field is the first of such a row."""
        row, first = [lookup.box], lookup.box
        if first.width > 2 * first.height or len(text) < 2:
            return []
        others = [
            each.box for each in self._context.observer.scene(lookup.frame).elements if each.kind == "field"
        ]
        for box in sorted(others):
            is_alike = abs(box.width - first.width) <= 3 and level(box, first)
            if is_alike and -2 <= box.x1 - row[-1].x2 <= 1.5 * first.width:
                row.append(box)
        return row if _LEAST_CODE_BOXES <= len(row) <= sum(map(str.isalnum, text)) else []

    def _fill_boxes(self, boxes: list[Box], text: str, *, clear: bool) -> None:
        """Each box is clicked, since not every page passes the focus on."""
        code = [each for each in text if each.isalnum()]
        if len(code) > len(boxes):
            raise ExpectationUnmet(
                f"{self._subject} has {len(boxes)} boxes, and the text has {len(code)} characters."
            )
        self._field = None
        before = FieldState.read(self._context, self._context.waiter.last_seen, None)
        select_all, _ = editing_keys(self._context.screen)
        for box, character in zip(boxes, code, strict=False):
            self._send(Click(box.center), *[select_all] * clear, Type(character))

        def has_taken(frame: Frame) -> bool:
            for box, character in zip(boxes, code, strict=False):
                self._box = box
                now = FieldState.read(self._context, frame, box)
                node, was = now.in_place, FieldState(before.frame, before.tree, box)
                if node and "password" not in node.states:
                    if node.value.casefold() != character.casefold():
                        return False
                elif not changed_regions(
                    was.frame.picture.crop(box.grown(-4)), frame.picture.crop(box.grown(-4))
                ):
                    # A box that was cleared and given the same character looks as it did. A dot may be any.
                    shown = text_in(frame.picture, box)
                    if not (
                        clear and shown and (not shown.isalnum() or skeleton(shown) == skeleton(character))
                    ):
                        return False
                self.is_password = self.is_password or bool(node and "password" in node.states)
            return True

        if not self._context.waiter.until(has_taken, self._deadline) and not self._force:
            raise ExpectationUnmet(f"{self._subject} did not take the text.")
        self.passwords += [text] if self.is_password else []


def _has_content(text: str) -> bool:
    return any(map(str.isalnum, text)) and not _SLOTS.search(text)


def _fills(frame: Frame, field: Box) -> bool:
    spans = [span.box for span in read_spans(frame.picture.crop(field))]
    return bool(spans) and Box.around(spans).width > _FULL * field.width


def _shows_dots(frame: Frame, field: Box) -> bool:
    elements = full_scene(frame.picture, [frame.picture.size.box]).elements
    return any("password" in each.states and each.box.overlaps(field) for each in elements)


def _place_to_click(field: Lookup, *, is_hit_tested: bool) -> Point:
    """Where to click. A date starts at the clicked segment, and a spin box's middle may be a button."""
    left, top, _, _ = field.box.on_grid(field.frame.picture.size)
    for span in read_spans(field.frame.picture.crop(field.box)):
        is_number = (
            any(map(str.isdigit, span.text[:2]))
            and field.box.height < 4 * span.box.height
            and not is_hit_tested
        )
        if is_number or _SEGMENTED.match(span.text):
            return Point(left + span.box.x1 + span.box.height / 3, top + span.box.center.y)
    return field.match.point
