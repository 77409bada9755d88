"""Text that shows, or flashed since the last action."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from screenlore.act.deadline import Deadline
from screenlore.act.regions import Region
from screenlore.act.stage import Stage, read_spans, what_shows
from screenlore.core.answers import Match, Span
from screenlore.core.errors import ExpectationUnmet, StepFailed, TargetAbsent
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, load_image
from screenlore.core.requests import Locate
from screenlore.query.parse import PART, readings
from screenlore.query.text import find_text, likeness, nearest_text
from screenlore.watching.caret import changed_regions
from screenlore.watching.event import Event

# Reading takes the cores that the browser needs to send every frame, so first let a reaction play out.
_GLANCE_SECONDS = 1.0
# A flash is published a moment after it ends, with no new frame to announce it.
_FLASH_POLL_SECONDS = 0.1
_LISTED = 3


@dataclass(frozen=True)
class Sighting:
    """`event` is the one in whose crop the text was read; None where it is on the screen."""

    span: Span
    event: Event | None = None

    @property
    def match(self) -> Match:
        return Match(self.span.box.center, self.span.box, self.span.text, self.span.score)


class Expectations:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._spent: list[tuple[float, Span]] = []

    def present(self, text: str, region: Region, deadline: Deadline) -> Match:
        while True:
            frame = self._stage.glance(min(_GLANCE_SECONDS, deadline.left))
            events = self._events()
            trouble = None
            try:
                area = region.on(frame)
            except StepFailed as error:  # the region may come yet, or it came and went with the text
                area, trouble = region.last, error
            if area or not trouble:
                for sighting in self._sightings(
                    text, frame, events, area, affirmed=not text.startswith(PART)
                ):
                    if not self._is_spent(sighting):
                        return self._spend(sighting, frame, area)
            if not self._await_news(len(events), deadline):
                raise trouble or self._unmet(text, region, frame, events, deadline)

    def absent(self, text: str, region: Region, deadline: Deadline) -> None:
        frame = self._settled_content(text, region.once_there(self._stage, deadline), deadline)
        area = region.on(frame)
        literal = self._sightings(text, frame, self._events(), area)
        for sighting in chain(literal, self._described(text, frame, area)):
            event = sighting.event
            # What was there before the action and is only seen on its way out has not flashed.
            if event and event.before and find_text(read_spans(event.before), text):
                continue
            self._show(sighting, frame, area, is_hit=False)
            how = "flashed" if event else "shows"
            raise ExpectationUnmet(f'Expected "{text}"{region} to be absent, but {sighting.match} {how}.')
        self._stage.evidence.show(frame, area, (), is_hit=True)
        if self._events(("gap",)):
            raise ExpectationUnmet(
                f'Cannot tell that "{text}" did not flash: frames were lost. Give the machine less to do.'
            )

    def gone(self, text: str, region: Region, deadline: Deadline) -> None:

        def lingering(frame: Frame) -> Sighting | None:
            try:
                area = region.on(frame)
            except TargetAbsent:
                if region.last:  # the region has gone, and the text with it
                    return None
                area = None  # one that never showed may be misspelt, so the whole screen must be clear
            sighting = next(
                chain(self._sightings(text, frame, (), area), self._described(text, frame, area)), None
            )
            self._stage.evidence.show(frame, area, [sighting.match] if sighting else [], is_hit=False)
            return sighting

        # It may only be blinking, or between two pages, so it must be gone from a ready screen too.
        while seen := (
            lingering(self._stage.glance(_GLANCE_SECONDS)) or lingering(self._stage.ready(deadline).frame)
        ):
            if deadline.passed or not self._stage.await_change(deadline.left):
                raise ExpectationUnmet(f"{seen.match} is still there after {deadline.timeout:g} s.")

    def _events(self, kinds: Container[str] = ("transient", "change")) -> list[Event]:
        since = self._stage.last_action_at
        return [event for event in self._stage.watcher.events(since) if event.kind in kinds]

    def _described(self, text: str, frame: Frame, area: Box | None) -> Iterator[Sighting]:
        """What `text` names if it is worded as a target. "the Delete button" would else always be absent."""
        if any(each.kind or each.relations or each.ordinal is not None for each in readings(text)):
            request = Locate(frame.picture, text, exact=True, tree=self._stage.tree_of(frame.picture))
            for match in self._stage.reader.answer(request).matches:
                if match.covered_by and not find_text(self._stage.text_on(frame), match.label):
                    continue  # it is only listed, and does not show
                if match.box and match.label and (not area or area.contains(match.point)):
                    yield Sighting(Span(match.label, match.box))

    def _sightings(
        self, text: str, frame: Frame, events: Sequence[Event], area: Box | None, *, affirmed: bool = False
    ) -> Iterator[Sighting]:
        """On the screen first, then in order of time."""
        on_screen = self._stage.text_on(frame)
        for event in (None, *events):
            spans = self._spans_in(event) if event else on_screen
            inside = [span for span in spans if not area or span.box.overlaps(area)]
            for span in find_text(inside, text.removeprefix(PART), affirmed=affirmed):
                # What still shows has been judged on the screen, with its whole line and the app's own text.
                is_judged = (
                    affirmed
                    and event
                    and _still_shows(span.box, event, frame)
                    and any(each.box.overlaps(span.box) for each in on_screen)
                )
                if not is_judged and (not area or area.contains(span.box.center)):
                    yield Sighting(span, event)

    def _spans_in(self, event: Event) -> list[Span]:
        if not (event.crop and event.crop_box):
            return []
        with self._stage.timing("looking"):
            return [span.shifted(event.crop_box.x1, event.crop_box.y1) for span in read_spans(event.crop)]

    def _is_spent(self, sighting: Sighting) -> bool:
        """A flash satisfies one expectation: else a toast could vouch for an action that showed none."""
        span, event = sighting.span, sighting.event
        return event is not None and any(
            event.start < until and spent.box.overlaps(span.box) and _share_words(spent.text, span.text)
            for until, spent in self._spent
        )

    def _spend(self, sighting: Sighting, frame: Frame, area: Box | None) -> Match:
        event = sighting.event
        just_after = math.nextafter(event.start if event else frame.time, math.inf)
        self._spent = [(until, span) for until, span in self._spent if until >= self._stage.last_action_at]
        self._spent.append((max(just_after, (event and event.end) or 0), sighting.span))
        self._show(sighting, frame, area, is_hit=True)
        return sighting.match

    def _show(self, sighting: Sighting, frame: Frame, area: Box | None, *, is_hit: bool) -> None:
        event = sighting.event
        self._stage.evidence.show(_with_flash(frame, event), area, [sighting.match], is_hit=is_hit)
        if event:
            milliseconds = round(1000 * ((event.end or event.start) - event.start))
            is_timed = event.kind == "transient" and milliseconds > 0
            self._stage.evidence.outcome = f"flashed for {milliseconds} ms" if is_timed else "flashed"

    def _await_news(self, events_seen: int, deadline: Deadline) -> bool:
        """Whether there is a new frame or flash to read, and time to read it."""
        if deadline.passed:
            return False
        while not self._stage.await_change(min(_FLASH_POLL_SECONDS, deadline.left)):
            if deadline.passed or len(self._events()) != events_seen or self._stage.awaits_tree:
                break
        return True

    def _settled_content(self, text: str, area: Box | None, deadline: Deadline) -> Frame:
        """Absence proves nothing on a screen that is blank or still loading."""
        while True:
            readiness = self._stage.settle(max(deadline.left, _GLANCE_SECONDS), region=area)
            self._stage.evidence.show(readiness.frame, None, (), is_hit=False)
            if readiness.status == "busy":
                state = "was still busy"
            elif _is_blank(readiness.frame.picture):
                state = "was still blank"
            else:
                return readiness.frame
            if deadline.passed or not self._stage.await_change(deadline.left):
                raise ExpectationUnmet(
                    f'Cannot tell that "{text}" is absent: the screen {state} after {deadline.timeout:g} s.'
                )

    def _unmet(
        self, text: str, region: Region, frame: Frame, events: Sequence[Event], deadline: Deadline
    ) -> ExpectationUnmet:
        on_screen = self._stage.text_on(frame)
        near = [Sighting(span) for span in nearest_text(on_screen, text, _LISTED)]
        for event in events:
            near += [
                Sighting(span, event)
                for span in nearest_text(self._spans_in(event), text, _LISTED)
                if not any(span.text == other.span.text for other in near)
            ]
        near = sorted(near, key=lambda sighting: -likeness(text, sighting.span.text))[:_LISTED]
        shown = [sighting.match for sighting in near if sighting.event in (None, near[0].event)]
        closest_flash = near[0].event if near else None
        self._stage.evidence.show(_with_flash(frame, closest_flash), region.last, shown, is_hit=False)
        listed = ", ".join(
            f'"{sighting.span.text}"{" (flashed)" if sighting.event else ""}' for sighting in near
        )
        if find_text(on_screen, text) and not region.last:
            listed += (
                f'. The words before it change what it says; to take it all the same, write "{PART}{text}"'
            )
        return ExpectationUnmet(
            f'Expected "{text}"{region}, which did not show in {deadline.timeout:g} s.\n'
            + (f"Seen instead: {listed}." if near else what_shows(frame))
        )


def _still_shows(box: Box, event: Event, frame: Frame) -> bool:
    assert event.crop
    assert event.crop_box
    then = event.crop.crop(box.shifted(-event.crop_box.x1, -event.crop_box.y1))
    return not changed_regions(then, frame.picture.crop(box))


def _share_words(first: str, second: str) -> bool:
    return first.casefold() in second.casefold() or second.casefold() in first.casefold()


def _is_blank(picture: Picture) -> bool:
    """Nothing to read, and next to nothing drawn: a bare scroll bar or border is not content."""
    sample = picture.pixels[::4, ::4].astype(int)
    edges = abs(sample[1:] - sample[:-1]).max(axis=2) > 16
    return not read_spans(picture) and (not edges.size or bool(edges.mean() < 0.01))


def _with_flash(frame: Frame, event: Event | None) -> Frame:
    """The frame with a flash put back where it showed."""
    if not (event and event.crop and event.crop_box):
        return frame
    image = frame.picture.to_pil()
    image.paste(event.crop.to_pil(), (int(event.crop_box.x1), int(event.crop_box.y1)))
    return Frame(event.start, load_image(image))
