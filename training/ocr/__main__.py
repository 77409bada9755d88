"""Train one of the two small networks of the OCR, and write it into the package.

python -m training.ocr script_id|latin FOLDER
"""

import sys
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, ctc_loss
from torch.optim.lr_scheduler import OneCycleLR

from screenlore.vision.ocr.latin import STRIDE
from screenlore.vision.ocr.script_id import HEIGHT, WIDTH
from training.muon import Muon
from training.ocr import line_samples, script_samples
from training.ocr.networks import LineChances, LineReader, ScriptIdentifier
from training.onnx_files import write
from training.precision import low_precision

SEED, KEPT_BACK, BATCH, DECAY = 0, 5_000, 64, 0.05


def as_input(lines):
    return (lines[:, None] / 255).contiguous(memory_format=torch.channels_last)


def adamw(weights):
    return torch.optim.AdamW(weights, weight_decay=DECAY, fused=True)


class ScriptTask:
    samples, epochs, rate, warm_up = 160_000, 3, 5e-3, 0.15
    draw, network, chances = staticmethod(script_samples.draw), ScriptIdentifier, nn.Softmax(-1)

    def __init__(self, windows, labels):
        self.windows, self.labels = windows, labels

    def optimisers(self, network):
        return [adamw(network.parameters())]

    def batches(self):
        return torch.randperm(self.samples).view(-1, BATCH)

    def loss(self, network, batch):
        return cross_entropy(network(as_input(self.windows[batch])), self.labels[batch])

    def accuracy(self, network):
        answers = network(as_input(self.windows[self.samples :])).argmax(1)
        return (answers == self.labels[self.samples :]).float().mean()


class LineTask:
    samples, epochs, rate, warm_up = 768_000, 2, 3e-3, 0.02
    draw, network, chances = staticmethod(line_samples.draw), LineReader, LineChances()

    def __init__(self, lines, widths, labels, lengths):
        self.lines, self.widths, self.labels, self.lengths = lines, widths, labels, lengths

    def optimisers(self, network):
        hidden = [weight for weight in network.parameters() if weight.ndim == 4][1:]
        rest = [weight for weight in network.parameters() if not any(weight is each for each in hidden)]
        return [Muon(hidden, DECAY), adamw(rest)]

    def batches(self):
        """Of lines that are about as wide, so that little of the work goes on padding."""
        by_width = (self.widths[: self.samples] + 24 * torch.rand(self.samples)).argsort().view(-1, BATCH)
        return by_width[torch.randperm(len(by_width))]

    def loss(self, network, batch):
        counts, lengths = self.widths[batch] // STRIDE, self.lengths[batch]
        logits = network(as_input(self.lines[batch, :, : STRIDE * counts.max()])).float()
        steps = logits[..., :-1].log_softmax(2).transpose(0, 1)
        reading = ctc_loss(steps, self.labels[batch], counts, lengths, reduction="none", zero_infinity=True)
        is_cut, is_inside = lengths == 0, torch.arange(len(steps)) < counts[:, None]
        pooled = (logits[..., -1] * is_inside).sum(1) / counts
        cutting = binary_cross_entropy_with_logits(pooled, is_cut.float(), reduction="sum")
        # By width and not by length, since a whole word of another script is one character.
        return (reading[~is_cut].sum() + 3 * cutting) / counts.sum()

    def accuracy(self, network):
        right = 0
        for index in range(self.samples, self.samples + KEPT_BACK // 2):
            logits = network(as_input(self.lines[None, index, :, : self.widths[index]]))[0]
            read = [code for code, _ in groupby(logits[:, :-1].argmax(1).tolist()) if code]
            is_cut = logits[:, -1].mean() > 0
            right += ([] if is_cut else read) == self.labels[index, : self.lengths[index]].tolist()
        return right / (KEPT_BACK // 2)


def main(name, folder):
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    kind = {"script_id": ScriptTask, "latin": LineTask}[name]
    if not (stored := folder / f"{name}.npz").exists():
        np.savez(stored, *kind.draw(folder, kind.samples + KEPT_BACK, SEED))
    task = kind(*map(torch.from_numpy, np.load(stored).values()))
    network = task.network().to(memory_format=torch.channels_last)
    optimisers, steps = task.optimisers(network), task.epochs * task.samples // BATCH
    schedules = [
        OneCycleLR(each, task.rate, total_steps=steps, pct_start=task.warm_up) for each in optimisers
    ]
    for epoch in range(task.epochs):
        network.train()
        for batch in task.batches():
            with low_precision():
                loss = task.loss(network, batch)
            network.zero_grad()
            loss.backward()
            for each in (*optimisers, *schedules):
                each.step()
        network.eval()
        with torch.no_grad():
            print(f"Epoch {epoch + 1}: {task.accuracy(network):.1%} of the samples kept back", flush=True)
        example, free = torch.zeros(1, 1, HEIGHT, WIDTH), {0: "count", 3: "width"}
        write(f"{name}.onnx", nn.Sequential(network, kind.chances), example, free)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
