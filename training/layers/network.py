"""A small U-Net with attention at its coarsest level, so that each cell is judged against all others."""

import torch
from torch import nn
from torch.nn import functional

from screenlore.vision.widgets.overview import GRID
from training.widgets.network import layer, stage


class Context(nn.Module):
    """Tells each cell the most and the mean of each feature. Whether anything is white is such a fact."""

    def __init__(self, width):
        super().__init__()
        self.mix = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))

    def forward(self, features):
        pooled = torch.cat([features.amax((2, 3)), features.mean((2, 3))], 1)
        return features + self.mix(pooled)[:, :, None, None]


class Attention(nn.Module):
    def __init__(self, width, heads=4):
        super().__init__()
        self.heads, self.norm = heads, nn.BatchNorm2d(width)
        self.ask, self.answer = nn.Conv2d(width, 3 * width, 1), nn.Conv2d(width, width, 1)
        self.think = nn.Sequential(layer(width, 2 * width, 1), nn.Conv2d(2 * width, width, 1))

    def forward(self, features):
        count, width, rows, columns = features.shape
        asked = self.ask(self.norm(features)).reshape(count, 3, self.heads, width // self.heads, -1)
        heard = functional.scaled_dot_product_attention(*asked.transpose(3, 4).contiguous().unbind(1))
        features = features + self.answer(heard.transpose(2, 3).reshape(count, width, rows, columns))
        return features + self.think(features)


class Layers(nn.Module):
    """From an overview's levels to two logits for each of its cells: covered, and part of a dialog."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(layer(8, 32, 4, 2), layer(32, 32))
        self.to_4 = nn.Sequential(stage(32, 56), Context(56))
        self.to_8, self.to_16 = stage(56, 80, (1, 2)), stage(80, 128)
        self.places = nn.Parameter(0.2 * torch.randn(1, 128, GRID.height // 16, GRID.width // 16))
        self.whole = nn.Sequential(*(Attention(128) for _ in range(4)))
        self.ups = nn.ModuleList(layer(wide, narrow, 1, activation=False) for wide, narrow in _WIDTHS)
        self.joins = nn.ModuleList(layer(narrow, narrow) for _, narrow in _WIDTHS)
        self.head = nn.Conv2d(32, 2 * 4, 1)

    def forward(self, overview):
        levels = [self.stem((overview - 128) / 64)]
        for down in (self.to_4, self.to_8):
            levels.append(down(levels[-1]))
        features = self.whole(self.to_16(levels[-1]) + self.places)
        for up, join, level in zip(self.ups, self.joins, reversed(levels), strict=True):
            features = join(level + functional.interpolate(up(features), scale_factor=2.0))
        return functional.pixel_shuffle(self.head(features), 2)


_WIDTHS = [(128, 80), (80, 56), (56, 32)]
