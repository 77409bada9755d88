"""A person's inputs, sent to the screen at once and written to the flow as soon as there is time."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

from screenlore.automation.context import Context
from screenlore.automation.flows.recorder import FlowRecorder, RecordedStep
from screenlore.automation.flows.targets import offset_for
from screenlore.automation.flows.writing import FlowWriter
from screenlore.automation.safety.effects import Effect, EffectReader
from screenlore.automation.safety.views import View
from screenlore.automation.secrets import sounds_secret
from screenlore.automation.steps.keyboard import editing_keys
from screenlore.automation.steps.passwords import shows_as_dots, shows_as_typed
from screenlore.core import actions
from screenlore.core.actions import Action
from screenlore.core.geometry import Point
from screenlore.serve.studio.checks import texts_that_came
from screenlore.serve.studio.flow_file import FlowFile
from screenlore.watching.caret import changed_regions

_FEWEST_TO_TELL = 4  # characters; fewer dots than this look like any other marks
_HOVERS_KEPT, _OFFERS_KEPT = 12, 6
_LONGEST_BUSY = 2.0  # seconds after which a screen that keeps moving is read as it is


@dataclass
class _Input:
    action: Action
    before: View
    hovers: Sequence[tuple[View, Point]] = ()
    after: View | None = None


class Recording:
    """`view` is the screen as it was last read. `offers` are the texts that came since the last input.

    New steps go in before the step `cursor`. Passwords are put in `variables`, and never in the flow.
    """

    def __init__(self, context: Context, file: FlowFile, variables: dict[str, str], cursor: int) -> None:
        self._context, self._file, self._variables = context, file, variables
        self._effects = EffectReader(context)
        self._unwritten: deque[_Input] = deque()
        self._hovers: deque[tuple[View, Point]] = deque(maxlen=_HOVERS_KEPT)
        self._read_at, self._events = 0.0, 0
        self.view = self._before_input = View.of(context, context.watcher.latest())
        self.offers: list[str] = []
        self.notice = ""
        self.start_at(cursor)

    def start_at(self, cursor: int) -> None:
        """What has been written is final: no later input rewrites it."""
        self.cursor, self._version = cursor, self._file.version
        self._recorder = FlowRecorder(self._context.secrets, self._context.screen, checks=False)
        self._written: list[str] = []
        self._last_action: Action | None = None
        self._typing_began: View | None = None
        self._passwords: dict[int, str] = {}  # by the place of their step in the recorder
        self._unread: set[int] = set()  # the places of short texts that were not seen as they were typed

    def send(self, action: Action, *, is_recorded: bool) -> None:
        last = self._unwritten[-1] if self._unwritten else None
        if isinstance(action, actions.Hover):
            self._hovers += [] if last else [(self.view, action.point)]
        elif not is_recorded:
            self.finish()
        elif last and (joined := _joined(last.action, action)):
            last.action = joined
        else:
            before = self._fresh_view()
            if last:
                last.after = before
            if isinstance(action, actions.Type) and self._is_in_old_text(before):
                self._context.input.send(editing_keys(self._context.screen)[1])
            self._unwritten.append(_Input(action, before, tuple(self._hovers)))
            self._before_input, self.offers = before, []
            self._hovers.clear()
        began = time.monotonic()
        (self._context.input.send if isinstance(action, actions.Hover) else self._context.input.act)(action)
        self._effects.note_inputs([(began, time.monotonic())])

    @property
    def is_behind(self) -> bool:
        return bool(self._unwritten)

    @property
    def has_read(self) -> bool:
        return self._read_at > 0

    def catch_up(self) -> bool:
        """Do a little of what waits to be done, and return whether there was anything."""
        watcher, since = self._context.watcher, self._context.input.last_input_at
        if self._unwritten and self._unwritten[0].after:
            self._note(self._unwritten.popleft())
            return True
        is_still = watcher.settle(since, 0).status != "busy" and watcher.history.seen_until > since + 0.2
        if not is_still and time.monotonic() < max(since, self._read_at) + _LONGEST_BUSY:
            return False
        events = len(watcher.events(self._context.input.last_action_at))
        view = self._fresh_view(anew=events != self._events)  # a flash leaves the screen as it was
        if view is self.view and not self._unwritten and self.has_read:
            return False
        _ = view.listing.elements  # read now, so that pointing and the next input are answered at once
        self.view, self._events, self._read_at = view, events, time.monotonic()
        if self._unwritten:
            self._note(replace(self._unwritten.popleft(), after=view))
        else:
            self._offer(self._effects.between(self._before_input, view))
        return True

    def finish(self) -> None:
        """Write all that has been done, so that something else may change the flow or the screen."""
        while self._unwritten:
            each = self._unwritten.popleft()
            if not each.after:
                self._context.waiter.still_frame(_LONGEST_BUSY)
            self._note(replace(each, after=each.after or self._fresh_view()))
        self._write(is_final=True)
        self.start_at(self.cursor)

    def forget_offers(self) -> None:
        """Steps have run, and what they brought is not for the last input to check."""
        self._before_input, self.offers = self._fresh_view(), []
        self._effects = EffectReader(self._context)
        self._hovers.clear()

    def add(self, step: RecordedStep) -> None:
        self.finish()
        self._recorder.steps.append(step)
        self.finish()

    def _fresh_view(self, *, anew: bool = False) -> View:
        frame = self._context.watcher.latest()
        is_stale = self.view.frame.time < self._context.input.last_action_at  # the focus shows in no pixel
        if is_stale or anew or changed_regions(self.view.picture, frame.picture):
            return View.of(self._context, self._context.screen.capture() if is_stale else frame)
        return self.view

    def _is_in_old_text(self, view: View) -> bool:
        """A `type` step adds to the end of a field, so the person's typing must go there too."""
        last = self._unwritten[-1].action if self._unwritten else self._last_action
        if not (isinstance(last, actions.Click) and last.point and last.count == 1):
            return False
        field = self._before_input.listing.at(last.point)
        return bool(field and field.kind == "field" and field.value)

    def _note(self, each: _Input) -> None:
        assert each.after
        effect, steps = self._effects.between(each.before, each.after), self._recorder.steps
        if isinstance(each.action, actions.Click) and each.action.point:
            self._note_revealing_hover(each, each.action.point, effect)
        was_typing = len(steps) if steps and steps[-1].name == "type" else None
        self._recorder.note(each.action, each.before, effect)
        self._last_action = each.action
        if steps and steps[-1].name == "type" and isinstance(each.action, actions.Type):
            self._typing_began = self._typing_began if was_typing == len(steps) else each.before
            self._note_password(each.after)
        self.notice = ""
        if steps and steps[-1].name == "#":
            self.notice = str(steps.pop().value)
        self._write(is_final=False)
        if not self._unwritten:
            self._offer(effect)

    def _note_revealing_hover(self, click: _Input, point: Point, effect: Effect) -> None:
        """If what was clicked showed only once the pointer had rested on something, that takes a step."""
        if not (clicked := click.before.listing.at(point)):
            return
        for view, at in reversed(click.hovers):
            there = view.listing.at(point)
            if not (there and (there.kind, there.title) == (clicked.kind, clicked.title)):
                if neighbour := offset_for(view, at):
                    self._recorder.note_step(RecordedStep("hover", neighbour["target"]), view, effect)
                return

    def _note_password(self, after: View) -> None:
        index, keys = len(self._recorder.steps) - 1, self._recorder.steps[-1].keys
        began = self._typing_began or after
        fields = (view.focused for view in (began, after))
        if index not in self._passwords and (
            any(field and "password" in field.states for field in fields)
            or sounds_secret(keys.get("into", ""))
            or shows_as_dots(keys["text"], began.picture, after.picture)
        ):
            self._make_password(index)
        text = keys["text"].strip()
        is_short = not began.focused and 0 < len(text) < _FEWEST_TO_TELL
        self._unread.discard(index)
        if is_short and not shows_as_typed(text, began.picture, after.picture):
            self._unread.add(index)

    def _make_password(self, index: int) -> None:
        if index not in self._passwords:
            names = (f"PASSWORD_{number}" if number > 1 else "PASSWORD" for number in count(1))
            self._passwords[index] = next(name for name in names if name not in self._variables)
            self._variables[self._passwords[index]] = ""

    def _write(self, *, is_final: bool) -> None:
        steps, writer = list(self._recorder.steps), FlowWriter(self._file.path)
        for index in self._unread:
            if is_final or index < len(steps) - 1:  # no more of it will be typed
                self._make_password(index)
        for index, variable in self._passwords.items():
            self._variables[variable] = steps[index].keys["text"]
            if is_final or index < len(steps) - 1:
                self._context.secrets.add(self._variables[variable])
        if not is_final and self._may_be_password(steps):
            steps.pop()
        lines = [
            FlowWriter(self._file.path, [name]).lines(
                RecordedStep("type", step.keys | {"text": f"${{{name}}}"})
            )
            if (name := self._passwords.get(index))
            else writer.lines(step)
            for index, step in enumerate(steps)
        ]
        if lines == self._written:
            return
        same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(lines, self._written, strict=False))))
        with self._file.lock:
            self._file.reload()
            # After an edit from elsewhere, the steps that were written are no longer ours to rewrite.
            rewritten = len(self._written) - same if self._file.version == self._version else 0
            stop = min(self.cursor, len(self._file.sources))
            writer.save_crops()
            self._file.splice(stop - rewritten, stop, lines[same:], amends=bool(rewritten))
            self.cursor, self._version = stop - rewritten + len(lines) - same, self._file.version
        self._written = lines

    def _may_be_password(self, steps: Sequence[RecordedStep]) -> bool:
        """With no tree, the first few characters do not show yet whether the field hides them."""
        if (
            not (steps and steps[-1].name == "type" and self._typing_began)
            or len(steps) - 1 in self._passwords
        ):
            return False
        return not self._typing_began.focused and len(steps[-1].keys["text"]) < _FEWEST_TO_TELL

    def _offer(self, effect: Effect) -> None:
        texts = [*effect.flashed, *self.offers, *texts_that_came(self._before_input, effect.view)]
        safe = (text for text in texts if self._context.secrets.scrub_seen(text) == text and "•" not in text)
        self.offers = list(dict.fromkeys(safe))[:_OFFERS_KEPT]


def _joined(first: Action, second: Action) -> Action | None:
    """Keys that follow each other are one text, and turns of the wheel one scroll."""
    if isinstance(first, actions.Type) and isinstance(second, actions.Type):
        return actions.Type(first.text + second.text)
    if isinstance(first, actions.Scroll) and isinstance(second, actions.Scroll):
        is_alike = (first.point, first.direction) == (second.point, second.direction)
        return replace(first, dx=first.dx + second.dx, dy=first.dy + second.dy) if is_alike else None
    return None
