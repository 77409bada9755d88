"""Whether a reply says a given thing. Case, spacing and the style of punctuation never matter."""

from __future__ import annotations

import re

from screenlore.query.phrases import tidy

_SHORT = 3  # "No" is not in "Notes"
# Thai, Lao and CJK are written without spaces, so a word may start at any character.
_WORD_CHARACTER = re.compile(r"[^\W_\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff]")
_NUMBER_BEFORE = re.compile(r"\d[.,]?\Z")
_NUMBER_AFTER = re.compile(r"\d|[.,](?!00?(?!\d))\d")


def plain(text: str) -> str:
    return tidy(text).casefold()


def label_of(text: str) -> str:
    """A control's name without the dots, colon or quotes around it."""
    return plain(text).strip(" .:\"'")


def says(reply: str, wanted: str, *, whole_words: bool = False) -> bool:
    """A number is never found inside a longer one: 42 is not in 142 or 42.5."""
    reply, wanted = plain(reply), plain(wanted)
    whole_words = whole_words or len(wanted) <= _SHORT
    start = reply.find(wanted) if wanted else -1
    while start >= 0:
        end = start + len(wanted)
        before, after = reply[max(start - 2, 0) : start], reply[end : end + 4]
        in_number = (wanted[0].isdigit() and _NUMBER_BEFORE.search(before)) or (
            wanted[-1].isdigit() and _NUMBER_AFTER.match(after)
        )
        in_word = _one_word(before[-1:], wanted[0]) or _one_word(wanted[-1], after[:1])
        if not (in_number or (whole_words and in_word)):
            return True
        start = reply.find(wanted, start + 1)
    return False


def _one_word(left: str, right: str) -> bool:
    return bool(_WORD_CHARACTER.match(left) and _WORD_CHARACTER.match(right))
