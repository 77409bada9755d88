"""Leaving frames undecoded where it is certain what they would decode to.

On a still screen an encoder soon writes the same few small packets over and over, but for their counters. A
small packet proves nothing: it can carry a changed digit, and the same one can push a fade along. But once
such a group of packets has been seen to leave the reference frames bit for bit as it found them, the same
group will do so again, and show the same frames. So it is cut out, those frames are replayed, and later
packets are renumbered to close the hole. The decoder gets a valid stream. What is not understood is decoded.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakValueDictionary

import av

from screenlore.video.frames import VideoFrame
from screenlore.video.h264 import headers
from screenlore.video.h264.bits import Unreadable
from screenlore.video.h264.headers import PictureSet, SequenceSet, Slice
from screenlore.video.h264.references import Coded, References, State

Packet: TypeAlias = "av.Packet[Any]"

_LARGEST_IDLE_PACKET = 4096  # bytes
_LONGEST_GROUP = 32  # frames
_HARMLESS_UNITS = (6, 9, 12)  # SEI messages, delimiters and filler


class RepeatedFrame(NamedTuple):
    """In place of a packet: `frame` shows again."""

    timestamp: int
    frame: VideoFrame


@dataclass
class _Parsed:
    packet: Packet
    units: list[bytes] = field(default_factory=list)
    slices: dict[int, Slice] = field(default_factory=dict)  # by index in `units`
    may_be_idle: bool = False


@dataclass
class _Group:
    """A frame that shows after all earlier ones, and the B-frames that fill in before it."""

    before: State
    after: State
    frames: list[tuple[_Parsed, Coded]] = field(default_factory=list)

    def content(self) -> list[tuple[int, bytes]] | None:
        """The group's slices without their counters. None if it cannot be one of a repeating series."""
        may_be_idle = all(parsed.may_be_idle for parsed, _ in self.frames)
        if not (may_be_idle and self.after.is_laid_out_as(self.before)):
            return None
        return [
            (coded.order - self.before.order, header.content())
            for parsed, coded in self.frames
            for header in parsed.slices.values()
        ]


