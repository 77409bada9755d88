"""Calibrates the checkpoint on the validation kits' own layers, and writes it into the package."""

import numpy as np
import torch
from torch.nn import functional

from screenlore.core.geometry import Box
from screenlore.vision.widgets.overview import GRID, cells_at, overview_of
from training import onnx_files
from training.fitting import trained
from training.layers.fitting import CHECKPOINT
from training.layers.held_out import screens
from training.layers.network import Layers
from training.widgets.kits import VALIDATION
from training.widgets.sources import Sources

# Half of the validation screens have a layer, and far fewer of the screens that a step meets.
_SHARE_WITH_A_LAYER = 0.1
_SMALL_DIALOG = 0.01  # of a screen


def cases_of(network, sources):
    """Rows of a logit, a fact and a weight: of each line for covered, and of each screen for a dialog."""
    covered, dialog = [], []
    for kit in (kit for kit in VALIDATION if kit.toolkit == "web"):
        for _, picture, labels in screens(kit, sources):
            logits = network(torch.from_numpy(overview_of(picture))[None].float())[0].numpy()
            lines = [label for label in labels if label["kind"] == "text"]
            is_layered = any(line["covered"] for line in lines)
            weight = _SHARE_WITH_A_LAYER if is_layered else 1 - _SHARE_WITH_A_LAYER
            for line in lines:
                cells = cells_at(Box(*line["box"]), picture.size)
                covered.append([logits[0][cells].mean(), line["covered"], weight])
            has_dialog = any(label["kind"] == "dialog" for label in labels)
            dialog.append([np.quantile(logits[1], 1 - _SMALL_DIALOG), has_dialog, 1])
    return np.array(covered), np.array(dialog)


def calibration(cases, shifts):
    """The scale, and the one of `shifts`, under which the logits make the facts likeliest."""
    logits, facts, weights = torch.from_numpy(cases).T

    def loss(line):
        return functional.binary_cross_entropy_with_logits(line[0] * logits + line[1], facts, weights)

    return min(torch.cartesian_prod(torch.logspace(-0.5, 0.5, 41), shifts), key=loss)


@torch.no_grad()
def export(sources: Sources) -> None:
    network = trained(Layers(), sources.folder / CHECKPOINT)
    covered, dialog = cases_of(network, sources)
    # Dialogs get no shift: one that is chosen on web pages alone invents dialogs in programs.
    lines = torch.stack(
        [calibration(covered, torch.linspace(-3, 3, 61)), calibration(dialog, torch.zeros(1))]
    )
    print("scale and shift, of covered and of dialog:", lines.numpy().round(2).tolist())
    scales, shifts = lines.repeat_interleave(4, dim=0).T
    network.head.weight *= scales[:, None, None, None]
    network.head.bias.mul_(scales).add_(shifts)
    onnx_files.write("layers.onnx", network, torch.zeros(1, 8, GRID.height, GRID.width), {})
