"""Icons as screens show them: small, in many tones, on light and dark. And things that are no icon."""

import string
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from screenlore.vision.icons.recogniser import tile_of
from training.icons.names import TEXT
from training.icons.sets import SIDE

FONTS = Path("/usr/share/fonts/truetype")  # of fonts-dejavu-core and fonts-liberation
_SIZES = (13, 14, 15, 16, 16, 16, 16, 18, 18, 20, 20, 22, 24, 24, 24, 28, 32, 40, 48)
# Toolbars show these as plain letters.
_GLYPHS = {"sigma": "Σ∑", "pilcrow": "¶", "omega": "Ω", "question": "?", "percent": "%", "dollar": "$"}
_GLYPHS |= {"at": "@", "hash": "#", "cross": "×", "plus": "+", "chevrons-right": "»", "chevrons-left": "«"}
_LETTERS = [letter for letter in string.ascii_letters + string.digits + "&{}[]" if letter not in "xXoO0"]


def lettering(rng, count):
    """Yields RGBA images of styled letters, which are icons, and of plain text, which is not."""
    files = sorted([*FONTS.glob("liberation/*.ttf"), *FONTS.glob("dejavu/DejaVuS*.ttf")])
    fonts = [ImageFont.truetype(file, 36) for file in files if "Narrow" not in file.name]
    for _ in range(count):
        font = fonts[rng.integers(len(fonts))]
        style = font.getname()[1]
        is_bold, is_italic = "Bold" in style, "Italic" in style or "Oblique" in style
        roll, rule = rng.random(), None
        if roll < 0.06:
            drawing = str(rng.choice(list(_GLYPHS)))
            text = rng.choice(list(_GLYPHS[drawing]))
        elif roll < 0.12 and is_italic:
            drawing, text = "italic", rng.choice(list("IIIaA"))
        elif roll < 0.12 and is_bold:
            drawing, text = "bold", "B"
        elif roll < 0.2 and not is_italic:
            drawing, rule = ("underline", 1.1) if roll < 0.15 else ("strikethrough", 0.5)
            text = rng.choice(list("UUUaA") if rule > 1 else ["S", "S", "a", "A", "ab"])
        elif is_italic:
            continue
        else:
            drawing, text = TEXT, "".join(rng.choice(_LETTERS, rng.choice([1, 1, 2, 2, 3])))
            if text == "B" and is_bold:
                continue
        yield drawing, _written(str(text), font, rule)


def _written(text, font, rule):
    image = Image.new("RGBA", (4 * SIDE, 2 * SIDE))
    pen = ImageDraw.Draw(image)
    pen.text((12, 12), text, "black", font)
    left, top, right, bottom = image.getbbox()
    if rule:
        y = top + rule * (bottom - top) + (rule > 1)
        pen.rectangle((left - 2, y - 1, right + 2, y + 1), "black")
    image = image.crop(image.getbbox())
    side = round(max(*image.size, 32) * 1.2)
    square = Image.new("RGBA", (side, side))
    square.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return np.asarray(square.resize((SIDE, SIDE), Image.Resampling.LANCZOS))


def clutter(rng):
    """Corners of borders, scraps of drawings and bits of photographs."""
    alpha = np.zeros((SIDE, SIDE), np.uint8)
    if rng.random() < 0.4:
        alpha = cv2.resize(
            rng.integers(0, 256, rng.integers(3, 14, 2), np.uint8), (SIDE, SIDE), interpolation=2
        )
    else:
        points = rng.integers(2, SIDE - 2, (rng.integers(3, 8), 2))
        if rng.random() < 0.5:
            points = np.stack([points[:, 0].repeat(2)[1:], points[:, 1].repeat(2)[:-1]], axis=1)
        cv2.polylines(alpha, [points.astype(np.int32)], False, 255, int(rng.integers(1, 4)), cv2.LINE_AA)
    return np.dstack([np.zeros((SIDE, SIDE, 3), np.uint8), alpha])


def ink_of(image, rng, *, may_restyle=True):
    """How far each pixel of an RGBA icon is from the paper, in some theme."""
    colours = image[..., :3]
    alpha = image[..., 3].astype(np.float32) / 255
    if colours.max() <= 40:
        return _restyled(alpha, rng) if may_restyle else alpha
    paper = rng.uniform(215, 255) if rng.random() < 0.8 else rng.uniform(25, 80)
    if rng.random() < 0.5:
        colours = colours[..., rng.permutation(3)]
    ink = np.abs(colours - np.float32(paper)) @ np.float32([0.299, 0.587, 0.114]) / 255
    if rng.random() < 0.4:  # another palette
        levels = np.linspace(0, 1, 6)
        ink = np.interp(ink, levels, np.clip(levels + rng.uniform(-0.25, 0.25, 6), 0, 1)).astype(np.float32)
    return ink * alpha


