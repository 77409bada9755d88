"""A mouse pointer, drawn over the frames as a screen recorder draws it."""

import math
import random

from PIL import Image, ImageDraw

_OUTLINES = {
    "arrow": [(1, 1), (1, 18), (5, 14), (8, 20), (11, 19), (8, 13), (13, 13)],
    "hand": [(6, 1), (9, 1), (9, 8), (17, 10), (17, 17), (15, 21), (7, 21), (1, 12), (3, 11), (6, 14)],
    "beam": [(1, 1), (9, 1), (9, 3), (6.5, 3), (6.5, 17), (9, 17), (9, 19),
             (1, 19), (1, 17), (3.5, 17), (3.5, 3), (1, 3)],
}  # fmt: skip


def _sprite(shape, fill, outline):
    large = Image.new("RGBA", (80, 96))
    ImageDraw.Draw(large).polygon([(4 * x, 4 * y) for x, y in _OUTLINES[shape]], fill, outline, width=4)
    return large.reduce(4)


def wander(seed, size, rate):
    """(sprite, position) for ever: sweeps, nudges and rests, with the shape changing on the way."""
    rng = random.Random(seed)
    colours = ("black", "white") if seed // 2 % 2 else ("white", "black")
    sprites = [_sprite(shape, *colours) for shape in ("arrow", "arrow", "hand", "beam")]
    x, y = size[0] / 2, size[1] / 2
    sprite = sprites[0]
    while True:
        reach = rng.choice([8, 40, 200, 900])
        to_x = min(max(x + rng.uniform(-reach, reach), 0), size[0] - 4)
        to_y = min(max(y + rng.uniform(-reach, reach), 0), size[1] - 4)
        frames = math.ceil(rng.uniform(0.2, 1.2) * rate)
        change_at = rng.randrange(frames) if reach >= 200 else None
        for frame in range(frames):
            done = (1 - math.cos(math.pi * (frame + 1) / frames)) / 2
            sprite = rng.choice(sprites) if frame == change_at else sprite
            yield sprite, (round(x + (to_x - x) * done), round(y + (to_y - y) * done))
        x, y = to_x, to_y
        for _ in range(round(rng.choice([0, 0.3, 1, 3]) * rate)):
            yield sprite, (round(x), round(y))
