"""Lines in the scripts that the built-in recogniser lacks, read by an installed Tesseract."""

from __future__ import annotations

import csv
import io
import os
import re
import shutil
import subprocess
import tempfile
import unicodedata
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from screenlore.core.answers import Span
from screenlore.core.errors import MissingExtra, ModelError, Unsupported
from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.vision.memo import PixelMemo

# Each script's code in Debian's package names, and Tesseract's languages that are written in it.
_DATA = {
    "Cyrillic": ("cyrl", "rus ukr bel bul srp mkd kaz"),
    "Greek": ("grek", "ell"),
    "Hangul": ("hang", "kor"),
    "Arabic": ("arab", "ara fas urd"),
    "Hebrew": ("hebr", "heb"),
    "Thai": ("thai", "tha"),
    "Devanagari": ("deva", "hin mar nep"),
}
_BUILT_IN = ("LATIN", "CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "MODIFIER", "MASCULINE", "FEMININE")
_ANCIENT_GREEK = re.compile("[\u1f00-\u1fbc\u1fc2-\u1fcc\u1fd0-\u1fdb\u1fe0-\u1fec\u1ff2-\u1ffc]")
_HEIGHT, _MARGIN = 36, 10
_SECONDS, _SECONDS_A_LINE = 30, 1


def scripts_in(text: str) -> set[str]:
    """Those that the built-in recogniser lacks. It knows a Greek letter that is a symbol, as in "5 μm"."""
    if text.isascii():
        return set()
    letters = [letter for letter in unicodedata.normalize("NFKC", text) if letter.isalpha()]
    names = [unicodedata.name(letter, "CJK").replace("-", " ").split()[0] for letter in letters]
    scripts = {name.title() for name in names if name not in _BUILT_IN}
    return scripts - {"Greek"} if names.count("GREEK") == 1 else scripts


def require_recogniser(text: str) -> None:
    """Raise if `text` could not be read from pixels here, since not finding it would then mean nothing."""
    for script in sorted(scripts_in(text)):
        if script not in _DATA:
            raise Unsupported(
                f"{text[:60]!r} is in the {script} script, which cannot be read from pixels.\n"
                "Use a vision-language model, or a screen that has an accessibility tree."
            )
        if not can_read(script):
            raise MissingExtra(
                f"{text[:60]!r} is in the {script} script, and no recogniser for that is installed.\n"
                f"Install Tesseract with its data: apt install tesseract-ocr "
                f"tesseract-ocr-script-{_DATA[script][0]} (on macOS, brew install tesseract tesseract-lang)"
            )


def can_read(script: str) -> bool:
    return script in _DATA and bool(_models_for(script))


def read_words(script: str, coverages: list[Pixels]) -> list[list[Span]]:
    """The words of each line, in the order that they are read, measured from the line's corner."""
    return _WORDS[script].map(coverages)


@cache
def _installed(program: str | None, data_folder: str | None) -> dict[str, str]:
    """Tesseract's name for each model, by its bare name: some systems keep scripts in a subfolder."""
    names = _run(["--list-langs"], _SECONDS).splitlines()[1:] if program else []
    return {Path(name).name: name for name in names}


def _models_for(script: str) -> list[str]:
    """A script's own model knows every language written in it, and Latin letters too."""
    installed = _installed(shutil.which("tesseract"), os.environ.get("TESSDATA_PREFIX"))
    if script in installed:
        return [installed[script]]
    languages = [name for name in _DATA[script][1].split() if name in installed]
    return [*languages, "eng"] if languages and "eng" in installed else languages


def _run(arguments: list[str], seconds: float, image: bytes = b"") -> str:
    # Its threads spin while they wait, which on a busy machine makes it many times slower.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            ["tesseract", *arguments], input=image, capture_output=True, env=environment, timeout=seconds
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ModelError(f"Tesseract gave no answer: {error}") from error
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise ModelError(f"Tesseract failed: {cause}\nInstall it and its language data again.")
    return done.stdout.decode(errors="replace")


def _read(script: str, coverages: list[Pixels]) -> list[list[Span]]:
    """One run reads them all, each as a page of one line."""
    first, *others = map(_page, coverages)
    first.save(image := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    options = ["-l", "+".join(_models_for(script)), "--psm", "7"]
    for setting in ("tessedit_create_txt", "tessedit_create_tsv", "preserve_interword_spaces"):
        options += ["-c", f"{setting}=1"]
    with tempfile.TemporaryDirectory() as folder:
        _run(["-", f"{folder}/read", *options], _SECONDS + _SECONDS_A_LINE * len(coverages), image.getvalue())
        texts, table = (Path(folder, name).read_text("utf-8") for name in ("read.txt", "read.tsv"))
    pieces: list[list[Span]] = [[] for _ in coverages]
    for row in csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
        if text := "".join(_plain(row["text"] or "").split()):
            page = int(row["page_num"]) - 1
            height, width = coverages[page].shape
            left = (int(row["left"]) - _MARGIN) * height / _HEIGHT
            right = left + int(row["width"]) * height / _HEIGHT
            box = Box(min(max(round(left), 0), width - 1), 0, max(min(round(right), width), 1), height)
            pieces[page].append(Span(text, box, float(row["conf"]) / 100))
    if script not in ("Hangul", "Thai"):
        return pieces
    return [_words(text, its) for text, its in zip(texts.split("\f"), pieces, strict=False)]


def _page(coverage: Pixels) -> Image.Image:
    height, width = coverage.shape
    method = cv2.INTER_AREA if height > _HEIGHT else cv2.INTER_CUBIC
    line = cv2.resize(coverage, (max(round(width * _HEIGHT / height), 1), _HEIGHT), interpolation=method)
    return Image.fromarray(255 - np.pad(line, _MARGIN))


def _words(text: str, pieces: list[Span]) -> list[Span]:
    """The table cuts Thai and Korean into syllables. Only the plain text says where the spaces are."""
    ends = set(np.cumsum([len(word) for word in _plain(text).split()]).tolist())
    words, held, length = [], [], 0
    for piece in pieces:
        held.append(piece)
        length += len(piece.text)
        if length in ends or piece is pieces[-1]:
            said = "".join(one.text for one in held).replace("\u0e4d\u0e32", "\u0e33")  # one Thai vowel
            box, score = Box.around(one.box for one in held), min(one.score or 0 for one in held)
            words.append(Span(said, box, score))
            held = []
    return words


def _plain(text: str) -> str:
    """Less the marks of direction and joining, which are not drawn, and with modern Greek's one accent."""
    drawn = "".join(character for character in text if unicodedata.category(character) != "Cf")
    return _ANCIENT_GREEK.sub(
        lambda old: unicodedata.normalize("NFC", unicodedata.normalize("NFD", old[0])[0] + "\u0301"), drawn
    )


_WORDS = {script: PixelMemo(partial(_read, script), capacity=4096) for script in _DATA}
