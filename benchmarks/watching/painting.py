"""Screens painted with Pillow. They share no code with the browser's scripts."""

import functools
import math

from PIL import Image, ImageDraw, ImageFilter, ImageFont

_FONTS = [
    "DejaVuSans.ttf",
    "DejaVuSansMono.ttf",
    "DejaVuSerif.ttf",
    "DejaVuSans-Bold.ttf",
    "LiberationSans-Regular.ttf",
    "LiberationSansNarrow-Regular.ttf",
    "LiberationMono-Regular.ttf",
    None,  # Pillow's own
]
# Ground, panel, ink and accent.
_THEMES = [
    ("#ffffff", "#eef0f3", "#202124", "#1a73e8"),
    ("#1e1e1e", "#2d2d30", "#d4d4d4", "#3794ff"),
    ("#f5f1e8", "#e6dfd0", "#3b3228", "#b5651d"),
    ("#0d1b2a", "#1b263b", "#e0e1dd", "#52b788"),
]
_SIZES = [(640, 480), (800, 600), (960, 540), (1280, 720), (540, 960)]
_WORDS = "account balance carrier depot estimate freight ledger margin parcel quota route stock tariff vendor"
_ARROWS = [
    [(0, 0), (0, 16), (4, 12), (7, 19), (9, 18), (6, 11), (11, 11)],
    [(0, 0), (0, 22), (6, 17), (15, 16)],
    [(0, 0), (13, 9), (7, 11), (3, 17)],
]
INDICATORS = ["arc", "spokes", "orbit", "dots", "bar", "sweep", "shimmer"]


class Look:
    """A seeded application: a title bar over a long page of rows."""

    def __init__(self, rng):
        self.size = self.width, self.height = rng.choice(_SIZES)
        self.ground, self.panel, self.ink, self.accent = rng.choice(_THEMES)
        self._font_name, self.points = rng.choice(_FONTS), rng.choice([13, 14, 16, 18, 20])
        self.pitch = round(self.points * rng.choice([1.6, 2, 2.6]))
        self._arrow, self._arrow_colours = rng.choice(_ARROWS), rng.sample(["black", "white"], 2)
        self._rows = Image.new("RGB", (self.width, 4 * self.height), self.ground)
        draw, reach, is_ruled = ImageDraw.Draw(self._rows), rng.choice([3, 5, 12]), rng.random() < 0.5
        for y in range(4, self._rows.height, self.pitch):
            words = " ".join(rng.choices(_WORDS.split(), k=rng.randint(2, reach)))
            draw.text((24, y), f"{rng.randrange(100, 999)} {words}", self.ink, self.font())
            if is_ruled:
                draw.line((16, y - 4, self.width - 16, y - 4), self.panel)

    def font(self, extra=0):
        return _font(self._font_name, self.points + extra)

    def page(self, offset=0, lit_row=None):
        image = Image.new("RGB", self.size, self.panel)
        image.paste(self._rows.crop((0, offset, self.width, offset + self.height - 48)), (0, 48))
        self.write(image, (16, 14), "Dispatch")
        if lit_row is not None:
            row = (16, 48 + lit_row * self.pitch, self.width - 16, 48 + (lit_row + 1) * self.pitch)
            part = image.crop(row)
            image.paste(Image.blend(part, Image.new("RGB", part.size, self.accent), 0.22), row)
        return image

    def write(self, image, xy, text):
        ImageDraw.Draw(image).text(xy, text, self.ink, self.font())

    def plate(self, image, box):
        ImageDraw.Draw(image).rectangle(box, self.ground)

    def label(self, text, ground, ink, *, shadow=False):
        """A toast, a tooltip or a card, with a margin of 12 pixels for its shadow."""
        width, height = round(self.font(1).getlength(text)) + 32, self.points + 24
        label, shape = Image.new("RGBA", (width + 24, height + 24)), (12, 12, width + 12, height + 12)
        if shadow:
            ImageDraw.Draw(label).rounded_rectangle(shape, 6, (0, 0, 0, 140))
            label = label.filter(ImageFilter.GaussianBlur(5))
        draw = ImageDraw.Draw(label)
        draw.rounded_rectangle(shape, 6, ground)
        draw.text((28, 12 + height / 2), text, ink, self.font(1), anchor="lm")
        return label

    def pointer(self, image, xy):
        outline = [(round(xy[0]) + x, round(xy[1]) + y) for x, y in self._arrow]
        ImageDraw.Draw(image).polygon(outline, *self._arrow_colours)

    def indicator(self, image, style, xy, radius, time):
        """It stays within 300 by 90 pixels from `xy`."""
        large = Image.new("RGB", (600, 180), self.ground)
        draw, side = ImageDraw.Draw(large), 2 * radius

        def around(turn, reach):
            return 90 + reach * math.cos(turn * math.tau), 90 + reach * math.sin(turn * math.tau)

        match style:
            case "arc":
                square = (90 - side, 90 - side, 90 + side, 90 + side)
                draw.arc(square, time * 360, time * 360 + 100 + radius * 5, self.accent, radius // 3 + 2)
            case "spokes":
                for spoke in range(12):
                    shade = _mix(self.ground, self.ink, (spoke - int(time * 12)) % 12 / 11)
                    draw.line([around(spoke / 12, side / 2), around(spoke / 12, side)], shade, 5)
            case "orbit":
                draw.circle(around(time * 1.2, side), 9, self.accent)
            case "dots":
                for dot in range(3):
                    shade = self.accent if dot == int(time / 0.25) % 3 else _mix(self.ground, self.ink, 0.3)
                    draw.circle((60 + 40 * dot, 90), 11, shade)
            case "bar" | "sweep":
                draw.rectangle((20, 80, 580, 80 + radius), _mix(self.ground, self.ink, 0.15))
                tip = 20 + (time * 170 if style == "bar" else time * 500 % 700)
                tail = 20 if style == "bar" else min(max(tip - 140, 20), 580)
                draw.rectangle((tail, 80, min(tip, 580), 80 + radius), self.accent)
            case "shimmer":
                for x in range(20, 580, 4):
                    glow = max(1 - abs(x - (time * 600 % 800 - 100)) / 120, 0)
                    for y in (20, 75, 130):
                        draw.rectangle((x, y, x + 4, y + 30), _mix(self.ground, self.ink, 0.16 - 0.09 * glow))
        image.paste(large.reduce(2), xy)


def overlay(image, label, xy, opacity=1.0):
    mask = label.getchannel("A").point(lambda alpha: round(alpha * opacity))
    image.paste(label.convert("RGB"), (round(xy[0]), round(xy[1])), mask)


@functools.cache
def _font(name, size):
    return ImageFont.truetype(name, size) if name else ImageFont.load_default(size)


@functools.cache
def _mix(one, other, share):
    return Image.blend(*(Image.new("RGB", (1, 1), colour) for colour in (one, other)), share).getpixel((0, 0))
