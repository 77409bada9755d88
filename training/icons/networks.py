"""The two networks that put icons and phrases in one space."""

import torch
from torch import nn

from screenlore.vision import sentences
from screenlore.vision.icons.recogniser import SIDE

SPACE = 128


class IconEncoder(nn.Module):
    """Gives the odds of each drawing, and a vector whose last number is a bias."""

    def __init__(self, classes):
        def layer(inputs, outputs):
            return [
                nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
                nn.BatchNorm2d(outputs),
                nn.ReLU(True),
            ]

        def dense(outputs):
            features = 160 * (SIDE // 8) ** 2
            return nn.Sequential(
                nn.Linear(features, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(True)
            )

        super().__init__()
        self.trunk = nn.Sequential(
            nn.Conv2d(1, 32, 6, stride=2, padding=2, bias=False), nn.BatchNorm2d(32), nn.ReLU(True),
            *layer(32, 48), nn.MaxPool2d(2),
            *layer(48, 96), *layer(96, 96), nn.MaxPool2d(2),
            *layer(96, 160), nn.Flatten(),
        )  # fmt: skip
        self.shape, self.detail, self.dropout = dense(320), dense(448), nn.Dropout(0.15)
        self.drawing, self.vector = nn.Linear(320, classes), nn.Linear(320 + 448, SPACE + 1)

    def forward(self, tiles):
        features = self.trunk(tiles)
        shape, detail = self.dropout(self.shape(features)), self.dropout(self.detail(features))
        return self.drawing(shape), self.vector(torch.cat([shape, detail], 1))


class PhraseProjection(nn.Module):
    """Takes a sentence embedding into the icons' space.

    Its product with an icon's vector is the log of how much likelier the phrase is for that icon than any.
    """

    def __init__(self):
        super().__init__()
        width = sentences.WIDTH
        self.straight = nn.Linear(width, SPACE)
        self.bent = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Dropout(0.1), nn.Linear(width, SPACE)
        )

    def forward(self, embeddings):
        scaled = embeddings * sentences.WIDTH**0.5
        vectors = 3 * nn.functional.normalize(self.straight(scaled) + self.bent(scaled))
        return nn.functional.pad(vectors, (0, 1), value=1.0)
