"""The detector's loss and its recipe."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import torch
from torch.nn import functional

from screenlore.vision.widgets.encoding import KINDS
from training import fitting
from training.precision import low_precision
from training.widgets.network import Detector
from training.widgets.samples import as_input, crops, load

RECIPE, NEW_EACH_STEP = fitting.Recipe(steps=18_000, batch=192, pool=30_000), 16
CHECKPOINT = "widgets.pt"


def pooled(coarse, spans):
    """Each thing's kind and states: the votes of the cells in its span, weighted by a softmax over them."""
    top, bottom, left, right = spans[..., None].unbind(2)
    rows, columns = (torch.arange(side, device=coarse.device) for side in coarse.shape[2:])
    inside = ((top <= rows) & (rows < bottom))[..., None] & ((left <= columns) & (columns < right))[
        :, :, None
    ]
    cells, inside = coarse.flatten(2).transpose(1, 2), inside.flatten(2).float()
    weights = cells[..., :2].clamp(-12, 12).exp().split(1, 2)
    return [
        inside @ (votes * weight) / (inside @ weight + 1e-9)
        for votes, weight in zip(cells[..., 2:].split(len(KINDS), 2), weights, strict=True)
    ]


def losses(network, planes, wanted, things):
    with low_precision():
        fine, coarse = network(as_input(planes))
    fine, wanted = fine.flatten(0, 1), wanted.float().flatten(0, 1)
    core = functional.binary_cross_entropy_with_logits(fine[:, 0], wanted[:, 0], reduction="none")
    hardness = 0.25 + (fine[:, 0].detach().sigmoid() - wanted[:, 0]).abs()
    sides = functional.smooth_l1_loss(fine[:, 1:], wanted[:, 2:6], reduction="none", beta=0.15)
    kinds, states = (each.flatten(0, 1) for each in pooled(coarse, things[..., :4]))
    true_kinds, weights, facts = (
        things[..., 4].flatten(),
        things[..., 5].flatten(),
        things[..., 6:].flatten(0, 1),
    )
    kind = functional.cross_entropy(kinds, true_kinds.long(), reduction="none", label_smoothing=0.005)
    state = functional.binary_cross_entropy_with_logits(states, facts.nan_to_num(), reduction="none")
    return {
        "core": 28 * (core * hardness * wanted[:, 1]).mean(),
        "sides": 28 * (sides * wanted[:, 6:]).mean(),
        "kind": (kind * weights).sum() / 15 / len(planes),
        "state": ((state * ~facts.isnan()).sum(1) * weights).sum() / 10 / len(planes),
    }


def fit(folder: Path, recipe: fitting.Recipe) -> None:
    torch.manual_seed(0)
    files = sorted((folder / "training").glob("*.json"))
    with ThreadPoolExecutor() as threads:
        pages = list(threads.map(load, files))
    # Whole windows count twice, since they are what real screens look like.
    pages += [page for page, file in zip(pages, files, strict=True) if file.name.startswith("desktop")]
    fitting.fit(Detector(), partial(crops, pages, NEW_EACH_STEP), losses, recipe, folder / CHECKPOINT)
