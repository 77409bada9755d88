"""Stand-ins that really look at the image they are sent: they find magenta squares, and say so in a dialect.

They prove that coordinates survive our resizing and cropping. They say nothing of any real model's accuracy.
"""

import json

import cv2
import numpy as np

from screenlore.core.answers import CountAnswer, LocateAnswer, Match
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.requests import Count
from screenlore.testing import ScriptedModel


def screen_with(size, *centres, half=8):
    width, height = size
    pixels = np.full((height, width, 3), 245, np.uint8)
    for x, y in centres:
        pixels[max(y - half, 0) : y + half, max(x - half, 0) : x + half] = (255, 0, 255)
    return Picture(pixels)


def squares_in(pixels):
    mask = cv2.inRange(np.asarray(pixels), (200, 0, 200), (255, 120, 255))
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask)
    return [Box.from_xywh(*map(int, row[:4])) for row in stats[1:]]


def seeing_model(**options):
    def answer(request):
        matches = tuple(Match(box.center, box) for box in squares_in(request.image.pixels))
        if isinstance(request, Count):
            return CountAnswer(len(matches), matches)
        return LocateAnswer(matches, ambiguous=len(matches) > 1)

    return ScriptedModel(answer, **options)


def _centre(box):
    return round((box[0] + box[2]) / 2), round((box[1] + box[3]) / 2)


def _tokens(box):
    return "".join(f"<{round(value)}>" for value in box)


def _listed(box):
    return json.dumps([{"bbox_2d": [round(value) for value in box], "label": "it"}])


# A dialect's name: a model id that speaks it, whether it counts in pixels, and how it writes a box.
SPEAKERS = {
    "wevisone": ("tencent/WeVisOne-VL-2B", False, lambda box: f"<ref>it</ref><box>{_tokens(box)}</box>"),
    "ui-venus-1": ("inclusionAI/UI-Venus-Ground-7B", True, lambda box: str([round(value) for value in box])),
    "ui-venus-1.5": ("inclusionAI/UI-Venus-1.5-2B", False, lambda box: "[{},{}]".format(*_centre(box))),
    "ui-venus-2": ("inclusionAI/UI-Venus-2-9B", False, lambda box: "[{},{}]".format(*_centre(box))),
    "qwen3-vl": ("Qwen/Qwen3-VL-2B-Instruct", False, lambda box: f"```json\n{_listed(box)}\n```"),
    "qwen2.5-vl": ("Qwen/Qwen2.5-VL-7B-Instruct", True, _listed),
    "ui-tars": (
        "ByteDance-Seed/UI-TARS-1.5-7B",
        True,
        lambda box: "Action: click(start_box='({},{})')".format(*_centre(box)),
    ),
    "ui-tars-1": (
        "ByteDance-Seed/UI-TARS-7B-DPO",
        False,
        lambda box: "click(point='<point>{} {}</point>')".format(*_centre(box)),
    ),
    "mai-ui": (
        "Tongyi-MAI/MAI-UI-8B",
        False,
        lambda box: (
            '<grounding_think>[1,2]?</grounding_think><answer>{{"coordinate":[{},{}]}}</answer>'.format(
                *_centre(box)
            )
        ),
    ),
    "generic": ("acme/some-vlm", False, _listed),
}


def written(dialect, box, size):
    """`box`, in pixels of the image of `size` that the model saw, as that model would write it."""
    _, in_pixels, write = SPEAKERS[dialect]
    return write(box if in_pixels else box.scaled(1000 / size[0], 1000 / size[1]))


def seeing_server(dialect):
    """The function for a ScriptedServer."""

    def reply(request):
        image = request.images[-1]
        return written(dialect, squares_in(image)[0], image.size)

    return reply


def blank(width, height):
    """A picture of any size that takes no memory."""
    return Picture(np.broadcast_to(np.uint8(255), (height, width, 3)))
