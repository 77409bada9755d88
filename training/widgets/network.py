"""A small feature pyramid. It is all dense 3 by 3 convolutions, which a CPU runs near its peak."""

import torch
from torch import nn

from screenlore.vision.widgets.encoding import KINDS, STATES

VOTES = len(KINDS) + len(STATES)


def layer(inputs, outputs, kernel=3, stride=1, dilation=(1, 1), activation=True):
    padding = [step * (kernel - 1) // 2 - (kernel == 6) for step in dilation]
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), *[nn.ReLU(inplace=True)] * activation)


class Residual(nn.Sequential):
    """Controls are wider than they are tall, so `reach` looks further sideways."""

    def __init__(self, width, reach=1):
        super().__init__(layer(width, width), layer(width, width, dilation=(1, reach), activation=False))
        nn.init.constant_(self[1][1].weight, 0.3)

    def forward(self, features):
        return torch.relu(features + super().forward(features))


def stage(inputs, outputs, reaches=(1,)):
    """Halves the resolution."""
    return nn.Sequential(layer(inputs, outputs, stride=2), *(Residual(outputs, reach) for reach in reaches))


class Detector(nn.Module):
    """Gives two fine maps (core, then four distances) and the coarse map (two weights, then the votes)."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(layer(4, 32, 6, 4), layer(32, 32))
        self.to_8, self.to_16, self.to_32 = stage(32, 48), stage(48, 80), stage(80, 96, (2,))
        self.from_32, self.at_16 = layer(96, 80, 1, activation=False), layer(80, 80)
        self.from_16, self.at_8 = layer(80, 48, 1, activation=False), layer(48, 80)
        self.head = nn.Conv2d(80, 40 + 2 + VOTES, 1)
        with torch.no_grad():
            self.head.bias.zero_()[:40].view(2, 20)[:, :4] = -2.5

    def forward(self, planes):
        maps = self.maps(planes).float()
        return nn.functional.pixel_shuffle(maps[:, :40], 2).unflatten(1, (2, 5)), maps[:, 40:]

    def maps(self, planes):
        """All the maps in one tensor, as they are exported."""
        at_8 = self.to_8(self.stem(planes))
        at_16 = self.to_16(at_8)
        at_16 = self.at_16(at_16 + _doubled(self.from_32(self.to_32(at_16))))
        return self.head(self.at_8(at_8 + _doubled(self.from_16(at_16))))


def _doubled(features):
    return nn.functional.interpolate(features, scale_factor=2.0)
