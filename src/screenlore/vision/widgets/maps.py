"""From the network's maps to boxes, and to what it says of any box."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.vision.arrays import components
from screenlore.vision.widgets.encoding import COARSE, FINE, KINDS, REACH, STATES, voters_of

_IN_CORE = 0.35
_SURE, _YES, _NO = 0.9, 0.65, 0.25


def decided(chance: float) -> bool | None:
    """Yes, no or cannot tell."""
    return True if chance >= _YES else False if chance <= _NO else None


@dataclass(frozen=True)
class Prediction:
    """The chance of each kind and of each state, calibrated on kits that the network was not trained on."""

    kinds: Mapping[str, float]
    states: Mapping[str, float]

    @property
    def kind(self) -> str:
        return max(self.kinds, key=self.kinds.__getitem__)

    def is_surely(self, kind: str) -> bool:
        return self.kinds[kind] >= _SURE

    def has(self, state: str) -> bool | None:
        """None where it cannot be told."""
        return None if state == "disabled" and self.may_be_veiled else decided(self.states[state])

    @property
    def may_be_veiled(self) -> bool:
        """A veil makes everything pale."""
        return self.states["disabled"] < _SURE <= self.states["covered"]


class Outline(NamedTuple):
    """`score` is how sure the network is that something is there. A long control may lack an end."""

    box: Box
    score: float
    has_start: bool = True
    has_end: bool = True


class Maps:
    def __init__(self, output: NDArray[np.float32]) -> None:
        """Each coarse cell of `output` starts with the values of its four cells in each fine map."""
        _, height, width = output.shape
        fine = output[:40].reshape(2, 5, 2, 2, height, width).transpose(0, 1, 4, 2, 5, 3)
        self._controls, self._icons = fine.reshape(2, 5, 2 * height, 2 * width)
        self._votes = output[40:]

    def predict(self, box: Box) -> Prediction:
        rows, columns = voters_of(box)
        cells = self._votes[:, rows, columns].reshape(len(self._votes), -1)
        weights = np.exp(cells[:2].clip(-12, 12))
        weights /= weights.sum(axis=1, keepdims=True)
        kinds, states = cells[2 : 2 + len(KINDS)] @ weights[0], cells[2 + len(KINDS) :] @ weights[1]
        odds = np.exp(kinds - kinds.max())
        return Prediction(
            dict(zip(KINDS, (odds / odds.sum()).tolist(), strict=True)),
            dict(zip(STATES, sigmoid(states).tolist(), strict=True)),
        )

    def icons(self) -> list[Outline]:
        return list(_outlines(self._icons))

    def controls(self) -> list[Outline]:
        """The middle of a long field is only two lines, and may be missed, so its two ends are joined."""
        whole: list[Outline] = []
        unended: list[Outline] = []
        for outline in sorted(_outlines(self._controls)):
            before = next((each for each in reversed(unended) if _are_level(each.box, outline.box)), None)
            if before and not outline.has_start:
                unended.remove(before)
                box, score = before.box._replace(x2=outline.box.x2), max(before.score, outline.score)
                outline = Outline(box, score, before.has_start, outline.has_end)
            (whole if outline.has_end else unended).append(outline)
        return [
            each if each.has_start and each.has_end else each._replace(score=each.score / 2)
            for each in (*whole, *unended)
        ]


def _outlines(fine: NDArray[np.float32]) -> Iterator[Outline]:
    core = sigmoid(fine[0])
    labels, rects, _ = components((core > _IN_CORE).view(np.uint8))
    for index, (x1, y1, x2, y2) in enumerate(rects.tolist(), 1):
        chances = core[y1:y2, x1:x2] * (labels[y1:y2, x1:x2] == index)
        xs, ys = FINE * (np.arange(x1, x2)[None] + 0.5), FINE * (np.arange(y1, y2)[:, None] + 0.5)
        left, top, right, bottom = COARSE * fine[1:, y1:y2, x1:x2]
        # Each side is placed by the cells that are nearest to it.
        sides = [
            (xs - left, np.s_[:, :2]),
            (ys - top, np.s_[:2]),
            (xs + right, np.s_[:, -2:]),
            (ys + bottom, np.s_[-2:]),
        ]
        box = Box(
            *(float((places[near] * chances[near]).sum() / chances[near].sum()) for places, near in sides)
        )
        if min(box.width, box.height) >= 1:
            has_start, has_end = FINE * x1 - box.x1 < REACH / 2, box.x2 - FINE * x2 < REACH / 2
            yield Outline(box, float(chances.max()), has_start, has_end)


def _are_level(first: Box, second: Box) -> bool:
    """Where a field is only a line, its top is a guess, and the start's is the better one."""
    tops_agree = abs(first.y1 - second.y1) <= FINE
    return abs(first.y2 - second.y2) <= FINE and (tops_agree or second.x1 - first.x2 < 4 * REACH)


def sigmoid(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray((1 + np.tanh(logits / 2)) / 2, np.float32)