def with_badge(ink, badge, rng):
    """Desktop icons are often a thing with a small sign on it: a page with a plus, a drive with an arrow."""
    side = int(rng.uniform(0.42, 0.68) * SIDE)
    badge = cv2.resize(badge, (side, side), interpolation=cv2.INTER_AREA)
    room = SIDE - side
    top, left = rng.choice([0, room // 2, room, room]), rng.choice([0, room // 2, room, room, room])
    ink = ink / max(ink.max(), 0.01) * np.float32(rng.uniform(0.3, 1))
    under = ink[top : top + side, left : left + side]
    under *= 1 - cv2.dilate((badge > 0.1).astype(np.float32), np.ones((rng.integers(1, 7),) * 2, np.uint8))
    np.maximum(under, badge / max(badge.max(), 0.01), out=under)
    return ink


def on_screen(ink, rng):
    """The network's view of it, at some size."""
    size = _SIZES[rng.integers(len(_SIZES))]
    (a, b), shift = rng.uniform(0.86, 1.0, 2), rng.uniform(-1.5, 1.5, 2)
    place = np.array([[a, 0, (1 - a) * SIDE / 2 + shift[0]], [0, b, (1 - b) * SIDE / 2 + shift[1]]])
    ink = cv2.resize(cv2.warpAffine(ink, place, (SIDE, SIDE)), (size, size), interpolation=cv2.INTER_AREA)
    roll = rng.random()
    if roll < 0.15:
        ink = cv2.GaussianBlur(ink, (3, 3), rng.uniform(0.4, 0.7))
    elif roll < 0.4:
        ink = np.clip((ink / max(ink.max(), 0.01) - 0.1) * rng.uniform(1.2, 1.8), 0, 1)  # drawn to the grid
    ink = (ink / max(ink.max(), 0.01)) ** np.float32(rng.uniform(0.7, 1.4))
    if rng.random() < 0.15:
        ink = np.abs(ink + 0.035 * rng.standard_normal(ink.shape, np.float32))
    coverage = (np.minimum(ink, 1) * 255).astype(np.uint8)
    left, top, width, height = cv2.boundingRect((coverage > 40).view(np.uint8))
    return tile_of(coverage[top : top + height, left : left + width] if width else coverage)


def _restyled(alpha, rng):
    """A one-colour glyph, given the weights, fills, outlines and shading that desktop icons have."""
    roll = rng.random()
    if roll < 0.15:
        alpha = cv2.dilate(alpha, np.ones((2, 2), np.uint8))
    elif roll < 0.4:
        thinner = cv2.erode(alpha, np.ones((2, 2) if roll < 0.3 else (3, 3), np.uint8))
        alpha = thinner if thinner.sum() > 0.35 * alpha.sum() else alpha
    if rng.random() < 0.45:
        return alpha
    solid = (alpha > 0.4).view(np.uint8)
    ink = alpha
    if rng.random() < 0.5:  # each stroke in its own tone
        count, parts = cv2.connectedComponents(solid)
        ink = ink * np.where(rng.random(count) < 0.5, 1, rng.uniform(0.3, 1, count))[parts]
    if rng.random() < 0.55:  # a darker outline around a paler body
        body = cv2.erode(alpha, np.ones((rng.integers(3, 6),) * 2, np.uint8))
        ink = ink * (1 - rng.uniform(0.2, 0.9) * body)
    if rng.random() < 0.6:  # hollows filled, some darker than the lines around them
        count, hollows = cv2.connectedComponents(1 - solid, connectivity=4)
        tones = rng.uniform(0, 1, count) ** 1.5
        tones[0] = tones[hollows[0, 0]] = tones[hollows[-1, -1]] = 0
        ink = np.maximum(ink * rng.uniform(0.5, 1), tones[hollows])
    ink = ink.astype(np.float32)
    if rng.random() < 0.25:  # a highlight just inside the outline
        inside = cv2.erode((ink > 0.1).astype(np.float32), np.ones((5, 5), np.uint8))
        ink *= 1 - np.float32(rng.uniform(0.3, 0.8)) * (inside - cv2.erode(inside, np.ones((5, 5), np.uint8)))
    if rng.random() < 0.6:  # shading
        ink *= cv2.resize(rng.uniform(0.45, 1, rng.integers(2, 6, 2)).astype(np.float32), (SIDE, SIDE))
    if rng.random() < 0.2:  # a shadow
        ink = np.maximum(ink, 0.3 * cv2.blur(np.roll(ink, (3, rng.integers(3)), (0, 1)), (4, 4)))
    return ink
