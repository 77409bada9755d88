"""Renders the icon sets once to arrays, each icon with its drawing and the phrases that fit it.

python -m training.icons.collect FOLDER
"""

import json
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from training.icons.names import OTHER, TEXT, drawing_of, might_be, read_drawings, words_of
from training.icons.phrases import Phrasebook
from training.icons.sets import COLOURED, every_set

_MOST_OF_A_DRAWING, _MOST_OF_A_NAME, _MOST_OTHERS = 10, 2, 1500  # from one set


def chosen(family, icons, named, sets_with):
    """Of the icons that are no listed drawing, those come first whose names the most sets share."""
    groups = defaultdict(list)
    for name in sorted(icons):
        groups[drawing_of(name, family, named) or words_of(name, family)].append(name)
    others = []
    for key, names in groups.items():
        random.Random(0).shuffle(names)
        if family in COLOURED:
            yield from names
        elif isinstance(key, str):
            yield from names[:_MOST_OF_A_DRAWING]
        else:
            commonness = sets_with[key] + 0.1 * min(sets_with[frozenset([word])] for word in key)
            others += [(-commonness, name) for name in names[:_MOST_OF_A_NAME]]
    yield from (name for _, name in sorted(others)[:_MOST_OTHERS])


def main(folder):
    drawings, named = read_drawings()
    classes = [*drawings, OTHER, TEXT]
    sets, book = list(every_set(folder)), Phrasebook(folder)
    sets_with = Counter(w for family, icons, _ in sets for w in {words_of(name, family) for name in icons})
    images, labels, allowed, families, phrases = [], [], [], [], []
    for family, icons, draw in sets:
        for name in chosen(family, icons, named, sets_with):
            [image] = draw([icons[name]])
            if image.shape[:2] == (48, 48) and image[..., 3].max() > 100:
                drawing = drawing_of(name, family, named)
                fitting = {drawing} if drawing else might_be(name, family, named)
                if family == "colibre" and not drawing:  # a command's name does not say what is drawn
                    fitting = set(classes) - {TEXT}
                images.append(image)
                labels.append(classes.index(drawing or OTHER))
                allowed.append([one in fitting for one in classes])
                families.append(family)
                phrases.append(book.phrases_for(name, family, drawing))
        print(family, families.count(family), flush=True)
    arrays = {"images": images, "labels": labels, "allowed": allowed, "families": families}
    np.savez(folder / "icons.npz", classes=classes, **arrays)
    (folder / "phrases.json").write_text(json.dumps(phrases))


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    main(Path(sys.argv[1]))
