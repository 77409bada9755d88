"""What happens on a screen, as it happens or from a recording."""

from __future__ import annotations

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import get_args

from screenlore.core.errors import InputError, Unsupported, did_you_mean
from screenlore.core.geometry import Box, parse_box
from screenlore.core.images import Picture
from screenlore.models.base import Model
from screenlore.models.loading import ModelLike, load_model
from screenlore.models.spec import BUILT_IN
from screenlore.screens.browser.options import BrowserOptions
from screenlore.verbs.narrator import Narrator, TokenUse
from screenlore.verbs.sources import Opened, Scene, Source, WatchSettings, open_source
from screenlore.watching.diff import window
from screenlore.watching.event import Event
from screenlore.watching.ordering import Batch, in_order, promptly
from screenlore.watching.text import repeats, shows, with_text
from screenlore.watching.until import Until


def watch(
    source: Source,
    *,
    text: bool = True,
    until: str | None = None,
    timeout: float | None = None,
    region: Sequence[float] | None = None,
    ignore: Sequence[Sequence[float]] = (),
    scene: Scene | None = None,
    describe: bool = False,
    when: str | None = None,
    summary: bool = False,
    model: ModelLike = None,
    skip: bool = True,
    on_progress: Callable[[float, float | None], None] | None = None,
    headed: bool = False,
    viewport: tuple[int, int] | str = (1280, 800),
    scale: float = 1.0,
    storage_state: str | os.PathLike[str] | None = None,
) -> Watching:
    """The events of a recording, a screen, a session, `stream:URL`, `camera:N` or `-` (standard input).

    Watching starts at once, and times count from then. It ends with the source, once the text `until` shows,
    or after `timeout` seconds (of the recording, for a file). `region` and each of `ignore` are
    (x1, y1, x2, y2). `model` wakes on events to `describe` them, to keep those for which `when` holds, or to
    add `summary` events. `on_progress` is given the seconds watched, and a recording's length. The remaining
    options set up a browser.
    """
    if scene not in (None, *get_args(Scene)):
        raise InputError(f"There is no scene called {scene!r}. {did_you_mean(str(scene), get_args(Scene))}")
    if timeout is not None and not timeout >= 0:
        raise InputError(f"The timeout must be a number of seconds from 0, not {timeout}.")
    if any(words is not None and not words.strip() for words in (until, when)):
        raise InputError("The text or condition to watch for is empty. Say it in a few words.")
    narrating = load_model(model) if describe or when or summary else None
    if when and narrating and narrating.name in BUILT_IN:
        raise Unsupported(
            f"{narrating.name} cannot judge a condition. Use a chat model, such as\n"
            "--model hf:Qwen/Qwen3-VL-2B-Instruct, or wait for a text with --until."
        )
    settings = WatchSettings(
        scene,
        None if region is None else parse_box(region),
        tuple(map(parse_box, ignore)),
        math.inf if timeout is None else timeout,
        skip,
        BrowserOptions.of(headed, viewport, scale, storage_state),
    )
    options = _OutputOptions(text, until, describe, when, summary, narrating, on_progress)
    with ExitStack() as cleanup:
        return Watching(open_source(source, settings, cleanup), settings, options, cleanup.pop_all())


@dataclass(frozen=True)
class _OutputOptions:
    text: bool
    until: str | None
    describe: bool
    when: str | None
    summary: bool
    model: Model | None
    on_progress: Callable[[float, float | None], None] | None


