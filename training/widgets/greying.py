"""Trains the small network that says whether a control is disabled, from its tones and those of its peers."""

import json
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, load_image
from screenlore.vision.widgets.controls import controls_of
from screenlore.vision.widgets.encoding import CONTROLS
from screenlore.vision.widgets.tones import LOGITS, tones_of
from training.onnx_files import write
from training.widgets.compression import through_jpeg, through_video

WIDTH, MEMBERS, EPOCHS, BATCH, PAGES = 48, 4, 12, 128, 1_500
DOUBT = 0.2  # noise on the detector's logits, which are less right on a kit that it has not seen


class Judge(nn.Module):
    def __init__(self, numbers):
        super().__init__()
        self.own, self.peer, self.gap = (nn.Linear(numbers, WIDTH) for _ in range(3))
        self.pairs = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.head = nn.Sequential(nn.Linear(numbers + 2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, tones):
        own, peers = tones[:, :1], tones[:, 1:]
        pairs = self.pairs(self.own(own) + self.peer(peers) + self.gap((own - peers).abs()))
        return self.head(torch.cat([own[:, 0], pairs.mean(1), pairs.amax(1)], 1))[:, 0]


class Jury(nn.ModuleList):
    """Judges from different seeds disagree about what is new to them, which makes their mean less sure."""

    def forward(self, tones):
        return torch.stack([judge(tones).sigmoid() for judge in self]).mean(0)


def examples(files, rng):
    """The tones of each control that the detector finds, and whether it is disabled."""
    for index, file in enumerate(files):
        pixels = load_image(file.with_suffix(".png")).pixels
        if index % 6 == 3:
            pixels = through_jpeg(pixels, int(rng.choice([40, 60, 80])))
        elif index % 6 == 5:
            pixels = through_video(pixels, int(rng.choice([23, 28, 32])))
        picture = Picture(np.ascontiguousarray(pixels))
        labels = [each for each in json.loads(file.read_text())["labels"] if each["kind"] in CONTROLS]
        known = {Box(*each["box"]): each["disabled"] for each in labels if each.get("disabled") is not None}
        if known and (controls := controls_of(picture)):
            for control, tones in zip(controls, tones_of(picture), strict=True):
                if (box := max(known, key=control.box.iou)).iou(control.box) > 0.4:
                    yield tones, known[box]


def with_fewer_peers(tones):
    """The pages are crowded, and a dialog may have two controls or one."""
    count, peers = len(tones), tones.shape[1] - 1
    kept = torch.where(torch.rand(count, 1) < 0.5, torch.randint(peers, (count, 1)), peers)
    chosen = (1 + torch.arange(peers) % kept.clamp(min=1)) * (kept > 0)
    return torch.cat([tones[:, :1], tones[torch.arange(count)[:, None], chosen]], 1)


def new_member(tones, facts):
    judge, count = Judge(tones.shape[2]), len(tones) // BATCH
    optimiser = torch.optim.AdamW(judge.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=EPOCHS * count)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(tones))[: count * BATCH].view(count, BATCH):
            seen = with_fewer_peers(tones[batch])
            noise = torch.randn(BATCH, 1, 1) + torch.randn(*seen.shape[:2], 1)
            seen[..., LOGITS] += DOUBT * noise * (seen[..., LOGITS] != 0)
            loss = binary_cross_entropy_with_logits(judge(seen + 0.01 * torch.randn_like(seen)), facts[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return judge


def fit(folder: Path) -> None:
    torch.manual_seed(0)
    if not (stored := folder / "tones.npz").exists():
        rng = np.random.default_rng(0)
        files = rng.permutation(sorted((folder / "training").glob("*.json")))[:PAGES]
        np.savez(stored, *map(np.array, zip(*examples(files, rng), strict=True)))
    tones, facts = (torch.from_numpy(each).float() for each in np.load(stored).values())
    write("greying.onnx", Jury(new_member(tones, facts) for _ in range(MEMBERS)), tones[:1], {0: "controls"})
