"""A screen, its watcher and a model, and what steps share: when we last acted, and what we saw."""

from __future__ import annotations

import math
import textwrap
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from screenlore.act.deadline import Deadline
from screenlore.act.evidence import Evidence
from screenlore.act.notices import notices
from screenlore.act.secrets import Secrets
from screenlore.act.trees import TreeReader
from screenlore.core.actions import Action
from screenlore.core.answers import LocateAnswer, Span
from screenlore.core.errors import InputError, ScreenError
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.core.icons import Icons
from screenlore.core.images import Picture
from screenlore.core.requests import AnswerT, Ask, Locate, NextAction, Read, Request
from screenlore.core.tree import Tree
from screenlore.models.base import Model, wants_tree
from screenlore.models.members import leaves
from screenlore.models.spelling import BUILT_IN, built_in
from screenlore.query.elements import Scene
from screenlore.screens.base import Screen, is_loading, request_frame
from screenlore.watching.caret import changed_regions
from screenlore.watching.clock import tickers
from screenlore.watching.event import Event
from screenlore.watching.readiness import Readiness
from screenlore.watching.watcher import Watcher

# Time enough for the watcher to see that nothing more is coming, even when a step's patience is spent.
_SHORTEST_SETTLE = 1.0
# How often to look again while only a spinner that we have given up on is moving.
_RELOOK_SECONDS = 1.0
# How long an input is given to show an effect, even when a step's time is spent.
_RESPONSE_SECONDS = 1.5
_CATCH_UP_SECONDS = 30.0
_BLINK_SECONDS = 0.35
_SPINNER_MARGIN = 4
_TEXTS_LISTED = 5
_MOST_IDLE_SPANS = 16
_TICKER_MEMORY = 60.0  # seconds


def read_spans(picture: Picture) -> Sequence[Span]:
    """Text is always read on this machine: a language model's reading cannot be trusted with digits."""
    return picture.derived("spans", lambda: built_in("builtin").answer(Read(picture)).spans)


def what_shows(frame: Frame) -> str:
    """For a failure that has no near miss to list."""
    texts = [f'"{textwrap.shorten(span.text, 60, placeholder=" …")}"' for span in read_spans(frame.picture)]
    listed = ", ".join(texts[:_TEXTS_LISTED]) + (", …" if len(texts) > _TEXTS_LISTED else ".")
    return f"Nothing like it showed. The screen has {listed if texts else 'no text.'}"


def is_rule_based(model: Model) -> bool:
    """Such a model has no prompt or recording to leak a secret into, and answers no open question."""
    return model.name in BUILT_IN and type(model) is type(built_in(model.name))


