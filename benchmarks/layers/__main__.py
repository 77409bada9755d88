"""Dialogs and what is covered, from pixels, on kits and apps that the network never saw.

python -m benchmarks.layers FOLDER DATA [--validation] [--misses]

The kits and their screens are kept in FOLDER. dialogs.json is model-labelled: it lists the screens of DATA
that show a dialog, and those left out as unclear, by the start of their names.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from screenlore.core.geometry import Box
from screenlore.core.images import load_image
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.widgets.layers import layers_of
from training.layers.held_out import screens
from training.widgets.kits import TEST, VALIDATION
from training.widgets.sources import Sources


def of_kits(folder, kits):
    """Each screen's group, name, picture, dialog (a box, or whether it has one), and lines of text."""
    for kit in (kit for kit in kits if kit.toolkit == "web"):
        for name, picture, labels in screens(kit, Sources(folder)):
            dialog = next((Box(*label["box"]) for label in labels if label["kind"] == "dialog"), False)
            lines = [(Box(*label["box"]), label["covered"]) for label in labels if label["kind"] == "text"]
            yield "kits", name, picture, dialog, lines


def of_apps(data, is_validation):
    """Every other app of UI-Vision is for making choices on. Where no dialog shows, nothing is covered."""
    labelled = json.loads(Path(__file__).with_name("dialogs.json").read_text())
    cases = (
        case for file in data.glob("ui-vision/annotations/*.json") for case in json.loads(file.read_text())
    )
    apps = {data / "ui-vision/images" / case["image_path"]: case["platform"] for case in cases}
    chosen = sorted(set(apps.values()))[not is_validation :: 2]
    files = [("ui-vision", file) for file in sorted(apps) if apps[file] in chosen]
    files += [("linux-apps", file) for file in sorted(data.glob("linux-apps/images/*"))] * is_validation
    for group, file in files:
        if not file.name.startswith(tuple(labelled["unclear"])):
            picture, has_dialog = load_image(file), file.name.startswith(tuple(labelled["dialog"]))
            lines = [] if has_dialog else [(each.box, False) for each in regions_of(picture) if each.is_line]
            yield group, file.name, picture, has_dialog, lines


def outcomes(picture, dialog, lines):
    """A dialog whose box is known is found only by one box with an IoU of 0.8."""
    layers = layers_of(picture)
    found = [each.box for each in layers.dialogs if each.is_sure]
    is_there = not isinstance(dialog, Box) or (len(found) == 1 and found[0].iou(dialog) >= 0.8)
    if not found and layers.dialogs:
        outcome = "unsure"
    else:
        outcome = "right" if bool(found) == bool(dialog) and is_there else "wrong"
    yield "screens with a dialog" if dialog else "screens with none", outcome
    for box, is_covered in lines:
        said = layers.cover_of(box)
        outcome = "unsure" if said is None else "right" if bool(said) == is_covered else "wrong"
        yield "covered lines" if is_covered else "clear lines", outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--validation", action="store_true", help="use the screens on which choices are made")
    parser.add_argument("--misses", action="store_true", help="list the screens with a miss")
    options = parser.parse_args()
    totals = defaultdict(Counter)
    kits = of_kits(options.folder, VALIDATION if options.validation else TEST)
    for screens_of_a_set in (kits, of_apps(options.data, options.validation)):
        for group, name, *screen in screens_of_a_set:
            for (what, outcome), count in Counter(outcomes(*screen)).items():
                totals[group, what][outcome] += count
                if options.misses and outcome != "right":
                    print(f"  {name}: {what}, {count} {outcome}")
    for (group, what), counts in sorted(totals.items()):
        shares = ", ".join(f"{counts[each]} {each}" for each in ("right", "unsure", "wrong"))
        print(f"{group:11}{what:22} {counts['right'] / counts.total():6.1%} of {counts.total():5}: {shares}")


if __name__ == "__main__":
    main()