class Skipper:
    def __init__(self, configuration: bytes) -> None:
        """`configuration` is the avcC record of an MP4, MOV or Matroska track."""
        self._length_bytes = (configuration[4] & 3) + 1
        self._sequences: dict[int, SequenceSet] = {}
        self._sets: dict[int, tuple[PictureSet, SequenceSet]] = {}
        # None from anything that is not understood until the next IDR frame.
        self._references: References | None = None
        self._group: _Group | None = None
        self._content: list[tuple[int, bytes]] | None = None
        self._series: deque[_Group] = deque(maxlen=4)  # the latest groups with that content that were decoded
        self._replayed: list[VideoFrame] = []  # what that content shows, once that is certain
        self._awaited: WeakValueDictionary[int, Coded] = WeakValueDictionary()  # by timestamp
        self._cut = (0, 0)  # by how much frame numbers and orders are ahead of what the decoder has seen
        position = 5
        for count_mask in (31, 255):  # the sequence sets, and then the picture sets
            count, position = configuration[position] & count_mask, position + 1
            for _ in range(count):
                length = int.from_bytes(configuration[position : position + 2])
                self._learn(configuration[position + 2 : position + 2 + length])
                position += 2 + length

    @classmethod
    def for_stream(cls, codec: str, configuration: bytes | None) -> Skipper | None:
        try:
            return cls(configuration) if codec == "h264" and configuration and configuration[0] == 1 else None
        except (Unreadable, IndexError):
            return None

    def plan(self, packets: Iterable[Packet]) -> Iterator[Packet | RepeatedFrame]:
        """Yield each packet or its replay, in coding order. Pass each decoded frame to `saw`."""
        for packet in packets:
            parsed = _Parsed(packet)
            try:
                self._parse(parsed)
                yield from self._take(parsed)
            except Unreadable:
                yield from self._end_group()
                self._references = None
                yield self._renumbered(parsed)
        yield from self._end_group()

    def saw(self, timestamp: int, frame: VideoFrame) -> None:
        if coded := self._awaited.pop(timestamp, None):
            coded.shown = frame

    def _learn(self, unit: bytes) -> None:
        if headers.kind_of(unit) == headers.SEQUENCE_SET:
            sequence = SequenceSet.read(unit)
            self._sequences[sequence.id] = sequence
            self._sets = {k: (p, self._sequences[p.sequence_id]) for k, (p, _) in self._sets.items()}
        elif (picture := PictureSet.read(unit)).sequence_id in self._sequences:
            self._sets[picture.id] = picture, self._sequences[picture.sequence_id]

    def _parse(self, parsed: _Parsed) -> None:
        packet = parsed.packet
        parsed.may_be_idle = (
            packet.size <= _LARGEST_IDLE_PACKET and packet.pts is not None and not packet.is_discard
        )
        data, position = bytes(packet), 0
        while position < len(data):
            start = position + self._length_bytes
            position = start + int.from_bytes(data[position:start])
            if not start < position <= len(data) or packet.is_corrupt:
                raise Unreadable("a packet is damaged")
            parsed.units.append(data[start:position])
        for index, unit in enumerate(parsed.units):
            kind = headers.kind_of(unit)
            if kind in (headers.SLICE, headers.IDR):
                parsed.slices[index] = Slice(unit, self._sets)
            elif kind not in _HARMLESS_UNITS:
                parsed.may_be_idle = False
                if kind in (headers.SEQUENCE_SET, headers.PICTURE_SET):
                    self._learn(unit)
        if not parsed.slices:
            raise Unreadable("a packet holds no frame")

    def _take(self, parsed: _Parsed) -> Iterator[Packet | RepeatedFrame]:
        header = next(iter(parsed.slices.values()))
        if header.is_idr or (self._references and self._references.shows_last(header)):
            yield from self._end_group()
        if header.is_idr:
            self._references, self._cut = References(), (0, 0)
        if self._references is None or (self._group and len(self._group.frames) >= _LONGEST_GROUP):
            raise Unreadable("there is no telling what this frame refers to")
        before = self._references.state
        coded = self._references.follow(header)
        self._group = self._group or _Group(before, before)
        self._group.frames.append((parsed, coded))
        self._group.after = self._references.state

    def _end_group(self) -> Iterator[Packet | RepeatedFrame]:
        group, self._group = self._group, None
        if group is None:
            return
        content = group.content()
        if content is None or content != self._content:
            self._content, self._replayed = content, []
            self._series.clear()
        self._replayed = self._replayed or self._certain_frames()
        if not self._replayed:
            self._series.append(group)
            self._awaited.update(
                {p.packet.pts: coded for p, coded in group.frames if p.packet.pts is not None}
            )
            yield from (self._renumbered(parsed) for parsed, _ in group.frames)
            return
        before, after = group.before, group.after
        self._cut = self._cut[0] + after.number - before.number, self._cut[1] + after.order - before.order
        for (parsed, coded), frame in zip(group.frames, self._replayed, strict=True):
            coded.shown = frame
            yield RepeatedFrame(parsed.packet.pts or 0, frame)

    def _certain_frames(self) -> list[VideoFrame]:
        """The frames that a repeat is certain to show. A series' first group follows other motion vectors."""
        for group in reversed(list(self._series)[1:]):
            frames = [coded.shown for _, coded in group.frames if coded.shown]
            if len(frames) == len(group.frames):
                return frames if group.after.repeats(group.before) else []
        return []

    def _renumbered(self, parsed: _Parsed) -> Packet:
        if self._cut == (0, 0) or not parsed.slices:
            return parsed.packet
        units = list(parsed.units)
        for index, header in parsed.slices.items():
            units[index] = header.renumbered(header.number - self._cut[0], header.order - self._cut[1])
        old = parsed.packet
        packet: Packet = av.Packet(b"".join(len(unit).to_bytes(self._length_bytes) + unit for unit in units))
        packet.pts, packet.dts, packet.is_keyframe = old.pts, old.dts, old.is_keyframe
        return packet
