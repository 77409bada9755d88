"""Older toolkits mark the focus with a dotted box, which touches the label and spoils its reading."""

from __future__ import annotations

import cv2
import numpy as np

from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import above, components
from screenlore.vision.edges import edges_of

_SHORTEST_ROW, _SHORTEST_COLUMN = 17, 9  # pixels; odd, so that an opening does not shift them
_FAINTEST = 40


def without_focus_rings(picture: Picture) -> Picture:
    """The picture itself, if it has no line of alternating pixels."""
    return picture.derived("without focus rings", lambda: _cleaned(picture)) or picture


def _cleaned(picture: Picture) -> Picture | None:
    edges = edges_of(picture)
    if not (rows := _dotted(edges.across, _SHORTEST_ROW)):
        return None
    pixels = picture.pixels.copy()
    columns = _dotted(np.ascontiguousarray(edges.down.T), _SHORTEST_COLUMN)
    for lines, view in ((rows, pixels), (columns, pixels.transpose(1, 0, 2))):
        for start, end, at in lines:
            # Of the line's two colours, the paper is the one that also lies beside it.
            beside = view[max(at - 1, 0) : at + 2 : 2, start:end]
            paper = max(view[at, start : start + 2], key=lambda colour: (beside == colour).all(axis=2).sum())
            view[at, max(start - 2, 0) : end] = paper.copy()
    return Picture(pixels)


def _dotted(steps: Pixels, shortest: int) -> list[tuple[int, int, int]]:
    """Where each pixel of a row differs from the last by the same amount: the start, the end and the row."""
    same = above(steps, _FAINTEST)
    same[:, 1:] &= steps[:, 1:] == steps[:, :-1]
    runs = cv2.morphologyEx(same, cv2.MORPH_OPEN, np.ones((1, shortest), np.uint8))
    if not runs.any():
        return []
    return [
        (x1, x2, y1) for x1, y1, x2, y2 in components(np.asarray(runs, np.uint8))[1].tolist() if y2 - y1 == 1
    ]
