"""Which drawing an icon is, by its name in its set."""

import re
from pathlib import Path

OTHER, TEXT = "(other)", "(text)"
_STYLE = (
    "outline outlined filled fill solid line regular rounded sharp twotone duotone light thin alt simple ios "
    "md bxs sm variant format editor stroke mini micro"
)
_ENCLOSURES = {"circle", "square", "box", "round", "circled"}
_STRUCK = {"off", "slash", "disabled", "mute"}


def words_of(name, family=""):
    return frozenset(telling_words(name, family))


def telling_words(name, family):
    """Phosphor alone has a bold weight, and IconPark alone spells out the numbers of its variants."""
    style = set(_STYLE.split()) | {"ph": {"bold"}, "icon-park": {"one", "two", "three", "four"}}.get(
        family, set()
    )
    name = re.sub(r"(?<=[a-z]{3})\d$", "", name.partition("@")[0])
    words = name.split("-")
    kept = [word for word in words if word not in style and not re.fullmatch(r"0?[1-9]\d?", word)]
    if name.startswith(("line-", "light-", "chart-line", "data-line")) or name.endswith("to-line"):
        kept.append("line" if "line" in words else "light")
    return kept or words[:1]


def read_drawings():
    """The drawings in order, and the drawing that each (set, words) names. An empty set is any."""
    drawings, named = [], {}
    for line in Path(__file__).with_name("drawings.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            drawing, _, names = line.partition(":")
            drawings.append(drawing)
            for name in [drawing, *names.split()]:
                family, _, name = name.rpartition(":")
                if name == drawing or (family, words_of(name)) not in named:
                    named[family, words_of(name)] = drawing
    return drawings, named


def drawing_of(name, family, named):
    words = words_of(name, family)
    general = () if family == "colibre" else (("", words), ("", words - _ENCLOSURES))
    for key in ((family, words), *general):
        if key in named:
            return named[key]
    return None


def might_be(name, family, named):
    """An icon that is not listed is some other drawing, or a variant of one whose name is part of its own."""
    words = words_of(name, family)
    parts = {
        drawing for (_, part), drawing in named.items() if part <= words and not (words - part) & _STRUCK
    }
    return parts | {OTHER}
