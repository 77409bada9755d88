"""Masks from any model: its own where it makes them, and otherwise its box, then SAM, then matting."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from screenlore.core.answers import Answer, LocateAnswer, Match, SegmentAnswer
from screenlore.core.errors import InputError, Unsupported
from screenlore.core.geometry import Box, Size
from screenlore.core.images import Picture
from screenlore.core.requests import AnswerT, Locate, Request, Segment
from screenlore.models.base import Model, wants_tree
from screenlore.models.cutting.anywhere import locate_anywhere
from screenlore.models.cutting.sam import DEFAULT_SEGMENTER, RoughMask, Sam
from screenlore.models.routes.base import region_around
from screenlore.models.runtimes.local import Checkpoint
from screenlore.vision.matting.alpha import Alpha, reach, soft_alpha, tidied
from screenlore.vision.matting.subject import (
    likely_points,
    outline_strength,
    prominence,
    soundness,
    standing_out,
)

_SUBJECT_GUESSES = 8
_FRAME_MARGIN = 0.04  # of the shorter side: one guess is a box round nearly all of the picture
_NEARLY_AS_SURE = 0.15
_FILLS_THE_PICTURE = 0.7  # of its area
_INSETS = (0, 0.04, 0.08, 0.14)
_LEAST_SOUND, _FAINTEST_OUTLINE = 0.4, 1.2


class Cutter:
    """Adds Segment to `finder`, and passes every other request through to it."""

    def __init__(self, finder: Model, *, segmenter: str | None = None, device: str = "auto") -> None:
        self.name = finder.name
        self.uses_tree = wants_tree(finder)
        self._finder = finder
        self._sam = Sam(_checkpoint(segmenter or DEFAULT_SEGMENTER), device)
        self._device = device

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        if not isinstance(request, Segment):
            return self._finder.answer(request)
        started = time.perf_counter()
        segment = _checked(request)
        try:
            answer = self._finder.answer(segment)
        except Unsupported:
            answer = self._segment(segment)
        return cast(AnswerT, replace(answer, seconds=time.perf_counter() - started))

    def _segment(self, request: Segment) -> SegmentAnswer:
        picture, source = request.image, Answer(model=self._sam.checkpoint.name)
        steps: list[str] = []
        if request.query is not None:
            source = found = self._locate(
                Locate(picture, request.query, tree=request.tree, case_id=request.case_id)
            )
            matches = found.matches if found.ambiguous else found.matches[:1]
            steps.append(f"{found.model} found it" if matches else f"{found.model} looked for it")
        elif request.box is not None:
            matches = (Match(request.box.center, request.box),)
        elif request.point is not None:
            matches = (Match(request.point),)
        else:
            matches = self._main_subject(picture)
            steps.append("the main subject was guessed from size, place and contrast")
        alpha = np.zeros(picture.pixels.shape[:2], np.float32)
        windows: dict[Box, Picture] = {picture.size.box: picture}
        outlined = tuple(filter(None, (self._add(alpha, windows, match, request.soft) for match in matches)))
        if matches:
            steps.append(
                f"{self._sam.checkpoint.name} {'outlined it' if outlined else 'saw no clear subject there'}"
            )
            if request.soft and outlined:
                steps.append("matting softened the edge")
        return SegmentAnswer(
            alpha if outlined else None,
            outlined,
            "; ".join(steps),
            model=source.model,
            raw=source.raw,
            usage=source.usage,
            attempts=source.attempts,
        )

    def _locate(self, request: Locate) -> LocateAnswer:
        if self._finder.name in ("auto", "builtin"):
            return locate_anywhere(request, self._finder, self._device)
        return self._finder.answer(request)

    def _main_subject(self, picture: Picture) -> tuple[Match, ...]:
        if (salience := standing_out(picture)) is None:
            return ()
        points = likely_points(picture, salience, _SUBJECT_GUESSES)
        masks = [mask for point in points for mask in self._sam.masks_at(picture, point)]
        frame = picture.size.box.grown(-_FRAME_MARGIN * min(picture.size))
        masks.append(self._sam.mask_in(picture, frame))
        best = max(masks, key=lambda mask: prominence(mask.logits, salience) * mask.score)
        box = _extent(best.at(picture.size) > 0)
        return (Match(box.center, box, "main subject", best.score),) if box else ()

    def _subject_in(self, picture: Picture, box: Box) -> RoughMask | None:
        """SAM takes a box that reaches the frame to mean the background, so smaller boxes are tried too."""
        masks = [self._sam.mask_in(picture, box)]
        for share in _INSETS:
            x, y = share * box.width, share * box.height
            masks += self._sam.masks_in(picture, Box(box.x1 + x, box.y1 + y, box.x2 - x, box.y2 - y))
        best = max(masks, key=lambda mask: mask.score * soundness(mask.logits))
        is_sound = best.score * soundness(best.logits) >= _LEAST_SOUND
        return best if is_sound and outline_strength(best.logits, picture) >= _FAINTEST_OUTLINE else None

    def _add(self, alpha: Alpha, windows: dict[Box, Picture], match: Match, soft: bool) -> Match | None:
        """Paint one match's mask into `alpha`, and return the match with a box."""
        whole = Size(alpha.shape[1], alpha.shape[0])
        mask = None
        if match.box is None:
            mask = _whole_thing(self._sam.masks_at(windows[whole.box], match.point))
            match = replace(match, box=_extent(mask.at(whole) > 0))
        if match.box is None:
            return None
        window = _window(match, whole)
        if window not in windows:
            windows[window] = windows[whole.box].crop(window)
        view = windows[window]
        if mask is None and match.box.area >= _FILLS_THE_PICTURE * whole.box.area:
            if (mask := self._subject_in(view, match.box)) is None:
                return None
        elif mask is None or window != whole.box:
            mask = self._sam.mask_in(view, match.box.shifted(-window.x1, -window.y1))
        logits = replace(mask, logits=tidied(mask.logits)).at(view.size)
        if (extent := _extent(logits > 0)) is None:
            return None
        cell = max(view.size) / len(mask.logits)
        x1, y1, x2, y2 = extent.grown(reach(cell)).on_grid(view.size)
        near = np.s_[y1:y2, x1:x2]
        part = soft_alpha(view.pixels[near], logits[near], cell) if soft else logits[near] > 0
        target = alpha[int(window.y1) :, int(window.x1) :][near]
        np.maximum(target, part, out=target)
        return match


