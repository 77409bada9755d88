"""Expecting that a text shows or has flashed since the last action, or that it has done neither."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from screenlore.automation.assertions.dialogs import doubt_of_dialogs, passing_dialog
from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.regions import Region
from screenlore.automation.observer import read_spans, what_shows
from screenlore.core.answers import Match, Span
from screenlore.core.errors import ExpectationUnmet, InputError, StepFailed, TargetAbsent
from screenlore.core.frames import GAP_SECONDS, Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.requests import Locate
from screenlore.models.spec import built_in
from screenlore.query.parse import PART, is_about_a_dialog, readings
from screenlore.query.text import find_text, nearest_text, objection_to, similarity
from screenlore.screens.base import HasPage
from screenlore.vision.ocr.unread import unread_text
from screenlore.watching.caret import changed_regions
from screenlore.watching.flashes import gone_at
from screenlore.watching.search import Occurrence, SearchResult, TextSearch, unread_reason

DEFAULT_HOLD = 1.5

# OCR takes the cores that the browser needs to send every frame, so a reaction may play out first.
_BRIEF_SECONDS = 1.0
# A flash leaves the screen as it was, so waiting for a change does not find it.
_FLASH_POLL_SECONDS = 0.1
# What has been recorded is read for this long, even when a step's time is spent.
_READING_SECONDS = 10.0
_LISTED = 3
# How long a page is given to show a result, after a response arrives or a stall ends.
_REACTION_SECONDS = 0.5
_POLL_SECONDS = 0.1
_TURN_SECONDS = 1.5


class Expectations:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._spent: list[Occurrence] = []

    def present(self, text: str, region: Region, deadline: Deadline) -> Match:
        context, affirmed = self._context, not text.startswith(PART)
        search = self._search(text, context.input.last_action_at, affirmed=affirmed)
        frame, is_last_try = context.waiter.still_frame(min(_BRIEF_SECONDS, deadline.left)), False
        while True:
            region_error = None
            try:
                area = region.on(frame)
            except StepFailed as error:  # the region may yet appear, or may have flashed with the text
                area, region_error = region.last, error
            verdict = SearchResult("no")
            if area or not region_error:
                if shown := next(self._shown(text, frame, area, affirmed=affirmed), None):
                    return self._spend(shown, frame, area)
                verdict = self._await_flash(search, frame, area, deadline, is_last_try=is_last_try)
                if verdict.occurrence:
                    return self._spend(verdict.occurrence, frame, area)
            else:
                context.waiter.await_update(deadline)
            if is_last_try:
                raise region_error or self._unmet(text, region, frame, search, verdict, deadline)
            is_last_try = deadline.passed
            frame = (
                context.waiter.catch_up()
                if is_last_try
                else context.waiter.still_frame(min(_BRIEF_SECONDS, deadline.left))
            )

    def absent(self, text: str, region: Region, deadline: Deadline, hold: float) -> None:
        context = self._context
        # A frame is timed from the start of its capture, so an input's effect can seem to precede the input.
        since = context.input.last_action_at - GAP_SECONDS / 2
        search = self._search(text, since)
        area = region.once_there(context, deadline)
        holding = Hold(context, hold, area, deadline)
        while True:
            unfinished = holding.wait()
            is_over = not unfinished or deadline.passed
            with context.evidence.timing("looking"):
                if not is_over and search.verdict(area=area, timeout=_BRIEF_SECONDS).answer != "yes":
                    continue
            frame = context.waiter.catch_up()
            area = area if unfinished else region.on(frame)
            flash_reason = self._refute(text, region, frame, search, max(deadline.left, _READING_SECONDS))
            if is_over:
                break
        if unfinished:
            raise ExpectationUnmet(
                f'Cannot tell that "{text}" is absent: {unfinished} after {deadline.timeout:g} s.'
            )
        if reason := self._unread(text, frame, area):
            raise ExpectationUnmet(f'Cannot tell that "{text}" is absent: {reason}')
        if reason := flash_reason or self._undrawn(text, since, search):
            raise ExpectationUnmet(f'Cannot tell that "{text}" did not flash: {reason}')
        context.evidence.show(frame, area, (), is_hit=True)

    def shows(self, text: str, region: Region, deadline: Deadline, hold: float) -> bool:
        """Whether it is on the screen, or comes within `hold` of the last action. A flash does not count."""
        context, affirmed = self._context, not text.startswith(PART)
        while True:
            frame = context.waiter.ready_to_read(deadline).frame
            try:
                area = region.on(frame)
            except TargetAbsent:
                found, reason = None, ""
            else:
                named = context.observer.locate(Locate(frame.picture, text, exact=True), area).matches
                is_any_dialog = any(each.kind == "dialog" and not each.label for each in readings(text))
                shown = () if named or is_any_dialog else self._shown(text, frame, area, affirmed=affirmed)
                found = next(chain((each for each in named if not each.covered_by), map(_match, shown)), None)
                reason = "" if found else self._unread(text, frame, area)
            context.evidence.show(frame, region.last, [found] if found else [], is_hit=True)
            left = context.input.last_action_ended_at + hold - time.monotonic()
            if found or not (left > 0 and context.waiter.await_change(left)):
                break
        if reason:
            raise ExpectationUnmet(f'Cannot tell whether "{text}" shows: {reason}')
        return found is not None

    def gone(self, text: str, region: Region, deadline: Deadline) -> None:
        def lingering(frame: Frame) -> str | None:
            try:
                area = region.on(frame)
            except TargetAbsent:
                if region.last:  # the region has gone, and the text with it
                    return None
                area = None  # a region that never showed may be misspelt, so check the whole screen
            occurrence = next(chain(self._shown(text, frame, area), self._described(text, frame, area)), None)
            self._context.evidence.show(frame, area, [_match(occurrence)] if occurrence else [], is_hit=False)
            if occurrence:
                return f"{_match(occurrence)} is still there after {deadline.timeout:g} s."
            reason = self._unread(text, frame, area)
            return reason and f'Cannot tell that "{text}" has gone: {reason}'

        # The text may be blinking, or the page changing, so it must be gone from a ready screen too.
        while failure := (
            lingering(self._context.waiter.still_frame(_BRIEF_SECONDS))
            or lingering(self._context.waiter.ready(deadline).frame)
        ):
            if deadline.passed or not self._context.waiter.await_change(deadline.left):
                raise ExpectationUnmet(failure)

    def _search(self, text: str, since: float, *, affirmed: bool = False) -> TextSearch:
        history = self._context.watcher.history
        return TextSearch(history, text.removeprefix(PART), since, affirmed=affirmed, read=read_spans)

    def _refute(self, text: str, region: Region, frame: Frame, search: TextSearch, timeout: float) -> str:
        """Raise if `text` shows or has flashed. Else return why a flash may have been missed, or ""."""
        area = region.last
        self._context.evidence.show(frame, area, (), is_hit=False)
        verdict = partial(search.verdict, frame.time, area, counts=partial(self._is_flash, frame))
        on_screen = chain(self._shown(text, frame, area), self._described(text, frame, area))
        # A flash that was found already spares reading the whole screen.
        if not (occurrence := verdict(timeout=0).occurrence or next(on_screen, None)):
            with self._context.evidence.timing("looking"):
                last = verdict(timeout=timeout)
                if not last.occurrence and is_about_a_dialog(text):
                    history, wanted_in = self._context.watcher.history, partial(_in_pixels, text, area)
                    seen = passing_dialog(history, search.since, frame, area, wanted_in, Deadline(timeout))
                    last = last if seen.answer == "no" else seen
            if not (occurrence := last.occurrence):
                return last.reason
        how = "flashed" if self._show(occurrence, frame, area, is_hit=False) else "shows"
        raise ExpectationUnmet(f'Expected "{text}"{region} to be absent, but {_match(occurrence)} {how}.')

    def _shown(
        self, text: str, frame: Frame, area: Box | None, *, affirmed: bool = False
    ) -> Iterator[Occurrence]:
        inside = [
            span for span in self._context.observer.text_on(frame) if not area or span.box.overlaps(area)
        ]
        for span in find_text(inside, text.removeprefix(PART), affirmed=affirmed):
            if not area or area.contains(span.box.center):
                yield Occurrence.among(inside, span, frame.time)

    def _described(self, text: str, frame: Frame, area: Box | None) -> Iterator[Occurrence]:
        """The matches of `text` read as a query. Otherwise "the Delete button" would always be absent."""
        if any(each.kind or each.relations or each.ordinal is not None for each in readings(text)):
            request = Locate(
                frame.picture, text, exact=True, tree=self._context.observer.tree_of(frame.picture)
            )
            matches = self._context.observer.reader.answer(request).matches
            on_screen = partial(self._context.observer.text_on, frame)
            # A covered element may be in the tree, and yet be hidden.
            shown = (each for each in matches if not each.covered_by or find_text(on_screen(), each.label))
            yield from _occurrences(shown, frame, area)

    def _unread(self, text: str, frame: Frame, area: Box | None) -> str:
        """Why `text` may be on the screen unread, or "". Text that the tree gives needs no OCR."""
        stated = [span.box for span in self._context.observer.text_on(frame) if span.score is None]
        with self._context.evidence.timing("looking"):
            for box in unread_text(frame.picture, text.removeprefix(PART)):
                if (not area or box.overlaps(area)) and not any(each.contains(box.center) for each in stated):
                    return unread_reason(box, text)
            if is_about_a_dialog(text):
                return doubt_of_dialogs(self._context.observer.scene(frame), area)
        return ""

    def _undrawn(self, text: str, since: float, search: TextSearch) -> str:
        page = self._context.screen
        for undrawn in page.undrawn_texts(since) if isinstance(page, HasPage) else ():
            if find_text([Span(undrawn, Box(0, 0, 1, 1))], text.removeprefix(PART)) and not search.at_start:
                return "the page held it while the browser was too busy to draw. Give the machine less to do."
        return ""

    def _await_flash(
        self, search: TextSearch, frame: Frame, area: Box | None, deadline: Deadline, *, is_last_try: bool
    ) -> SearchResult:
        """Search the history up to `frame`, and keep searching while the screen stays the same."""
        context, until = self._context, frame.time

        def counts(occurrence: Occurrence) -> bool:
            return self._is_flash(frame, occurrence) and not self._is_spent(search, occurrence)

        while True:
            with context.evidence.timing("looking"):
                timeout = _READING_SECONDS if is_last_try else _BRIEF_SECONDS
                verdict = search.verdict(until, area, timeout=timeout, counts=counts)
            if verdict.occurrence or deadline.passed or context.observer.awaits_tree:
                return verdict
            until = context.watcher.history.latest.time
            if context.waiter.await_change(min(_FLASH_POLL_SECONDS, deadline.left)):
                return verdict

    def _is_flash(self, frame: Frame, occurrence: Occurrence) -> bool:
        """Whether the occurrence has gone. Text that still shows is judged on the current screen."""
        box = occurrence.span.box
        return not (
            self._still_shows(occurrence, frame)
            and any(span.box.overlaps(box) for span in self._context.observer.text_on(frame))
        )

    def _still_shows(self, occurrence: Occurrence, frame: Frame) -> bool:
        box = occurrence.span.box
        then = self._context.watcher.history.picture(occurrence.time, box)
        return occurrence.time == frame.time or not changed_regions(then, frame.picture.crop(box))

    def _is_spent(self, search: TextSearch, occurrence: Occurrence) -> bool:
        """A flash satisfies only one expectation, or one toast could vouch for two actions."""
        return any(
            _share_words(spent.span.text, occurrence.span.text) and search.is_same_showing(spent, occurrence)
            for spent in self._spent
        )

    def _spend(self, occurrence: Occurrence, frame: Frame, area: Box | None) -> Match:
        self._spent = [
            *(each for each in self._spent if each.time >= self._context.input.last_action_at),
            occurrence,
        ]
        self._show(occurrence, frame, area, is_hit=True)
        return _match(occurrence)

    def _show(self, occurrence: Occurrence, frame: Frame, area: Box | None, *, is_hit: bool) -> bool:
        """Add the occurrence to the step's evidence, and return whether it was a flash."""
        history, evidence = self._context.watcher.history, self._context.evidence
        has_gone = not self._still_shows(occurrence, frame)
        evidence.show(
            self._frame_of(occurrence) if has_gone else frame, area, [_match(occurrence)], is_hit=is_hit
        )
        if has_gone:
            end = (
                gone_at(history, occurrence.time, occurrence.span.box, history.seen_until) or occurrence.time
            )
            milliseconds = round(1000 * (end - occurrence.time))
            evidence.outcome = f"flashed for {milliseconds} ms" if milliseconds else "flashed"
        return has_gone

    def _frame_of(self, occurrence: Occurrence) -> Frame:
        return Frame(occurrence.time, self._context.watcher.history.picture(occurrence.time))

    def _unmet(
        self,
        text: str,
        region: Region,
        frame: Frame,
        search: TextSearch,
        verdict: SearchResult,
        deadline: Deadline,
    ) -> ExpectationUnmet:
        on_screen = self._context.observer.text_on(frame)
        near = [Occurrence(span, frame.time) for span in nearest_text(on_screen, text, _LISTED)]
        texts = {each.span.text for each in near}
        flashed = [
            each for each in search.near_misses if each.span.text not in texts and self._is_flash(frame, each)
        ]
        near = sorted(near + flashed, key=lambda each: -similarity(text, each.span.text))[:_LISTED]
        shown = [_match(each) for each in near if each not in flashed or each.time == near[0].time]
        closest = self._frame_of(near[0]) if near and near[0] in flashed else frame
        self._context.evidence.show(closest, region.last, shown, is_hit=False)
        listed = ", ".join(f'"{each.span.text}"{" (flashed)" * (each in flashed)}' for each in near)
        if (objection := objection_to(on_screen, text)) and not region.last:
            listed += f'. {objection}; to take it all the same, write "{PART}{text}"'
        reason = self._unread(text, frame, region.last) or verdict.reason
        return ExpectationUnmet(
            f'Expected "{text}"{region}, which did not show in {deadline.timeout:g} s.\n'
            + (f"Seen instead: {listed}." if near else what_shows(frame))
            + (f"\nIt may have been missed: {reason}" if reason else "")
        )


