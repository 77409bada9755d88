"""Frames: pictures with the time at which they showed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

from screenlore.core.geometry import Box, Size
from screenlore.core.images import Picture, Pixels

# Pixels as they are stored: one array of all channels, or luma and then two chroma planes of half size.
Planes: TypeAlias = Sequence[Pixels]

# On a screen that reports what it draws, anything shown this long is in a frame or a reported gap.
GAP_SECONDS = 0.1


class Frame:
    """One image of a screen. Its pixels may be decoded late, on the thread that first asks for them.

    `time` is in seconds: `time.monotonic()` on a live screen, from the start in a recording. `after_gap` says
    that frames were lost since the previous frame. A source may also give the start of the loss, `gap_since`,
    or the only area in which something may have been missed, `gap_box`.

    A video frame overrides the properties, so that it can be compared without being converted to RGB.
    """

    lossy = False  # its pixels carry a codec's noise
    keyframe = False  # coded independently, so the noise differs everywhere
    replayed = False  # its `planes` are the same arrays as an earlier frame's, and may recur
    gap_since: float | None = None
    gap_box: Box | None = None

    def __init__(
        self, time: float, picture: Picture | Callable[[], Picture], *, after_gap: bool = False
    ) -> None:
        self.time = time
        self.after_gap = after_gap
        self._picture = picture

    def note_gap(self, since: float, box: Box | None = None) -> None:
        self.after_gap, self.gap_since, self.gap_box = True, since, box

    @property
    def picture(self) -> Picture:
        picture = self._picture
        if not isinstance(picture, Picture):
            picture = self._picture = picture()
        return picture

    @property
    def planes(self) -> Planes:
        return (self.picture.pixels,)

    @property
    def to_rgb(self) -> Callable[[Planes, Box], Pixels]:
        """A function that converts a box of such planes to RGB. It does not keep this frame alive."""
        return _cut

    @property
    def size(self) -> Size:
        height, width = self.planes[0].shape[:2]
        return Size(width, height)

    def crop(self, box: Box) -> Picture:
        return self.picture.crop(box)


def _cut(planes: Planes, box: Box) -> Pixels:
    return planes[0][int(box.y1) : int(box.y2), int(box.x1) : int(box.x2)].copy()


class FrameSource(Protocol):
    """A live source of frames, read by one thread."""

    def next_frame(self, timeout: float) -> Frame | None:
        """The next frame, in order, or None if nothing new showed within `timeout` seconds.

        The first call gives what shows now. Raises ScreenError once the source is gone.
        """
