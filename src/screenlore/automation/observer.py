"""What is on the current screen, by its pixels, its tree and the models."""

from __future__ import annotations

import math
import textwrap
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from screenlore.automation.input import Input
from screenlore.automation.secrets import Secrets
from screenlore.automation.trace.evidence import Evidence
from screenlore.core.answers import Answer, LocateAnswer, Span
from screenlore.core.errors import InputError
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.icons import Icons
from screenlore.core.images import Picture
from screenlore.core.requests import AnswerT, Ask, Locate, NextAction, Read, Request
from screenlore.core.tree import Tree
from screenlore.models.base import Model, wants_tree
from screenlore.models.builtin.model import SceneModel
from screenlore.models.builtin.tree import has_lines
from screenlore.models.members import leaves
from screenlore.models.spec import BUILT_IN, built_in
from screenlore.query.elements import Scene
from screenlore.screens.base import Screen
from screenlore.watching.caret import changed_regions

_TEXTS_LISTED = 5
_TREE_TIMEOUT_SECONDS = 2.0
_SLOW_TREE_TIMEOUT_SECONDS = 0.05
_MOMENT_SECONDS = 0.1
_LEAST_LIFE_SECONDS = 0.25


def read_spans(picture: Picture) -> Sequence[Span]:
    """Text is always read on this machine: a language model's reading cannot be trusted with digits."""
    return picture.derived("spans", lambda: built_in("builtin").answer(Read(picture)).spans)


def what_shows(frame: Frame) -> str:
    """A sentence on what the screen shows, for a failure that has no near miss to list."""
    texts = [f'"{textwrap.shorten(span.text, 60, placeholder=" …")}"' for span in read_spans(frame.picture)]
    listed = ", ".join(texts[:_TEXTS_LISTED]) + (", …" if len(texts) > _TEXTS_LISTED else ".")
    return f"Nothing like it showed. The screen has {listed if texts else 'no text.'}"


def is_rule_based(model: Model) -> bool:
    """Whether `model` is built in. It then has no prompt to leak a secret into, and answers no question."""
    return model.name in BUILT_IN and type(model) is type(built_in(model.name))


class Observer:
    """`finder` locates the targets of steps in place of `model`, which still answers and acts.

    `icons` are the app's own, which the built-in models find by name.
    """

    def __init__(
        self,
        screen: Screen,
        input: Input,
        secrets: Secrets,
        evidence: Callable[[], Evidence],
        model: Model,
        finder: Model | None,
        icons: Icons,
    ) -> None:
        self._screen, self._input, self._secrets, self._evidence = screen, input, secrets, evidence
        self.model, self.finder, self.icons = model, finder or model, icons
        self._on_answer: Callable[[Model, Request[Any], Answer], None] = lambda *_: None
        self._trees = TreeReader(screen)

    @property
    def reader(self) -> SceneModel:
        """Steps read text and states themselves, with the finder if it is built in."""
        return built_in(self.finder.name if is_rule_based(self.finder) else "auto")

    @contextmanager
    def lent(self, finder: Model, on_answer: Callable[[Model, Request[Any], Answer], None]) -> Iterator[None]:
        """For the length of a task, which has eyes of its own and counts what its models use."""
        usual = self.finder, self._on_answer
        self.finder, self._on_answer = finder, on_answer
        try:
            yield
        finally:
            self.finder, self._on_answer = usual

    def prefetch_tree(self, picture: Picture) -> None:
        """Start reading the tree in the background, while OCR runs."""
        if self.reader.name == "auto":
            self._trees.begin(picture, self._input.last_input_at)

    @property
    def has_current_tree(self) -> bool:
        """Whether targets are found in a tree that a page has only just given."""
        return self.finder is self.reader and self._trees.is_current

    @property
    def awaits_tree(self) -> bool:
        """Whether the last lookup had only pixels, and the tree may yet come."""
        return self._trees.is_late

    def tree_of(self, picture: Picture) -> Tree | None:
        """The current screen's tree. None under `builtin`, and under `auto` if it is missing or slow."""
        with self._evidence().timing("looking"):
            if self.reader.name == "auto":
                return self._trees.read(picture, self._input.last_input_at)
            return self._screen.tree() if self.reader.uses_tree else None

    def scene(self, frame: Frame) -> Scene:
        tree = self.tree_of(frame.picture)
        with self._evidence().timing("looking"):
            return self.reader.scene(frame.picture, tree, self.icons)

    def text_on(self, frame: Frame) -> Sequence[Span]:
        """The text of the current screen."""
        tree = self.tree_of(frame.picture)
        with self._evidence().timing("looking"):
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
            with self._evidence().timing("looking"):
                tree = (
                    self._screen.tree() if needs_it else self._trees.read(picture, self._input.last_input_at)
                )
        with self._evidence().timing("thinking" if isinstance(request, Ask | NextAction) else "looking"):
            if self._secrets and not is_rule_based(model):
                self._refuse_secret_words(request, model)
                picture, tree = self._secrets.cover(picture), tree and self._secrets.scrub_tree(tree)
            if region:
                picture, tree = picture.crop(region), tree and tree.cropped(region)
            answer = model.answer(replace(request, image=picture, tree=tree, icons=icons))
        self._on_answer(model, request, answer)
        return answer

    def _refuse_secret_words(self, request: Request[AnswerT], model: Model) -> None:
        words = getattr(request, "query", None) or getattr(request, "question", "")
        if self._secrets.scrub(words) != words:
            raise InputError(
                f"This step would send a secret to the model {model.name}.\n"
                "Describe the target another way, or pass a value that is no secret with --var."
            )


