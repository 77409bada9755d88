"""Whether some text that was read says a given phrase."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛′`´", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0f", "")
    | {"。": ".", "、": ",", "•": "·", "∗": "*", "⁄": "/"}
)
_STROKES, _RINGS = "Il1|", "Oo0"
# Scripts written without spaces, where a word may start at any character.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD_CHARACTER = rf"[^\W_{_UNSPACED}]"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_CURRENCY = "$€£¥₹"


def tidy(text: str) -> str:
    """The text with plain punctuation, composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).translate(_TYPOGRAPHY).split())


class Phrase:
    """Forgives case, spacing and glyphs that fonts draw alike. Digits, signs and accents are exact."""

    def __init__(self, text: str) -> None:
        self.text = tidy(text)
        self._characters = self.text.replace(" ", "")
        self._pattern = re.compile(_opening(self.text) + _body(self.text) + _closing(self.text))

    def places(self, seen: str) -> Iterator[tuple[int, int]]:
        """Where the phrase stands, as whole words, in `seen`, which must be tidy."""
        position = 0
        while self.text and (found := self._pattern.search(seen, position)):
            if self._look_alikes_hold(found.group()):
                yield found.span()
                position = found.end()
            else:
                position = found.start() + 1

    def is_all_of(self, seen: str) -> bool:
        found = self._pattern.fullmatch(seen)
        return bool(self.text and found and self._look_alikes_hold(seen))

    def _look_alikes_hold(self, seen: str) -> bool:
        """I for l is a misreading in "CanceI", and another word in "FAIL"."""
        wanted = iter(self._characters)
        swaps = 0
        for word in seen.split():
            for index, character in enumerate(word):
                meant = next(wanted)
                if meant.lower() != character.lower():
                    swaps += 1
                    if not _may_stand_for(meant, word, index):
                        return False
        return swaps < len(self._characters)


@lru_cache(maxsize=512)
def phrase(text: str) -> Phrase:
    return Phrase(text)


def _may_stand_for(meant: str, word: str, index: int) -> bool:
    character, others = word[index], word[:index] + word[index + 1 :]
    if len(word) >= 6 and {character, meant.lower()} == {"i", "l"}:
        return True  # a bold i's dot runs into its stem, and words this long do not differ by that alone
    if character == "i":
        return False
    if character == "l" and meant in "iI":
        return index == 0 or not any(other.islower() and other != "l" for other in others)
    if character == "I" and meant in "lL":
        return "L" not in others and (meant == "l" or any(other.islower() for other in others))
    return True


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
        if character in "lL":
            forms.add("i")
        parts.append(f"[{re.escape(''.join(sorted(form for form in forms if len(form) == 1)))}]")
    return "".join(parts)


def _spacing(before: str, after: str) -> str:
    """Spaces may come and go, except where that makes one number of two, or two of one."""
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