def _in_pixels(text: str, area: Box | None, frame: Frame) -> Occurrence | None:
    """No tree is kept of a past frame."""
    matches = built_in("builtin").answer(Locate(frame.picture, text, exact=True)).matches
    return next(_occurrences(matches, frame, area), None)


def _occurrences(matches: Iterable[Match], frame: Frame, area: Box | None) -> Iterator[Occurrence]:
    for match in matches:
        label = match.label or ("a dialog" if match.kind == "dialog" else "")
        if match.box and label and (not area or area.contains(match.point)):
            yield Occurrence(Span(label, match.box), frame.time)


def _match(occurrence: Occurrence) -> Match:
    span = occurrence.span
    return Match(span.box.center, span.box, span.text, span.score)


def _share_words(first: str, second: str) -> bool:
    return first.casefold() in second.casefold() or second.casefold() in first.casefold()


class Hold:
    """Waits until `seconds` after the last action, and then for as long as the screen is busy.

    What is left of those seconds is added to `deadline`.
    """

    def __init__(self, context: Context, seconds: float, area: Box | None, deadline: Deadline) -> None:
        if not (math.isfinite(seconds) and seconds >= 0):
            raise InputError(f"A hold is a number of seconds from 0, not {seconds}.")
        self._context = context
        self._area = area
        self._deadline = deadline
        self._reaction = min(seconds, _REACTION_SECONDS)
        self._until = context.input.last_action_ended_at + seconds
        deadline.extend(max(self._until - time.monotonic(), 0))

    def wait(self) -> str | None:
        """Wait briefly. Returns None once the hold is over, or else a clause that says why it is not."""
        turn = Deadline(_TURN_SECONDS)
        while (reason := self._reason(turn)) and not (turn.passed or self._deadline.passed):
            with self._context.evidence.timing("waiting"):
                time.sleep(_POLL_SECONDS)
        return reason

    def _reason(self, turn: Deadline) -> str | None:
        context, deadline = self._context, self._deadline
        if (left := self._until - time.monotonic()) > 0:
            with context.evidence.timing("waiting"):
                time.sleep(min(left, turn.left))
            if time.monotonic() < self._until:
                return "the page was still at work"
        if reason := self._page_work():
            return reason
        # A spinner that began before the last action was not caused by it, and may never stop.
        older = None if deadline.busy_wait_left else context.input.last_action_at
        readiness = context.waiter.settle(_TURN_SECONDS, region=self._area, ignore_busy_before=older)
        if readiness.status == "busy":
            return "the screen was still busy"
        return "the screen was still blank" if _is_blank(readiness.frame.picture) else self._page_work()

    def _page_work(self) -> str | None:
        if not isinstance(page := self._context.screen, HasPage):
            return None
        asked_at = time.monotonic()
        with self._context.evidence.timing("waiting"):
            if not page.responds(max(self._deadline.left, _TURN_SECONDS)):
                return "the page did not respond"
        requests = page.requests(self._context.input.last_action_at)
        if waiting := next((request for request in requests if request.ended is None), None):
            return f"the request {waiting.name} was still open"
        ends = [request.ended for request in requests if request.ended]
        if time.monotonic() - asked_at > 2 * _REACTION_SECONDS:
            ends.append(time.monotonic())
        self._until = max([self._until, *(end + self._reaction for end in ends)])
        return "the page was still at work" if time.monotonic() < self._until else None


def _is_blank(picture: Picture) -> bool:
    """Whether there is no text and almost no edge. A bare scroll bar or border is not content."""
    sample = picture.pixels[::4, ::4].astype(int)
    edges = abs(sample[1:] - sample[:-1]).max(axis=2) > 16
    return (not edges.size or bool(edges.mean() < 0.01)) and not read_spans(picture)
