"""Whether some text that was read says a given phrase."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import TypeAlias

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛′`´", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0f", "")
    | {"ی": "ي", "ک": "ك"}  # Persian's forms, which within a word are drawn as Arabic's
    | {"。": ".", "、": ",", "•": "·", "∗": "*", "⁄": "/"}
)
_STROKES, _RINGS = "Iil1|", "Oo0"
# Scripts written without spaces, where a word may start at any character.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD_CHARACTER = rf"[^\W_{_UNSPACED}]"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_CURRENCY = "$€£¥₹"
_CONFUSED = str.maketrans("il|o", "1110")
_UNREADABLE = re.compile("[^\u0000-\u036f\u1e00-\u1eff\u2000-\u20ff\u3000-\u9fff\uff00-\uffef]")
_TOKEN = re.compile(rf"{_WORD_CHARACTER}+|\S")

LookAlikes: TypeAlias = Mapping[int, str]
NONE_ALIKE: LookAlikes = MappingProxyType({})


def tidy(text: str) -> str:
    """The text with plain punctuation, composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).translate(_TYPOGRAPHY).split())


class Phrase:
    """Forgives case and spacing. Digits, signs and accents are exact.

    Another character is forgiven only where `look_alikes` says, for its index, that the glyph may be ours.
    """

    def __init__(self, text: str) -> None:
        self.text = tidy(text)
        self._characters = self.text.replace(" ", "")
        self._pattern = re.compile(_body(self.text))
        # The guards are slow to compile, and few, so they stand apart, where `re` remembers them.
        self._opening, self._closing = re.compile(_opening(self.text)), re.compile(_closing(self.text))

    def places(self, seen: str, look_alikes: LookAlikes = NONE_ALIKE) -> Iterator[tuple[int, int]]:
        """Where the phrase stands, as whole words, in `seen`, which must be tidy."""
        position = 0
        while self.text and (found := self._pattern.search(seen, position)):
            is_whole = self._opening.match(seen, found.start()) and self._closing.match(seen, found.end())
            if is_whole and self._is_drawn_so(found, look_alikes):
                yield found.span()
                position = found.end()
            else:
                position = found.start() + 1

    def is_all_of(self, seen: str, look_alikes: LookAlikes = NONE_ALIKE) -> bool:
        found = self._pattern.fullmatch(seen)
        return bool(self.text and found and self._is_drawn_so(found, look_alikes))

    def _is_drawn_so(self, found: re.Match[str], look_alikes: LookAlikes) -> bool:
        wanted = enumerate(self._characters)
        for word in re.finditer(r"\S+", found.group()):
            for index, character in enumerate(word.group()):
                (place, meant), others = (
                    next(wanted),
                    look_alikes.get(found.start() + word.start() + index, ""),
                )
                if meant.lower() == character.lower():
                    continue
                # Whoever asks for a letter among digits means that letter, and not the digit that was read.
                if (
                    character.isdigit()
                    and any(map(str.isdigit, self._characters[max(place - 1, 0) : place + 2]))
                    and meant.isalpha()
                ):
                    return False
                if meant in others:
                    continue
                # Case is forgiven too, but the l of "fall" is not a capital I that makes it "fail".
                rest = word.group()[:index] + word.group()[index + 1 :]
                may_be_capital = index == 0 or not any(each.islower() and each != "l" for each in rest)
                if meant.swapcase() not in others or (meant.islower() and not may_be_capital):
                    return False
        return True


@lru_cache(maxsize=512)
def phrase(text: str) -> Phrase:
    return Phrase(text)


def same_words(first: str, second: str) -> bool:
    """Whether they differ in nothing but case, and the spaces around punctuation."""
    return _TOKEN.findall(first.casefold()) == _TOKEN.findall(second.casefold())


def skeleton(text: str) -> str:
    """Its letters and digits, with one for each set that the recogniser confuses.

    This is for checking text that is known already against the pixels, and never for finding it.
    """
    plain = unicodedata.normalize("NFKD", text).casefold().replace("rn", "m").translate(_CONFUSED)
    return "".join(filter(str.isalnum, plain))


def is_readable(text: str) -> bool:
    """The recogniser makes sure-looking nonsense of other scripts and of emoji."""
    return not _UNREADABLE.search(text)


def _body(text: str) -> str:
    parts = []
    for index, character in enumerate(text):
        if character == " ":
            continue
        if index:
            parts.append(_spacing(text[:index], text[index:]))
        forms = {character, character.lower(), character.upper()}
        for family in (_STROKES, _RINGS):
            if forms & set(family):
                forms |= set(family)
        parts.append(f"[{re.escape(''.join(sorted(form for form in forms if len(form) == 1)))}]")
    return "".join(parts)


def _spacing(before: str, after: str) -> str:
    """Spaces are optional, except where that would join two numbers or split one."""
    if before.rstrip()[-1].isdigit() and after[0].isdigit():
        if not before.endswith(" "):
            return ""
        return " ?" if re.match(r"\d{3}(?!\d)", after) else " "
    return " ?"


def _opening(text: str) -> str:
    guards = ""
    if re.match(_WORD_CHARACTER, text):
        guards += rf"(?<!{_WORD_CHARACTER})"
    if re.match(_LETTER, text):
        guards += rf"(?<!{_LETTER}['-])"
    if re.match(rf"[{_CURRENCY}]?\d", text):
        # Not the tail of a longer number, nor a negative one. The hyphen of "INV-1014" is no sign.
        guards += rf"(?<!\d[.,:/'-])(?<!(?<!\w)[-.])(?<!-[{_CURRENCY}])"
    if re.match(r"[-+.]\d", text):
        guards += r"(?<!\w)"
    return guards


def _closing(text: str) -> str:
    last = text[-1:]
    if last.isdigit():
        return rf"(?!{_WORD_CHARACTER})(?![.,:/'-]\d)"
    if re.match(_LETTER, last):
        return rf"(?!{_WORD_CHARACTER})(?!-{_LETTER})(?!'t\b)"
    return r"(?!\d)" if re.search(r"\d[.,]$", text) else ""
