"""Draws the plans with the training kits, and reads each back as a screen and its pieces."""

import json
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from screenlore.core.geometry import Box
from training.layers.plans import ScreenPlanner
from training.widgets.kits import TRAINING, Kit
from training.widgets.rendering import render
from training.widgets.sources import Sources

SCRIPT = Path(__file__).parent / "web/screens.js"
BLACK, WHITE = (0, 0, 0), (255, 255, 255)


class Sheet(NamedTuple):
    """`panels` are the parts of the screen that a scrim may cover alone."""

    screen: np.ndarray
    panels: list[Box]
    pieces: dict[str, list[np.ndarray]]
    is_program: bool


def generate(sources: Sources, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    kits = [kit for kit in TRAINING if kit.toolkit == "web" and not kit.name.startswith("desktop")]
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(_draw, sources, folder), kits))


def _draw(sources: Sources, folder: Path, kit: Kit) -> None:
    stems = [folder / f"{kit.name}-{index:04}" for index in range(kit.pages)]
    if stems[-1].with_suffix(".json").exists():
        return
    plans = [ScreenPlanner(f"sheet {stem.name}", sources, True).page() for stem in stems]
    for stem, plan, (pixels, labels) in zip(stems, plans, render(kit, plans, sources, [SCRIPT]), strict=True):
        cv2.imwrite(str(stem.with_suffix(".png")), pixels[:, :, ::-1])
        kind = plan["columns"][0]["children"][0]["screen"]["kind"]
        stem.with_suffix(".json").write_text(json.dumps({"kind": kind, "parts": labels}))
    print(f"{kit.name}: {kit.pages} sheets", flush=True)


def load(file: Path) -> Sheet:
    record, pixels = (
        json.loads(file.read_text()),
        cv2.imread(str(file.with_suffix(".png")), cv2.IMREAD_COLOR_RGB),
    )
    panels, pieces = [], defaultdict(list)
    for part in record["parts"]:
        x1, y1, x2, y2 = part["box"]
        if part["kind"] == "panel":
            panels += [Box(x1, y1, x2, y2)] * (min(x2 - x1, y2 - y1) > 60)
        elif part["kind"] != "ignore":
            pieces[part["kind"]].append(pixels[y1:y2, x1:x2].copy())
    return Sheet(pieces.pop("screen")[0], panels, dict(pieces), record["kind"] == "studio")


def looks_shaded(sheet: Sheet) -> bool:
    """A made-up theme may put a page on a middling grey. Real pages are only so under a backdrop."""
    paper = np.median(sheet.screen[::20, ::20], axis=(0, 1))
    return not sheet.is_program and 90 < paper.mean() < 190 and np.ptp(paper) < 40


def cut(box):
    x1, y1, x2, y2 = (max(round(side), 0) for side in box)
    return np.s_[y1:y2, x1:x2]
