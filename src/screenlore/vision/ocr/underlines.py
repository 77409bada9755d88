"""Erasing underlines, which turn O into Q and v into y, and whose scraps pass for points and underscores."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from screenlore.core.images import Pixels
from screenlore.vision.arrays import above, components, stretches

_INK = 120


def without_underlines(coverage: Pixels) -> Pixels:
    return _without_short_lines(without_long_lines(coverage))


def without_long_lines(coverage: Pixels) -> Pixels:
    """A browser parts an underline round each letter's tail, and leaves scraps between the tails."""
    height, cleaned = len(coverage), coverage
    for rows, start, end in _long_lines(coverage):
        beyond = coverage[rows.start - 1 : rows.stop + 1 : rows.stop - rows.start + 1]
        is_tail = beyond.max(axis=0) > _INK
        cleaned = coverage.copy() if cleaned is coverage else cleaned
        line = coverage[rows].max(axis=0)
        for x1, x2 in stretches(line > 0.85 * np.median(line[start:end])):
            is_near = x1 < end + 2 * height and x2 > start - 2 * height
            # The loop of a g may lie in the same rows, but is short and hangs from its letter.
            if is_near and (x2 - x1 >= 0.7 * height or not is_tail[x1:x2].any()):
                columns = slice(max(x1 - 1, 0), x2 + 1)
                cleaned[rows, columns] *= is_tail[columns]
    return cleaned


def _long_lines(coverage: Pixels) -> Iterator[tuple[slice, int, int]]:
    """The rows, start and end of each line that runs under several letters, clear of their feet."""
    height = len(coverage)
    inked, top = coverage > _INK, height * 2 // 3
    for y in (top + np.flatnonzero(inked[top:].sum(axis=1) >= height)).tolist() if height >= 8 else ():
        for start, end in (run for run in stretches(inked[y]) if run[1] - run[0] >= 1.2 * height):
            ink, is_line = inked[:, start:end], np.median(coverage[:, start:end], axis=1) > 40
            first = y - int(is_line[y - 1])
            last = first + int(np.argmin(np.append(is_line[first:], False)))
            is_clear = ink[first - 1].mean() < 0.1 and ink[last:].mean(axis=1).max(initial=0) <= 0.2
            over = ink[: first - 1]
            # Letters stand over it, and not another bar, as in an equals sign.
            has_letters = over.any(axis=0).mean() > 0.4 and over.mean(axis=1).max() < 0.9
            if is_clear and has_letters and last - first <= 0.2 * height:
                yield slice(first, last), start, end


def _without_short_lines(coverage: Pixels) -> Pixels:
    """As under a menu's access key."""
    height = coverage.shape[0]
    rects = components(above(coverage, _INK))[1]
    letters = rects[rects[:, 3] - rects[:, 1] >= 0.4 * height]
    baseline = int(np.median(letters[:, 3])) if len(letters) >= 2 else height
    if baseline >= height:
        return coverage
    cleaned = coverage.copy()
    _, rects, areas = components(above(coverage[baseline:], 40))
    for (x1, y1, x2, y2), area in zip(rects.tolist(), areas.tolist(), strict=True):
        mark, over = coverage[baseline + y1 : baseline + y2, x1:x2], coverage[: baseline - 2, x1:x2] > _INK
        # The loose tail of a Q is as thin, but slopes.
        is_level = (mark > 0.6 * mark.max()).mean(axis=1).max() >= 0.75
        is_flat = is_level and x2 - x1 >= max(4, 2.2 * (y2 - y1)) and area >= 0.85 * mark.size
        is_under_letter = over.any(axis=0).mean() > 0.4  # unlike an underscore
        if is_flat and is_under_letter and (y1 > 0 or y2 > 1 or x2 - x1 > 0.65 * baseline):
            cleaned[baseline + y1 : baseline + y2, x1:x2] = 0
    return cleaned[: np.flatnonzero(cleaned.max(axis=1) > 40)[-1] + 1]
