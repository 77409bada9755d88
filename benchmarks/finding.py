"""How often the builtin model finds, refuses and reads rightly, beside stock RapidOCR with fuzzy matching.

python -m benchmarks.finding DATA [--only linux-apps|ui-vision|web-pages|made-pages] [--no-peer] [--misses]
"""

import argparse
import json
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path

from benchmarks.made_pages import make_page
from benchmarks.ocr_peer import StockOcr
from screenlore.core.geometry import Box
from screenlore.core.images import load_image
from screenlore.core.requests import Locate, Read
from screenlore.models.builtin import BuiltinModel
from screenlore.query.guessing import guesses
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
    """Every other app, in the order of their names, is unseen: nothing was looked at or chosen on it.

    LibreOffice stands apart, since its icons were trained on.
    """
    cases = [
        case | {"split": split}
        for split in ("basic", "functional", "spatial")
        for case in json.loads((data / f"ui-vision/annotations/element_grounding_{split}.json").read_text())
    ]
    unseen = sorted({case["platform"] for case in cases})[1::2]
    for case in sorted(cases, key=lambda case: case["image_path"]):
        part = "unseen" if case["platform"] in unseen else "seen"
        if kind in (None, case["element_type"]) and apps in (None, part):
            whose = f"{part} {'LibreOffice' if 'LibreOffice' in case['platform'] else 'apps'}"
            picture = load(data / "ui-vision/images" / case["image_path"])
            group = f"{case['split']} {case['element_type']} of {whose}"
            yield group, picture, case["prompt_to_evaluate"], Box(*case["bbox"])


def made_pages(seeds):
    from tests.support.rendering import renderer

    with renderer() as render:
        for page in map(make_page, seeds):
            drawn = render(page.html, size=(1280, 720), scale=page.scale)
            for group, query, name in page.cases:
                yield group, drawn.picture, query, name and drawn.boxes[name]


def cause_of_miss(model, picture, query, box):
    """Outranked is among the first five guesses, and misnamed is further down."""
    ranked = guesses(query, model.scene(picture, None))
    ranks = [rank for rank, guess in enumerate(ranked) if box.contains(guess.element.text_box.center)]
    return "not proposed" if not ranks else "outranked" if ranks[0] < 5 else "misnamed"


def score_finding(title, cases, models, show_misses):
    """Right is the first match's point inside the true box, or absent where there is no box.

    The best guess is the first match, or else the first of the nearest.
    """
    totals, right, found, guessed = Counter(), Counter(), Counter(), Counter()
    causes = defaultdict(Counter)
    for group, picture, query, box in cases:
        totals[group] += 1
        for model in models:
            answer = model.answer(Locate(picture, query))
            best = (*answer.matches, *answer.nearest)[:1]
            is_guessed = any(box.contains(match.point) for match in best) if box else not answer
            is_right = is_guessed and (bool(answer) or not box)
            right[model.name, group] += is_right
            found[model.name, group] += bool(answer)
            guessed[model.name, group] += is_guessed
            if box and not is_guessed and model is models[0]:
                causes[group][cause_of_miss(model, picture, query, box)] += 1
            if show_misses and not is_right and model is models[0]:
                print(f"  {group}: {query!r} {box and tuple(map(round, box))} -> {answer.status}", *best)
    for group, total in sorted(totals.items()):
        keys = [(model.name, group) for model in models]
        figures = (
            f"{key[0]} {right[key]} right, {found[key]} found, best guess {guessed[key]}" for key in keys
        )
        print(f"{title}, {group}, of {total}:", "; ".join(figures), dict(causes[group]))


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
