"""Asking a model about events. It gets one anchor frame, and only the patches that changed after it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from screenlore.core.errors import UnreadableReply, Unsupported
from screenlore.core.geometry import Size
from screenlore.core.images import Picture
from screenlore.core.requests import Describe, Patch
from screenlore.models.base import Model
from screenlore.models.yes_no import yes_or_no
from screenlore.reports.timeline import clock_time
from screenlore.watching.event import Event
from screenlore.watching.text import account_of

_TOKEN_SIDE, _LEAST_TOKENS = 32, 64  # as Qwen3-VL counts them; other families are in proportion
_ANCHOR_TOKENS = 256  # the anchor only says where things are; text is read from the patches
_PATCH_TOKENS = 1024
_CHUNK_TOKENS, _CHUNK_EVENTS = 3072, 12  # with the words, a chunk fits a context of 8,192
_UNIFORM_RATE = 2


def visual_tokens(size: Size) -> int:
    return max(math.ceil(size.width / _TOKEN_SIDE) * math.ceil(size.height / _TOKEN_SIDE), _LEAST_TOKENS)


@dataclass(frozen=True)
class TokenUse:
    """Visual tokens sent to the model, and what two whole frames a second would have taken."""

    calls: int
    sent: int
    uniform: int

    @property
    def saved(self) -> float:
        return 1 - self.sent / self.uniform


class Narrator:
    """Give it each event in turn: `describe`, `matters` and `add_to_digest` as wanted, then `advance`."""

    def __init__(self, model: Model, first: Picture) -> None:
        self._model = model
        self._screen = first.pixels.copy()  # rebuilt from events, so that no event has to keep a whole frame
        self._can_describe = True
        self._calls = self._tokens = 0
        self._chunk: list[tuple[Event, list[Patch], str]] = []
        self._chunk_anchor = first

    def token_use(self, seconds: float) -> TokenUse:
        frames = max(math.ceil(seconds * _UNIFORM_RATE), 1)
        return TokenUse(self._calls, self._tokens, frames * visual_tokens(self._size))

    def advance(self, event: Event) -> None:
        if event.kind not in ("change", "scroll") or not event.crop or not event.crop_box:
            return
        if event.before and event.before.size != event.crop.size:  # the screen was resized
            self._screen = event.crop.pixels.copy()
        else:
            x1, y1, x2, y2 = event.crop_box.on_grid(self._size)
            self._screen[y1:y2, x1:x2] = event.crop.pixels[: y2 - y1, : x2 - x1]

    def describe(self, event: Event) -> Event:
        patches = _patches(event)
        told = self._ask_if_able(self._anchor(), patches, None) if patches else None
        return replace(event, description=told or account_of(event))

    def matters(self, event: Event, condition: str) -> bool:
        if event.kind == "gap":  # what was lost may have mattered
            return True
        question = (
            f"{_timing(event)} Does what happened meet this condition?\n"
            f"Condition: {condition}\nAnswer yes or no."
        )
        reply = self._ask(self._anchor(), _patches(event, of_any_kind=True), question)
        if (verdict := yes_or_no(reply)) is not None:
            return verdict
        raise UnreadableReply(
            f"{self._model.name} answered {reply[:80]!r}, which is neither yes nor no.\n"
            "Word the condition as a statement, or try a larger model.",
            reply,
        )

    def add_to_digest(self, event: Event) -> list[Event]:
        """Add `event` to the chunk. If the chunk was full, returns its summary and starts another."""
        patches = _patches(event)
        tokens = sum(
            visual_tokens(p.image.size) for p in [*patches, *(p for _, ps, _ in self._chunk for p in ps)]
        )
        full = self.end_chunk() if tokens > _CHUNK_TOKENS or len(self._chunk) >= _CHUNK_EVENTS else []
        if not self._chunk:
            self._chunk_anchor = self._anchor()
        line = f"{clock_time(event.moment)} {account_of(event)}"
        self._chunk.append((event, patches[-1:], line))
        return full

    def end_chunk(self) -> list[Event]:
        chunk, self._chunk = self._chunk, []
        if not chunk:
            return []
        start, end = min(e.moment for e, _, _ in chunk), max(e.end or e.start for e, _, _ in chunk)
        log = "\n".join(line for _, _, line in chunk)
        question = f"This was logged meanwhile:\n{log}\n\nSum up in two or three sentences what happened."
        patches = [patch for _, own, _ in chunk for patch in own]
        told = self._ask_if_able(self._chunk_anchor, patches, question) if patches else None
        text = f"{clock_time(start)} to {clock_time(end)} {told}" if told else log
        return [Event("summary", start, end, self._size.box, text)]

    @property
    def _size(self) -> Size:
        return Size(self._screen.shape[1], self._screen.shape[0])

    def _anchor(self) -> Picture:
        return _within(Picture(self._screen.copy()), _ANCHOR_TOKENS)

    def _ask_if_able(self, anchor: Picture, patches: Sequence[Patch], question: str | None) -> str | None:
        try:
            return self._ask(anchor, patches, question) if self._can_describe else None
        except Unsupported:
            self._can_describe = False
            return None

    def _ask(self, anchor: Picture, patches: Sequence[Patch], question: str | None) -> str:
        scale = anchor.size.width / self._size.width
        placed = tuple(replace(patch, box=patch.box.scaled(scale, scale)) for patch in patches)
        answer = self._model.answer(Describe(anchor, placed, question))
        self._calls += 1
        self._tokens += visual_tokens(anchor.size) + sum(visual_tokens(patch.image.size) for patch in patches)
        return answer.text.strip()


def _timing(event: Event) -> str:
    return {
        "transient": "The change showed for a moment, and went.",
        "busy": "A busy indicator " + ("is running." if event.end is None else "has stopped."),
        "scroll": "The content scrolled.",
        "motion": "Something moved.",
    }.get(event.kind, "The change stayed.")


def _patches(event: Event, *, of_any_kind: bool = False) -> list[Patch]:
    """Empty for a spinner or a scroll, which need no model to describe them."""
    is_news = of_any_kind or event.kind in ("change", "transient", "motion")
    if not (is_news and event.crop and event.crop_box):
        return []
    patches = [Patch(event.start, event.crop_box, _within(event.crop, _PATCH_TOKENS))]
    # The anchor is too small to read what a small change replaced.
    if event.kind == "change" and event.before and visual_tokens(event.before.size) <= 2 * _LEAST_TOKENS:
        patches.insert(0, Patch(max(event.start - 0.1, 0), event.crop_box, event.before))
    return patches


def _within(picture: Picture, tokens: int) -> Picture:
    width, height = picture.size
    scale = math.sqrt(tokens * _TOKEN_SIDE**2 / (width * height))
    if scale >= 1:
        return picture
    size = max(int(width * scale), 1), max(int(height * scale), 1)
    return Picture(np.asarray(cv2.resize(picture.pixels, size, interpolation=cv2.INTER_AREA), np.uint8))
