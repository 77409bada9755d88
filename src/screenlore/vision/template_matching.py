"""Template matching: where a picture shows an example, at a third to three times the example's size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.errors import InputError
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import above, as_pixels
from screenlore.vision.colours import middle_colour
from screenlore.vision.networks import on_all_cores
from screenlore.vision.ocr.reader import read_regions, regions_of

_Tones: TypeAlias = NDArray[np.float32]

_OTHER_SCALES = [2 ** (step / 8) for step in range(-13, 14) if step]
_SMALLEST = 9  # pixels; anything this small is like a part of some letter
_LEAST_ROUGH, _LEAST_FINE = 0.62, 0.88  # correlations, before and after lining the two up
_LEAST_WHEN_SMALL = 0.95
_MOST_LOCAL_DIFFERENCE = 0.3  # as a share of the example's contrast
_MOST_TINT, _MOST_SHADE = 48, 14  # of 255; the stripes of a table differ by less
_LEAST_STRENGTH, _LEAST_STRENGTH_EXCHANGED = 0.74, 0.65  # dark themes are a little softer
_MOST_DOUBTFUL, _MOST_COPIES = 40, 2000
_BEST_INEXACT = 0.995  # only a copy, pixel for pixel, scores 1


class TemplateMatch(NamedTuple):
    """`box` stands for the whole example. `is_inverted` where light and dark have changed places."""

    box: Box
    score: float
    is_inverted: bool = False


def match_template(picture: Picture, example: Picture, *, every: bool = False) -> list[TemplateMatch]:
    """With `every`, other sizes are searched even when the example's own size has a match."""
    core = _core(example)
    pattern = example.crop(core)
    found = _confirmed(picture, pattern, _rough(picture, pattern, 1.0), [])
    if every or all(one.is_inverted or one.score < 0.97 for one in found):
        rough = on_all_cores(lambda scale: _rough(picture, pattern, scale), _OTHER_SCALES)
        found = _confirmed(picture, pattern, [one for some in rough for one in some], found)
    if not every and not all(one.is_inverted for one in found):
        found = [one for one in found if not one.is_inverted]

    def whole(box: Box) -> Box:
        scale = box.width / core.width
        placed = example.size.box.shifted(-core.x1, -core.y1).scaled(scale, box.height / core.height)
        return placed.shifted(box.x1, box.y1).intersection(picture.size.box) or box

    return [one._replace(box=whole(one.box)) for one in found]


