"""Leaving out frames that provably repeat the one before, so that the rest decode bit for bit as they would.

A packet's size only says which ones are worth a look: a tiny one can still carry a changed digit. The proof is
that every macroblock is skipped. Such a frame is dropped if nothing refers to it. A run of them that others do
refer to is cut out if it leaves the references as it found them, and later frames are renumbered to close the
hole. Whatever is not understood is decoded.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import av

from screenlore.video.h264 import headers
from screenlore.video.h264.bits import Unreadable, escaped, unescaped, with_field
from screenlore.video.h264.headers import PictureSet, SequenceSet, Slice
from screenlore.video.h264.references import Coded, References

Packet: TypeAlias = "av.Packet[Any]"
# What to decode, if anything; its timestamp; and whether it is known to repeat the frame shown before it.
Step: TypeAlias = "tuple[Packet | None, int | None, bool]"

_LONGEST_CYCLE = 8  # groups
_LONGEST_GROUP = 32  # frames
_HARMLESS_UNITS = (6, 9, 12)  # messages, delimiters and filler


@dataclass
class _Parsed:
    packet: Packet
    units: list[bytes]
    slices: dict[int, Slice]  # by index in `units`
    droppable: bool
    coded: Coded | None = None
    repeats: bool = False


@dataclass
class _Group:
    """A frame that shows after all earlier ones, and the B-frames that fill in before it."""

    state: tuple[Coded, ...]
    counters: tuple[int, int]
    look_before: int
    frames: list[_Parsed] = field(default_factory=list)


class Skipper:
    def __init__(self, configuration: bytes) -> None:
        """`configuration` is the avcC record of an MP4, MOV or Matroska track."""
        self._length_bytes = (configuration[4] & 3) + 1
        self._sequences: dict[int, SequenceSet] = {}
        self._sets: dict[int, tuple[PictureSet, SequenceSet]] = {}
        self._references: References | None = (
            None  # None from anything not understood until the next IDR frame
        )
        self._group: _Group | None = None
        self._still: list[_Group] = []
        self._cut = (0, 0)  # by how much frame numbers and orders are ahead of what the decoder has seen
        position = 5
        for count_mask in (31, 255):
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

    def plan(self, packets: Iterable[Packet]) -> Iterator[Step]:
        for packet in packets:
            parsed = _Parsed(packet, [], {}, packet.pts is not None and not packet.is_discard)
            try:
                self._parse(parsed)
                yield from self._take(parsed)
            except Unreadable:
                yield from self._release_all()
                self._references = None
                yield self._renumbered(parsed), packet.pts, False
        yield from self._release_all()

    def _learn(self, unit: bytes) -> None:
        if unit[0] & 31 == headers.SEQUENCE_SET:
            sequence = SequenceSet.read(unit)
            self._sequences[sequence.id] = sequence
            self._sets = {k: (p, self._sequences[p.sequence_id]) for k, (p, _) in self._sets.items()}
        elif (picture := PictureSet.read(unit)).sequence_id in self._sequences:
            self._sets[picture.id] = picture, self._sequences[picture.sequence_id]

    def _parse(self, parsed: _Parsed) -> None:
        data, position = bytes(parsed.packet), 0
        while position < len(data):
            start = position + self._length_bytes
            position = start + int.from_bytes(data[position:start])
            if not start < position <= len(data) or parsed.packet.is_corrupt:
                raise Unreadable("a packet is damaged")
            parsed.units.append(data[start:position])
        for index, unit in enumerate(parsed.units):
            kind = unit[0] & 31
            if kind in (headers.SLICE, headers.IDR):
                parsed.slices[index] = Slice(unit, self._sets)
            elif kind not in _HARMLESS_UNITS:
                parsed.droppable = False
                if kind in (headers.SEQUENCE_SET, headers.PICTURE_SET):
                    self._learn(unit)
        if not parsed.slices:
            raise Unreadable("a packet holds no frame")

    def _take(self, parsed: _Parsed) -> Iterator[Step]:
        slices = list(parsed.slices.values())
        if slices[0].is_idr:
            yield from self._release_all(decode_references=False)
            self._references, self._cut = References(), (0, 0)
        references = self._references
        if references is None:
            raise Unreadable("there has been no IDR frame")
        if self._group is None or references.order_of(slices[0]) > references.furthest.order:
            following = _Group(references.state(), references.counters, references.furthest.look)
            yield from self._end_group(following)
            self._group = following
        if len(self._group.frames) >= _LONGEST_GROUP:
            raise Unreadable("frames are out of order")
        parsed.coded = references.follow(slices)
        self._group.frames.append(parsed)

    def _end_group(self, following: _Group | None) -> Iterator[Step]:
        group, self._group = self._group, None
        if group is None:
            return
        look = group.look_before
        for coded, frame in sorted(((f.coded, f) for f in group.frames if f.coded), key=lambda p: p[0].order):
            frame.repeats, look = frame.droppable and coded.is_still and coded.look == look, coded.look
        self._still.append(group)
        if not all(frame.repeats for frame in group.frames):
            yield from self._release(len(self._still))
            return
        states = [still.state for still in self._still]
        if following and following.state in states:
            yield from self._release(states.index(following.state))
            (number, order), (number_then, order_then) = following.counters, self._still[0].counters
            yield from self._release(len(self._still), decode_references=False)
            self._cut = self._cut[0] + number - number_then, self._cut[1] + order - order_then
        yield from self._release(len(self._still) - _LONGEST_CYCLE)

    def _release_all(self, *, decode_references: bool = True) -> Iterator[Step]:
        yield from self._end_group(None)
        yield from self._release(len(self._still), decode_references=decode_references)

    def _release(self, count: int, *, decode_references: bool = True) -> Iterator[Step]:
        for _ in range(count):
            for frame in self._still.pop(0).frames:
                is_reference = any(header.is_reference for header in frame.slices.values())
                needed = not frame.repeats or (is_reference and decode_references)
                yield self._renumbered(frame) if needed else None, frame.packet.pts, frame.repeats

    def _renumbered(self, parsed: _Parsed) -> Packet:
        if self._cut == (0, 0) or not parsed.slices:
            return parsed.packet
        units = list(parsed.units)
        for index, header in parsed.slices.items():
            sequence, payload = header.sequence, unescaped(units[index])
            payload = with_field(
                payload, header.number_position, sequence.number_bits, header.number - self._cut[0]
            )
            payload = with_field(
                payload, header.order_position, sequence.order_bits, header.order - self._cut[1]
            )
            units[index] = escaped(payload)
        old = parsed.packet
        packet: Packet = av.Packet(b"".join(len(unit).to_bytes(self._length_bytes) + unit for unit in units))
        packet.pts, packet.dts, packet.is_keyframe = old.pts, old.dts, old.is_keyframe
        return packet