def _checked(request: Segment) -> Segment:
    if sum(given is not None for given in (request.query, request.box, request.point)) > 1:
        raise InputError("Give one of a phrase, a box and a point, or none for the main subject.")
    width, height = size = request.image.size
    if request.point is not None and not size.box.contains(request.point):
        raise InputError(f"The point is outside the image. Give X,Y in pixels, within {width} by {height}.")
    if request.box is None:
        return request
    box = request.box.intersection(size.box) if np.isfinite(request.box).all() else None
    if box is None:
        raise InputError(
            f"The box holds none of the image. Give left, top, right and bottom, within {width} by {height}."
        )
    return replace(request, box=box)


def _checkpoint(name: str) -> Checkpoint:
    folder = Path(name).expanduser()
    return Checkpoint(name, folder if folder.is_dir() else None)


def _window(match: Match, size: Size) -> Box:
    """SAM's mask is always 256 cells a side, so a small thing is segmented on a crop."""
    region = region_around(match, size, 0)
    return region if region.area < size.box.area / 3 else size.box


def _whole_thing(masks: list[RoughMask]) -> RoughMask:
    """The largest mask that scores nearly as well as the best, as a point on a shirt means the person."""
    bar = max(mask.score for mask in masks) - _NEARLY_AS_SURE
    return max((mask for mask in masks if mask.score >= bar), key=lambda mask: int((mask.logits > 0).sum()))


def _extent(inside: np.ndarray) -> Box | None:
    rows, columns = np.flatnonzero(inside.any(axis=1)), np.flatnonzero(inside.any(axis=0))
    return Box(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1) if len(rows) else None
