"""Whether a mark on the screen is a known icon: on any background, in another tone, or at another size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.colours import chroma, names_of
from screenlore.vision.icons.recogniser import tile_of
from screenlore.vision.ocr.regions import TextRegion, distance_from, lift

# A difference is the worst one in any spot, as a share of the icon's contrast: a badge must tell two apart.
SAME, ALIKE = 0.2, 0.4
_LEAST_CORRELATION, _MOST_TRIED = 0.6, 4  # of the thumbnails that choose which pairs are compared
_SLACK = 3  # pixels by which an icon's outline changes with its background
_FINEST = 32  # pixels; larger icons are shrunk to be compared
COPY = 0.05  # whatever is restyled or resized differs by at least this, so that a copy always wins


class IconMatch(NamedTuple):
    template: int
    difference: float


def match_icons(
    picture: Picture, glyphs: Sequence[TextRegion], templates: Sequence[Picture]
) -> dict[TextRegion, list[IconMatch]]:
    """The templates that each glyph is at least `ALIKE`, best first."""
    regions = {index: region for index, template in enumerate(templates) if (region := _region_of(template))}
    if not (regions and glyphs):
        return {}
    indexes, found = list(regions), {}
    known = np.stack([templates[i].derived("thumbnail", partial(_thumbnail, regions[i])) for i in indexes])
    for glyph, correlations in zip(glyphs, np.stack(list(map(_thumbnail, glyphs))) @ known.T, strict=True):
        matches = []
        for index in (indexes[place] for place in _likeliest(correlations)):
            difference = _difference(picture, glyph, templates[index], regions[index])
            matches += [IconMatch(index, difference)] if difference <= ALIKE else []
        if matches:
            found[glyph] = sorted(matches, key=lambda match: match.difference)
    return found


def _likeliest(correlations: NDArray[np.float32]) -> Iterator[int]:
    """One picture may be kept under many names, and none of those may be left out."""
    order = np.argsort(-correlations, kind="stable").tolist()
    least = max(_LEAST_CORRELATION, correlations[order[:_MOST_TRIED][-1]] - 0.01)
    return (place for place in order if correlations[place] >= least)


def _region_of(template: Picture) -> TextRegion | None:
    whole = (0, 0, *template.size)
    return template.derived("icon", lambda: next(iter(lift(template, [whole], is_text=False)), None))


def _thumbnail(region: TextRegion) -> NDArray[np.float32]:
    tile = cv2.GaussianBlur(tile_of(region.coverage).astype(np.float32), (5, 5), 1).ravel()
    tile -= tile.mean()
    return cast(NDArray[np.float32], tile / max(float(np.linalg.norm(tile)), 1))


def _difference(picture: Picture, glyph: TextRegion, template: Picture, region: TextRegion) -> float:
    is_same_size = (
        max(abs(glyph.box.width - region.box.width), abs(glyph.box.height - region.box.height)) <= _SLACK
    )
    as_copy = _as_copy(picture, glyph, template, region) if is_same_size else 1.0
    if as_copy <= COPY:
        return as_copy
    # Grey may take a colour or lose it, but a green light is not a red one.
    is_other_hue = min(chroma(glyph.colour), chroma(region.colour)) > 60 and not names_of(
        glyph.colour
    ) & names_of(region.colour)
    return as_copy if is_other_hue else min(as_copy, COPY + _as_shape(glyph.coverage, region.coverage))


def _as_copy(picture: Picture, glyph: TextRegion, template: Picture, region: TextRegion) -> float:
    """Where an icon is transparent, its pixels may differ by any share of the change in background."""
    wanted = template.crop(region.box).pixels
    around = picture.crop(glyph.box.grown(_SLACK)).pixels
    height, width = wanted.shape[:2]
    if around.shape[0] < height or around.shape[1] < width:
        return 1.0
    fits = cv2.matchTemplate(
        distance_from(glyph.paper, around), distance_from(region.paper, wanted), cv2.TM_CCORR_NORMED
    )
    x, y = cv2.minMaxLoc(fits)[3]
    change = around[y : y + height, x : x + width].astype(np.float32) - wanted
    shift = np.subtract(glyph.paper, region.paper, dtype=np.float32)
    shares = (change @ shift / max(float(shift @ shift), 1)).clip(0, 1)
    unexplained = np.abs(change - shares[..., None] * shift).max(axis=2)
    # A background that changes by as much as the icon's contrast would explain any picture at all.
    is_telling = np.abs(shift).max() <= 0.5 * region.contrast
    return float(cv2.blur(unexplained, (2, 2)).max()) / region.contrast if is_telling else 1.0


def _as_shape(seen: Pixels, wanted: Pixels) -> float:
    """Compared at the lower of the two resolutions, after a fit of place and size to a part of a pixel."""
    side = min(max(seen.shape), max(wanted.shape), _FINEST)
    first, second = _fitted(seen, side), _fitted(wanted, side)
    warp = np.eye(2, 3, dtype=np.float32)
    try:
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)
        cv2.findTransformECC(first, second, warp, cv2.MOTION_AFFINE, stop, None, 1)  # type: ignore[call-overload]
    except cv2.error:  # it did not converge
        return 1.0
    if np.abs(warp[:, :2] - np.eye(2)).max() > 2 / side:
        return 1.0
    placed = cv2.warpAffine(second, warp, first.shape, flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
    placed = placed * (first.sum() / max(placed.sum(), 1))
    return float(np.abs(first - placed).max() / max(first.max(), placed.max()))


def _fitted(coverage: Pixels, side: int) -> NDArray[np.float32]:
    scale = side / max(coverage.shape)
    height, width = (max(round(length * scale), 1) for length in coverage.shape)
    square = np.zeros((side + 6, side + 6), np.float32)
    top, left = (side + 6 - height) // 2, (side + 6 - width) // 2
    square[top : top + height, left : left + width] = cv2.resize(
        coverage, (width, height), interpolation=cv2.INTER_AREA
    )
    return cast(NDArray[np.float32], cv2.GaussianBlur(square, (5, 5), 0.8))


def picture_of(picture: Picture, box: Box) -> Picture:
    """The icon in `box` as a template: with a rim of its background, and nothing else."""
    return picture.crop(box.grown(1))
