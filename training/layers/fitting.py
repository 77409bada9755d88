"""The loss and the training loop. A run that is stopped goes on from its checkpoint."""

import random

import cv2
import numpy as np
import torch
from torch.nn import functional
from torch.utils.data import DataLoader

from screenlore.core.images import Picture
from screenlore.vision.widgets.overview import overview_of
from training.layers.network import Layers
from training.layers.scenes import Scene
from training.layers.sheets import load, looks_shaded
from training.precision import low_precision
from training.widgets.fitting import Muon
from training.widgets.sources import Sources

BATCH, WARM_UP, CHECKPOINT_EVERY = 16, 100, 250
# After this step the norms keep their statistics. Those of a small batch blur the tones that tell a layer.
SETTLED = 1250
CHECKPOINT = "layers.pt"


class Scenes:
    """Each number gives its own scene, and always the same."""

    def __init__(self, sources: Sources):
        sheets = map(load, sorted((sources.folder / "sheets").glob("*.json")))
        self.sheets = [sheet for sheet in sheets if not looks_shaded(sheet)]
        self.photos = [cv2.imread(file, cv2.IMREAD_REDUCED_COLOR_4) for file in sources.photos]

    def __getitem__(self, number):
        scene = Scene(self.sheets, self.photos, random.Random(number))
        both = np.concatenate([overview_of(Picture(scene.pixels)), scene.labels()])
        return both[:, :, :: -1 if number % 5 == 0 else 1].copy()


def losses(network, batch):
    overviews, wanted = (
        batch[:, :-2].float().contiguous(memory_format=torch.channels_last),
        batch[:, -2:] / 255,
    )
    with low_precision():
        logits = network(overviews).float()
    covered, dialog = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none").unbind(1)
    # Only what is drawn gets asked about, and a screen with little on it matters as much as a full one.
    weights = 0.02 + (overviews[:, 0] - overviews[:, 1] > 10)
    chances, truth = logits[:, 1].sigmoid(), wanted[:, 1]
    overlap = (2 * (chances * truth).sum((1, 2)) + 100) / ((chances + truth).sum((1, 2)) + 100)
    return {
        "covered": ((covered * weights).sum((1, 2)) / weights.sum((1, 2))).mean(),
        "dialog": 4 * dialog.mean(),
        "overlap": 0.2 * (1 - overlap).mean(),
    }


def fit(sources: Sources, steps: int) -> None:
    """The rate is level for the first half of the steps, so until then a run can be made longer."""
    torch.manual_seed(0)
    network, file = Layers().to(memory_format=torch.channels_last), sources.folder / CHECKPOINT
    named = dict(network.named_parameters())
    is_filter = {
        name: each.ndim == 4 and not name.startswith(("head", "places")) for name, each in named.items()
    }
    filters, others = (
        [named[name] for name in named if is_filter[name] == wanted] for wanted in (True, False)
    )
    optimisers = {
        Muon(filters, 0, 0.03): 0.01,
        torch.optim.AdamW(others, 0, (0.9, 0.99), weight_decay=0.01, fused=True): 0.002,
    }
    first, sums = 0, {}
    if file.exists():
        first, *states = torch.load(file)
        for part, state in zip([network, *optimisers], states, strict=True):
            part.load_state_dict(state)
    batches = DataLoader(Scenes(sources), BATCH, sampler=range(first * BATCH, steps * BATCH), num_workers=1)
    for step, batch in enumerate(batches, first + 1):
        network.train(step <= SETTLED)
        parts = losses(network, batch)
        network.zero_grad()
        sum(parts.values()).backward()
        share = min(step / WARM_UP, 1, 0.01 + 2 * (1 - step / steps)) * (1 if network.training else 0.3)
        for optimiser, rate in optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.step()
        sums = {name: sums.get(name, 0) + loss.item() / CHECKPOINT_EVERY for name, loss in parts.items()}
        if step % CHECKPOINT_EVERY == 0 or step == steps:
            states = [part.state_dict() for part in [network, *optimisers]]
            torch.save([step, *states], file.with_suffix(".new"))
            file.with_suffix(".new").replace(file)
            print(f"Step {step}:", *(f"{name} {sums.pop(name):.4f}" for name in parts), flush=True)
