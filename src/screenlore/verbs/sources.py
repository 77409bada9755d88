"""From a source's spec to its events, before anything has read or described them."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias, runtime_checkable

from screenlore.core.errors import InputError, ScreenError, ScreenloreError
from screenlore.core.frames import Frame, FrameSource
from screenlore.core.geometry import Box
from screenlore.screens.base import Screen
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.specs import names_screen, open_screen
from screenlore.video.addresses import without_login
from screenlore.watching.camera import CameraDetector
from screenlore.watching.detector import ScreenDetector
from screenlore.watching.history import History
from screenlore.watching.ordering import Batch
from screenlore.watching.pump import EventDetector, Pump
from screenlore.watching.watcher import Watcher

if TYPE_CHECKING:
    from screenlore.video.decoding import Decoder

Scene: TypeAlias = Literal["screen", "camera"]


@runtime_checkable
class Watched(Protocol):
    """A session."""

    @property
    def _watcher(self) -> Watcher: ...


Source: TypeAlias = str | os.PathLike[str] | Screen | Watched


@dataclass(frozen=True)
class WatchSettings:
    scene: Scene | None = None
    region: Box | None = None
    ignore: tuple[Box, ...] = ()
    timeout: float = math.inf
    skip: bool = True
    browser: BrowserOptions | None = None

    def detector(self, first: Frame, scene: Scene = "screen") -> EventDetector:
        self.check_region(first)
        if (self.scene or scene) == "camera":
            return CameraDetector(first, region=self.region, ignore=self.ignore)
        return ScreenDetector(first, region=self.region, ignore=self.ignore)

    def check_region(self, frame: Frame) -> None:
        if self.region and not self.region.overlaps(frame.size.box):
            width, height = frame.size
            raise InputError(f"The region lies outside the frame, which is {width}x{height}.")

    def covers(self, box: Box) -> bool:
        ignored = any(Box.around([box, other]) == other for other in self.ignore)
        return not ignored and (self.region is None or self.region.overlaps(box))


@dataclass(frozen=True)
class Opened:
    """Times in `batches` count from `origin`. Only a recording has a `decoder`, and a camera no `history`."""

    first: Frame
    batches: Iterator[Batch]
    history: History | None
    origin: float
    decoder: Decoder | None = None


def open_source(source: Source, settings: WatchSettings, cleanup: ExitStack) -> Opened:
    if isinstance(source, Watched):
        return _join(source._watcher, settings)
    if isinstance(source, Screen):
        return _pump(source, settings, cleanup)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A source is a path, an address or a session, not {type(source).__name__}.")
    spec = os.fspath(source)
    prefix, _, rest = spec.partition(":")
    if isinstance(source, str) and (spec == "-" or prefix in ("stream", "camera")):
        from screenlore.video import feeds

        openers = {"stream": feeds.open_stream, "camera": feeds.open_camera}
        feed = feeds.open_pipe() if spec == "-" else openers[prefix](rest)
        cleanup.callback(feed.close)
        return _pump(feed, settings, cleanup, "camera" if prefix == "camera" else "screen", feed.clock)
    if spec.startswith(("rtsp://", "rtsps://", "rtmp://", "udp://", "tcp://", "srt://")):
        raise InputError(
            f"To watch a video stream, put stream: before its address, as in stream:{prefix}://..."
        )
    if names_screen(spec):
        screen = open_screen(spec, settings.browser)
        cleanup.callback(screen.close)
        return _pump(screen, settings, cleanup)
    return _play(Path(spec), settings, cleanup)


def title_of(spec: str) -> str:
    """A source's name for a report, which may be passed on: an address loses its login."""
    if spec == "-":
        return "Standard input"
    return without_login(spec)[:200] if ":" in spec and not Path(spec).drive else Path(spec).name


def _play(path: Path, settings: WatchSettings, cleanup: ExitStack) -> Opened:
    from screenlore.video.recording import Recording

    recording = Recording(path, skip=settings.skip)
    cleanup.callback(recording.close)
    frames = iter(recording)
    first = next(frames)
    detector = settings.detector(first)
    return Opened(
        first, _detected(frames, detector, settings.timeout), detector.history, first.time, recording.decoder
    )


def _detected(frames: Iterable[Frame], detector: EventDetector, timeout: float) -> Iterator[Batch]:
    try:
        for frame in frames:
            if frame.time > timeout:
                break
            yield detector.feed(frame), min(frame.time, detector.undecided_since)
    except ScreenloreError:
        yield detector.flush(), -math.inf
        raise
    yield detector.flush(), -math.inf


def _pump(
    source: FrameSource,
    settings: WatchSettings,
    cleanup: ExitStack,
    scene: Scene = "screen",
    clock: Callable[[], float] | None = None,
) -> Opened:
    began = time.monotonic()
    pump = Pump(source, lambda first: settings.detector(first, scene), clock or time.monotonic)
    cleanup.callback(pump.close)
    batches = pump.batches(from_start=True)
    first = pump.first(None if math.isinf(settings.timeout) else max(settings.timeout, 5))
    if first is None:
        raise ScreenError("No frame came before the timeout. Check that the source is sending any.")
    origin = first.time if clock else began

    def timed() -> Iterator[Batch]:
        for events, seen_until in batches:
            yield [event.counted_from(origin) for event in events], seen_until - origin
            if time.monotonic() - began >= settings.timeout:
                pump.close()  # decides what was still moving, and ends the batches

    return Opened(first, timed(), pump.detector.history, origin)


def _join(watcher: Watcher, settings: WatchSettings) -> Opened:
    """A session's detectors see the whole screen, so a region only filters their events."""
    if settings.scene == "camera":
        raise InputError("A session watches a screen, so its scene cannot be camera.")
    began, batches, first = time.monotonic(), watcher.batches(), watcher.latest()
    settings.check_region(first)

    def timed() -> Iterator[Batch]:
        for events, seen_until in batches:
            wanted = (e for e in events if settings.covers(e.box) and e.start - began <= settings.timeout)
            yield [event.counted_from(began) for event in wanted], seen_until - began
            if not events and time.monotonic() - began >= settings.timeout:
                return

    return Opened(first, timed(), watcher.history, began)
