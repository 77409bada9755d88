"""The labelled pages of a set of kits, stored as a PNG and a JSON file each."""

import json
from pathlib import Path

import cv2

from training.widgets.desktops import DesktopPlanner
from training.widgets.kits import Kit
from training.widgets.plans import Planner
from training.widgets.rendering import render
from training.widgets.sources import Sources


def generate(kits: list[Kit], sources: Sources, folder: Path) -> None:
    """A kit whose last page is there already is skipped."""
    folder.mkdir(parents=True, exist_ok=True)
    for kit in kits:
        stems = [folder / f"{kit.name}-{index:03}" for index in range(kit.pages)]
        if stems[-1].with_suffix(".json").exists():
            continue
        planner = DesktopPlanner if kit.name.startswith("desktop") else Planner
        plans = [planner(stem.name, sources, kit.toolkit == "web").page() for stem in stems]
        for stem, plan, (pixels, labels) in zip(stems, plans, render(kit, plans, sources), strict=True):
            cv2.imwrite(str(stem.with_suffix(".png")), pixels[:, :, ::-1])
            record = {"font_size": plan["size"] * plan["scale"], "labels": labels}
            stem.with_suffix(".json").write_text(json.dumps(record))
        print(f"{kit.name}: {kit.pages} pages", flush=True)
