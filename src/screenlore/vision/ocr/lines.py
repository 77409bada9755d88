"""Lines of text proposed from edges alone: screen text is level and sharp, so no network is needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.images import Pixels
from screenlore.vision.arrays import Rect, Rects, components, spread, stretches
from screenlore.vision.memo import PixelMemo, each
from screenlore.vision.ocr.marks import Marks, stands_as_sign, stands_as_underscore

_Linker: TypeAlias = Callable[[Rects, Rects], NDArray[np.bool_]]
_MOST_SPECKS = 150


def propose_lines(marks: Marks) -> list[Rect]:
    """Rectangles of edges, each a line of text, a lone character or an icon."""
    grouped = _without_patterns(_group(marks.rects, marks))
    singles = [single for line in grouped for single in _unstack(line, marks)]
    parted = _PARTS.map([marks.mask[y1:y2, x1:x2] for x1, y1, x2, y2 in singles])
    lines = [
        (x + x1, y + y1, x + x2, y + y2)
        for (x, y, _, _), parts in zip(singles, parted, strict=True)
        for x1, y1, x2, y2 in parts
    ]
    rects = _merge(np.array(lines, np.int32).reshape(-1, 4), _same_place, marks.walls)
    return [(x1, y1, x2, y2) for x1, y1, x2, y2 in rects.tolist()]


def baseline_of(profile: NDArray[np.integer]) -> int:
    """The row that letters stand on, given the ink in each row: only descenders hang below it."""
    return int(np.flatnonzero(profile >= 0.4 * profile.max())[-1]) + 1


def _without_patterns(rects: list[Rect]) -> list[Rect]:
    """A few dots and dashes are text. Hundreds are a grid, a dotted border or noise."""

    def kind_of(rect: Rect) -> str:
        width, height = rect[2] - rect[0], rect[3] - rect[1]
        return "other" if height > 6 else "dash" if width > 1.5 * height else "dot"

    kinds = list(map(kind_of, rects))
    counts = Counter(kinds)
    patterns = {kind for kind in ("dash", "dot") if counts[kind] > _MOST_SPECKS}
    return [rect for rect, kind in zip(rects, kinds, strict=True) if kind not in patterns]


def _group(rects: Rects, marks: Marks) -> list[Rect]:
    def same_glyph(a: Rects, b: Rects) -> NDArray[np.bool_]:
        return _same_glyph(a, b) | _same_number(a, b, marks.mask) | _raised_after(a, b)

    for linker in (_same_word, _same_line, same_glyph, _same_line, same_glyph):
        rects = _merge(rects, linker, marks.walls)
    return [(x1, y1, x2, y2) for x1, y1, x2, y2 in rects.tolist()]


def _measure(a: Rects, b: Rects) -> tuple[Rects, Rects, Rects, Rects]:
    """The gap between each pair, the height they share, and the lesser and greater of their heights."""
    gap = np.maximum(a[:, 0], b[:, 0]) - np.minimum(a[:, 2], b[:, 2])
    shared = np.minimum(a[:, 3], b[:, 3]) - np.maximum(a[:, 1], b[:, 1])
    heights = a[:, 3] - a[:, 1], b[:, 3] - b[:, 1]
    return gap, shared, np.minimum(*heights), np.maximum(*heights)


def _by_height(a: Rects, b: Rects) -> tuple[Rects, Rects]:
    """The shorter of each pair, and the taller."""
    a_is_short = (a[:, 3] - a[:, 1] < b[:, 3] - b[:, 1])[:, None]
    return np.where(a_is_short, a, b), np.where(a_is_short, b, a)


def _same_place(a: Rects, b: Rects) -> NDArray[np.bool_]:
    gap, shared, short, tall = _measure(a, b)
    return (gap < -0.5 * short) & (shared >= 0.8 * short) & (tall <= 1.4 * short)


def _same_word(a: Rects, b: Rects) -> NDArray[np.bool_]:
    gap, shared, short, tall = _measure(a, b)
    are_letters = (shared >= 0.6 * short) & (gap <= 0.25 * short) & (tall <= 2.1 * short)
    return are_letters | stands_as_underscore(*_by_height(a, b))


def _same_glyph(a: Rects, b: Rects) -> NDArray[np.bool_]:
    """Dots, accents, punctuation, the bars of = and the strokes of 三."""
    gap, shared, short, tall = _measure(a, b)
    a_is_short = a[:, 3] - a[:, 1] == short
    widths = a[:, 2] - a[:, 0], b[:, 2] - b[:, 0]
    small_width, large_width = np.where(a_is_short, *widths), np.where(a_is_short, *widths[::-1])
    # A thumbnail or a large icon must not swallow the words beside it as if they were its accents.
    is_text = (short >= 8) & (small_width > 1.5 * short)
    is_small = (short <= 0.5 * tall) & (small_width <= 1.3 * tall) & ~is_text
    is_comma = (small_width <= 0.35 * tall) & (np.abs(a[:, 1] - b[:, 1]) >= 0.55 * tall) & (tall < 110)
    is_speck = is_small & ((short <= np.maximum(7, 0.3 * tall)) | is_comma)
    beside = (shared >= np.minimum(0.3 * short, 2)) & (gap <= 0.35 * tall) & is_speck
    inside = (
        (shared >= short)
        & (gap <= -small_width)
        & (~is_text | (tall < 1.6 * short) | (small_width <= 0.45 * tall))
    )
    inside &= tall <= 9 * short + 20  # a letter's hole is in proportion to it, and the sign on a key is not
    is_over = np.where(a_is_short, a[:, 1] < b[:, 1], b[:, 1] < a[:, 1])
    reach = np.where(is_over, 0.2, 0.1) * tall
    stacked = is_small & (short <= 0.4 * tall) & (gap <= -0.5 * small_width) & (-shared <= reach)
    wide = np.maximum(small_width, large_width)
    bars = (tall <= 0.45 * wide) & (wide <= 40) & (-gap >= 0.6 * wide) & (-shared <= 0.3 * wide) & (tall <= 7)
    is_enclosed = (gap <= -small_width) & (shared >= short)
    beside, stacked = beside & ~is_enclosed, stacked & ~is_enclosed
    return np.asarray(beside | inside | stacked | bars)


def _same_number(a: Rects, b: Rects, mask: Pixels) -> NDArray[np.bool_]:
    """Points and signs. A large minus has the shape of a small word, but no edges inside."""
    small, large = _by_height(a, b)
    linked = stands_as_sign(small, large)
    is_wide = small[:, 2] - small[:, 0] > 1.4 * (small[:, 3] - small[:, 1])
    for index in np.flatnonzero(linked & is_wide).tolist():
        x1, y1, x2, y2 = small[index].tolist()
        rim = max(3, (y2 - y1) // 3)
        linked[index] = not mask[y1 + rim : y2 - rim, x1 + rim : x2 - rim].any()
    return linked


def _raised_after(a: Rects, b: Rects) -> NDArray[np.bool_]:
    """Raised cents or a power, which start level with the top of their figure."""
    gap, _, short, tall = _measure(a, b)
    small, large = _by_height(a, b)
    is_raised = (np.abs(a[:, 1] - b[:, 1]) <= 0.2 * tall) & (0.35 * tall <= short) & (short <= 0.7 * tall)
    is_figure = (small[:, 2] - small[:, 0] <= 2 * short) & (large[:, 2] - large[:, 0] >= 1.2 * tall)
    return np.asarray((small[:, 0] > large[:, 0]) & is_raised & is_figure & (gap >= 0) & (gap <= 0.4 * tall))


def _same_line(a: Rects, b: Rects) -> NDArray[np.bool_]:
    gap, shared, short, tall = _measure(a, b)
    narrow = np.minimum(a[:, 2] - a[:, 0], b[:, 2] - b[:, 0])
    wide = np.maximum(a[:, 2] - a[:, 0], b[:, 2] - b[:, 0])
    # Words reach further than icons do: a space in a fixed-width font is wider than its letters are tall.
    reach = np.where(wide > 1.6 * tall, np.minimum(1.3 * tall, 1.6 * short), 0.7 * tall)
    alike = (
        (shared >= np.where(gap <= 0.3 * short, 0.5, 0.65) * short) & (tall <= 1.9 * short) & (gap <= reach)
    )
    sign = (shared >= short) & (short <= 0.55 * tall) & (narrow <= 1.3 * tall) & (gap <= 0.8 * tall)
    sign &= (short < 8) | (narrow <= 1.5 * short)
    sign &= (wide > narrow) & (short <= 6 + 0.15 * tall) & ((tall < 24) | (wide > 1.5 * tall))
    return np.asarray(alike | sign)


def _merge(rects: Rects, linker: _Linker, walls: Pixels) -> Rects:
    """One rectangle around each set that `linker` joins, pair by pair, with no wall in between."""
    if len(rects) < 2:
        return rects
    first, second = _neighbours(rects)
    linked = linker(rects[first], rects[second])
    parents = list(range(len(rects)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    plain = rects.tolist()
    for i, j in zip(first[linked].tolist(), second[linked].tolist(), strict=True):
        a, b = plain[i], plain[j]
        left, right = min(a[2], b[2]), max(a[0], b[0])
        if right - left < 2 or not walls[(max(a[1], b[1]) + min(a[3], b[3]) - 1) // 2, left:right].any():
            low, high = sorted((root(i), root(j)))
            parents[high] = low
    roots = np.array(parents)
    while (roots[roots] != roots).any():
        roots = roots[roots]
    merged = rects.copy()
    np.minimum.at(merged[:, :2], roots, rects[:, :2])
    np.maximum.at(merged[:, 2:], roots, rects[:, 2:])
    # On a drawing, links can chain down the screen. No line is much taller than its tallest part.
    tallest = np.zeros(len(rects), np.int32)
    np.maximum.at(tallest, roots, rects[:, 3] - rects[:, 1])
    is_line = (merged[:, 3] - merged[:, 1] <= 2.2 * tallest + 14)[roots]
    return np.concatenate([merged[np.unique(roots[is_line])], rects[~is_line]])


def _neighbours(rects: Rects) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs near enough to belong together, found band by band so that the work grows with their number."""
    band = 16
    heights = rects[:, 3] - rects[:, 1]
    top, bottom = (
        np.maximum(rects[:, 1] - 2 - heights // 5, 0) // band,
        (rects[:, 3] + 2 + heights // 8) // band,
    )
    owners, steps = spread(bottom - top + 1)
    # The bands are laid end to end on one axis, where overlapping intervals are found by sorting.
    stride = int(rects[:, 2].max() + 3 * heights.max() + 8)
    offsets = (top[owners] + steps).astype(np.int64) * stride
    starts = offsets + rects[owners, 0] - heights[owners]
    ends = offsets + rects[owners, 2] + heights[owners] // 2 + 2
    order = np.argsort(starts, kind="stable")
    owners, starts, ends = owners[order], starts[order], ends[order]
    firsts, steps = spread(np.searchsorted(starts, ends, side="right") - np.arange(len(starts)) - 1)
    return owners[firsts], owners[firsts + steps + 1]


def _unstack(line: Rect, marks: Marks) -> Iterator[Rect]:
    """Cut apart lines that were joined by a descender that touches, or by an icon beside both."""
    x1, y1, x2, y2 = line
    height = y2 - y1
    if height >= 18 and x2 - x1 >= 1.5 * height:
        profile = marks.mask[y1:y2, x1:x2].sum(axis=1)
        cut = 7 + int(profile[7:-7].argmin())
        is_valley = profile[cut] <= 0.35 * min(np.median(profile[:cut]), np.median(profile[cut:]))
        # Descenders, accents and commas make a valley too, with little beyond it.
        lesser = marks.mask[y1 : y1 + cut, x1:x2] if 2 * cut < height else marks.mask[y1 + cut : y2, x1:x2]
        inked = np.count_nonzero(lesser.any(axis=0))
        is_line_beyond = 0.3 * height < len(lesser) <= 1.3 * inked or inked > 0.45 * (x2 - x1)
        if is_valley and is_line_beyond and not _has_full_glyphs(line, marks.rects):
            for top, bottom in ((y1, y1 + cut), (y1 + cut + 1, y2)):
                rects = components(marks.mask[top:bottom, x1:x2])[1] + np.array([x1, top, x1, top], np.int32)
                for part in _group(rects, marks):
                    yield from _unstack(part, marks)
            return
    yield line


def _has_full_glyphs(line: Rect, rects: Rects) -> bool:
    """Whether most of it is glyphs that are as tall as itself. Those of large type have a valley too."""
    x1, y1, x2, y2 = line
    inside = rects[(rects[:, :2] >= (x1, y1)).all(axis=1) & (rects[:, 2:] <= (x2, y2)).all(axis=1)]
    widths, heights = (inside[:, 2:] - inside[:, :2]).T
    return bool(widths[(heights >= 0.9 * (y2 - y1)) & (widths <= 1.6 * heights)].sum() > (x2 - x1) / 2)


def _part_from_icons(line: Rect, mask: Pixels) -> list[Rect]:
    """An icon or a checkbox in a line would be read as a letter, and would shrink the real ones."""
    x1, y1, x2, y2 = line
    height = y2 - y1
    if x2 - x1 < 1.4 * height or height < 8:
        return [line]
    window = mask[y1:y2, x1:x2]
    profile = window.sum(axis=1)
    words = stretches(window.any(axis=0), max(2, 0.15 * height))
    for index, (start, end) in enumerate(words if len(words) > 1 else []):
        gaps = [after[0] - before[1] for before, after in pairwise(words[max(index - 1, 0) : index + 2])]
        stands_apart = min(gaps) >= 0.25 * height or (index == 0 and x2 - x1 - end >= height)
        if stands_apart and 0.55 * height <= end - start <= 2.6 * height:
            candidate = window[:, start:end]
            # Two characters are too few to tell where the baseline is.
            has_text = max(start, x2 - x1 - end) >= 2 * height
            if _is_icon(candidate, profile - candidate.sum(axis=1), is_first=start == 0, has_text=has_text):
                parts = [(0, start), (start, end), (end, x2 - x1)]
                tight = [_tighten((x1 + a, y1, x1 + b, y2), mask) for a, b in parts if b > a]
                return [piece for part in tight for piece in _part_from_icons(part, mask)]
    return [line]


_PARTS = PixelMemo(
    each(lambda mask: _part_from_icons((0, 0, mask.shape[1], mask.shape[0]), mask)), capacity=4096
)


def _is_icon(candidate: Pixels, text_profile: NDArray[np.integer], *, is_first: bool, has_text: bool) -> bool:
    """Letters keep to the baseline or to the height of capitals. An icon is one piece that oversteps both."""
    text_top = int(text_profile.nonzero()[0][0])
    baseline = baseline_of(text_profile)
    capitals = baseline - text_top
    outline = max(
        cv2.findContours(candidate, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea
    )
    _, top, width, height = cv2.boundingRect(outline)
    if width < 0.7 * candidate.shape[1] or width < 0.7 * height or height < 0.85 * capitals:
        return False
    fullness = cv2.contourArea(outline) / max((width - 1) * (height - 1), 1)
    is_convex = cv2.contourArea(outline) >= 0.93 * cv2.contourArea(cv2.convexHull(outline))
    if (
        is_first
        and is_convex
        and 11 <= height <= 44
        and abs(width - height) <= 1
        and width == candidate.shape[1]
    ):
        return fullness > 0.7  # a checkbox or a radio button, however large the text beside it
    if not (has_text or is_convex):
        return False
    oversteps = (
        top <= text_top and top + height - baseline >= max(1, 0.08 * capitals) and height >= 1.18 * capitals
    )
    # In "by" too something is high and something low, but seldom in the same column.
    both = candidate[: text_top + 2].any(axis=0) & candidate[baseline:].any(axis=0)
    is_raised = text_top - top >= max(2, 0.12 * capitals)
    return bool(oversteps and (is_convex or (width <= 1.3 * height and (is_raised or both.mean() >= 0.45))))


def _tighten(rect: Rect, mask: Pixels) -> Rect:
    x1, y1, x2, y2 = rect
    window = mask[y1:y2, x1:x2]
    rows, columns = np.flatnonzero(window.any(axis=1)), np.flatnonzero(window.any(axis=0))
    return x1 + int(columns[0]), y1 + int(rows[0]), x1 + int(columns[-1]) + 1, y1 + int(rows[-1]) + 1
