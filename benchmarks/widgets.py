"""Controls and their states on widget kits that the detector never saw, through `screenlore.find`.

python -m benchmarks.widgets FOLDER [--misses] [--validation]

The kits and their pages are kept in FOLDER. training/widgets/README.md says what must be installed.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

import cv2

import screenlore
from screenlore.core.geometry import Box
from screenlore.core.images import load_image
from screenlore.models.builtin.scene import full_scene
from screenlore.query.elements import FIELDS, TOGGLES, has_state
from training.widgets import words
from training.widgets.compression import through_jpeg, through_video
from training.widgets.kits import TEST, VALIDATION
from training.widgets.plans import Planner
from training.widgets.rendering import render
from training.widgets.sources import Sources

# Each kit's six pages: the scale, and what the pixels go through.
CONDITIONS = [(1, ""), (2, ""), (1, "JPEG 60"), (3, ""), (1, "H.264"), (1.5, "")]
TABS = ["Overview", "General", "Advanced", "Activity", "People", "Files", "Access", "Usage"]
NOUNS = {"select": "dropdown", "radio": "radio button", "item": ""}
STATES = {
    "checkbox": ["checked", "mixed"], "radio": ["checked"], "switch": ["checked"], "tab": ["selected"],
    "item": ["selected"],
}  # fmt: skip


class Form(Planner):
    """A page of settings on which no two controls have one name, among things that are no controls."""

    def settings(self, scale):
        rng = self.rng
        nouns = rng.sample(words.NOUNS, 80)
        names = iter(
            f"{first.capitalize()} {second}" for first, second in zip(nouns[::2], nouns[1::2], strict=True)
        )
        layout = rng.choice(["left", "above", "floating" if self.is_web else "above"])
        style, kinds = rng.randrange(10**6), ["field", "field", "select", "field", "field", "select"]
        fields = [
            self.labelled(self.field(220, kind=kind, style=style), next(names), layout) for kind in kinds
        ]
        toggles = [
            self.toggle(kind, next(names), style=style)
            for kind in ["checkbox"] * 4 + ["radio"] * 3 + ["switch"] * 3
        ]
        buttons = [self.button(verb, icon=None) for verb in rng.sample(words.VERBS, 4)]
        tabs = self.node(
            "tabs", width=380, children=self.choices("tab", rng.sample(TABS, 3), rng.randrange(3), 0)
        )
        items = self.choices("item", [next(names) for _ in range(4)], rng.randrange(4), 0.2)
        listed = self.node("list", width=220, is_menu=False, children=items)
        icons = self.node(
            "toolbar", children=[self.node("icon", icon=self.icon(), disabled=False) for _ in range(7)]
        )
        columns = [
            [tabs, *fields],
            [icons, *toggles, self.row(*buttons[:2]), self.row(*buttons[2:])],
            [
                listed,
                self.table(250) | {"children": []},
                *([self.clutter(250), self.clutter(250)] * self.is_web),
            ],
        ]
        columns = [
            self.node("column", width=width, children=nodes)
            for width, nodes in zip((430, 310, 280), columns, strict=True)
        ]
        return self.of(
            columns,
            size=rng.choice([13, 14, 15]),
            scale=scale,
            width=1020,
            height=760,
            gap=rng.choice([4, 8, 12]),
        )


def pages(kit, folder):
    stems = [folder / f"test/{kit.name}-{index}" for index in range(len(CONDITIONS))]
    if not stems[-1].with_suffix(".json").exists():
        sources = Sources(folder)
        stems[0].parent.mkdir(exist_ok=True)
        scales = [
            int(scale) if kit.toolkit == "gtk" else 1 if kit.toolkit == "tk" else scale
            for scale, _ in CONDITIONS
        ]
        plans = [
            Form(stem.name, sources, kit.toolkit == "web").settings(scale)
            for stem, scale in zip(stems, scales, strict=True)
        ]
        for stem, (_, codec), (pixels, labels) in zip(
            stems, CONDITIONS, render(kit, plans, sources), strict=True
        ):
            pixels = (
                through_jpeg(pixels, 60)
                if codec == "JPEG 60"
                else through_video(pixels, 28)
                if codec
                else pixels
            )
            cv2.imwrite(str(stem.with_suffix(".png")), pixels[:, :, ::-1])
            stem.with_suffix(".json").write_text(json.dumps(labels))
    for stem, (_, codec) in zip(stems, CONDITIONS, strict=True):
        yield (
            stem.name,
            codec,
            load_image(stem.with_suffix(".png")),
            json.loads(stem.with_suffix(".json").read_text()),
        )


def outcomes(picture, label):
    """Found is the one match, on the control and of its kind. An item has no kind in a query."""
    kind, box = label["kind"], Box(*label["box"])
    answer = screenlore.find(picture, f"{label['name']} {NOUNS.get(kind, kind)}".strip(), model="builtin")
    match = answer.matches[0] if len(answer.matches) == 1 else None
    is_found = (
        bool(match)
        and (box.contains(match.point) or match.box.contains(box.center))
        and kind in (match.kind, "item")
    )
    yield "found" if is_found else "missed", f"{kind} -> {match and match.kind}"
    for state in [*STATES.get(kind, []), "disabled"] if is_found else []:
        if not (state == "checked" and label["mixed"]):
            said = has_state(match, state)
            yield (
                "unsure" if said is None else "right" if said == label[state] else "wrong",
                f"{state} is {label[state]}",
            )


def phantoms(picture, labels):
    """Fields and toggles where the page has no control at all."""
    real = [Box(*label["box"]) for label in labels if label.get("name") or label["kind"] == "ignore"]
    elements = full_scene(picture, [picture.size.box]).elements
    return {
        each.box
        for each in elements
        if each.kind in FIELDS | TOGGLES and not any(map(each.box.overlaps, real))
    }


def report(title, counts):
    controls, states = (
        counts["found"] + counts["missed"],
        counts["right"] + counts["unsure"] + counts["wrong"],
    )
    shares = ", ".join(f"{name} {counts[name] / max(states, 1):.1%}" for name in ("right", "unsure", "wrong"))
    print(
        f"{title:14} found {counts['found'] / controls:6.1%} of {controls:4}; of {states:4} states: {shares}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list what was missed or wrong")
    parser.add_argument("--validation", action="store_true", help="use the kits on which choices are made")
    options = parser.parse_args()
    by_kit, by_kind, by_codec = (defaultdict(Counter) for _ in range(3))
    invented = 0
    for kit in VALIDATION if options.validation else TEST:
        for name, codec, picture, labels in pages(kit, options.folder):
            invented += len(phantoms(picture, labels))
            for label in filter(lambda label: label.get("name"), labels):
                for outcome, detail in outcomes(picture, label):
                    for counts in (by_kit[kit.name], by_kind[label["kind"]], by_codec[codec or "lossless"]):
                        counts[outcome] += 1
                    if options.misses and outcome not in ("found", "right"):
                        print(f"  {name}: {label['name']!r} {label['kind']} {outcome}: {detail}")
    for title, counts in (by_kit | by_kind | by_codec).items():
        report(title, counts)
    report("all", sum(by_kit.values(), Counter()))
    print(f"Fields and toggles that are not there: {invented}")


if __name__ == "__main__":
    main()
