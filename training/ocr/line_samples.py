"""Lines as screens write them, and the other scripts, signs and icons that must not pass for plain Latin."""

import re
import string
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from screenlore.vision.arrays import stretches
from screenlore.vision.ocr.latin import ALPHABET, HEIGHT, OTHER, RAISED, scaled
from training.debian import unpack
from training.ocr import sources
from training.ocr.script_samples import Sampler

WIDEST, LONGEST = 224, 30
_BASELINE = 1.3  # in font sizes from the top of a line, which is two sizes tall
_USUAL = r"(DejaVu|Liberation|Roboto|Noto|Open)(Sans|Serif|Mono|SansMono)?(-Regular|-Bold)?\.ttf"
_SLANTED = re.compile(r"Ital|Obli|_R?B?I|Z003|Pilgi", re.IGNORECASE)
_LOWERED = str.maketrans(RAISED, string.digits)
_PLAIN = str.maketrans({"−": "-", "–": "-", "‐": "-", "‘": "'", "’": "'", "“": '"', "”": '"', "…": "..."})
# These are drawn as Latin letters are. To call them OTHER would cast doubt on every A and K.
_AS_LATIN = str.maketrans(
    "АВЕКМНОРСТХІЈЅаеорсухіјѕΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEKMHOPCTXIJSaeopcyxijsABEZHIKMNOPTYXo"
)
_SIGNS = "±°×÷·•₹₽₩¢₺₴§½¼©®™«»‹›→←↑↓✓✕★☆▲▼►●○■□—µΩπ≤≥≠√∞¶†¿¡ºª"
_SCRIPTS = ["Cyrillic"] * 5 + ["Greek"] * 2 + ["Han"] * 3 + ["Hebrew", "Arabic", "Hangul", "Thai", "Armenian"]


@lru_cache(maxsize=8192)
def _font(path, size):
    return ImageFont.truetype(path, size)


def _top_and_baseline(ink):
    """Of a line as `LineSampler._set` draws it."""
    return int((ink.max(axis=1) > 90).argmax()), round(_BASELINE * (len(ink) - 8) / 2) + 4


