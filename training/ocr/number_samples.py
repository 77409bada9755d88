"""Numbers as screens write them, and the words and icons that must not pass for numbers."""

import re
import string
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from screenlore.vision.ocr.numbers import ALPHABET, HEIGHT, OTHER, RAISED, scaled
from training.debian import unpack
from training.ocr import sources
from training.ocr.script_samples import Sampler

WIDEST, LONGEST = 160, 16
_USUAL = r"(DejaVu|Liberation|Roboto|Noto|Open)(Sans|Serif|Mono|SansMono)?(-Regular|-Bold)?\.ttf"
_LOWERED = str.maketrans(RAISED, string.digits)


@lru_cache(maxsize=4096)
def _font(path, size):
    return ImageFont.truetype(path, size)


class NumberSampler(Sampler):
    def __init__(self, folder: Path, seed: int):
        super().__init__(folder, seed)
        more = sources.fonts_in(unpack(sources.LATIN_FONTS, folder / "latin fonts"))
        self.has |= {
            path: has for path, has in more.items() if not re.search("Initial|Keyb|_[IK]|SC", path.name)
        }
        usual = [path for path in self.has if re.match(_USUAL, path.name)]
        self.families["Latin"] += [[path for path in self.has if path in more]] * 20 + [usual] * 20

    def sample(self):
        while True:
            kind = self.random.random()
            if kind < 0.07:
                ink, label = self._not_text()[0], OTHER
            elif kind < 0.12:
                ink, label = (
                    self._text(self.random.choice(["Cyrillic", "Hebrew", "Arabic", "Hangul"]))[0],
                    OTHER,
                )
                ink = None if ink is None else ink[:, : 2 * len(ink)]
            else:
                text = self._near_miss() if kind < 0.32 else self._number()
                ink, label = self._set(text), self._label(text)
            worn = None if ink is None else self._on_screen(ink)
            line = None if worn is None else scaled(worn)
            if (
                line is not None
                and line.shape[1] <= WIDEST
                and len(label) <= min(LONGEST, line.shape[1] // 6)
            ):
                return line, [ALPHABET.index(character) for character in label]

    @staticmethod
    def _label(text):
        plain = " ".join(text.replace("−", "-").replace("–", "-").split())
        return re.sub(r"\?+", OTHER, "".join(c if c in ALPHABET else OTHER for c in plain))

    def _digits(self, least, most):
        return "".join(self.random.choices("01234567891", k=self.random.randint(least, most)))

    def _number(self):
        choose, chance, digits = self.random.choice, self.random.random, self._digits
        kind, point = chance(), choose("...,")
        if kind < 0.1:
            between = choose(["-", "/", ":", ".", " ", "  ", " - ", ", ", " / "])
            return between.join(digits(1, 3) for _ in range(choose([2, 3])))
        whole = digits(1, choose([1, 2, 3, 5]))
        if chance() < 0.15:
            whole = digits(1, 2) + choose([" ", *3 * ["," if point == "." else "."]]) + digits(3, 3)
        if kind < 0.22:
            raised = "".join(RAISED[int(digit)] for digit in digits(choose([1, 2, 2, 2]), 2))
            text = whole + choose(["", "", "", point]) + raised
        else:
            fraction = point + digits(1, choose([1, 2, 2, 3]))
            text = choose([whole, whole, whole + fraction, whole + fraction, whole + fraction, fraction])
        money = choose("$$$€€£¥")
        text = choose(
            [*[text] * 7, money + text, money + text, f"{text}{choose(['', ' '])}{money}", text + "%"]
        )
        minus = choose("--−–")
        signed = [
            minus + text,
            minus + text,
            "+" + text,
            f"({text})",
            f"{minus} {text}",
            text + choose(".,:-"),
        ]
        return choose([*[text] * 10, *signed, text.replace(money, money + minus, 1)])

    def _near_miss(self):
        choose, kind = self.random.choice, self.random.random()
        if kind < 0.25:
            return choose([str, str.upper, str.capitalize])(
                choose(self.words["Latin"])[: choose([1, 2, 3, 6])]
            )
        if kind < 0.4:
            return self._code()
        text = self._number().translate(_LOWERED)[:7]
        other = choose(
            choose(["OOoolIISBZGgqbDQsiJ", string.ascii_letters, "#*=<>~±°'\"×·•_|[]₹₽₩¢₺₴§&@!;^½"])
        )
        place = choose([0, len(text), self.random.randint(0, len(text))])
        return " ".join((text[:place] + other + text[place:]).split())

    def _set(self, text):
        """Raised digits are smaller ones set higher, as a page's style sheet makes them."""
        choose, between = self.random.choice, self.random.uniform
        path = choose(choose(self.families["Latin"]))
        if not self.has[path].issuperset(text.translate(_LOWERED)):
            return None
        over = choose([1, 1, 3])
        parts = re.findall(f"[{RAISED}]+|[$€£¥]|[^{RAISED}$€£¥]+", text)
        has_raised = any(part[0] in RAISED for part in parts)
        size = over * choose([14, 16, 20, 28] if has_raised else [10, 11, 12, 12, 13, 13, 14, 15, 16, 20, 28])
        shrink = between(0.45, 0.85)
        lift = max(0.72 * (1 - shrink), between(0.2, 0.42)) * size
        features = choose([None, None, None, ["tnum"], ["pnum"], ["onum"], ["zero"]])
        image = Image.new("L", (size * (len(text) + 2), 2 * size + 8 * over))
        x, y = (
            6 * over + self.random.randrange(over),
            round(1.3 * size) + 4 * over + self.random.randrange(over),
        )
        for part in parts:
            is_raised = part[0] in RAISED or (has_raised and part in "$€£¥" and self.random.random() < 0.3)
            font = _font(path, round(size * shrink) if is_raised else size)
            place, shown = (x, y - round(lift) * is_raised), part.translate(_LOWERED)
            ImageDraw.Draw(image).text(place, shown, 255, font, "ls", features=features)
            x += round(font.getlength(shown, features=features))
        ink = np.array(image)[:, : x + 6 * over]
        stretch = between(0.88, 1.12) if over > 1 else 1
        return cv2.resize(ink, None, fx=stretch / over, fy=1 / over, interpolation=cv2.INTER_AREA)

    def _on_screen(self, ink):
        """Through a theme and a codec, and lifted off again with the specks that those leave around it."""
        chance, between, choose = self.random.random, self.random.uniform, self.random.choice
        ink = np.pad(ink, ((self.random.randrange(8), 0), (self.random.randrange(8), 0)))
        ink = (ink / np.float32(255)) ** between(0.6, 1.4)
        left, top, width, height = cv2.boundingRect((ink > 0.15).view(np.uint8))
        if chance() < 0.25:
            ink = cv2.GaussianBlur(ink, (3, choose([1, 3])), between(0.4, 0.8))
        paper, strength = self.random.randint(0, 50), between(110, 205)
        screen, slack = (paper + strength * ink).astype(np.uint8), [1]
        if chance() < 0.5:
            quality = [cv2.IMWRITE_JPEG_QUALITY, choose([20, 25, 30, 40, 60, 80])]
            screen, slack = cv2.imdecode(cv2.imencode(".jpg", screen, quality)[1], 0), [1, 1, 2, 3, 5]
        rows = np.s_[max(top - choose(slack), 0) : top + height + choose(slack)]
        coverage = cv2.absdiff(screen, paper)[
            rows, max(left - choose(slack), 0) : left + width + choose(slack)
        ]
        coverage = cv2.convertScaleAbs(coverage, alpha=255 / max(int(coverage.max()), 1))
        left, top, width, height = cv2.boundingRect((coverage > 40).view(np.uint8))
        return coverage[top : top + height, left : left + width] if height >= 5 else None


def draw(folder: Path, count: int, seed: int):
    """The lines and their labels, each padded, and the true length of each."""
    sampler = NumberSampler(folder, seed)
    lines, labels = np.zeros((count, HEIGHT, WIDEST), np.uint8), np.zeros((count, LONGEST), np.int64)
    widths, lengths = np.zeros((2, count), np.int64)
    for index in range(count):
        line, label = sampler.sample()
        widths[index], lengths[index] = line.shape[1], len(label)
        lines[index, :, : widths[index]], labels[index, : len(label)] = line, label
    return lines, widths, labels, lengths
