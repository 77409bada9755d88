"""The loss and the recipe of the network for layers."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
import torch
from torch.nn import functional

from screenlore.core.images import Picture
from screenlore.vision.widgets.overview import overview_of
from training import fitting
from training.layers.network import Layers
from training.layers.scenes import Scene
from training.layers.sheets import load, looks_shaded
from training.precision import low_precision
from training.widgets.sources import Sources

RECIPE, NEW_EACH_STEP = fitting.Recipe(steps=20_000, batch=160, pool=100_000, rate=0.002), 20
CHECKPOINT = "layers.pt"


def overviews(sheets, photos, seed):
    """Each with its labels as two more planes."""
    rng = random.Random(seed)
    scenes = (Scene(sheets, photos, rng) for _ in range(NEW_EACH_STEP))
    return [np.stack([np.concatenate([overview_of(Picture(each.pixels)), each.labels()]) for each in scenes])]


def losses(network, batch):
    is_mirrored = torch.rand(len(batch), 1, 1, 1, device=batch.device) < 0.25
    batch = torch.where(is_mirrored, batch.flip(3), batch)
    seen, wanted = (
        batch[:, :-2].float().contiguous(memory_format=torch.channels_last),
        batch[:, -2:] / 255,
    )
    with low_precision():
        logits = network(seen).float()
    covered, dialog = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none").unbind(1)
    # Only what is drawn gets asked about, and a screen with little on it matters as much as a full one.
    weights = 0.02 + (seen[:, 0] - seen[:, 1] > 10)
    chances, truth = logits[:, 1].sigmoid(), wanted[:, 1]
    overlap = (2 * (chances * truth).sum((1, 2)) + 100) / ((chances + truth).sum((1, 2)) + 100)
    return {
        "covered": ((covered * weights).sum((1, 2)) / weights.sum((1, 2))).mean(),
        "dialog": 4 * dialog.mean(),
        "overlap": 0.2 * (1 - overlap).mean(),
    }


def fit(sources: Sources, recipe: fitting.Recipe) -> None:
    torch.manual_seed(0)
    with ThreadPoolExecutor() as threads:
        loaded = threads.map(load, sorted((sources.folder / "sheets").glob("*.json")))
        sheets = [sheet for sheet in loaded if not looks_shaded(sheet)]
    photos = [cv2.imread(file, cv2.IMREAD_REDUCED_COLOR_4) for file in sources.photos]
    fitting.fit(Layers(), partial(overviews, sheets, photos), losses, recipe, sources.folder / CHECKPOINT)
