"""The checks before every action: the target is visible, unique, uncovered, enabled and still."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count
from typing import Literal, TypeAlias

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.scrolling import Scroller
from screenlore.automation.locator.target import LISTED, Locator, Lookup
from screenlore.automation.locator.tooltip_check import TooltipCheck
from screenlore.automation.observer import is_rule_based, what_shows
from screenlore.automation.waiting import is_stale
from screenlore.core.actions import Hover
from screenlore.core.answers import Match
from screenlore.core.errors import StepFailed, TargetAbsent, TargetAmbiguous, TargetNotActionable
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.core.roles import CONTROL_ROLES, DIALOG_ROLES
from screenlore.core.tree import Tree
from screenlore.query.elements import FIELDS
from screenlore.query.parse import PART, labels_in, rarest_labels, readings
from screenlore.query.phrases import phrase, same_words, tidy
from screenlore.query.text import similarity
from screenlore.screens.base import blocker_at, hides_modality
from screenlore.vision.ocr.tesseract import require_recogniser
from screenlore.vision.widgets.layers import layers_of
from screenlore.watching.caret import changed_regions

# Every target must be visible, unique and still. Which of these must hold too depends on the action.
Check: TypeAlias = Literal["uncovered", "unblocked", "enabled", "editable"]
TO_SEE: frozenset[Check] = frozenset({"uncovered"})
TO_POINT: frozenset[Check] = TO_SEE | {"unblocked"}
TO_PRESS: frozenset[Check] = TO_POINT | {"enabled"}
TO_TYPE: frozenset[Check] = TO_PRESS | {"editable"}

# How long a target is given to appear where we are before we scroll away to look for it.
_FIRST_PAUSE_SECONDS = 1.0
# A lookup this quick leaves the screen no more time to change than the click itself does.
_QUICK_LOOKUP_SECONDS = 0.3
_GLANCE_SECONDS = 0.5
_TRIES_AFTER_DEADLINE = 2
_MAYBE_COVERED = "under what may be a translucent layer"


def wait_for(
    context: Context, locator: Locator, deadline: Deadline, checks: Collection[Check] = TO_PRESS
) -> Lookup:
    """Return a lookup in which every check has just held. The action must follow at once.

    On failure, whatever was scrolled in the search is scrolled back.
    """
    scroller = Scroller(context, locator.region, deadline)
    try:
        return _Wait(context, locator, deadline, checks, scroller).run()
    except StepFailed:
        scroller.put_back()
        raise


def unmoved(context: Context, lookup: Lookup) -> bool:
    """Whether nothing but a known spinner has changed on the whole screen since `lookup`."""
    return _changes_since(context, lookup, context.screen.capture()) == []


class _Wait:
    def __init__(
        self,
        context: Context,
        locator: Locator,
        deadline: Deadline,
        checks: Collection[Check],
        scroller: Scroller,
    ) -> None:
        self._context, self._locator, self._deadline = context, locator, deadline
        self._checks, self._scroller = checks, scroller
        self._patience = deadline if locator.waits else Deadline(min(_GLANCE_SECONDS, deadline.left))
        self._may_scroll = locator.scroll and deadline.timeout > 0
        self._has_ordinal = any(each.ordinal is not None for each in readings(locator.query))
        self._is_counting = self._has_hovered = False
        self._reacting: Box | None = None  # a control in doubt that has shown itself to take the pointer
        self._uncoverings: Iterator[bool] | None = None
        self._retries = self._new_views()
        self._closest: Lookup | None = None
        self._tooltips = TooltipCheck(context, locator)
        self._has_waited = False

    def run(self) -> Lookup:
        previous: Lookup | None = None
        late_tries = 0
        while True:
            frame = self._context.waiter.ready_to_read(self._deadline, confirm=False).frame
            lookup = self._resolve(frame)
            if self._tooltips.dismisses_tooltip(lookup):
                continue
            if lookup.answer.ambiguous or isinstance(lookup.error, TargetAmbiguous):
                self._await_one(lookup)
            elif not lookup.answer:
                self._await_any(lookup)
            elif failed := self._failed_check(lookup):
                self._await_check(lookup, *failed)
            elif self._is_still(lookup, previous):
                return lookup
            else:
                previous, late_tries = lookup, late_tries + self._deadline.passed
                if late_tries > _TRIES_AFTER_DEADLINE:
                    raise TargetNotActionable(f"{self._locator} would not keep still for {self._waited}.")

    def _resolve(self, frame: Frame) -> Lookup:
        return self._tooltips.locator_for(frame.picture).resolve(self._context, frame)

    @property
    def _waited(self) -> str:
        return f"{self._patience.timeout:g} s"

    def _failed_check(self, lookup: Lookup) -> tuple[Check, str] | None:
        match, screen = lookup.match, self._context.screen
        if self._checks and not match.kind and (tree := self._context.observer.tree_of(lookup.frame.picture)):
            match = _as_the_tree_has_it(match, tree)
        cover = match.covered_by or blocker_at(screen, match.point)
        has_reacted = bool(self._reacting and self._reacting.contains(match.point))
        # A field to type in shows later, by taking the focus, that nothing is in the way.
        is_proved = has_reacted or ("editable" in self._checks and match.kind in FIELDS)
        may_be_covered = match.covered_by is None and not is_proved
        may_be_blocked = "unblocked" in self._checks and not (cover or is_proved)
        # A pale target is trusted if it is a field (its focus is checked later), or if the tree is reliable.
        is_stated = match.source == "tree" and (match.kind == "text" or screen.platform == "browser")
        is_doubtful = (
            "disabled" in match.unknown and not is_stated and match.kind not in FIELDS and not has_reacted
        )
        failures: dict[Check, str | Literal[False]] = {
            "uncovered": f"covered by {cover}" if cover else may_be_covered and _MAYBE_COVERED,
            "unblocked": may_be_blocked and self._possible_blocker(match.point, lookup.frame),
            "enabled": ("disabled" in match.states and "disabled") or (is_doubtful and "greyed"),
            "editable": "readonly" in match.states and "read-only",
        }
        return next(((check, how) for check, how in failures.items() if how and check in self._checks), None)

    def _possible_blocker(self, point: Point, frame: Frame) -> str:
        """A dialog that may be modal, which only the pointer can rule out."""
        screen = self._context.screen
        if dialog := blocker_at(screen, point, even_unsure=True):
            return f"covered by {dialog}"
        if not hides_modality(screen):
            return ""
        layers = layers_of(frame.picture)
        dialogs = layers.sure_dialogs or [each.box for each in layers.dialogs]
        is_outside = dialogs and not any(box.contains(point) for box in dialogs)
        return "behind a dialog that may be modal" if is_outside else ""

    def _await_check(self, lookup: Lookup, check: Check, how: str) -> None:
        is_unsure = (
            "disabled" in lookup.match.unknown
            if check == "enabled"
            else check == "unblocked" or how == _MAYBE_COVERED
        )
        if is_unsure and self._reacts_to_pointer(lookup):
            self._reacting = lookup.box
            return
        # The screen may have changed while the pointer was tried, and a wait would not notice that.
        has_changed = changed_regions(lookup.frame.picture, self._context.waiter.last_seen.picture)
        if has_changed and not self._patience.passed:
            return
        if check == "uncovered" and lookup.match.covered_by not in (None, "", "a backdrop"):
            self._uncoverings = self._uncoverings or self._ways_to_uncover(lookup)
            if not self._deadline.passed and next(self._uncoverings, False):
                return
        if not self._context.waiter.await_update(self._patience):
            self._context.evidence.show(lookup.frame, self._locator.region.last, [lookup.match], is_hit=False)
            remedy = "Close what is in the way first." if check in TO_POINT else "Do what enables it first."
            raise TargetNotActionable(
                f"{self._locator} was still {how} after {self._waited}.\n"
                f"{remedy} If it only looks so, use force."
            )

    def _reacts_to_pointer(self, lookup: Lookup) -> bool:
        """Whether hovering changes the target's pixels. A disabled or blocked control does not react."""
        if self._context.screen.platform == "mobile" or self._has_hovered:
            return False
        self._has_hovered, crops = True, []
        for point in (resting_place(lookup), lookup.match.point):
            self._context.input.send(Hover(point))
            crops.append(
                self._context.waiter.ready(self._deadline).frame.picture.crop(lookup.box.grown(3)).pixels
            )
        return crops[0].shape == crops[1].shape and bool((crops[0] != crops[1]).any())

    def _ways_to_uncover(self, lookup: Lookup) -> Iterator[bool]:
        """Try to uncover the target: move the pointer to close a tooltip, then scroll it clear of a bar."""
        if self._context.screen.platform != "mobile" and not self._locator.region.floats:
            self._context.input.send(Hover(resting_place(lookup)))
            yield True
        if self._may_scroll and not self._has_ordinal and self._scroller.to_middle(lookup.box):
            yield True

    def _await_one(self, lookup: Lookup) -> None:
        """Waiting seldom breaks a tie on a settled screen, so there is only one short pause."""
        pause = min(self._patience.left, _FIRST_PAUSE_SECONDS)
        if not self._patience.passed and (
            self._context.waiter.await_change(pause) or self._context.observer.awaits_tree
        ):
            return
        if self._deadline.timeout and not lookup.error and self._tooltips.at_ties(lookup):
            return
        matches, query = lookup.answer.matches, self._locator.query
        listed = ", ".join(map(str, matches[:LISTED])) + (", …" if len(matches) > LISTED else "")
        raise lookup.error or TargetAmbiguous(
            f"{len(matches)} things fit {self._locator}: {listed}.\n"
            f'Say which, as in "first {query}" or "{query} right of …", or use within.'
        )

    def _await_any(self, miss: Lookup) -> None:
        self._closest = closest = max(miss, self._closest or miss, key=self._closeness)
        # After a scroll, "tenth Pay" would be counted from another row.
        counted = {
            each.label.casefold() for each in readings(self._locator.query) if each.ordinal is not None
        }
        if self._may_scroll and any(match.label.casefold() in counted for match in miss.answer.nearest):
            self._may_scroll, self._is_counting = False, True
            self._retries = self._new_views()
        if self._reads_tooltips(miss, by_meaning=self._has_waited) or next(self._retries, False):
            return
        if self._reads_tooltips(miss, by_meaning=True):
            return
        nearest = closest.answer.nearest[:LISTED]
        hint = f"Nearest: {', '.join(map(str, nearest))}." if nearest else what_shows(closest.frame)
        if read := ", ".join(f'"{icon.name}"' for icon in self._tooltips.icons):
            hint += f" The likeliest icons have the tooltips {read}."
        if self._is_counting:
            hint += " An ordinal counts only what is in view."
        elif part := self._part_of(nearest):
            hint += f' A step takes a whole label. For a part of one, write "{PART}{part}".'
        if self._scroller.was_cut_short:
            hint += " The time ran out while scrolling to look. If it lies further on, raise the timeout."
        self._context.evidence.show(closest.frame, self._locator.region.last, nearest, is_hit=False)
        if is_rule_based(self._context.observer.finder) and not self._context.observer.tree_of(
            miss.frame.picture
        ):
            require_recogniser(self._locator.query)
        waited = f" in {self._waited}" if self._locator.waits else ""
        raise miss.error or TargetAbsent(f"Could not find {self._locator}{waited}.\n{hint}")

    def _reads_tooltips(self, miss: Lookup, *, by_meaning: bool) -> bool:
        return self._deadline.timeout > 0 and self._tooltips.at_guesses(miss, by_meaning=by_meaning)

    def _closeness(self, miss: Lookup) -> float:
        labels = labels_in(self._locator.query)
        return sum(max(similarity(label, match.label) for label in labels) for match in miss.answer.nearest)

    def _part_of(self, nearest: Collection[Match]) -> str | None:
        texts = [tidy(match.label) for match in nearest]
        parts = (
            label
            for label in sorted(labels_in(self._locator.query), key=len, reverse=True)
            if not any(same_words(label, text) for text in texts)
            if any(next(phrase(label).places(text), None) for text in texts)
        )
        return next(parts, None)

    def _new_views(self) -> Iterator[bool]:
        """Yields each time that the screen shows something new, by itself or because we scrolled."""
        deadline, has_changed = self._deadline, True
        for number in count():
            pause = Deadline(min(_FIRST_PAUSE_SECONDS * 2**number, deadline.timeout / 2, self._patience.left))
            while self._context.waiter.await_change(pause.left) or (
                self._context.observer.awaits_tree and not self._patience.passed
            ):
                has_changed = True
                yield True
                if pause.passed:
                    break
            # The target may have appeared out of view with no visible change, so the sweep is repeated.
            if self._may_scroll and (has_changed or number % 2):
                has_changed = False
                yield from self._scroller.sweep(rarest_labels(self._locator.query))
            if self._patience.passed:
                return
            if number == 1:  # moving the pointer sooner could close a menu that is still on its way
                self._has_waited = True
                yield True

    def _is_still(self, lookup: Lookup, previous: Lookup | None) -> bool:
        with self._context.evidence.timing("looking"):
            fresh = (
                self._context.screen.capture()
                if self._locator.example
                else self._context.waiter.fresh_frame(lookup.frame)
            )
            changes = _changes_since(self._context, lookup, fresh)
        if not changes:
            return True
        if not (previous and lookup.agrees_with(previous)):
            return False
        # The screen keeps changing, but the target was found twice in the same place.
        if lookup.seconds >= _QUICK_LOOKUP_SECONDS:
            return not is_stale(
                lookup.box, lookup.frame.picture, fresh.picture, _harmless(self._context, lookup)
            )
        again = self._resolve(fresh)
        return lookup.agrees_with(again) and not self._failed_check(again)


def resting_place(lookup: Lookup) -> Point:
    """Where the pointer is out of the way."""
    return Point(lookup.frame.picture.size.width / 2, 1)


def _changes_since(context: Context, lookup: Lookup, fresh: Frame) -> list[Box]:
    return changed_regions(lookup.frame.picture, fresh.picture, ignoring=_harmless(context, lookup))


def _harmless(context: Context, lookup: Lookup) -> list[Box]:
    return [box for box in context.waiter.background if not box.overlaps(lookup.box)]


def _as_the_tree_has_it(match: Match, tree: Tree) -> Match:
    """Add the tree's states and cover to a match that has none, as from a crop or a pointing model."""
    here = [node for node in tree.walk() if node.box.contains(match.point)]
    if controls := [node for node in here if node.role in CONTROL_ROLES]:
        return replace(match, states=min(controls, key=lambda node: node.box.area).states)
    is_in_front = any(node.role in DIALOG_ROLES or not node.children for node in here)
    covers = (cover for node, cover in tree.covered if node.box.contains(match.point) and not is_in_front)
    return replace(match, covered_by=next(covers, ""))
