"""Video that arrives as it happens: a pipe, a network stream, a camera."""

from __future__ import annotations

import queue
import re
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import TypeAlias

import av
import cv2
import numpy as np

from screenlore.core.errors import InputError, ScreenError
from screenlore.core.frames import Frame
from screenlore.core.images import Picture
from screenlore.video.addresses import without_login
from screenlore.video.decoding import FILE_FORMATS, Decoder

Frames: TypeAlias = Generator[Frame, None, None]

_STALL_SECONDS = 10.0
_RECONNECT_SECONDS = 60.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_JITTER_SECONDS = 0.5
_NETWORK = "http,https,tcp,tls,udp,rtp,srtp,rtmp,rtmps,srt,crypto,httpproxy"
_QUICK_START = {"analyzeduration": "500000", "fpsprobesize": "0"}


class Feed:
    """A FrameSource that is filled by a thread. `next_frame` raises EOFError at a proper end.

    Times count from the first frame.
    """

    def __init__(self, read: Callable[[threading.Event], Frames]) -> None:
        self._queue: queue.Queue[Frame | Exception] = queue.Queue(maxsize=4)
        self._closed = threading.Event()
        self._newest: tuple[float, float] = (0.0, time.monotonic())
        self._thread = threading.Thread(target=self._fill, args=(read,), name="screenlore-feed", daemon=True)
        self._thread.start()

    def next_frame(self, timeout: float) -> Frame | None:
        try:
            item = self._queue.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(item, Exception):
            raise item
        self._newest = item.time, time.monotonic()
        return item

    def clock(self) -> float:
        """The time in the video. It keeps running when frames stop, as they may on a still screen."""
        shown, arrived = self._newest
        return shown + max(time.monotonic() - arrived - _JITTER_SECONDS, 0)

    def close(self) -> None:
        self._closed.set()
        self._thread.join(timeout=0.5)  # the thread may be in a read, which ends by itself

    def _fill(self, read: Callable[[threading.Event], Frames]) -> None:
        ending: Exception = EOFError()
        try:
            with closing(read(self._closed)) as frames:
                for frame in frames:
                    if not self._put(frame):
                        return
        except Exception as error:  # raised again on the reader's thread
            ending = error
        self._put(ending)

    def _put(self, item: Frame | Exception) -> bool:
        while not self._closed.is_set():
            with suppress(queue.Full):
                self._queue.put(item, timeout=0.1)
                return True
        return False


def open_pipe() -> Feed:
    """Standard input."""

    def read(_: threading.Event) -> Frames:
        nothing = InputError(
            "Standard input has no video that can be read. Pipe Matroska, MPEG-TS or NUT:\n"
            "an MP4 can be piped only if its index comes first."
        )
        options = {"format_whitelist": FILE_FORMATS, "protocol_whitelist": "pipe", **_QUICK_START}
        try:
            container = av.open("pipe:0", container_options=options, metadata_errors="replace")
        except av.FFmpegError as error:
            raise nothing from error
        with container:
            decoder = Decoder(container, "Standard input")
            yield from decoder
        if not decoder.decoded:
            raise nothing
        if decoder.damaged_at is not None:
            raise InputError(f"The piped video is damaged or truncated at {decoder.damaged_at:.1f} s.")

    return Feed(read)


def open_stream(url: str) -> Feed:
    if not re.match(r"[a-z]+://.", url):
        raise InputError("stream: needs an address, as in stream:rtsp://camera.local/live.")
    name = f"The stream at {without_login(url)}"
    options = {"protocol_whitelist": _NETWORK, "rtsp_flags": "prefer_tcp", **_QUICK_START}

    def connect() -> Generator[Frame, None, bool]:
        try:
            container = av.open(
                url, container_options=options, timeout=_STALL_SECONDS, metadata_errors="replace"
            )
        except (av.FFmpegError, OSError) as error:
            raise ScreenError(f"{name} cannot be opened: {error.strerror}. Check the address.") from error
        with container:
            decoder = Decoder(container, name)
            yield from decoder
        return decoder.duration is not None and decoder.time >= decoder.duration - 1

    return Feed(lambda closed: _reconnecting(connect, name, closed))


def open_camera(number: str) -> Feed:
    if not (number.isdecimal() and len(number) < 4):
        raise InputError("camera: needs the camera's number, as in camera:0.")

    def connect() -> Generator[Frame, None, bool]:
        camera = cv2.VideoCapture(int(number))
        try:
            if not camera.isOpened():
                raise ScreenError(
                    f"Camera {number} cannot be opened. Check that it is plugged in, free, and allowed."
                )
            began = time.monotonic()
            while (shot := camera.read())[0]:
                pixels = np.asarray(cv2.cvtColor(shot[1], cv2.COLOR_BGR2RGB), np.uint8)
                frame = Frame(time.monotonic() - began, Picture(pixels))
                frame.lossy = True
                yield frame
        finally:
            camera.release()
        return False

    return Feed(lambda closed: _reconnecting(connect, f"Camera {number}", closed))


def _reconnecting(
    connect: Callable[[], Generator[Frame, None, bool]], name: str, closed: threading.Event
) -> Frames:
    """`connect` gives frames timed from its own start, and returns whether the video ended properly."""
    newest: tuple[float, float] | None = None  # a frame's time, and when it arrived
    pause = _FIRST_PAUSE
    while True:
        offset = None
        try:
            with closing(connect()) as frames:
                while True:
                    frame = next(frames)
                    if offset is None:
                        resumed = newest[0] + time.monotonic() - newest[1] if newest else 0.0
                        offset, frame.after_gap = resumed - frame.time, newest is not None
                    frame.time += offset
                    newest, pause = (frame.time, time.monotonic()), _FIRST_PAUSE
                    yield frame
        except StopIteration as stop:
            if stop.value:
                return
        except (ScreenError, InputError):
            if newest is None:
                raise
        if newest is None:
            raise ScreenError(f"{name} sent no video. Check that it is running.")
        if time.monotonic() - newest[1] > _RECONNECT_SECONDS:
            raise ScreenError(f"{name} dropped, and did not come back within {_RECONNECT_SECONDS:g} s.")
        if closed.wait(pause):
            return
        pause = min(2 * pause, _LONGEST_PAUSE)
