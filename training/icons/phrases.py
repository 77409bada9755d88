"""The phrases that fit an icon: its name, its tags, its command's labels, and what it is used for."""

import re
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

from training.icons.names import drawing_of, read_drawings, telling_words, words_of
from training.icons.sets import LUCIDE_TAGS, TABLER_TAGS, command_labels, npm_json

# How often a phrase of each source is chosen, all of that source together.
_OWN_NAME, _USES, _FALLBACKS, _TAGS = 1.0, 2.0, 0.3, 0.4
# The first words of freedesktop.org's names, which sort them and mean nothing.
_PREFIX = r"^(?:edit|format text|format|view|media playback|media|list|system|process|preferences desktop) "


class Phrasebook:
    def __init__(self, folder):
        _, self._named = read_drawings()
        self._commands = command_labels(folder)
        self._uses, self._fallbacks, self._tags = (defaultdict(set) for _ in range(3))
        for names, drawings in _entries(files("screenlore.query").joinpath("icon_meanings.txt")):
            for table, listed in zip((self._uses, self._fallbacks), drawings.split("/"), strict=False):
                for drawing in listed.split():
                    table[drawing].update(names.split(", "))
        for names, phrases in _entries(Path(__file__).with_name("uses.txt")):
            for name in names.split():
                self._uses[self._key(name, "")].update(phrases.split(", "))
        tabler = {name: icon["tags"] for name, icon in npm_json(TABLER_TAGS, "icons.json", folder).items()}
        for name, tags in npm_json(LUCIDE_TAGS, "tags.json", folder).items():
            self._tags[self._key(name, "lucide")].update(_words(tags[:8]))
        for name, tags in tabler.items():
            self._tags[self._key(name, "tabler")].update(_words(tags[:4]))

    def phrases_for(self, name, family, drawing):
        """Each phrase with its weight."""
        own = {" ".join(telling_words(name, family))}
        if family == "tango":
            own = {re.sub(_PREFIX, "", name.partition("@")[0].replace("-", " "))}
        if family == "colibre":
            own = self._commands.get(name.partition("@")[0], own)
        key = drawing or (None if family == "colibre" else words_of(name, family))
        weights = defaultdict(float)
        sources = (own, self._uses[key], self._fallbacks[key], self._tags[key])
        for phrases, weight in zip(sources, (_OWN_NAME, _USES, _FALLBACKS, _TAGS), strict=True):
            for phrase in sorted(phrases):
                weights[phrase] += weight / len(phrases)
        return weights

    def _key(self, name, family):
        return drawing_of(name, family, self._named) or words_of(name, family)


def _entries(file):
    return re.findall(r"(?m)^([^#\n].*): (.+)", file.read_text("utf-8"))


def _words(tags):
    return [str(tag).lower() for tag in tags if re.fullmatch(r"[A-Za-z ]{3,}", str(tag))]
