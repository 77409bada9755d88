"""Telling marks (glyphs, words, icons) from the borders, rules and photographs around them."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import Rects, above, as_pixels, outlines, runs
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.grids import erase_grids
from screenlore.vision.ocr.photos import erase_photos

_FAINTEST_INK = 13  # of 255; greyed text behind a dialog's veil is just above it
_FAINTEST_BORDER = 8
_TALLEST_GLYPH = 150
_SHORTEST_RULE = 21


@dataclass(frozen=True)
class Marks:
    """`mask` is 1 on the edges of marks, and `walls` on upright borders, which no line of text crosses."""

    rects: Rects
    mask: Pixels
    walls: Pixels


def find_marks(picture: Picture) -> Marks:
    """Each connected set of edges is a mark, unless it is a rule or a border.

    Text that touches one of those is cut free of it.
    """
    across, down = edges_of(picture)
    upright, level = above(across, _FAINTEST_BORDER), above(down, _FAINTEST_BORDER)
    mask = _clear_edges(edges_of(picture).strength(), runs(level, 41, 1) | runs(upright, 1, 25))
    for edges in (mask, upright, level):
        erase_photos(edges, picture)
    walls = erase_grids(mask, upright, level)
    rects, seeds = outlines(mask)
    everything, unclaimed = mask.copy(), mask.copy()
    widths, heights = rects[:, 2] - rects[:, 0], rects[:, 3] - rects[:, 1]
    is_rule = ((heights <= 4) & (widths >= 28)) | ((widths <= 3) & (heights >= 30))
    is_mark = ~is_rule
    freed = []
    for index in np.flatnonzero(is_rule | (np.maximum(widths, heights) >= _SHORTEST_RULE)).tolist():
        x1, y1, x2, y2 = rects[index].tolist()
        window = np.s_[y1:y2, x1:x2]
        # A codec repeats a rule in faint stripes, which are as dense as a word but have no stems.
        is_striped = x2 - x1 > 8 * (y2 - y1) and upright[window].any(axis=0).mean() < 0.6
        is_dense = cv2.countNonZero(everything[window]) >= 0.45 * (x2 - x1) * (y2 - y1)
        if 5 < y2 - y1 < 18 and is_dense and not is_striped:
            continue  # a word, as most are
        # Other components reach into its rectangle, so its own pixels are filled with 2 and taken out.
        cv2.floodFill(unclaimed[window], None, (seeds[index][0] - x1, seeds[index][1] - y1), 2, flags=8)
        own = as_pixels(unclaimed[window] >> 1)
        unclaimed[window] &= 1
        is_straight = is_rule[index] or is_striped
        if is_straight or (_is_structure(own, everything[window]) and not _is_in_word(rects[index], rects)):
            is_mark[index] = _is_sign(rects[index], rects)
        if is_mark[index]:
            continue
        mask[window] -= own
        if is_rule[index]:
            walls[window] |= own * (heights[index] > 4)
            continue
        rest, sides, is_underlined = _without_rules(own, across[window], down[window])
        walls[window] |= sides
        if cv2.countNonZero(rest):
            glyphs = _glyphs_among(rest, has_corners=not is_underlined)
            for left, top, right, bottom in glyphs.tolist():
                mask[window][top:bottom, left:right] |= rest[top:bottom, left:right]
            freed.append(glyphs + np.array([x1, y1, x1, y1], np.int32))
    return Marks(np.concatenate([rects[is_mark], *freed]), mask, walls)


def _clear_edges(strength: Pixels, borders: Pixels) -> Pixels:
    # Compression rings around strong edges, so an edge must stand out among its neighbours too.
    near = cv2.dilate(strength, np.ones((7, 7), np.uint8))
    far = cv2.dilate(near, np.ones((9, 9), np.uint8))
    floor = cv2.max(cv2.addWeighted(near, 0.07, far, 0.13, 0), _FAINTEST_INK)
    # A pale border that faded out here and there would leave pieces that pass for letters, so all of it
    # counts. That does not hold where it runs into text, which shows through a translucent toast.
    near_text = as_pixels(cv2.dilate(above(strength, 70) & (1 - borders), np.ones((3, 3), np.uint8)))
    return as_pixels(np.greater(strength, floor).view(np.uint8) | (borders & (1 - near_text)))


def stands_as_sign(small: Rects, large: Rects, reach: float = 0.65) -> NDArray[np.bool_]:
    """Whether each `small` is shaped and placed as a point or comma by `large`, or a minus before it."""
    (x1, y1, x2, y2), (left, top, right, bottom) = np.moveaxis(small, -1, 0), np.moveaxis(large, -1, 0)
    width, height, tall = x2 - x1, y2 - y1, bottom - top
    gap = np.maximum(left - x2, x1 - right)
    is_low = (y1 >= bottom - 0.4 * tall) & (y1 < bottom - 1) & (y2 >= bottom - 1 - 0.05 * tall)
    is_point = is_low & (width <= 1 + 1.3 * height) & (height <= 0.6 * tall)
    is_level = np.abs((y1 + y2) / 2 - top - 0.55 * tall) <= 0.2 * tall
    is_minus = is_level & (x1 < left) & (1.5 * height <= width) & (width <= tall) & (height <= 0.4 * tall)
    return np.asarray((is_point | (is_minus & (gap >= -2))) & (gap <= reach * tall))


def stands_as_underscore(small: Rects, large: Rects) -> NDArray[np.bool_]:
    """Whether each `small` is a bar just below `large` and beside it. An underline would be under it."""
    (x1, y1, x2, y2), (left, top, right, bottom) = np.moveaxis(small, -1, 0), np.moveaxis(large, -1, 0)
    width, height, tall = x2 - x1, y2 - y1, bottom - top
    is_bar = (
        (height <= 2 + 0.15 * tall) & (np.maximum(0.4 * tall, 1.5 * height) <= width) & (width <= 2.4 * tall)
    )
    is_below = (y2 > bottom) & (y1 - bottom <= 0.4 * tall)
    is_beside = np.abs(np.maximum(left - x2, x1 - right)) <= 0.25 * tall
    return np.asarray(is_bar & is_below & is_beside & (tall >= 7))


def _is_sign(rect: Rects, rects: Rects) -> bool:
    """A large minus or underscore is as long as a rule. A point may stand between a minus and its digit."""
    width, height = rect[2:] - rect[:2]
    if not 1.5 * height <= width <= _TALLEST_GLYPH:
        return False
    glyphs = rects[rects[:, 3] - rects[:, 1] <= _TALLEST_GLYPH]
    return bool((stands_as_sign(rect, glyphs, 1.5) | stands_as_underscore(rect, glyphs)).any())


def _is_structure(own: Pixels, everything: Pixels) -> bool:
    """Whether the edges `own` are a border or an underline. `everything` has all in their rectangle."""
    height, width = own.shape
    if height > _TALLEST_GLYPH:
        return True
    rule = max(_SHORTEST_RULE, round(1.3 * height))
    if width >= rule:
        full = np.flatnonzero(cv2.reduce(own, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S) >= max(rule, 0.5 * width))
        if len(full) and own.mean() < 0.45 and runs(own[full], rule, 1).any():
            # The tops of "77" and the feet of serifs make a rule too, but with strokes all along it.
            has_strokes = height < 60 and (own.sum(axis=0) >= max(4, 0.22 * height)).mean() > 0.5
            is_boxed = full[0] < 3 and full[-1] >= height - 3 and own[full].mean() > 0.8
            return bool(is_boxed or not has_strokes)
    if height >= 40 and own.mean() < 0.15 and len(outlines(everything - own)[0]) > 3 + width // height:
        return True  # a large letter has a hole or two, and no more
    if height < 16 or width < 16:
        return False
    if height >= 40 and _enclosed_area(own) < own.sum() < 2.6 * (height + width):
        return True  # a bare corner or curve: the outline of a glyph this large is closed
    return _is_frame(own, everything)


def _is_in_word(rect: Rects, rects: Rects) -> bool:
    """A bold o looks like a round button, but stands on one baseline with unlike neighbours."""
    width, height = rect[2:] - rect[:2]
    if width > 1.2 * height or height > _TALLEST_GLYPH:
        return False
    sizes = rects[:, 2:] - rects[:, :2]
    gaps = np.maximum(rects[:, 0] - rect[2], rect[0] - rects[:, 2])
    is_beside = (gaps >= -2) & (gaps <= 0.35 * height) & (np.abs(rects[:, 3] - rect[3]) <= 1 + 0.04 * height)
    is_letter = (np.abs(np.log(sizes[:, 1] / height)) < 0.5) & (sizes[:, 0] <= 1.6 * sizes[:, 1])
    return bool((is_beside & is_letter & (np.abs(sizes - (width, height)).max(axis=1) > 2)).any())


def _enclosed_area(own: Pixels) -> float:
    return cv2.contourArea(cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0])


def _is_frame(own: Pixels, everything: Pixels) -> bool:
    """A key or a round button has room around what it holds, which 0, B and 国 have not."""
    height, width = map(int, own.shape)
    left, top, inner_width, inner_height = cv2.boundingRect(everything[3:-3, 3:-3] - own[3:-3, 3:-3])
    middle = own[height // 4 : -(height // 4), width // 4 : -(width // 4)]
    is_closed = own[:2, width // 2].any() and own[-2:, width // 2].any()
    if not (is_closed and own[height // 2, :2].any() and own[height // 2, -2:].any()):
        return False
    if middle.any() or width < 0.6 * height:
        return False
    if not inner_width:
        return height >= 48 or width > 1.25 * height
    if width > 1.25 * height:
        return True
    if (
        abs(inner_width - inner_height) <= 1
        and not everything[height // 2, width // 2 - 1 : width // 2 + 2].any()
    ):
        return height >= 48  # a radio button, which must stay whole or its dot joins the label
    roomy = min(left, top) + 3 >= 0.18 * height and inner_width * inner_height < 0.36 * width * height
    return roomy and (width > 0.85 * height or inner_height < 0.45 * height)


def _without_rules(own: Pixels, across: Pixels, down: Pixels) -> tuple[Pixels, Pixels, bool]:
    """A structure less its straight borders, the upright ones among those, and if it is underlined text."""
    height, width = own.shape
    across, down = above(across, _FAINTEST_INK // 2) & own, above(down, _FAINTEST_INK // 2) & own
    flat = runs(down, min(max(_SHORTEST_RULE, height // 2), 41, round(0.6 * width)), 1)
    is_underlined = height < 60 and not flat[: height // 2].any() and (across.any(axis=0).mean() > 0.25)
    upright = np.zeros_like(own) if is_underlined else runs(across, 1, min(25, round(0.6 * height)))
    rest = (across - upright) | (down - flat)
    if not is_underlined:
        rim = min(3, height // 4)
        rest[:rim] = rest[height - rim :] = rest[:, :rim] = rest[:, width - rim :] = 0
    return rest, upright, bool(is_underlined)


def _glyphs_among(rest: Pixels, *, has_corners: bool) -> Rects:
    """Text that touched a border, without the border's rounded corners."""
    rects = outlines(rest)[0]
    rects = rects[(rects[:, 3] - rects[:, 1] >= 5) & (rects[:, 3] - rects[:, 1] <= 60)]
    areas = np.array([cv2.countNonZero(rest[y1:y2, x1:x2]) for x1, y1, x2, y2 in rects.tolist()])
    widths, heights = rects[:, 2] - rects[:, 0], rects[:, 3] - rects[:, 1]
    is_curve = areas < 2.3 * np.maximum(widths, heights) + 0.9 * np.minimum(widths, heights)
    is_stem = (widths <= 4) & (heights >= 7) & (areas >= 2 * heights)
    is_glyph = (~is_curve | is_stem) & (areas > 0.15 * widths * heights)
    if not has_corners:
        return rects.compress(is_glyph, axis=0)
    # A thick border's corners have as many edges as a letter, but no letter sits right in a corner.
    margins = np.minimum(rects[:, :2], rest.shape[::-1] - rects[:, 2:])
    return rects.compress(is_glyph & ((margins.max(axis=1) > 4) | (widths > 2 * heights)), axis=0)
