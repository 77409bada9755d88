"""Calibrates the checkpoint on the validation kits, and writes it into the package."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.vision.widgets.encoding import KINDS, MULTIPLE, STATES, planes_of
from training import onnx_files
from training.fitting import trained
from training.widgets.compression import through_jpeg
from training.widgets.fitting import CHECKPOINT, pooled
from training.widgets.network import Detector
from training.widgets.samples import as_input, cover, load, span_of, states_of, under

_TEMPERATURES = torch.logspace(-0.3, 0.6, 40)


def logits_on(network, files):
    """For every labelled thing: the logits of its kinds and states, its true kind and its true states."""
    results = []
    for index, page in enumerate(map(load, files)):
        height, width = (side // MULTIPLE * MULTIPLE for side in page.pixels.shape[:2])
        pixels = np.ascontiguousarray(page.pixels[:height, :width])
        is_covered = cover(pixels, np.random.default_rng(index)) if index % 5 == 4 else None
        pixels = through_jpeg(pixels, 60) if index % 4 == 3 else pixels
        coarse = network(as_input(torch.from_numpy(planes_of(Picture(pixels)))[None]))[1]
        shown = [
            (label | under(is_covered, box), span_of(Box(*box)))
            for label, box in zip(page.labels, page.boxes.tolist(), strict=True)
            if label["kind"] in KINDS and box[2] <= width and box[3] <= height
        ]
        labels, spans = zip(*shown, strict=True)
        kinds = torch.tensor([KINDS.index(label["kind"]) for label in labels])
        said = [each[0] for each in pooled(coarse, torch.tensor([spans]))]
        results.append([*said, kinds, torch.tensor(list(map(states_of, labels))).float()])
    return map(torch.cat, zip(*results, strict=True))


def best_temperature(loss, logits, facts):
    return min(_TEMPERATURES, key=lambda heat: loss(logits / heat, facts))


def temperatures(network, files):
    """Temperature scaling: one for the kinds, and one for each state."""
    kinds, states, true_kinds, true_states = logits_on(network, files)
    print(f"kind: {(kinds.argmax(1) == true_kinds).float().mean():.1%} right of {len(kinds)}")
    found = [best_temperature(functional.cross_entropy, kinds, true_kinds)] * len(KINDS)
    for name, logits, facts in zip(STATES, states.T, true_states.T, strict=True):
        logits, facts = logits[~facts.isnan()], facts[~facts.isnan()]
        found.append(best_temperature(functional.binary_cross_entropy_with_logits, logits, facts))
        is_right, is_sure = (logits > 0) == facts.bool(), (logits / found[-1]).abs().sigmoid() >= 0.9
        print(
            f"{name}: {is_right.float().mean():.1%} right of {len(facts)}; "
            f"{is_sure.float().mean():.1%} are sure, of which {is_right[is_sure].float().mean():.1%} right"
        )
    print("temperatures:", *(f"{heat:.2f}" for heat in found[len(KINDS) - 1 :]))
    return torch.stack(found)


@torch.no_grad()
def export(folder: Path) -> None:
    network = trained(Detector(), folder / CHECKPOINT)
    heats = temperatures(network, sorted((folder / "validation").glob("*.json")))
    network.head.weight[-len(heats) :] /= heats[:, None, None, None]
    network.head.bias[-len(heats) :] /= heats
    network.stem[0][0].weight /= 64  # So the package need not scale its input.
    network.forward = network.maps
    onnx_files.write("widgets.onnx", network, torch.zeros(1, 4, 64, 64), {2: "height", 3: "width"})
