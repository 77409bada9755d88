"""Trains the icon encoder on what `collect` gathered, and writes it into the package.

python -m training.icons.train FOLDER [--steps N]

It goes on from the checkpoint in FOLDER if there is one.
"""

import argparse
import math
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from screenlore.vision import sentences
from screenlore.vision.icons.recogniser import SIDE
from training.icons.examples import BATCH, PHRASES_EACH, SEED, Examples
from training.icons.names import OTHER
from training.icons.networks import IconEncoder, PhraseProjection
from training.onnx_files import write
from training.precision import low_precision

_NOISE = 0.015  # on each number of an embedding, so that a phrase that is worded otherwise lands nearby


def drawing_loss(logits, allowed):
    """About one name in ten is not apt, so an example that is surely mislabelled weighs little."""
    chances = logits.log_softmax(1)
    right = torch.log(chances.masked_fill(~allowed, -1e4).logsumexp(1).exp() + 0.005)
    return -0.98 * right.mean() - 0.02 * chances.mean()


def phrase_loss(scores):
    """InfoNCE both ways. The last term keeps each icon's mean odds at 1, so that a score is a log ratio."""
    columns = torch.arange(scores.shape[1])
    by_icon = scores.log_softmax(1)[columns // PHRASES_EACH, columns]
    by_phrase = scores.log_softmax(0)[columns // PHRASES_EACH, columns]
    offsets = scores.logsumexp(1) - math.log(scores.shape[1])
    return -0.5 * (by_icon + by_phrase).mean() + 0.05 * offsets.square().mean()


@torch.no_grad()
def validate(model, examples):
    tiles, chosen = examples.held_out()
    logits, vectors = model.eval()["icons"](tiles)
    sureness, said = (part.numpy() for part in logits.softmax(1).max(1))
    other = examples.classes.index(OTHER)
    is_listed, is_right = examples.labels[chosen] < other, examples.allowed[chosen, said]
    is_named = (said < other) & (sureness >= 0.5)
    rightly, wrongly = is_named & is_right, is_named & ~is_right
    names = torch.from_numpy(examples.embeddings[[examples.phrases[index][0][0] for index in chosen]])
    scores = model["phrases"](names) @ vectors.T
    first_of_50 = (1 - (scores > scores.diag()[:, None]).float().mean(1)) ** 49
    return (
        f"held out: of listed drawings {rightly[is_listed].mean():.1%} named rightly and "
        f"{wrongly[is_listed].mean():.1%} wrongly; {wrongly[~is_listed].mean():.1%} of others misnamed; "
        f"first of 50 by its name: {first_of_50[is_listed].mean():.1%} listed, "
        f"{first_of_50[~is_listed].mean():.1%} others"
    )


def train(folder, steps):
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    examples = Examples(folder)
    model = nn.ModuleDict({"icons": IconEncoder(len(examples.classes)), "phrases": PhraseProjection()})
    model.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.06, fused=True)
    checkpoint, start = folder / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        start = saved["step"]
    for step in range(start, steps):
        torch.manual_seed(SEED + step)
        optimiser.param_groups[0]["lr"] = 2.5e-3 * min((step + 1) / 150, 1, (1 - step / steps) / 0.7)
        tiles, allowed, embeddings = examples.batch(np.random.default_rng([SEED, step]))
        with low_precision():
            logits, vectors = (part.float() for part in model.train()["icons"](tiles))
        phrases = model["phrases"](embeddings + _NOISE * torch.randn(BATCH * PHRASES_EACH, sentences.WIDTH))
        loss = drawing_loss(logits, allowed) + phrase_loss(vectors @ phrases.T)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if (step + 1) % 250 == 0 or step + 1 == steps:
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            print(
                f"{step + 1} {time.process_time():.0f} s, loss {loss:.2f};",
                validate(model, examples),
                flush=True,
            )
    export(model, examples.classes)


class _Joined(nn.Module):
    """The chance of each drawing, and then the vector, in one row."""

    def __init__(self, encoder):
        super().__init__()
        self.encoder = encoder

    def forward(self, tiles):
        logits, vectors = self.encoder(tiles)
        return torch.cat([logits.softmax(1), vectors], 1)


def export(model, classes):
    free, drawings = {0: "batch"}, " ".join(classes)
    write("icons.onnx", _Joined(model["icons"]), torch.zeros(1, 1, SIDE, SIDE), free, drawings=drawings)
    write("icon_phrases.onnx", model["phrases"], torch.zeros(1, sentences.WIDTH), free)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=24_000)
    train(**vars(parser.parse_args()))
