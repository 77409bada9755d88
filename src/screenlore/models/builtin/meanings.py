"""How near texts and icons are to a phrase in meaning. The networks load on first use."""

from __future__ import annotations

from collections.abc import Sequence

from screenlore.query.elements import Element
from screenlore.vision.icons.recogniser import phrase_vector
from screenlore.vision.sentences import embed


class EmbeddedMeanings:
    def of_texts(self, phrase: str, texts: Sequence[str]) -> list[float]:
        vectors = embed([phrase, *texts])
        return list(map(float, vectors[1:] @ vectors[0]))

    def of_icons(self, phrase: str, icons: Sequence[Element]) -> list[float]:
        wanted = phrase_vector(phrase)
        return [
            0.0 if icon.vector is None or wanted is None else float(icon.vector @ wanted) for icon in icons
        ]
