"""Windows of ink in each class, drawn as screens draw them and worn as recordings wear them."""

import random
import string
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from screenlore.vision.ocr.script_id import (
    CLASSES,
    HEIGHT,
    LATIN,
    NOT_TEXT,
    OTHER,
    SCRIPTS,
    UPSIDE_DOWN,
    WIDTH,
    scaled,
)
from training.debian import unpack
from training.ocr import sources

SHARES = {LATIN: 7, UPSIDE_DOWN: 1.5, NOT_TEXT: 2.5, OTHER: 0.8, "Cyrillic": 2.5, "Greek": 1.5}
OTHERS = [script for script in sources.LANGUAGES if script not in (*SCRIPTS, "Latin", "Han")]


@lru_cache(maxsize=2048)
def _font(path, size):
    return ImageFont.truetype(path, size)


class Sampler:
    def __init__(self, folder: Path, seed: int):
        self.random = random.Random(seed)
        self.has = sources.fonts_in(unpack(sources.FONTS, folder / "fonts"))
        icons = sources.fonts_in(unpack(sources.ICON_FONTS, folder / "icons"))
        self.icons = {path: sorted(c for c in has if c >= "\ue000") for path, has in icons.items()}
        texts = unpack(sources.TRANSLATIONS, folder / "words")
        self.words = {script: sources.words_of(script, texts) for script in sources.LANGUAGES}
        self.families = {script: self._families(words) for script, words in self.words.items()}

    def _families(self, words):
        """The fonts that have these words, by family, so that one with many weights counts once."""
        families = defaultdict(list)
        probes = self.random.sample(words, 20)
        for path, has in self.has.items():
            is_symbols = path.name.startswith(("D05", "StandardSymbols"))
            if sum(has.issuperset(word) for word in probes) >= 14 and not is_symbols:
                families["ae_" if path.name.startswith("ae_") else path.name[:6]].append(path)
        return list(families.values())

    def sample(self):
        while True:
            [name] = self.random.choices(CLASSES, [SHARES.get(name, 1) for name in CLASSES])
            ink, end = self._not_text() if name == NOT_TEXT else self._text(name)
            if ink is not None and (worn := self._worn(ink)) is not None:
                line = scaled(worn[::-1, ::-1].copy() if name == UPSIDE_DOWN else worn)
                spare = line.shape[1] - WIDTH
                start = {"left": 0, "right": spare}.get(end, self.random.randint(0, spare))
                return line[:, start : start + WIDTH], CLASSES.index(name)

    def _text(self, name):
        """The ink of a few words, and the end of it that a window must hold, if it is of two scripts."""
        choose, chance = self.random.choice, self.random.random
        script = choose(OTHERS) if name == OTHER else name if name in SCRIPTS else "Latin"
        script = "Han" if name == LATIN and chance() < 0.14 else script
        words = [choose(self.words[script]) for _ in range(choose([1, 1, 2, 3]))]
        if name == LATIN and script == "Latin":
            words = [self._code() if chance() < 0.3 else word for word in words]
        text = choose([str, str, str, str.lower, str.capitalize, str.capitalize, str.upper])(" ".join(words))
        if script != "Latin" and len(text) < 2:
            return None, None
        font, end = choose(choose(self.families[script])), None
        if script != "Latin" and chance() < 0.2:
            extra, is_first = choose([self._code(), choose(self.words["Latin"])]), chance() < 0.5
            text = f"{text} {extra}" if is_first else f"{extra} {text}"
            end = "left" if is_first != (script in ("Arabic", "Hebrew")) else "right"
        elif chance() < 0.15:
            text = choose(["{}:", "{}...", "({})", "{}?", "{},", '"{}"']).format(text)
        if not self.has[font].issuperset(text):
            return None, None
        ink = self._drawn(text, font, direction="rtl" if script in ("Arabic", "Hebrew") else "ltr")
        if name == LATIN and chance() < 0.12:  # with an icon beside it
            icon = self._icons(1, len(ink))
            ink = np.hstack([icon, ink] if chance() < 0.6 else [ink, icon])
        return ink, end

    def _code(self):
        letters = self.random.choice(
            [string.digits * 3 + ".,:-/%$", string.ascii_uppercase + string.digits, string.printable[:94]]
        )
        return "".join(self.random.choices(letters, k=self.random.randint(1, 8)))

    def _drawn(self, text, path, **layout):
        size = self.random.choice([11, 12, 13, 13, 14, 14, 15, 16, 18, 22, 28])
        over = self.random.choice([1, 1, 2])  # drawn large and shrunk, it is free of hinting
        mask = _font(path, size * over).getmask(text, "L", **layout)
        ink = np.pad(np.array(Image.Image()._new(mask)), 4 * over)
        stretch = self.random.uniform(0.88, 1.12) if over > 1 else 1
        ink = cv2.resize(ink, None, fx=stretch / over, fy=1 / over, interpolation=cv2.INTER_AREA)
        if self.random.random() < 0.08:  # underlined, struck through or against a border
            ink[self.random.choice([-4, -5, -6, 3, len(ink) // 2]), 3:-3] = 255
        return ink

    def _icons(self, count, height):
        image = Image.new("L", (count * height * 2, height))
        path, x = self.random.choice(list(self.icons)), 2
        size = max(height - 8 + self.random.randint(-2, 4), 6)
        for icon in self.random.choices(self.icons[path], k=count):
            ImageDraw.Draw(image).text((x, height / 2), icon, 255, _font(path, size), "lm")
            x += round(size * self.random.uniform(1.1, 1.6))
        return np.array(image)[:, :x]

    def _not_text(self):
        between, kind = self.random.randint, self.random.random()
        height = between(18, 40)
        if kind < 0.4:
            ink = self._icons(between(1, 4), height)
            return np.rot90(ink) if ink.shape[1] < 1.7 * height and kind < 0.1 else ink, None
        if kind < 0.6:  # the starts of lines, one over another, seen from the side
            font = _font(self.random.choice(self.random.choice(self.families["Latin"])), between(12, 20))
            lines = "\n".join(self._code()[: between(1, 2)] for _ in range(between(2, 6)))
            image = Image.new("L", (50, 170))
            ImageDraw.Draw(image).text((4, 4), lines, 255, font, spacing=between(0, 5))
            return np.rot90(np.array(image), self.random.choice([1, 3])), None
        ink = np.zeros((height, between(height, 5 * height)), np.uint8)
        step, width = between(4, 20), between(1, 3)
        for x in range(4, ink.shape[1] - 4, step):
            y, tone = between(4, height - 5), between(120, 255)
            if kind < 0.68:
                cv2.rectangle(ink, (x, y), (x + step - 3, height - 4), tone, self.random.choice([-1, 1]))
            elif kind < 0.76:
                cv2.circle(ink, (x, height // 2), step // 3, tone, width if step > 12 else -1, cv2.LINE_AA)
            elif kind < 0.9:
                cv2.line(ink, (x, y), (x + between(0, 30), between(4, height - 5)), tone, width, cv2.LINE_AA)
            else:
                axes = (between(2, 14), between(2, 14))
                cv2.ellipse(ink, (x, y), axes, between(0, 360), 0, between(90, 360), tone, width, cv2.LINE_AA)
        return ink, None

    def _worn(self, ink):
        chance, between = self.random.random, self.random.uniform
        ink = (255 * (ink / 255) ** between(0.6, 1.4)).astype(np.uint8)
        if chance() < 0.2:
            ink = cv2.GaussianBlur(ink, (0, 0), between(0.4, 0.8))
        if chance() < 0.3:
            faded = cv2.convertScaleAbs(ink, alpha=between(0.5, 0.85), beta=32)
            quality = [cv2.IMWRITE_JPEG_QUALITY, self.random.randint(25, 85)]
            ink = cv2.absdiff(cv2.imdecode(cv2.imencode(".jpg", faded, quality)[1], 0), 32)
        ink = cv2.convertScaleAbs(ink, alpha=255 / max(int(ink.max()), 1))
        left, top, width, height = cv2.boundingRect((ink > 40).view(np.uint8))
        return ink[top : top + height, left : left + width] if min(width, height) >= 5 else None


def draw(folder: Path, count: int, seed: int):
    sampler = Sampler(folder, seed)
    windows, labels = np.zeros((count, HEIGHT, WIDTH), np.uint8), np.zeros(count, np.int64)
    for index in range(count):
        windows[index], labels[index] = sampler.sample()
    return windows, labels
