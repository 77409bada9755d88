"""A decoder without pixels: it follows which frames are held for reference, and which of them look alike."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from screenlore.video.h264.bits import Unreadable
from screenlore.video.h264.headers import B, Slice


class Coded(NamedTuple):
    """`number` and `order` count on from the last IDR frame. Frames with the same `look` have equal pixels."""

    number: int
    order: int
    look: int
    is_still: bool


class References:
    def __init__(self) -> None:
        self._held: list[Coded] = []  # in the order of coding
        self._last = Coded(0, 0, 0, False)  # the last reference frame
        self._looks = itertools.count(1)
        self.furthest = self._last  # the last to show, of the frames so far

    @property
    def counters(self) -> tuple[int, int]:
        return self._last.number, self.furthest.order

    def state(self) -> tuple[Coded, ...]:
        """All that later frames depend on. Equal states decode them alike, once they are renumbered."""
        number, order = self.counters
        frames = (*self._held, self._last, self.furthest)
        return tuple(f._replace(number=f.number - number, order=f.order - order) for f in frames)

    def order_of(self, header: Slice) -> int:
        if header.is_idr:
            return header.order
        if not header.sequence.order_bits:
            return self.furthest.order + 1
        period = 1 << header.sequence.order_bits
        step = (header.order - self._last.order) % period
        return self._last.order + (step - period if step > period // 2 else step)

    def follow(self, slices: Sequence[Slice]) -> Coded:
        for header in slices:
            header.read_references()
        header = slices[0]
        number = 0 if header.is_idr else self._last.number + 1
        if number % (1 << header.sequence.number_bits) != header.number:
            raise Unreadable("frames are missing")
        order = self.order_of(header)
        look = self._copied_look(slices, number, order)
        frame = Coded(number, order, look or next(self._looks), look is not None)
        if header.is_idr:
            self._held = []
        if header.is_idr or order > self.furthest.order:
            self.furthest = frame
        if header.is_reference:
            if header.releases is not None:
                self._held = [held for held in self._held if number - held.number not in header.releases]
            self._held = [*self._held, frame][-header.sequence.references :]
            self._last = frame
        return frame

    def _copied_look(self, slices: Sequence[Slice], number: int, order: int) -> int | None:
        starts = [header.first_macroblock for header in slices]
        ends = [*starts[1:], slices[0].sequence.macroblocks]
        if starts[0] or not all(
            s.is_still(end - s.first_macroblock) for s, end in zip(slices, ends, strict=True)
        ):
            return None
        looks = {look for header in slices for look in self._heads(header, number, order)}
        return looks.pop() if len(looks) == 1 else None

    def _heads(self, header: Slice, number: int, order: int) -> list[int | None]:
        """The look at the head of each reference list, or None where we cannot be sure of it."""
        usual = self._held[-1:]
        if header.kind == B:
            by_order = sorted(self._held, key=lambda frame: frame.order)
            usual = [f for f in by_order if f.order < order][-1:] + [f for f in by_order if f.order > order][
                :1
            ]
        if len(usual) != len(header.first_choices):
            return [None]
        by_distance = {number - frame.number: frame.look for frame in self._held}
        return [
            frame.look if distance is None else by_distance.get(distance)
            for frame, distance in zip(usual, header.first_choices, strict=True)
        ]
