"""Guesses by meaning at what a query names, for when no label or name fits it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from screenlore.query.elements import CONTAINERS, Element, Meanings, Scene
from screenlore.query.icons import meaning_of, names_of
from screenlore.query.labels import bare
from screenlore.query.paraphrase import is_description
from screenlore.query.parse import readings
from screenlore.query.phrases import same_words, tidy
from screenlore.query.tooltips import name_in

_LONGEST_LABEL, _MOST_LABELS, _MOST_WORDS = 60, 400, 8
# A label's odds are on the scale of an icon's. Its meaning and its spelling both count.
_BY_MEANING, _BY_SPELLING, _TEXT_BIAS = 10.0, 2.0, -4.0
_CAPTIONED, _ONE_WORD = -1.5, -3.0
_WORTH_A_HOVER, _SURE, _MARGIN = 1.0, 3.5, 1.0
_SAME_WORDS = 0.9  # as a cosine: other endings, or another order


class Guess(NamedTuple):
    """`odds` is the log of how much likelier the query is for this element than for any."""

    element: Element
    odds: float


def guesses(query: str, scene: Scene) -> list[Guess]:
    """Texts and icons, likeliest first."""
    if scene.meanings is None:
        return []
    phrase = phrase_of(query)
    found = [
        *_texts(phrase, scene.elements, scene.meanings),
        *_icons(phrase, scene.icons() if scene.icons else (), scene.meanings),
    ]
    return sorted(found, key=lambda guess: -guess.odds)


def sure_icon(query: str, ranked: Sequence[Guess], meanings: Meanings) -> Element | None:
    """The first guess, if it is an icon that the query names or describes, and nothing else comes close.

    A label such as "Paste Special" may be another command, so it must all but be a name of the drawing.
    A description must fit the icon as well as those names do, which "delete account" does not a trash can.
    """
    (icon, odds), phrase = ranked[0], phrase_of(query)
    if odds < _SURE or any(odds - other.odds < _MARGIN for other in ranked[1:2]):
        return None
    is_plain = not (is_qualified(query) or re.search(r'[\d"~]', query) or meaning_of(phrase))
    if not is_plain or icon.name or icon.has_caption or not (names := names_of(icon)):
        return None
    if max(meanings.of_texts(phrase, names)) >= _SAME_WORDS:
        return icon
    [whole], [by_name] = (meanings.of_icons(each, [icon]) for each in (phrase, names[0]))
    return icon if is_description(phrase) and whole >= max(_SURE, by_name - _MARGIN) else None


def learnt_guesses(query: str, icons: Sequence[Element]) -> list[Element]:
    """The icons that may be one that was learnt under the query's name."""
    labels = [each.label for each in readings(query) if each.label and not each.is_quoted]
    return [
        icon for icon in icons if any(same_words(name, label) for name in icon.guesses for label in labels)
    ]


def icon_guesses(query: str, icons: Sequence[Element], meanings: Meanings) -> list[Element]:
    """The nameless icons whose tooltips are worth reading, likeliest first."""
    found = _icons(phrase_of(query), [icon for icon in icons if not icon.name], meanings)
    return [icon for icon, odds in sorted(found, key=lambda guess: -guess.odds) if odds >= _WORTH_A_HOVER]


def phrase_of(query: str) -> str:
    """The query without words such as "click the" and "button", which say nothing of what a thing is for."""
    plain = (
        each.label
        for each in readings(name_in(query) or query)
        if each.label and each.kind in (None, "icon", "button")
        if not (each.relations or each.region or each.states or each.colour or each.ordinal is not None)
    )
    return min(plain, key=len, default=tidy(query))


def is_qualified(query: str) -> bool:
    """Whether it clearly says where its target is, or what state or colour it has."""
    return any(
        (each.relations and not each.needs_exact)
        or each.states
        or each.colour
        or each.ordinal is not None
        or each.region
        for each in readings(query)
        if not each.is_doubtful
    )


def _texts(phrase: str, elements: Sequence[Element], meanings: Meanings) -> list[Guess]:
    titled = {
        e: bare(e.title).lower()
        for e in elements
        if e.kind not in CONTAINERS and re.search(r"[^\W\d]{2}", e.title)
    }
    spelling = {
        text: fuzz.ratio(phrase.lower(), text) / 100
        for text in titled.values()
        if len(text) <= _LONGEST_LABEL
    }
    texts = sorted(spelling, key=lambda text: -spelling[text])[:_MOST_LABELS]
    odds = {
        text: _BY_MEANING * cosine + _BY_SPELLING * spelling[text] + _TEXT_BIAS
        for text, cosine in zip(texts, meanings.of_texts(phrase, texts), strict=True)
    }
    return [Guess(element, odds[text]) for element, text in titled.items() if text in odds]


def _icons(phrase: str, icons: Sequence[Element], meanings: Meanings) -> list[Guess]:
    """An icon often shows only one word of its command: the trash can of "Delete account"."""
    if not icons:
        return []
    odds = meanings.of_icons(phrase, icons)
    for word in phrase.split()[:_MOST_WORDS] if " " in phrase else ():
        odds = [
            max(best, each + _ONE_WORD)
            for best, each in zip(odds, meanings.of_icons(word, icons), strict=True)
        ]
    return [Guess(icon, each + _CAPTIONED * icon.has_caption) for icon, each in zip(icons, odds, strict=True)]
