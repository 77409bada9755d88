"""From a container's packets to frames, in the order and at the times that they show."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from typing import Any

import av
import av.container
import av.stream

from screenlore.core.errors import InputError
from screenlore.core.frames import Frame
from screenlore.core.limits import MAX_IMAGE_PIXELS
from screenlore.video.frames import VideoFrame
from screenlore.video.h264.skipping import RepeatedFrame, Skipper

# FFmpeg knows more, but it renders text files as video, and follows playlists to other files and hosts.
FILE_FORMATS = (
    "mov,matroska,gif,apng,avi,asf,flv,ivf,nut,ogg,mpeg,mpegts,h264,hevc,obu,av1,mjpeg,mpjpeg,"
    "yuv4mpegpipe,png_pipe,jpeg_pipe,ppm_pipe"
)
_USUAL_INTERVAL = 1 / 30


class Decoder:
    """Times count from the first frame. After damage it goes on from the next keyframe."""

    def __init__(self, container: av.container.InputContainer, name: str, *, skip: bool = False) -> None:
        videos = [
            s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic
        ]
        if not videos or videos[0].codec_context is None:
            raise InputError(
                f"{name} has no video that can be read. Give a recording of a screen or a camera."
            )
        self._container, self._stream = container, videos[0]
        self._codec = self._stream.codec_context
        # More threads cost more CPU in all, and hold frames back.
        self._codec.thread_count = 1
        self._codec.options = {"max_pixels": str(MAX_IMAGE_PIXELS)}
        rate = self._stream.guessed_rate or self._stream.average_rate
        self.frame_interval = float(1 / rate) if rate else _USUAL_INTERVAL
        self.duration = container.duration / av.time_base if container.duration else None
        self._skipper = Skipper.for_stream(self._codec.name, self._codec.extradata) if skip else None
        self.time = 0.0
        self.packets = self.decoded = 0
        self.damaged_at: float | None = None
        self._origin: float | None = None
        self._replays: list[tuple[int, int, VideoFrame]] = []  # a heap, by timestamp and then by packet
        self._lost = False

    def __iter__(self) -> Iterator[Frame]:
        packets = self._demuxed()
        waits_for_keyframe = False
        for number, packet in enumerate(self._skipper.plan(packets) if self._skipper else packets):
            if waits_for_keyframe and (isinstance(packet, RepeatedFrame) or not packet.is_keyframe):
                continue
            if isinstance(packet, RepeatedFrame):
                heapq.heappush(self._replays, (packet.timestamp, number, packet.frame))
                continue
            frames = self._decode(packet)
            waits_for_keyframe = frames is None and self._origin is not None
            if waits_for_keyframe:
                yield from self._drained()
                self._note_damage()
                self._lost = True
            for frame in frames or ():
                yield from self._show(frame)
        yield from self._drained()

    def _demuxed(self) -> Iterator[av.Packet[Any]]:
        try:
            for packet in self._container.demux(self._stream):
                if packet.size:
                    self.packets += 1
                    yield packet
        except av.FFmpegError:
            self._note_damage()

    def _decode(self, packet: av.Packet[Any] | None) -> list[av.VideoFrame] | None:
        if packet is not None and packet.is_corrupt:
            return None
        try:
            return self._codec.decode(packet)
        except av.FFmpegError:
            return None

    def _drained(self) -> Iterator[Frame]:
        for frame in self._decode(None) or ():
            yield from self._show(frame)
        yield from self._replayed(math.inf)
        self._codec.flush_buffers()

    def _note_damage(self) -> None:
        if self.damaged_at is None:
            self.damaged_at = self.time

    def _show(self, frame: av.VideoFrame) -> Iterator[Frame]:
        self.decoded += 1
        timestamp = frame.pts if frame.pts is not None else frame.dts
        if timestamp is not None:
            yield from self._replayed(timestamp)
        shown = VideoFrame(frame, self._advance(timestamp), after_gap=self._lost)
        self._lost = False
        if self._skipper and frame.pts is not None:
            self._skipper.saw(frame.pts, shown)
        yield shown

    def _replayed(self, before: float) -> Iterator[Frame]:
        while self._replays and self._replays[0][0] < before:
            timestamp, _, frame = heapq.heappop(self._replays)
            yield frame.replayed_at(self._advance(timestamp))

    def _advance(self, timestamp: int | None) -> float:
        """A raw stream has no timestamps, and a joined one restarts them. Both advance at the usual rate."""
        base = self._stream.time_base
        seconds = None if timestamp is None or base is None else timestamp * base.numerator / base.denominator
        if self._origin is None:
            self._origin = seconds or 0.0
        elif seconds is None:
            self.time += self.frame_interval
        else:
            if seconds - self._origin < self.time - 1:
                self._origin = seconds - self.time - self.frame_interval
            self.time = max(self.time, seconds - self._origin)
        return self.time