class LineSampler(Sampler):
    def __init__(self, folder: Path, seed: int):
        super().__init__(folder, seed)
        more = sources.fonts_in(unpack(sources.LATIN_FONTS, folder / "latin fonts"))
        self.has |= {
            path: has for path, has in more.items() if not re.search(sources.NO_TEXT_FONTS, path.name)
        }
        usual = [path for path in self.has if re.match(_USUAL, path.name)]
        families = self._families(list(string.ascii_letters))
        upright = [[path for path in family if not _SLANTED.search(path.name)] for family in families]
        self.families["Latin"] = families + 2 * [family for family in upright if family] + 80 * [usual]
        self.english, self.translated = sources.phrases_in(folder / "words")
        self.dictionary = (
            (unpack(sources.DICTIONARY, folder / "dictionary") / "usr/share/dict/american-english")
            .read_text()
            .split()
        )

    def sample(self):
        """A line and its label, which is empty if an edge has cut the line."""
        while True:
            is_cut = self.random.random() < 0.12
            ink, label = (self._cut(), "") if is_cut else self._whole()
            worn = None if ink is None else self._on_screen(ink)
            line = None if worn is None else scaled(worn)
            fits = line is not None and line.shape[1] <= WIDEST
            if fits and (is_cut or 0 < len(label) <= min(LONGEST, line.shape[1] // 5)):
                return line, [ALPHABET.index(character) for character in label]

    def _text(self):
        makers = {
            self._phrase: 44, self._number: 26, self._near_miss: 4, self._identifier: 9,
            self._shortcut: 2, self._code: 6, self._jumble: 4, self._lone: 5,
        }  # fmt: skip
        return " ".join(self.random.choices(list(makers), list(makers.values()))[0]().split())

    def _whole(self):
        kind, choose = self.random.random(), self.random.choice
        if kind < 0.04:
            return self._not_text()[0], OTHER
        if kind < 0.09:
            script = choose(_SCRIPTS)
            word = choose([str, str.capitalize, str.upper])(choose(self.words[script])[:7])
            path = choose(choose(self.families[script]))
            ink = self._drawn(word, path) if self.has[path].issuperset(word) else None
            return ink, self._label(word.translate(_AS_LATIN))
        text = self._text()
        ink, label = self._set(text), self._label(text)
        if ink is None or kind >= 0.175:
            return ink, label
        if kind < 0.11:
            return ink[::-1, ::-1], OTHER if sum(map(str.islower, text)) > 3 else ""
        if kind < 0.14:
            icon = self._icons(1, len(ink) * 2 // 3)
            icon = np.pad(icon, (((len(ink) - len(icon) + 1) // 2, (len(ink) - len(icon)) // 2), (0, 0)))
            if self.random.random() < 0.6:
                return np.hstack([icon, ink]), self._label(f"{OTHER} {text}")
            return np.hstack([ink, icon]), self._label(f"{text} {OTHER}")
        top, baseline = _top_and_baseline(ink)
        if kind < 0.147:  # struck
            ink[(top + baseline) // 2 + self.random.randint(-1, 1), 4:-4] = 255
            return ink, OTHER if sum(map(str.isalnum, text)) > 1 else ""
        if kind < 0.16:  # against a border, which leaves it whole
            ink[choose([top - 1, top, baseline - 1, baseline]), 4:-4] = 255
            return ink, label if "_" not in text else ""
        return self._with_half_a_digit(ink, label)

    def _cut(self):
        """By the top or the bottom of a pane. What is left passes for other letters, and loses its points."""
        text = self.random.choice([self._text, self._text, self._number, self._lone])()
        ink = self._set(text) if any(map(str.isalnum, text)) else None
        if ink is None:
            return None
        (top, baseline), is_top = _top_and_baseline(ink), self.random.random() < 0.45
        depth = max(round(self.random.uniform(0.2 if is_top else 0.14, 0.7) * (baseline - top)), 2)
        edge = top + depth - 1 if is_top else baseline - depth
        ink[np.s_[: edge + 1] if is_top else np.s_[edge:]] = 0
        if self.random.random() < 0.15:
            ink[edge, 4:-4] = self.random.randint(60, 255)
        return ink

    def _with_half_a_digit(self, ink, label):
        """The side of a cell hides part of the first or the last."""
        marks, is_first = stretches(ink.max(axis=0) > 60), self.random.random() < 0.4
        if len(marks) != len(label.replace(" ", "")) or label[0 if is_first else -1] not in string.digits:
            return None, ""
        start, end = marks[0 if is_first else -1]
        edge = round(start + self.random.uniform(0.3, 0.65) * (end - start))
        ink[:, np.s_[:edge] if is_first else np.s_[edge:]] = 0
        return ink, self._label(OTHER + label[1:] if is_first else label[:-1] + OTHER)

    @staticmethod
    def _label(text):
        return re.sub(
            f"{OTHER}+", OTHER, "".join(c if c in ALPHABET else OTHER for c in text.translate(_PLAIN))
        )

    def _phrase(self):
        """A few words of a real interface, which may start or end inside a word."""
        choose, chance = self.random.choice, self.random.random
        words = choose(self.english if chance() < 0.75 else self.translated).split()
        words = words[self.random.randrange(len(words)) :][: choose([1, 1, 2, 2, 3, 4, 5])]
        text = " ".join(
            choose(self.dictionary).removesuffix("'s") if chance() < 0.3 else word for word in words
        )
        text = choose([str, str, str, str, str.capitalize, str.capitalize, str.title, str.upper])(text)
        ended = [
            "{}:",
            "{}…",
            "{}...",
            "({})",
            "{} *",
            "{}?",
            "{}!",
            "{}.",
            '"{}"',
            "{} " + self._digits(1, 3),
            self._digits(1, 3) + " {}",
        ]
        return choose([*["{}"] * 20, *ended]).format(text[: choose([14, 18, 24])])

    def _lone(self):
        return self.random.choice(string.digits * 12 + string.ascii_letters + "$€£%")

    def _shortcut(self):
        choose = self.random.choice
        held = self.random.sample(["Ctrl", "Shift", "Alt", "Meta", "Cmd"], choose([1, 1, 2]))
        key = choose(
            [*string.ascii_uppercase, *string.digits, *"+-,./[]", "Del", "Tab", f"F{self._digits(1, 1)}"]
        )
        return choose("+++-").join([*held, key])

    def _identifier(self):
        """Addresses, paths and codes."""
        choose = self.random.choice

        def part():
            word = choose(re.findall("[A-Za-z]+", choose(self.english)) or ["x"])[: choose([2, 3, 5, 8])]
            return choose([word, word.lower(), word.upper(), word.capitalize(), self._digits(1, 4)])

        joints = [*"..--__//+@:=,#&|\\", "", "", " ", ", ", ": ", " - ", " | ", " > ", " / ", " = ", "://"]
        return part() + "".join(choose(joints) + part() for _ in range(choose([1, 1, 2])))

    def _jumble(self):
        """Rare letters, and letters that pass for each other, as often as the common ones."""
        letters = self.random.choice(
            [string.ascii_letters, string.ascii_lowercase, "rnmcldvwyijtfhkbgq", _SIGNS]
        )
        return "".join(self.random.choices(letters + string.ascii_letters, k=self.random.randint(1, 9)))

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
        choose = self.random.choice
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
        if not text or not self.has[path].issuperset(text.translate(_LOWERED)):
            return None
        over = choose([1, 1, 3])
        parts = re.findall(f"[{RAISED}]+|[$€£¥]|[^{RAISED}$€£¥]+", text)
        has_raised = any(part[0] in RAISED for part in parts)
        nudges = {}
        if not has_raised and self.random.random() < 0.5:
            # Spaces are narrower in some fonts, and some tuck a point under a minus.
            parts = list(filter(None, re.split(r"( |[-−–](?=[.,][0-9]))", text)))
            nudges = {" ": between(-0.09, 0.05), **dict.fromkeys("-−–", between(-0.2, 0))}
        tracking = between(-0.07, 0.1) if self.random.random() < 0.1 else 0
        if tracking:
            parts, over, nudges = list(text), 3, {}
        size = over * choose([14, 16, 20, 28] if has_raised else [10, 11, 12, 12, 13, 13, 14, 15, 16, 20, 28])
        shrink = between(0.45, 0.85)
        lift = max(0.72 * (1 - shrink), between(0.2, 0.42)) * size
        features = choose([*[None] * 6, ["tnum"], ["pnum"], ["onum"], ["zero"], ["-liga", "-kern"]])
        image = Image.new("L", (size * (len(text) + 2), 2 * size + 8 * over))
        pen = ImageDraw.Draw(image)
        pen.fontmode = "1" if over == 1 and size >= 11 and self.random.random() < 0.04 else "L"
        x, y = (
            6 * over + self.random.randrange(over),
            round(_BASELINE * size) + 4 * over + self.random.randrange(over),
        )
        for part in parts:
            is_raised = part[0] in RAISED or (has_raised and part in "$€£¥" and self.random.random() < 0.3)
            font = _font(path, round(size * shrink) if is_raised else size)
            place, shown = (x, y - round(lift) * is_raised), part.translate(_LOWERED)
            pen.text(place, shown, 255, font, "ls", features=features)
            x += round(font.getlength(shown, features=features) + nudges.get(part, tracking) * size)
        if not has_raised and not tracking and "_" not in text and self.random.random() < 0.18:
            # A link is underlined whole, and a menu's access key alone.
            start = self.random.choice([0, 0, self.random.randrange(len(text))])
            end = self.random.choice([start + 1, start + 1, len(text) if not start else start + 1])
            left, right = (6 * over + font.getlength(text[:stop], features=features) for stop in (start, end))
            top = y + self.random.choice([0, 1, 1, 1, 2]) * over
            if text[start].isalnum():
                pen.rectangle((left, top, max(right - 1, left), top + over - 1), 255)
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
        if chance() < 0.35:
            quality = [cv2.IMWRITE_JPEG_QUALITY, choose([20, 25, 30, 40, 60, 80])]
            screen, slack = cv2.imdecode(cv2.imencode(".jpg", screen, quality)[1], 0), [1, 1, 2, 3, 5]
        rows = np.s_[max(top - choose(slack), 0) : top + height + choose(slack)]
        coverage = cv2.absdiff(screen, paper)[
            rows, max(left - choose(slack), 0) : left + width + choose(slack)
        ]
        coverage = cv2.convertScaleAbs(coverage, alpha=255 / max(int(coverage.max()), 1))
        left, top, width, height = cv2.boundingRect((coverage > 40).view(np.uint8))
        line = coverage[top : top + height, left : left + width]
        if chance() < 0.12:  # a piece of a longer line, whose other letters rise higher or hang lower
            line = np.pad(line, ((choose([0, 1, height // 4]), choose([0, 1, height // 4])), (0, 0)))
        return line if height >= 5 else None


def draw(folder: Path, count: int, seed: int):
    """The lines and their labels, each padded, and the true length of each."""
    sampler = LineSampler(folder, seed)
    lines, labels = np.zeros((count, HEIGHT, WIDEST), np.uint8), np.zeros((count, LONGEST), np.int32)
    widths, lengths = np.zeros((2, count), np.int64)
    for index in range(count):
        line, label = sampler.sample()
        widths[index], lengths[index] = line.shape[1], len(label)
        lines[index, :, : widths[index]], labels[index, : len(label)] = line, label
    return lines, widths, labels, lengths
