"""Screens on which a held-out kit draws its own layers. Unlike the training scenes, none is composed."""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2

from screenlore.core.images import Picture
from training.layers.plans import SIZES, ScreenPlanner
from training.layers.sheets import SCRIPT
from training.widgets import words
from training.widgets.compression import through_jpeg, through_video
from training.widgets.kits import Kit
from training.widgets.rendering import render
from training.widgets.sources import Sources

FORMS = ["", "modal", "", "modal", "drawer", "", "loading"]
COUNT = 56  # to a kit


class _Planner(ScreenPlanner):
    def with_layer(self, kit: Kit, form: str) -> dict:
        rng = self.rng
        width, height = rng.choice([size for size in SIZES if size[0] >= 800])
        screen = rng.choice([self.bare, self.site, self.site, self.welcome])(width, height)
        if form:
            texts = {
                "title": words.name(rng),
                "names": [words.name(rng) for _ in range(rng.randint(1, 3) + 2 * (form == "loading"))],
                "text": self.sentence(),
                "actions": rng.sample(words.VERBS, 2),
            }
            holder = screen["children"][0] if screen["kind"] == "site" else screen
            holder["children"].insert(1, self.node("layer", kit=kit.name, form=form, **texts))
        return self.sheet(screen, width, height)


def screens(kit: Kit, sources: Sources) -> Iterator[tuple[str, Picture, list[dict]]]:
    """Each with its name and labels. One in five goes through JPEG, and one through H.264."""
    stems = [sources.folder / f"held-out/{kit.name}-{index:02}" for index in range(COUNT)]
    if not stems[-1].with_suffix(".json").exists():
        stems[0].parent.mkdir(exist_ok=True)
        plans = [
            _Planner(f"layers {stem.name}", sources, True).with_layer(kit, FORMS[index % len(FORMS)])
            for index, stem in enumerate(stems)
        ]
        scripts = [SCRIPT, Path(__file__).parent / "web/held_out.js"]
        for stem, (pixels, labels) in zip(stems, render(kit, plans, sources, scripts), strict=True):
            cv2.imwrite(str(stem.with_suffix(".png")), pixels[:, :, ::-1])
            stem.with_suffix(".json").write_text(json.dumps(labels))
    for index, stem in enumerate(stems):
        pixels = cv2.imread(str(stem.with_suffix(".png")), cv2.IMREAD_COLOR_RGB)
        pixels = (
            through_jpeg(pixels, 60)
            if index % 5 == 3
            else through_video(pixels, 28)
            if index % 5 == 4
            else pixels
        )
        yield stem.name, Picture(pixels), json.loads(stem.with_suffix(".json").read_text())