class _TreeRead(threading.Thread):
    """Reads the tree on a thread that can be abandoned, as a call to a frozen app cannot be cancelled."""

    def __init__(self, screen: Screen, picture: Picture) -> None:
        super().__init__(name="screenlore-tree", daemon=True)
        self.picture = picture
        self.tree: Tree | None = None
        self.began, self.ended = time.monotonic(), math.inf
        self._screen = screen
        self.start()

    def run(self) -> None:
        try:
            self.tree = self._screen.tree()
        except Exception:  # without a tree, for whatever reason, the pixels still serve
            self.tree = None
        self.ended = time.monotonic()

    def is_valid_for(self, picture: Picture, last_input_at: float) -> bool:
        """Whether this tree is still valid. A tree can change unseen, so it expires after a short time."""
        life = max(2 * (self.ended - self.began), _LEAST_LIFE_SECONDS)
        is_recent = self.began >= last_input_at and time.monotonic() < self.ended + life
        return is_recent and not changed_regions(self.picture, picture)


class TreeReader:
    """Reads one tree at a time. After a slow read, no step waits for the next."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._reading: _TreeRead | None = None
        self._is_slow = False
        self.is_late = False  # whether the last lookup went without a tree that may yet come

    def begin(self, picture: Picture, last_input_at: float) -> _TreeRead | None:
        """Start reading the tree of `picture`. None while an earlier screen's tree is still being read."""
        if reading := self._reading:
            self._is_slow = min(reading.ended, time.monotonic()) - reading.began > _TREE_TIMEOUT_SECONDS
            if reading.is_valid_for(picture, last_input_at):
                return reading
            reading.join(0 if self._is_slow else _TREE_TIMEOUT_SECONDS)
            if reading.is_alive():
                return None
        self._reading = _TreeRead(self._screen, picture)
        return self._reading

    @property
    def is_current(self) -> bool:
        """Whether a page's complete tree has only just been read, which makes a fresh frame needless."""
        if (
            not ((reading := self._reading) and reading.tree)
            or time.monotonic() > reading.ended + _MOMENT_SECONDS
        ):
            return False
        return has_lines(reading.tree) and not any(node.is_canvas for node in reading.tree.walk())

    def read(self, picture: Picture, last_input_at: float) -> Tree | None:
        if reading := self.begin(picture, last_input_at):
            left = reading.began + _TREE_TIMEOUT_SECONDS - time.monotonic()
            reading.join(_SLOW_TREE_TIMEOUT_SECONDS if self._is_slow else max(left, 0))
        self.is_late = reading is None or reading.is_alive()
        tree = reading and reading.tree
        return tree if tree and (tree.roots or tree.covered) else None
