"""Train one of the two small networks of the OCR, and write it into the package.

python -m training.ocr script_id|latin FOLDER
"""

import sys
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.optim.lr_scheduler import OneCycleLR

from screenlore import vision
from screenlore.vision.ocr.latin import STRIDE
from screenlore.vision.ocr.script_id import HEIGHT, WIDTH
from training.ocr import line_samples, script_samples
from training.ocr.muon import Muon
from training.ocr.networks import LineReader, ScriptIdentifier
from training.precision import low_precision

SEED, KEPT_BACK, BATCH, DECAY = 0, 5_000, 64, 0.05


def as_input(lines):
    return (lines[:, None] / 255).contiguous(memory_format=torch.channels_last)


def adamw(weights):
    return torch.optim.AdamW(weights, weight_decay=DECAY, fused=True)


class ScriptTask:
    samples, epochs, rate, warm_up = 160_000, 3, 5e-3, 0.15
    draw, network = staticmethod(script_samples.draw), ScriptIdentifier

    def __init__(self, windows, labels):
        self.windows, self.labels = windows, labels

    def optimisers(self, network):
        return [adamw(network.parameters())]

    def batches(self):
        return torch.randperm(self.samples).view(-1, BATCH)

    def loss(self, network, batch):
        return nn.functional.cross_entropy(network(as_input(self.windows[batch])), self.labels[batch])

    def accuracy(self, network):
        answers = network(as_input(self.windows[self.samples :])).argmax(1)
        return (answers == self.labels[self.samples :]).float().mean()


class LineTask:
    samples, epochs, rate, warm_up = 768_000, 2, 3e-3, 0.02
    draw, network = staticmethod(line_samples.draw), LineReader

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
        widths = self.widths[batch]
        steps = network(as_input(self.lines[batch, :, : widths.max()])).float().log_softmax(2).transpose(0, 1)
        targets = self.labels[batch], widths // STRIDE, self.lengths[batch]
        # By width and not by length, since a whole word of another script is one character.
        return nn.functional.ctc_loss(steps, *targets, reduction="sum", zero_infinity=True) / targets[1].sum()

    def accuracy(self, network):
        right = 0
        for index in range(self.samples, self.samples + KEPT_BACK // 2):
            best = network(as_input(self.lines[None, index, :, : self.widths[index]]))[0].argmax(1).tolist()
            read = [code for code, _ in groupby(best) if code]
            right += read == self.labels[index, : self.lengths[index]].tolist()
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
        torch.onnx.export(
            nn.Sequential(network, nn.Softmax(-1)).eval(),
            (torch.zeros(1, 1, HEIGHT, WIDTH),),
            Path(vision.__file__).parent / f"weights/{name}.onnx",
            input_names=["lines"],
            dynamic_axes={"lines": {0: "count", 3: "width"}},
            dynamo=False,
        )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