class Stage:
    """`finder` locates the targets of steps in place of `model`, which still answers and acts.

    `icons` are the app's own, which the built-in models find by name.
    """

    def __init__(
        self, screen: Screen, model: Model, secrets: Secrets, finder: Model | None = None, icons: Icons = ()
    ) -> None:
        self.screen = screen
        self.model = model
        self.finder = finder or model
        self.secrets = secrets
        self.icons = icons
        self.pointer: Point | None = None
        self.vet: Callable[[Action], None] = lambda action: None  # may raise, to keep an input from going out
        self.watcher = Watcher(screen)
        self._trees = TreeReader(screen)
        # Steps read text and states themselves, with the finder if it is built in.
        self.reader = built_in(self.finder.name if is_rule_based(self.finder) else "auto")
        self.evidence = Evidence()
        self._acted_at = 0.0  # the last action that a step asked for; scrolling to look is not one
        self._others_acted_at = 0.0
        # The spans from when the screen had settled until the next input, in which it acted by itself.
        self._idle: deque[tuple[float, float]] = deque(maxlen=_MOST_IDLE_SPANS)
        self.last_seen = self.watcher.latest()
        self.watcher.history.keep_since = self._acted_at
        self._input_at = self._own_input_at = time.monotonic()
        self._relook = Deadline(0)
        self._background_since: float | None = None
        self._background_notices: set[str] = set()

    @property
    def background(self) -> tuple[Box, ...]:
        """Where the spinners that we have given up on are, for as long as they spin."""
        if self._background_since is None:
            return ()
        every, recent = (
            self.watcher.settle(0, 0, ignore_busy_before=since) for since in (None, self._background_since)
        )
        old = (box for box in every.moving if not any(map(box.overlaps, recent.moving)))
        return tuple(box.grown(_SPINNER_MARGIN) for box in old)

    @property
    def tickers(self) -> list[Box]:
        """Where clocks and counters are: small things that have lately changed by themselves."""
        oldest = time.monotonic() - _TICKER_MEMORY
        return tickers(self.watcher.history, [(max(since, oldest), until) for since, until in self._idle])

    @property
    def _is_idle(self) -> bool:
        return bool(self._idle) and self._idle[-1][1] == math.inf

    def close(self) -> None:
        try:
            self.watcher.close()
        finally:
            self.screen.close()

    def act(self, action: Action) -> None:
        """Send the first input of a step. What flashes from now on is that step's doing."""
        self._acted_at = self.evidence.acted_at = time.monotonic()
        self.watcher.history.keep_since = self._acted_at
        self.send(action)

    def send(self, action: Action) -> None:
        self.vet(action)
        with self.giving_input():
            self.screen.perform(action)
        self.pointer = getattr(action, "point", None) or self.pointer

    @contextmanager
    def giving_input(self) -> Iterator[None]:
        began = time.monotonic()
        if self._is_idle:
            self._idle[-1] = self._idle[-1][0], began
        with self.timing("acting"):
            yield
        self._input_at = self._own_input_at = time.monotonic()
        self.evidence.inputs.append((began, self._input_at))

    def recent_events(self) -> list[Event]:
        """None from a dead screen, which whoever uses it next will report."""
        try:
            return self.watcher.events(0)
        except ScreenError:
            return []

    @property
    def last_input_at(self) -> float:
        return self._input_at

    @property
    def last_action_at(self) -> float:
        return max(self._acted_at, self._others_acted_at)

    @property
    def last_action_ended_at(self) -> float:
        """Opening the screen counts as one."""
        return max(self._own_input_at, self._others_acted_at)

    def note_others_action(self, at: float) -> None:
        """Someone else drives this screen too, and last did at `at`. It may be about to react."""
        self._others_acted_at = at
        self._input_at = time.monotonic()

    def settle(
        self, timeout: float, *, region: Box | None = None, ignore_busy_before: float | None = None
    ) -> Readiness:
        """Wait for stillness, counting every "Loading…", and every spinner that is not to be ignored."""
        deadline = Deadline(timeout)
        while True:
            readiness = self._settle(deadline.left, region, ignore_busy_before, confirm=True)
            if readiness.status == "busy" or not self._notices(readiness.frame, region):
                return readiness
            if deadline.passed or not self.await_change(deadline.left):
                return replace(readiness, status="busy")

    def ready(self, deadline: Deadline, *, confirm: bool = True) -> Readiness:
        """Wait until the screen is fit to look at. What outlasts our patience is not waited for again.

        `confirm` costs a fresh frame, which a caller that takes its own can save.
        """
        patience = max(deadline.patience_left, _SHORTEST_SETTLE)
        readiness = self._settle(patience, None, self._background_since, confirm=confirm)
        if readiness.status == "busy":
            self._background_since = time.monotonic()
        return readiness

    def ready_to_read(self, deadline: Deadline, *, confirm: bool = True) -> Readiness:
        """As `ready`, for a caller that is about to read the screen, and so can heed a "Loading…" too."""
        while True:
            readiness = self.ready(deadline, confirm=confirm)
            if self.reader.name == "auto":  # it is read while the text is found
                self._trees.begin(readiness.frame.picture, self._input_at)
            shown = self._notices(readiness.frame)
            self._background_notices &= shown
            if shown == self._background_notices:
                return readiness
            if not (deadline.patience_left and self.await_change(deadline.patience_left)):
                self._background_notices = shown
                return replace(readiness, status="busy")

    def glance(self, timeout: float) -> Frame:
        """The screen once it is still, or as it is after `timeout`."""
        return self._settle(timeout, None, self._background_since, confirm=False).frame

    def catch_up(self) -> Frame:
        """The screen at this moment, once the history holds all that led up to it."""
        now, deadline, history = time.monotonic(), Deadline(_CATCH_UP_SECONDS), self.watcher.history
        with self.timing("waiting"):
            is_coming = request_frame(self.screen)
            while ((frame := self.watcher.latest()).time if is_coming else history.seen_until) < now:
                if deadline.passed:
                    raise ScreenError(
                        f"Frames are over {deadline.timeout:g} s late. Give the machine less to do."
                    )
                self.watcher.newer_frame(frame, _BLINK_SECONDS)
        self.last_seen = self.watcher.latest()
        return self.last_seen

    def await_change(self, timeout: float) -> bool:
        """Whether the screen comes to differ from the one last seen within `timeout`."""
        deadline, frame = Deadline(timeout), self.last_seen
        with self.timing("waiting"):
            while True:
                frame = self.watcher.newer_frame(frame, min(deadline.left, _RELOOK_SECONDS)) or frame
                ignored = () if self._relook.passed else self.background
                if changed_regions(self.last_seen.picture, frame.picture, ignoring=ignored):
                    return True
                if deadline.passed:
                    return False

    def await_news(self, deadline: Deadline) -> bool:
        """Whether there is time for another look, once the screen, or perhaps only its tree, has changed."""
        if deadline.passed:
            return False
        if not self.reader.uses_tree:
            return self.await_change(deadline.left)
        self.await_change(min(deadline.left, _RELOOK_SECONDS))
        return True

    def until(self, holds: Callable[[Frame], bool], deadline: Deadline) -> bool:
        """Whether `holds` comes true of the screen in time. The effect of an input always gets a moment."""
        deadline = Deadline(max(deadline.left, _RESPONSE_SECONDS))
        while not holds(self.glance(min(deadline.left, _RESPONSE_SECONDS))):
            if deadline.passed:
                return holds(self.screen.capture())  # on a starved machine, frames come late
            # A caret may have been in the way of a reading, and its blinking counts as no change.
            self.await_change(min(deadline.left, _BLINK_SECONDS))
        return True

    @property
    def awaits_tree(self) -> bool:
        """Whether the last look had only pixels, and the tree may yet come."""
        return self._trees.is_late

    def fresh_frame(self, after: Frame) -> Frame:
        """The screen at this moment. One that has sent nothing since `after` may be starved, or still."""
        is_known = self.finder is self.reader and self._trees.is_current and self.watcher.latest() is after
        return after if is_known else self.screen.capture()

    def tree_of(self, picture: Picture) -> Tree | None:
        """That of the current screen. None under `builtin`, and under `auto` if it is missing or slow."""
        with self.timing("looking"):
            if self.reader.name == "auto":
                return self._trees.read(picture, self._input_at)
            return self.screen.tree() if self.reader.uses_tree else None

    def scene(self, frame: Frame) -> Scene:
        tree = self.tree_of(frame.picture)
        with self.timing("looking"):
            return self.reader.scene(frame.picture, tree)

    def text_on(self, frame: Frame) -> Sequence[Span]:
        """The text of the current screen."""
        tree = self.tree_of(frame.picture)
        with self.timing("looking"):
            return (
                self.reader.answer(Read(frame.picture, tree=tree)).spans
                if tree
                else built_in("builtin").scene(frame.picture, None).spans
            )

    def locate(self, request: Locate, region: Box | None = None) -> LocateAnswer:
        """Ask the finder about the current screen. The answer is in pixels of the whole frame."""
        if is_rule_based(self.finder):
            return self.ask_model(replace(request, within=region))
        answer = self.ask_model(request, region)
        return answer.shifted(region.x1, region.y1) if region else answer

    def ask_model(
        self, request: Request[AnswerT], region: Box | None = None, *, model: Model | None = None
    ) -> AnswerT:
        """Put a request about the current screen to a model, cut to `region` and cleared of secrets."""
        model = model or (self.finder if isinstance(request, Locate | Read) else self.model)
        picture, tree, icons = request.image, request.tree, (*request.icons, *self.icons)
        if wants_tree(model) and not tree:
            needs_it = any(wants_tree(each) and each.name != "auto" for each in leaves(model))
            with self.timing("looking"):
                tree = self.screen.tree() if needs_it else self._trees.read(picture, self._input_at)
        with self.timing("thinking" if isinstance(request, Ask | NextAction) else "looking"):
            if self.secrets and not is_rule_based(model):
                self._refuse_secret_words(request, model)
                picture, tree = self.secrets.cover(picture), tree and self.secrets.scrub_tree(tree)
            if region:
                picture, tree = picture.crop(region), tree and tree.cropped(region)
            return model.answer(replace(request, image=picture, tree=tree, icons=icons))

    @contextmanager
    def timing(self, activity: str) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self.evidence.seconds[activity] += time.monotonic() - began

    def _settle(
        self, timeout: float, region: Box | None, background_since: float | None, *, confirm: bool
    ) -> Readiness:
        deadline = Deadline(timeout)
        settle = partial(self.watcher.settle, region=region, ignore_busy_before=background_since)
        with self.timing("waiting"):
            readiness = settle(self._input_at, deadline.left)
            while readiness.status != "busy":
                was_loading = is_loading(self.screen)
                ignored = self.background if background_since else ()
                if not (was_loading or (confirm and self._is_outdated(readiness.frame, region, ignored))):
                    break
                if deadline.passed:
                    readiness = replace(readiness, status="busy")
                    break
                settle(time.monotonic(), deadline.left)
                if was_loading and not is_loading(self.screen):  # it has arrived: give it time to paint
                    settle(time.monotonic(), deadline.left)
                readiness = settle(self._input_at, deadline.left)
        if not self._is_idle:
            self._idle.append((time.monotonic(), math.inf))
        self.last_seen, self._relook = readiness.frame, Deadline(_RELOOK_SECONDS)
        return readiness

    def _notices(self, frame: Frame, region: Box | None = None) -> set[str]:
        with self.timing("looking"):
            return notices(frame.picture, region)

    def _is_outdated(self, frame: Frame, region: Box | None, ignored: Sequence[Box]) -> bool:
        """On a starved machine a pause in the frames looks like stillness. A fresh frame tells them apart."""
        changes = changed_regions(frame.picture, self.screen.capture().picture, ignoring=ignored)
        return any(region is None or change.overlaps(region) for change in changes)

    def _refuse_secret_words(self, request: Request[AnswerT], model: Model) -> None:
        words = getattr(request, "query", None) or getattr(request, "question", "")
        if self.secrets.scrub(words) != words:
            raise InputError(
                f"This step would send a secret to the model {model.name}.\n"
                "Describe the target another way, or pass a value that is no secret with --var."
            )
