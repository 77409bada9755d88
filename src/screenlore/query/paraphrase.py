"""A label that says what the query describes: "Open" for "open an existing file"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from screenlore.core.answers import Span
from screenlore.query.elements import Element
from screenlore.query.labels import Fit, Hit, bare

_GRAMMAR = "a an the this that these my your our its to of for in on at into from with and me i want please"
# Words that narrow nothing. "All", "as" and "selected" do, so "save all" never becomes "Save".
VAGUE = (
    "existing current currently file document item application app program section panel pane dialog screen "
    "button option function feature tool area control change data content text"
)
# A description may open with one of these and still name the same thing.
_APPROACHES = (
    r"(?:enable or disable|navigate to|go to|switch to|"
    r"open|access|show|display|view|select|choose|set|toggle) "
)
_REVERSING = "all not no never without cannot undo cancel stop delete clear disable hide"
_SYNONYMS = {
    "settings": "preferences, configuration, configure",
    "quit": "exit",
    "delete": "remove, erase",
    "search": "find, look for, look up",
    "login": "log in, sign in, log on, signin",
    "logout": "log out, sign out, log off, signout",
    "register": "sign up, signup",
    "new": "create, create new, create a new, make a new, start a new",
    "refresh": "reload",
    "back": "go back",
    "home": "homepage, home page",
    "info": "information",
    "folder": "directory",
    "colour": "color",
    "image": "picture, photo",
    "cart": "basket",
}
_CANONICAL = {word: meaning for meaning, words in _SYNONYMS.items() for word in words.split(", ")}
_SYNONYM = re.compile(rf"\b(?:{'|'.join(sorted(_CANONICAL, key=len, reverse=True))})\b")


class Stems(NamedTuple):
    """The words of a text, without grammar words and endings. `telling` also leaves out the vague ones."""

    telling: frozenset[str]
    every: frozenset[str]


def find_paraphrase(description: str, elements: Sequence[Element]) -> list[Hit]:
    """Labels with the same telling words, in any order and with any ending. Title Case is no description."""
    if not is_prose(description) or re.search(r"\d", description):
        return []
    for wording in wordings_of(description):
        telling, every = stems(wording)
        fitting = [
            (len(every & said.every) - len(said.every - every), element)
            for element in elements
            if element.title and (said := stems(bare(element.title))).telling == telling
            if telling or (said.every and said.every == every)
        ]
        if fitting:
            most = max(shared for shared, _ in fitting)
            return [Hit(e, Fit.PARAPHRASE, Span(e.title, e.text_box)) for n, e in fitting if n == most]
    loose = [e for e in elements if e.title and _is_loosely(description, bare(e.title))]
    return [Hit(e, Fit.PARAPHRASE, Span(e.title, e.text_box)) for e in loose]


def says_all_of(description: str, label: str) -> bool:
    """Whether a paraphrase is safe to act on: it reads as a description, and has each word of the label."""
    return description[0].islower() and plain_words(bare(label)) <= plain_words(description)


def plain_words(text: str) -> frozenset[str]:
    """The words of a text, less grammar, with one word for each set of synonyms."""
    text = re.sub(r"\b(zoom|check|opt|turn) (in|on)\b", r"\1\2", text.lower())
    words = re.findall(r"[^\W_]+", _SYNONYM.sub(lambda found: _CANONICAL[found.group()], text))
    return frozenset(words) - frozenset(_GRAMMAR.split())


def _is_loosely(description: str, label: str) -> bool:
    """With a doubled letter misspelt, or with one word of a short label left out: "export PDF"."""
    undoubled = [re.sub(r"(\w)\1", r"\1", text.lower()) for text in (description, label)]
    if len(description) >= 8 and undoubled[0] == undoubled[1]:
        return True
    wanted, said = stems(description).telling, stems(label).telling
    if len(wanted) < 2 or not wanted < said or label.count(" ") > 4:
        return False
    return len(said - wanted) == 1 and not (said - wanted) & stems(_REVERSING).every and "n't" not in label


def is_prose(words: str) -> bool:
    return words[0].islower() or (" " in words and words.split(" ", 1)[1].islower())


def is_description(words: str) -> bool:
    """Prose that names no particular thing, as "delete Documents" does."""
    return is_prose(words) and not re.search(r" [A-Z][a-z]", words)


def wordings_of(description: str, least_words: int = 3) -> list[str]:
    """As it stands, and then without a verb that only leads up to the name."""
    if len(description.split()) < least_words or not is_prose(description):
        return [description]
    return [description, re.sub(f"^{_APPROACHES}", "", description.lower())]


@lru_cache(maxsize=4096)
def stems(text: str) -> Stems:
    every = frozenset(map(_stem, plain_words(text)))
    return Stems(every - set(map(_stem, VAGUE.split())), every)


def _stem(word: str) -> str:
    """Only plurals and -ing forms are stemmed. "Saved" is a report, and must not match the command "Save"."""
    if word == "news":
        return word
    word = re.sub(r"(?<=..)ies$", "y", word)
    word = re.sub(r"(?<=..[^s])s$", "", word)
    return re.sub(r"(?<=...)(?:ing|e)$", "", word)
