"""The two networks. Each turns a line into columns of features, one for every four pixels of its width."""

import torch
from torch import nn

from screenlore.vision.ocr.latin import ALPHABET
from screenlore.vision.ocr.script_id import CLASSES


def layer(inputs, outputs, kernel=3, stride=1, padding=1):
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Columns(nn.Module):
    def __init__(self, features, reaches, strokes=16):
        super().__init__()
        self.shapes = nn.Sequential(
            layer(1, strokes, 5, 2, 2), layer(strokes, 2 * strokes, stride=2), layer(2 * strokes, 64)
        )
        self.columns = layer(6 * 64, features, 1, padding=0)
        # Whether a mark is raised, or is a point or a speck, shows only beside its neighbours.
        self.context = nn.ModuleList(layer(features, features, (1, n), padding=(0, n // 2)) for n in reaches)

    def forward(self, lines):
        columns = self.columns(torch.cat(self.shapes(lines).split(1, dim=2), 1))
        for block in self.context:
            columns = columns + block(columns)
        return columns[:, :, 0]


class ScriptIdentifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.columns, self.head = Columns(128, [3]), nn.Linear(2 * 128, len(CLASSES))

    def forward(self, windows):
        columns = self.columns(windows)
        return self.head(torch.cat([columns.mean(2), columns.amax(2)], 1))


class LineReader(nn.Module):
    """For each step, a logit for each character, and last the logit that an edge has cut the line."""

    def __init__(self):
        super().__init__()
        self.columns, self.head = Columns(176, [3, 3, 3, 3], strokes=24), nn.Linear(176, len(ALPHABET) + 1)

    def forward(self, lines):
        return self.head(self.columns(lines).transpose(1, 2))


class LineChances(nn.Module):
    def forward(self, logits):
        return torch.cat([logits[..., :-1].softmax(-1), logits[..., -1:]], -1)
