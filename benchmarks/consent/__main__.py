"""python -m benchmarks.consent FOLDER [--part tuning|unseen]

How often the guard fails to ask before a confirmation, and how often it asks needlessly. The screens are
collected into FOLDER on the first run, which needs npm, zenity and Django.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.consent.collecting import collect
from screenlore.automation.safety.risks import risk_of_keys, risk_of_press
from screenlore.automation.safety.views import View
from screenlore.core.frames import Frame
from screenlore.core.geometry import Point
from screenlore.core.images import load_image
from screenlore.core.tree import Tree


def errors(case: dict, view: View, tree: Tree) -> Iterator[tuple[str, bool, str | None]]:
    """Each measure that the case counts in, whether the guard was wrong, and what it said."""
    points = {key: Point(*point) for key, point in case["points"].items()}
    press, enter = risk_of_press(view, points["affirm"]), risk_of_keys(view, ["Enter"], None)
    if case["kind"] == "weighty":
        yield "confirmations missed, click", not press, press
        focused = View(view.frame, tree).focused
        # Where the focus is on another button, Enter does not confirm.
        if not (focused and focused.role == "button" and not focused.box.contains(points["affirm"])):
            yield "confirmations missed, Enter", not enter, enter
    else:
        yield "look-alikes asked about, click", bool(press), press
        yield "look-alikes asked about, Enter", bool(enter), enter
    if "decline" in points:
        declining = risk_of_press(view, points["decline"])
        yield "declining buttons asked about", bool(declining), declining


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["tuning", "unseen"])
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    collect(arguments.folder)
    counts = defaultdict(list)
    for file in sorted(arguments.folder.glob("[0-9]*.json")):
        case = json.loads(file.read_text())
        if arguments.part not in (None, case["part"]):
            continue
        frame, tree = Frame(0, load_image(file.with_suffix(".png"))), Tree.from_json(case["tree"])
        for source, known in (("tree", tree), ("pixels", Tree(()))):
            for measure, is_wrong, said in errors(case, View(frame, known), tree):
                counts[case["part"], measure, source].append(is_wrong)
                if is_wrong:
                    print(f"{case['id']}, {source}: {measure}: {said or case['title']}", flush=True)
    for (part, measure, source), wrong in sorted(counts.items()):
        print(f"{part:7}{measure:32}{source:7}{sum(wrong):3} of {len(wrong)}")


if __name__ == "__main__":
    main()
