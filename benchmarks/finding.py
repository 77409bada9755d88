"""How often the builtin model finds, refuses and reads rightly, beside stock RapidOCR with fuzzy matching.

python -m benchmarks.finding DATA [--only linux-apps|ui-vision|web-pages|made-pages] [--no-peer] [--misses]
"""

import argparse
import json
from collections import Counter
from functools import lru_cache
from pathlib import Path

from benchmarks.made_pages import make_page
from benchmarks.ocr_peer import StockOcr
from screenlore.core.geometry import Box
from screenlore.core.images import load_image
from screenlore.core.requests import Locate, Read
from screenlore.models.builtin import BuiltinModel
from screenlore.query.text import find_text

load = lru_cache(maxsize=1)(load_image)


def linux_apps(data):
    for file in sorted((data / "linux-apps/annotations").glob("*.json")):
        for case in json.loads(file.read_text()):
            box = None if case["ui_type"] == "absent" else Box(*case["bbox"])
            yield (
                case["ui_type"],
                load(data / "linux-apps/images" / case["img_filename"]),
                case["instruction"],
                box,
            )


def ui_vision(data, kind, apps):
    """Every other app, in the order of their names, was kept unseen while the icon rules were written."""
    cases = json.loads((data / "ui-vision/annotations/element_grounding_basic.json").read_text())
    unseen = sorted({case["platform"] for case in cases})[1::2]
    for case in sorted(cases, key=lambda case: case["image_path"]):
        part = "unseen" if case["platform"] in unseen else "seen"
        if kind in (None, case["element_type"]) and apps in (None, part):
            picture = load(data / "ui-vision/images" / case["image_path"])
            yield (
                f"{case['element_type']} of {part} apps",
                picture,
                case["prompt_to_evaluate"],
                Box(*case["bbox"]),
            )


def made_pages(seeds):
    from tests.support.rendering import renderer

    with renderer() as render:
        for page in map(make_page, seeds):
            drawn = render(page.html, size=(1280, 720), scale=page.scale)
            for group, query, name in page.cases:
                yield group, drawn.picture, query, name and drawn.boxes[name]


def score_finding(title, cases, models, show_misses):
    """Right is the first match's point inside the true box, or absent where there is no box."""
    totals, right, given, given_right = Counter(), Counter(), Counter(), Counter()
    for group, picture, query, box in cases:
        totals[group] += 1
        for model in models:
            answer = model.answer(Locate(picture, query))
            is_right = bool(answer and box.contains(answer.point)) if box else not answer
            right[model.name, group] += is_right
            given[model.name] += bool(answer)
            given_right[model.name] += bool(answer) and is_right
            if show_misses and not is_right and model is models[0]:
                print(
                    f"  {group}: {query!r} {box and tuple(map(round, box))} ->",
                    *answer.matches[:3] or ["absent"],
                )
    for group, total in totals.items():
        print(f"{title}, {group}:", *(f"{m.name} {right[m.name, group]}/{total}" for m in models), sep="  ")
    print(
        f"{title}, right of those given:",
        *(f"{m.name} {given_right[m.name]}/{given[m.name]}" for m in models),
        sep="  ",
    )


def score_reading(data, models, show_misses):
    """The share of the DOM's words that were read, in the place where the DOM has them."""
    total, found = 0, Counter()
    for folder in sorted(path for path in (data / "web-pages").iterdir() if path.is_dir()):
        picture = load_image(folder / "input.png")
        readings = {model.name: model.answer(Read(picture)).spans for model in models}
        for node in json.loads((folder / "element-snapshot.json").read_text()):
            if node["nodeType"] != "TEXT Node":
                continue
            box = Box.from_xywh(*(node["rect"][key] for key in ("left", "top", "width", "height")))
            for word in filter(lambda word: any(map(str.isalnum, word)), node["content"].split()):
                total += 1
                for name, spans in readings.items():
                    near = [span for span in spans if span.box.overlaps(box)]
                    found[name] += (is_read := bool(find_text(near, word)))
                    if show_misses and not is_read and name == models[0].name:
                        print(f"  {folder.name}: {word!r} ->", [span.text for span in near])
    print("web-pages, words read:", *(f"{name} {count}/{total}" for name, count in found.items()), sep="  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["linux-apps", "ui-vision", "web-pages", "made-pages"])
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--misses", action="store_true", help="list what builtin got wrong")
    parser.add_argument("--kind", choices=["text", "icon"], help="of ui-vision's targets")
    parser.add_argument("--apps", choices=["seen", "unseen"], help="of ui-vision")
    parser.add_argument(
        "--seeds", type=int, nargs=2, default=(0, 20), metavar=("FROM", "TO"), help="of made-pages"
    )
    options = parser.parse_args()
    models = [BuiltinModel()] + ([] if options.no_peer else [StockOcr()])
    suites = {
        "linux-apps": linux_apps(options.data),
        "ui-vision": ui_vision(options.data, options.kind, options.apps),
        "made-pages": made_pages(range(*options.seeds)),
    }
    for title, cases in suites.items():
        if options.only in (None, title):
            score_finding(title, cases, models, options.misses)
    if options.only in (None, "web-pages"):
        score_reading(options.data, models, options.misses)


if __name__ == "__main__":
    main()