class Watching(Iterator[Event]):
    """An iterator of events. To stop early, close it or use it in a `with`."""

    def __init__(
        self, opened: Opened, settings: WatchSettings, options: _OutputOptions, cleanup: ExitStack
    ) -> None:
        self._run = _Run(opened, settings, options)
        self._events = self._run.events()
        self._cleanup = cleanup
        self._reading = threading.RLock()

    @property
    def found(self) -> bool:
        """Whether the text of `until` has shown."""
        return self._run.found

    @property
    def seconds(self) -> float:
        """How much has been watched."""
        return self._run.seconds

    @property
    def first_frame(self) -> Picture:
        return self._run.opened.first.picture

    @property
    def frames(self) -> tuple[int, int] | None:
        """How many of a recording's frames were decoded, and out of how many."""
        decoder = self._run.opened.decoder
        return (decoder.decoded, decoder.packets) if decoder else None

    @property
    def tokens(self) -> TokenUse | None:
        narrator = self._run.narrator
        return narrator.token_use(self.seconds) if narrator else None

    def __next__(self) -> Event:
        try:
            with self._reading:
                return next(self._events)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Safe from any thread. A thread that is waiting for an event then sees the iterator end."""
        self._run.stopped = True
        with self._reading:
            self._events.close()
            self._cleanup.close()

    def __enter__(self) -> Watching:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()


class _Run:
    """Separate from Watching, so that the generator does not keep it alive once the caller drops it."""

    def __init__(self, opened: Opened, settings: WatchSettings, options: _OutputOptions) -> None:
        self.opened, self._settings, self._options = opened, settings, options
        self.found = self.stopped = False
        self.seconds = 0.0
        self._flashes: deque[Event] = deque(maxlen=3)
        self.narrator = Narrator(options.model, opened.first.picture) if options.model else None
        self._until = None
        if options.until and opened.history:
            self._until = Until(
                opened.history, options.until, opened.origin, settings.region, settings.ignore
            )

    def events(self) -> Generator[Event, None, None]:
        first = self.opened.first
        self.found = bool(self._options.until) and self._is_awaited_in(first.picture, first.size.box)
        try:
            for event in () if self.found else self._decided():
                yield from self._reported(event)
                if self.found and not self._until:
                    break
        except InputError:
            yield from self._last_summary()
            raise
        self.found = self.found or bool(self._until and self._until.occurrence)
        yield from self._last_summary()

    def _decided(self) -> Iterator[Event]:
        batches = self._until.cut_short(self._counted()) if self._until else self._counted()
        if self.opened.decoder:
            return in_order(batches)
        if self._options.until:
            return (event for events, _ in batches for event in events)
        return promptly(batches, self.opened.first.size)

    def _counted(self) -> Iterator[Batch]:
        decoder, report = self.opened.decoder, self._options.on_progress
        for batch in self.opened.batches:
            if self.stopped:
                return
            self.seconds = max(self.seconds, decoder.time if decoder else batch[1])
            if report:
                report(self.seconds, decoder.duration if decoder else None)
            yield batch

    def _reported(self, event: Event) -> Iterator[Event]:
        options, narrator = self._options, self.narrator
        if options.text:
            read = with_text(event)
            if not read or any(repeats(read, earlier) for earlier in self._flashes):
                return
            event = read
            if event.kind == "transient":
                self._flashes.append(event)
        if self._until:
            is_awaited = self._until.brought_text(event)
        else:
            is_awaited = bool(
                event.crop and event.crop_box and self._is_awaited_in(event.crop, event.crop_box)
            )
        self.found = self.found or is_awaited
        if not narrator:
            yield event
            return
        if is_awaited or not options.when or narrator.matters(event, options.when):
            if options.summary:
                yield from narrator.add_to_digest(event)
            yield narrator.describe(event) if options.describe else event
        narrator.advance(event)

    def _last_summary(self) -> list[Event]:
        return self.narrator.end_chunk() if self.narrator else []

    def _is_awaited_in(self, picture: Picture, at: Box) -> bool:
        """Whether a picture of the screen at `at` has the text of `until`, where it is being watched."""
        until, region, ignore = self._options.until, self._settings.region, self._settings.ignore
        if until and (region or ignore):
            pixels = picture.pixels.copy()
            for box in ignore:
                pixels[window(box.shifted(-at.x1, -at.y1))] = pixels[0, 0]
            picture = Picture(pixels).crop((region or at).shifted(-at.x1, -at.y1))
        return until is not None and shows(picture, until)
