"""Trains the icon recogniser on what `collect` gathered, and goes on from its checkpoint if there is one.

python -m scripts.icons.train FOLDER [--steps N]
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from screenlore.vision.icons import SIDE
from scripts.icons.collect import OTHER, TEXT
from scripts.icons.samples import clutter, ink_of, lettering, on_screen, with_badge
from scripts.icons.sets import COLOURED, HELD_OUT

SEED, BATCH = 0, 128
_MIRRORED = (
    "undo redo, refresh anticlockwise, align-left align-right, objects-left objects-right, "
    "arrow-left arrow-right, chevrons-left chevrons-right, skip-next skip-previous, fast-forward rewind"
)
_EITHER_WAY = (
    "floppy file file-text file-plus file-search folder-plus printer paperclip scissors copy clipboard sync "
    "pencil eraser broom magnifier zoom-in zoom-out link unlink brush roller bucket eyedropper palette wand "
    "pen-nib ruler hand tag pin eye-off unlock wrench key chat phone image people person-plus bar-chart "
    "pie-chart puzzle hammer moon sliders globe camera sort swap fullscreen fullscreen-exit highlighter"
)
_COMMON = (
    "floppy file file-plus folder folder-open printer trash scissors copy clipboard undo redo refresh pencil "
    "magnifier zoom-in zoom-out bold italic underline align-left align-center align-right arrow-left "
    "arrow-right home gear cross plus log-out play"
)
# A drawing, and a thing and a badge that make it too.
_BADGED = (
    "file-plus file plus, file-plus file plus, file-plus file-text plus, file-plus file sparkles, "
    "folder-plus folder plus, file-search file magnifier, file-search file-text magnifier, "
    "floppy-pencil floppy pencil, find-replace magnifier pencil, find-replace magnifier sync, "
    "anticlockwise file anticlockwise, refresh file refresh, folder-open folder-open file, "
    "folder-open folder file-text, download hard-drive arrow-down, download inbox arrow-down, "
    "printer printer file, clipboard clipboard file-text, pencil file-text pencil, person-plus person plus"
)


def network(classes):
    def layer(inputs, outputs):
        return [nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)]

    return nn.Sequential(
        nn.Conv2d(1, 32, 6, stride=2, padding=2, bias=False), nn.BatchNorm2d(32), nn.ReLU(True),
        *layer(32, 48), nn.MaxPool2d(2),
        *layer(48, 96), *layer(96, 96), nn.MaxPool2d(2),
        *layer(96, 160), nn.Flatten(),
        nn.Linear(160 * (SIDE // 8) ** 2, 320, bias=False), nn.BatchNorm1d(320), nn.ReLU(True),
        nn.Dropout(0.2), nn.Linear(320, classes),
    )  # fmt: skip


class Examples:
    def __init__(self, folder):
        rng = np.random.default_rng(SEED)
        stored = np.load(folder / "icons.npz")
        self.classes = stored["classes"].tolist()
        place = self.classes.index
        extra = [*lettering(rng, 6000), *((OTHER, clutter(rng)) for _ in range(1000))]
        extra_labels = np.array([place(drawing) for drawing, _ in extra])
        self.images = [*stored["images"], *(image for _, image in extra)]
        self.labels = np.concatenate([stored["labels"], extra_labels])
        self.allowed = np.concatenate(
            [stored["allowed"], np.eye(len(self.classes), dtype=bool)[extra_labels]]
        )
        self.families = np.concatenate([stored["families"], ["drawn"] * len(extra)])
        self.mirrors = {place(name): place(name) for name in _EITHER_WAY.split()}
        for one, other in (map(place, pair.split()) for pair in _MIRRORED.split(", ")):
            self.mirrors |= {one: other, other: one}
        self.badged = [[*map(place, triple.split())] for triple in _BADGED.split(", ")]
        self.chances = self._chances()

    def _chances(self):
        """Ten variants of a drawing in one set count for two, and the few coloured sets count for more."""
        _, groups, sizes = np.unique(
            np.char.add(self.families, self.labels.astype(str)), return_inverse=True, return_counts=True
        )
        chances = sizes[groups] ** -0.7 * np.where(np.isin(self.families, COLOURED), 2.5, 1)
        chances[np.isin(self.families, HELD_OUT)] = 0
        chances /= np.sqrt(np.bincount(self.labels, chances)[self.labels])
        chances[np.isin(self.labels, [self.classes.index(name) for name in _COMMON.split()])] *= 2
        shares = {self.classes.index(OTHER): 0.12, self.classes.index(TEXT): 0.03}
        chances *= (1 - sum(shares.values())) / chances[~np.isin(self.labels, list(shares))].sum()
        for label, share in shares.items():
            chances[self.labels == label] *= share / chances[self.labels == label].sum()
        return chances

    def batch(self, rng):
        chosen = rng.choice(len(self.labels), BATCH, p=self.chances)
        tiles, allowed = [], self.allowed[chosen]
        for row, index in enumerate(chosen):
            tile = on_screen(
                ink_of(self.images[index], rng, may_restyle=self.families[index] != "drawn"), rng
            )
            if rng.random() < 0.04:
                label, thing, badge = self.badged[rng.integers(len(self.badged))]
                tile = on_screen(with_badge(self._any(thing, rng), self._any(badge, rng), rng), rng)
                allowed[row] = np.arange(len(self.classes)) == label
            elif self.labels[index] in self.mirrors and rng.random() < 0.3:
                tile = tile[:, ::-1]
                allowed[row] = np.arange(len(self.classes)) == self.mirrors[self.labels[index]]
            tiles.append(tile)
        return as_tensor(tiles), torch.from_numpy(allowed)

    def _any(self, label, rng):
        members = np.flatnonzero(self.labels == label)
        chances = self.chances[members]
        return ink_of(self.images[rng.choice(members, p=chances / chances.sum())], rng)

    def held_out(self):
        rng = np.random.default_rng(SEED)
        chosen = np.flatnonzero(np.isin(self.families, HELD_OUT)).repeat(3)
        return as_tensor(
            [on_screen(ink_of(self.images[i], rng, may_restyle=False), rng) for i in chosen]
        ), chosen


def as_tensor(tiles):
    return (torch.from_numpy(np.stack(tiles))[:, None] / 255).contiguous(memory_format=torch.channels_last)


def validate(model, examples):
    tiles, chosen = examples.held_out()
    with torch.no_grad():
        sureness, said = (part.numpy() for part in model.eval()(tiles).softmax(1).max(1))
    other = examples.classes.index(OTHER)
    is_listed, is_right = examples.labels[chosen] < other, examples.allowed[chosen, said]
    is_named = (said < other) & (sureness >= 0.5)
    rightly, wrongly = is_named & is_right, is_named & ~is_right
    return (
        f"held out: {is_right[is_listed].mean():.1%} of listed icons right; at 0.5 or surer, "
        f"{rightly[is_listed].mean():.1%} named rightly, {wrongly[is_listed].mean():.1%} wrongly, "
        f"and {wrongly[~is_listed].mean():.1%} of unlisted ones given an unrelated name"
    )


def train(folder, steps):
    torch.manual_seed(SEED)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    examples = Examples(folder)
    model = network(len(examples.classes)).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.08, fused=True)
    checkpoint, start = folder / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        start = saved["step"]
    for step in range(start, steps):
        torch.manual_seed(SEED + step)
        optimiser.param_groups[0]["lr"] = 4e-3 * min((step + 1) / 150, 1, (1 - step / steps) / 0.7)
        tiles, allowed = examples.batch(np.random.default_rng([SEED, step]))
        chances = model.train()(tiles).log_softmax(1)
        right = chances.masked_fill(~allowed, -1e4).logsumexp(1)
        # About one name in ten is not apt. Once the network knows better, such examples weigh little.
        if step > steps // 5:
            right = torch.log(right.exp() + 0.01)
        loss = -0.98 * right.mean() - 0.02 * chances.mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if (step + 1) % 250 == 0 or step + 1 == steps:
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}
            torch.save(state | {"classes": examples.classes}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            print(
                f"{step + 1} {time.process_time():.0f} s, loss {loss:.2f};",
                validate(model, examples),
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=7000)
    train(**vars(parser.parse_args()))
