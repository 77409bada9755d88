"""Following which frames a decoder holds for reference (H.264, 8.2.5)."""

from __future__ import annotations

from dataclasses import dataclass

from screenlore.video.frames import VideoFrame
from screenlore.video.h264.bits import Unreadable
from screenlore.video.h264.headers import Slice


@dataclass(eq=False)
class Coded:
    """`number` and `order` count on from the last IDR frame. `shown` is filled in once it is decoded."""

    number: int
    order: int
    shown: VideoFrame | None = None


@dataclass(frozen=True)
class State:
    """All that later frames depend on: the last number and order so far, and what is held."""

    number: int
    order: int
    held: tuple[Coded, ...]

    def is_laid_out_as(self, other: State) -> bool:
        return self._layout() == other._layout()

    def repeats(self, other: State) -> bool:
        """Whether the two are known to hold the same pixels in the same places."""
        pairs = zip(self.held, other.held, strict=True)
        return self.is_laid_out_as(other) and all(
            a.shown and b.shown and a.shown.equals(b.shown) for a, b in pairs
        )

    def _layout(self) -> list[tuple[int, int]]:
        return [(frame.number - self.number, frame.order - self.order) for frame in self.held]


class References:
    """From one IDR frame to the next."""

    def __init__(self) -> None:
        self._held: list[Coded] = []  # in the order of coding
        self._last = Coded(0, 0)
        self._furthest = -1

    @property
    def state(self) -> State:
        return State(self._last.number, self._furthest, tuple(self._held))

    def shows_last(self, header: Slice) -> bool:
        """Whether the frame shows after all frames so far, which a B-frame between them does not."""
        return header.is_idr or self._order_of(header) > self._furthest

    def follow(self, header: Slice) -> Coded:
        number = 0 if header.is_idr else self._last.number + 1
        if number % (1 << header.sequence.number_bits) != header.number:
            raise Unreadable("frames are missing")
        frame, releases = Coded(number, self._order_of(header)), header.read_releases()
        self._furthest = max(self._furthest, frame.order)
        if header.is_reference:
            kept = [held for held in self._held if number - held.number not in releases]
            self._held, self._last = [*kept, frame][-header.sequence.references :], frame
        return frame

    def _order_of(self, header: Slice) -> int:
        if header.is_idr:
            return header.order
        if not header.sequence.order_bits:
            return self._furthest + 1
        period = 1 << header.sequence.order_bits
        step = (header.order - self._last.order) % period
        return self._last.order + (step - period if step > period // 2 else step)
