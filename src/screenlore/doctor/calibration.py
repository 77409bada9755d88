"""A drawn screen whose answers are known, and what a model's misses on it say about its set-up."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from screenlore.core.errors import ModelError, UnreadableReply, Unsupported
from screenlore.core.geometry import Box, Point, Size
from screenlore.core.images import Picture
from screenlore.core.requests import Ask, Locate
from screenlore.core.tree import Node, Tree
from screenlore.models.base import Model, wants_tree
from screenlore.models.chat import ChatModel
from screenlore.models.dialects.base import Dialect, Scale
from screenlore.models.dialects.registry import DIALECTS

SIZE = Size(1280, 768)
# Far from the diagonal and from each other, so that no wrong scale or order of axes lands on them by luck.
BUTTONS = {
    "Export": Box(1010, 90, 1170, 150),
    "Archive": Box(140, 590, 300, 650),
    "Refresh": Box(520, 130, 680, 190),
    "Publish": Box(1050, 420, 1210, 480),
}
_ENOUGH = len(BUTTONS) - 1
_COLOURS = ("#1d4ed8", "#15803d", "#b91c1c", "#6d28d9")
_USUAL_SCALES: tuple[Scale, ...] = (1000, "pixels", 100, 1)
_BOUNDLESS = 1e7  # a scale on which no reply is out of range


@functools.cache
def calibration_screen() -> Picture:
    image = Image.new("RGB", SIZE, "#f8fafc")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(26)
    for (label, box), colour in zip(BUTTONS.items(), _COLOURS, strict=True):
        pen.rounded_rectangle(box, 8, fill=colour)
        pen.text(box.center, label, "white", font, anchor="mm")
    return Picture(np.asarray(image))


def calibrate(model: Model) -> str:
    """How the model did. Raises ModelError, naming what is wrong, if it missed."""
    tree = Tree(tuple(Node("button", box, label) for label, box in BUTTONS.items()))
    # A chat model could copy its answers from the tree.
    shown = tree if wants_tree(model) and not isinstance(model, ChatModel) else None
    requests = [Locate(calibration_screen(), f"{label} button", tree=shown) for label in BUTTONS]
    points: list[Point | None] = []
    replies: list[str] = []
    seconds = []
    for request in requests:
        try:
            answer = model.answer(request)
        except Unsupported:
            return _read_aloud(model)
        except UnreadableReply as error:
            points.append(None)
            replies.append(error.raw)
        else:
            points.append(answer.point)
            replies.append(answer.raw or "")
            seconds.append(answer.seconds)
    score = f"found {_hits(points)} of {len(BUTTONS)} buttons on the calibration screen"
    if _hits(points) >= _ENOUGH:
        return f"{score}, in {min(seconds):.2f} s at best"
    diagnosis = _diagnose(model.dialect, requests, replies) if isinstance(model, ChatModel) else ""
    if len(seconds) == len(BUTTONS) and not any(points):
        diagnosis = "It says that the buttons are not there.\nCheck that it is given the image."
    raise ModelError(f"It {score}. {diagnosis}".strip())


def _read_aloud(model: Model) -> str:
    said = model.answer(Ask(calibration_screen(), "Which words are written on the buttons?")).text
    read = sum(label.lower() in said.lower() for label in BUTTONS)
    if read < _ENOUGH:
        raise ModelError(
            f"Asked for the words on the calibration screen, it said {said[:80]!r}.\n"
            "Check that the server passes images on to it."
        )
    return f"does not locate; read {read} of {len(BUTTONS)} buttons on the calibration screen"


def _hits(points: list[Point | None]) -> int:
    return sum(
        point is not None and box.contains(point) for point, box in zip(points, BUTTONS.values(), strict=True)
    )


def _diagnose(dialect: Dialect, requests: list[Locate], replies: list[str]) -> str:
    """Read the same replies in other ways, and name the way that hits the buttons."""

    def read_as(family: type[Dialect], scale: Scale | None, y_first: bool) -> list[Point | None]:
        other = family(replace(dialect.options, prompts={}, vendor=None, scale=scale, y_first=y_first))
        return [_point(other, request, reply) for request, reply in zip(requests, replies, strict=True)]

    if (
        dialect.special_tokens
        and any(replies)
        and not any("<ref>" in reply or "[" in reply for reply in replies)
    ):
        return (
            f"Its special tokens were stripped: it said {replies[0][:60]!r}.\n"
            'Set server = "vllm" or "sglang", or start llama.cpp with --special. Others always strip them.'
        )
    own = functools.partial(read_as, type(dialect))
    for y_first in (dialect.options.y_first, not dialect.options.y_first):
        for scale in (dialect.scale, *_USUAL_SCALES, *_fitted_scale(own, y_first)):
            if _hits(own(scale, y_first)) >= _ENOUGH:
                return _remedy(dialect, scale, y_first)
    for family in reversed(DIALECTS.values()):
        if "locate" in family.kinds and _hits(read_as(family, None, False)) >= _ENOUGH:
            return f'It has the wrong dialect.\nSet dialect = "{family.name}", which reads its replies.'
    if _hits(_stretched(own(_BOUNDLESS, dialect.options.y_first))) >= _ENOUGH:
        return (
            "It has a wrong scale: its coordinates are pixels of an image that the server resized.\n"
            'Set scale = "pixels", and a max_pixels so low that the server leaves the image alone.'
        )
    if not any(own(_BOUNDLESS, False)):
        return (
            f"No reply gives a position as {dialect.name} does; the first was {replies[0][:80]!r}.\n"
            "Name its dialect with #DIALECT, or use it for questions only."
        )
    return "No scale or order of axes explains its misses.\nCheck that the server passes images on to it."


def _point(dialect: Dialect, request: Locate, reply: str) -> Point | None:
    try:
        return dialect.parse(request, reply).point
    except UnreadableReply:
        return None


def _fitted_scale(read: Callable[[Scale, bool], list[Point | None]], y_first: bool) -> list[Scale]:
    """The scale that the replies imply, if they hold numbers at all."""
    pairs = zip(read(_BOUNDLESS, y_first), BUTTONS.values(), strict=True)
    implied = [point.x / box.center.x * _BOUNDLESS for point, box in pairs if point and point.x]
    return [float(f"{np.median(implied):.3g}")] if implied else []


def _stretched(points: list[Point | None]) -> list[Point | None]:
    """The points, with each axis scaled to fit the buttons as well as it can."""
    pairs = [
        (point, box.center)
        for point, box in zip(points, BUTTONS.values(), strict=True)
        if point and min(point)
    ]
    if not pairs:
        return points
    x_factor, y_factor = np.median([np.divide(centre, point) for point, centre in pairs], axis=0)
    return [point and point.scaled(x_factor, y_factor) for point in points]


def _remedy(dialect: Dialect, scale: Scale, y_first: bool) -> str:
    def described(scale: Scale) -> str:
        return "in pixels" if scale == "pixels" else f"from 0 to {scale:g}"

    faults, settings = [], []
    if scale != dialect.scale:
        faults.append(
            f"a wrong scale: its coordinates are {described(scale)}, not {described(dialect.scale)}"
        )
        settings.append('scale = "pixels"' if scale == "pixels" else f"scale = {scale:g}")
    if y_first != dialect.options.y_first:
        faults.append(f"swapped axes: it gives {'y before x' if y_first else 'x before y'}")
        settings.append(f'axes = "{"yx" if y_first else "xy"}"')
    if not faults:
        return "Its replies are right, but were cut off.\nRaise its max_tokens in screenlore.toml."
    return f"It has {'; and '.join(faults)}.\nSet {' and '.join(settings)} for it in screenlore.toml."
