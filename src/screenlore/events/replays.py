"""Sparing the gate a round of replayed frames that it has been through twice, to the same effect."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from screenlore.core.images import Pixels

Planes: TypeAlias = Sequence[Pixels]
Bands: TypeAlias = list[tuple[int, slice]]  # each plane's index, and rows of cells

_LONGEST_ROUND = 32  # frames


class _Look(NamedTuple):
    planes: Planes
    stirred: Bands


class Replays:
    """The B-frames of a still screen waver, so a round stirs some bands although it holds no news.

    Two rounds that stir the same bands leave the gate in the same state, so any number more would too.
    """

    def __init__(self) -> None:
        self._looks: deque[_Look] = deque(maxlen=2 * _LONGEST_ROUND)
        self._round: list[_Look] = []
        self._spared = 0

    def note(self, planes: Planes, stirred: Bands) -> None:
        """The gate found no news in a replayed frame."""
        self._looks.append(_Look(planes, stirred))
        looks = list(self._looks)
        length = next((n for n in range(1, len(looks) // 2 + 1) if looks[-1 - n].planes is planes), 0)
        pairs = zip(looks[-2 * length : -length], looks[-length:], strict=False)
        if length and all(a.planes is b.planes and a.stirred == b.stirred for a, b in pairs):
            self._round = looks[-length:]

    def spares(self, planes: Planes) -> bool:
        is_next = bool(self._round) and self._round[self._spared].planes is planes
        if is_next:
            self._spared = (self._spared + 1) % len(self._round)
        return is_next

    def end(self) -> list[_Look]:
        """The frames that were spared since the last whole round, which the gate must now take in."""
        unfinished = self._round[: self._spared]
        self._looks.clear()
        self._round, self._spared = [], 0
        return unfinished

    @property
    def is_sparing(self) -> bool:
        return bool(self._round)
