"""What the scripts of the three toolkits share. They run as: python -m MODULE THEME FOLDER < PLANS."""

import json
import random
import sys
from pathlib import Path

_FACTS = ["kind", "name", "checked", "mixed", "selected", "disabled", "placeholder", "icon"]
THEME = sys.argv[1]


def label(node, x, y, width, height):
    return {key: node.get(key) for key in _FACTS} | {"box": [x, y, x + width, y + height]}


def variant(node, *choices):
    return random.Random(node["style"]).choice(choices)


def serve(draw):
    """`draw` takes a plan and the path of a PNG to write, and gives the labels in the plan's own units."""
    for index, plan in enumerate(json.load(sys.stdin)):
        stem = Path(sys.argv[2], str(index))
        labels = draw(plan, str(stem.with_suffix(".png")))
        for each in labels:
            each["box"] = [side * plan["scale"] for side in each["box"]]
        stem.with_suffix(".json").write_text(json.dumps(labels))
