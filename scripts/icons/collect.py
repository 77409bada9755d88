"""Sorts the icon sets' icons by drawing, and renders them once to arrays.

python -m scripts.icons.collect FOLDER
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from scripts.icons.sets import COLOURED, every_set

OTHER, TEXT = "(other)", "(text)"
_STYLE = (
    "outline outlined filled fill solid line regular rounded sharp twotone duotone light thin alt simple ios "
    "md bxs sm variant format editor stroke mini micro"
)
_ENCLOSURES = {"circle", "square", "box", "round", "circled"}
_STRUCK = {"off", "slash", "disabled", "mute"}
_MOST_OF_A_DRAWING, _MOST_OTHERS = 10, 400  # from one set


def words_of(name, family=""):
    """Phosphor alone has a bold weight, and IconPark alone spells out the numbers of its variants."""
    style = set(_STYLE.split()) | {"ph": {"bold"}, "icon-park": {"one", "two", "three", "four"}}.get(
        family, set()
    )
    name = re.sub(r"(?<=[a-z]{3})\d$", "", name)
    words = name.split("-")
    kept = [word for word in words if word not in style and not re.fullmatch(r"[1-9]\d?", word)]
    if name.startswith(("line-", "light-", "chart-line", "data-line")) or name.endswith("to-line"):
        kept.append("line" if "line" in words else "light")
    return frozenset(kept or words[:1])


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
    for key in ((family, words), ("", words), ("", words - _ENCLOSURES)):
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


def main(folder):
    drawings, named = read_drawings()
    classes = [*drawings, OTHER, TEXT]
    images, labels, allowed, families = [], [], [], []
    for family, icons, draw in every_set(folder):
        by_drawing = defaultdict(list)
        for name in sorted(icons):
            by_drawing[drawing_of(name, family, named) or OTHER].append(name)
        for drawing, names in by_drawing.items():
            most = _MOST_OTHERS * (2 if family in COLOURED else 1) if drawing == OTHER else _MOST_OF_A_DRAWING
            for name in random.Random(0).sample(names, min(most, len(names))):
                [image] = draw([icons[name]])
                if image.shape[:2] == (48, 48) and image[..., 3].max() > 100:
                    fitting = might_be(name, family, named) if drawing == OTHER else {drawing}
                    images.append(image)
                    labels.append(classes.index(drawing))
                    allowed.append([one in fitting for one in classes])
                    families.append(family)
        print(family, families.count(family), flush=True)
    np.savez(
        folder / "icons.npz",
        images=images,
        labels=labels,
        allowed=allowed,
        families=families,
        classes=classes,
    )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    main(Path(sys.argv[1]))
