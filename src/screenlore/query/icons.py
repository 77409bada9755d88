"""Which icons some words name: a floppy disk for "save the file", a gear for "preferences"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from screenlore.core.answers import Span
from screenlore.query.elements import Element
from screenlore.query.labels import Fit, Hit, bare
from screenlore.query.paraphrase import VAGUE, is_description, plain_words, stems, wordings_of

_LEAST_SURE = 0.5
_TIE = 0.15
_OPENERS = "make insert use apply toggle"  # they lead up to a name, as in "Insert a link"


class Meaning(NamedTuple):
    drawings: frozenset[str]
    fallbacks: frozenset[str] = frozenset()


@lru_cache(maxsize=512)
def meaning_of(label: str, *, is_called_icon: bool = False, exact: bool = False) -> Meaning | None:
    """As with text, every telling word must be accounted for: "Delete account" is no trash can.

    With `exact`, a word that differs from a known one by its ending is another word: "Saves" is not "Save".
    """
    if exact and not is_called_icon and not plain_words(label) <= _known_words():
        return None
    known = _vocabulary()
    label = bare(label).replace("centre", "center").replace("Centre", "Center")
    if '"' in label or (len(label) == 1 and not is_called_icon):
        return None
    for wording in wordings_of(label, least_words=2):
        wording = re.sub(r"(?i)^(?:the|an?) ", "", wording)
        telling, every = stems(wording)
        needed = telling - stems(_OPENERS).every if is_description(label) else every
        # The first word is never vague: "File menu" is no hamburger, and "edit the page" no page.
        needed |= (stems(wording.partition(" ")[0]).every & every) - stems(_OPENERS).every
        if fitting := [words for words in known if needed <= words <= every]:
            return known[max(fitting, key=lambda words: (len(words & telling), len(words)))]
    return None


def find_icons(meaning: Meaning, icons: Sequence[Element], *, keeps_all: bool) -> list[Hit]:
    """Unless it `keeps_all`, an icon that is clearly less sure than another is dropped."""
    for wanted in (meaning.drawings, meaning.drawings | meaning.fallbacks):
        scored = [(sum(icon.drawings.get(name, 0) for name in wanted), icon) for icon in icons]
        if sure := [(score, icon) for score, icon in scored if score >= _LEAST_SURE]:
            best = max((score for score, icon in sure if not icon.covered), default=0)
            least = 0 if keeps_all else best - _TIE
            return [
                Hit(icon, Fit.ICON, Span(_name(icon, wanted), icon.box, min(score, 1)))
                for score, icon in sure
                if score >= least
            ]
    return []


def _name(icon: Element, wanted: frozenset[str]) -> str:
    return max(sorted(wanted), key=lambda name: icon.drawings.get(name, 0)).replace("-", " ") + " icon"


def names_of(icon: Element) -> list[str]:
    """What its drawing is called, where that is sure."""
    return [
        name
        for names, first, _ in _entries()
        if sum(icon.drawings.get(drawing, 0) for drawing in first.split()) >= _LEAST_SURE
        for name in names.split(", ")
    ]


def drawing_of(icon: Element) -> str:
    """What to call an icon that has no name."""
    likely = frozenset(name for name, chance in icon.drawings.items() if chance >= _LEAST_SURE)
    return _name(icon, likely) if likely else "icon"


@cache
def _known_words() -> frozenset[str]:
    names = " ".join(names for names, _, _ in _entries())
    return plain_words(f"{names} {_OPENERS} {VAGUE} centre")


@cache
def _vocabulary() -> dict[frozenset[str], Meaning]:
    table: dict[frozenset[str], Meaning] = {}
    for names, first, fallbacks in _entries():
        for name in names.split(", "):
            table.setdefault(
                stems(name).every, Meaning(frozenset(first.split()), frozenset(fallbacks.split()))
            )
    table.pop(frozenset(), None)
    return table


@cache
def _entries() -> list[tuple[str, str, str]]:
    text = files(__package__).joinpath("icon_meanings.txt").read_text("utf-8")
    return re.findall(r"(?m)^([^#\n].*): ([^/\n]+)/?(.*)", text)