def _core(example: Picture) -> Box:
    """The example less most of its blank margin, which says nothing and may be filled elsewhere."""
    pixels = example.pixels
    paper = middle_colour(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))
    distance = as_pixels(cv2.absdiff(pixels, (*paper, 0)).max(axis=2))  # type: ignore[call-overload]
    inked = Box.from_xywh(*cv2.boundingRect(above(distance, 12)))
    core = Box(*inked.grown(2 + min(inked.width, inked.height) // 12).on_grid(example.size))
    if not inked.area or min(core.width, core.height) < 4 or np.ptp(_grey(example.crop(core))) < 6:
        raise InputError(
            "The example is blank or too small to look for. Crop the thing with a little margin."
        )
    return core


def _grey(picture: Picture, shrink: float = 1) -> Pixels:
    def compute() -> Pixels:
        if shrink == 1:
            return as_pixels(cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY))
        return _resized(_grey(picture), picture.size.width / shrink, picture.size.height / shrink)

    return picture.derived(("grey", shrink), compute)


def _resized(image: Pixels, width: float, height: float) -> Pixels:
    method = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_LINEAR
    return as_pixels(cv2.resize(image, (max(round(width), 1), max(round(height), 1)), interpolation=method))


def _rough(picture: Picture, pattern: Picture, scale: float) -> list[TemplateMatch]:
    """Peaks of correlation, on a picture shrunk as far as the pattern allows."""
    width, height = pattern.size.width * scale, pattern.size.height * scale
    shrink = next((n for n in (8, 6, 4, 3, 2, 1.5) if min(width, height) / n >= 13), 1)
    grey, small = _grey(picture, shrink), _resized(_grey(pattern), width / shrink, height / shrink)
    is_too_small = scale != 1 and (max(width, height) < _SMALLEST + 4 * scale or min(width, height) < 7)
    if is_too_small or small.shape[0] > grey.shape[0] or small.shape[1] > grey.shape[1]:
        return []
    # Blurred, since thin strokes that are half a pixel apart hardly correlate.
    soft = picture.derived(("soft", shrink), lambda: cv2.GaussianBlur(grey, (3, 3), 0.8))
    signed = cv2.matchTemplate(soft, cv2.GaussianBlur(small, (3, 3), 0.8), cv2.TM_CCOEFF_NORMED)
    strength = np.abs(signed)
    is_peak = (strength >= _LEAST_ROUGH) & (strength >= cv2.dilate(strength, np.ones((7, 7), np.uint8)))
    rows, columns = np.divmod(np.flatnonzero(is_peak), strength.shape[1])
    best = np.argsort(-strength[rows, columns], kind="stable")[: _MOST_COPIES if scale == 1 else 200]
    return [
        TemplateMatch(
            Box.from_xywh(x * shrink, y * shrink, width, height), float(strength[y, x]), signed[y, x] < 0
        )
        for y, x in zip(rows[best].tolist(), columns[best].tolist(), strict=True)
    ]


def _confirmed(
    picture: Picture, pattern: Picture, rough: Sequence[TemplateMatch], known: Sequence[TemplateMatch]
) -> list[TemplateMatch]:
    found, doubtful = list(known), 0.0
    tried: list[Box] = []
    for one in sorted(rough, key=lambda one: -one.score):
        if any(other.box.contains(one.box.center) for other in found):
            continue
        if sum(box.iou(one.box) > 0.6 for box in tried) >= 2:
            continue
        if sure := _copy_at(picture, pattern, one.box) or _lined_up(picture, pattern, one):
            found.append(sure)
        else:
            tried.append(one.box)
            # A list of near misses may all outscore the true match at first, so they count for little.
            doubtful += 1 if one.score < 0.85 else 0.1
            if doubtful >= _MOST_DOUBTFUL:
                break
    return found


def _copy_at(picture: Picture, pattern: Picture, box: Box) -> TemplateMatch | None:
    if (round(box.width), round(box.height)) != pattern.size:
        return None
    x1, y1, x2, y2 = box.grown(1 + min(box.width, box.height) / 13).on_grid(picture.size)
    if x2 - x1 < box.width or y2 - y1 < box.height:
        return None
    differences = cv2.matchTemplate(_grey(picture)[y1:y2, x1:x2], _grey(pattern), cv2.TM_SQDIFF)
    x, y = cv2.minMaxLoc(differences)[2]
    place = Box.from_xywh(x1 + x, y1 + y, *pattern.size)
    return (
        TemplateMatch(place, 1.0)
        if cv2.absdiff(picture.crop(place).pixels, pattern.pixels).max() <= 8
        else None
    )


def _lined_up(picture: Picture, pattern: Picture, rough: TemplateMatch) -> TemplateMatch | None:
    """Compared at the lower of the two resolutions, after a fit of place and size to a part of a pixel."""
    box = rough.box
    scale = box.width / pattern.size.width
    detail = min(scale, 1, 64 / min(pattern.size), 600 / max(pattern.size))
    wanted = _resized(pattern.pixels, pattern.size.width * detail, pattern.size.height * detail)
    height, width = wanted.shape[:2]
    around = Box(*box.grown(3 + 0.06 * max(box.width, box.height)).on_grid(picture.size))
    seen = _resized(
        picture.crop(around).pixels, *(side * detail / scale for side in (around.width, around.height))
    )
    across, down = around.width / seen.shape[1], around.height / seen.shape[0]
    warp = np.array([[1, 0, (box.x1 - around.x1) / across], [0, 1, (box.y1 - around.y1) / down]], np.float32)
    tones = _tones(seen) * np.float32(-1 if rough.is_inverted else 1)
    try:
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3)
        cv2.findTransformECC(_tones(wanted), tones, warp, cv2.MOTION_AFFINE, stop, None, 1)  # type: ignore[call-overload]
    except cv2.error:  # it did not converge
        return None
    (wide, lean, left), (tilt, tall, top) = warp.tolist()
    if max(abs(lean), abs(tilt)) > 0.08 or abs(wide - tall) > 0.14 or not 0.8 < wide < 1.25:
        return None
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    placed = as_pixels(
        cv2.warpAffine(seen, warp, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    )
    score = _agreement(wanted, placed)
    left, top = left + lean * height / 2 + (1 - wide) / 2, top + tilt * width / 2 + (1 - tall) / 2
    box = (
        Box.from_xywh(left, top, wide * width, tall * height)
        .scaled(across, down)
        .shifted(around.x1, around.y1)
    )
    least = _LEAST_FINE if max(width, height) >= 18 else _LEAST_WHEN_SMALL
    if score < least:
        return None
    is_alike = _is_exchanged(wanted, placed, picture) if rough.is_inverted else _is_same_shade(wanted, placed)
    if not is_alike or not _reads_alike(pattern, picture.crop(box)):
        return None
    return TemplateMatch(box, min(score, _BEST_INEXACT), bool(rough.is_inverted))


def _tones(pixels: Pixels) -> _Tones:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return cast(_Tones, cv2.GaussianBlur(grey, (5, 5), 0.9, borderType=cv2.BORDER_REPLICATE))


def _agreement(wanted: Pixels, seen: Pixels) -> float:
    """Their correlation, or 0 where they differ in colour, or much in one spot: a tick or a badge."""
    a, b = _tones(wanted), _tones(seen)
    a, b = a - a.mean(), b - b.mean()
    if b.std() < max(1.0, 0.15 * a.std()):
        return 0.0
    correlation = float((a * b).mean() / (a.std() * b.std()))
    difference = a - b * np.sign(correlation) * a.std() / b.std()
    if np.abs(cv2.blur(difference, (2, 2))).max() > _MOST_LOCAL_DIFFERENCE * np.ptp(a):
        return 0.0
    tints = [cv2.blur(p - p.mean(axis=2, keepdims=True, dtype=np.float32), (4, 4)) for p in (wanted, seen)]
    return (
        abs(correlation) if np.percentile(np.abs(tints[0] - tints[1]).max(axis=2), 97) <= _MOST_TINT else 0.0
    )


def _is_same_shade(wanted: Pixels, seen: Pixels) -> bool:
    """Correlation ignores contrast and fill, which are what greying and pressing a control change."""
    a, b = _tones(wanted), _tones(seen)
    is_flat = cv2.morphologyEx(a, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) <= 8
    if is_flat.any() and np.percentile(np.abs(a - b)[is_flat], 70) > _MOST_SHADE:
        return False
    return _strength_kept(a, b) >= _LEAST_STRENGTH


def _is_exchanged(wanted: Pixels, seen: Pixels, picture: Picture) -> bool:
    """Whether light and dark are swapped all over the screen. If only here, the control is pressed."""
    a, b = _tones(wanted), _tones(seen)
    paper, other_paper, screen = float(np.median(a)), float(np.median(b)), np.median(_grey(picture)[::8, ::8])
    is_whole = abs(screen - other_paper) < abs(screen - paper)
    return bool(is_whole and _strength_kept(a, b) >= _LEAST_STRENGTH_EXCHANGED)


def _strength_kept(a: _Tones, b: _Tones) -> float:
    """The lesser contrast as a share of the greater, blurred so that sharpness does not count."""
    weaker, stronger = sorted(float(cv2.GaussianBlur(tones, (0, 0), 1.2).std()) for tones in (a, b))
    return weaker / stronger


def _reads_alike(pattern: Picture, seen: Picture) -> bool:
    """Text is read, since "INV-1014" and "INV-1015" differ less than either does at two sizes."""
    wanted = pattern.derived("lettering", lambda: _lettering(pattern))
    return not wanted or wanted == _lettering(seen)


def _lettering(picture: Picture) -> list[str]:
    padded = Picture(as_pixels(cv2.copyMakeBorder(picture.pixels, 4, 4, 4, 4, cv2.BORDER_REPLICATE)))
    characters: list[str] = []
    for text in read_regions(regions_of(padded)):
        said = text.span.text
        # An icon is read as one letter here and another there, but seldom as a digit other than 0 or 1.
        if (text.span.score or 0) >= 0.8 and (said in list("23456789") or sum(map(str.isalnum, said)) > 1):
            characters += filter(str.isalnum, said.lower().translate(str.maketrans("il0", "11o")))
    return sorted(characters)
