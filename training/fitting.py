"""The training loop of the networks for widgets, layers and icons. It takes a GPU if there is one."""

import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch.utils.data import DataLoader

from training.muon import Muon
from training.precision import DEVICE

_WARM_UP, _CHECKPOINT_EVERY = 200, 500


class Recipe(NamedTuple):
    """A sample costs more to make than to learn from, so batches are drawn from a `pool` of recent ones."""

    steps: int
    batch: int
    pool: int
    rate: float = 0.003
    weight_decay: float = 0.1


class _Numbered:
    def __init__(self, make):
        self.make = make

    def __getitem__(self, step):
        return self.make(step)


class Pool:
    def __init__(self, size):
        self.size, self.added, self.arrays = size, 0, []

    def add(self, samples):
        self.arrays = self.arrays or [
            each.new_empty(self.size, *each.shape[1:], device=DEVICE) for each in samples
        ]
        places = (self.added + torch.arange(len(samples[0]), device=DEVICE)) % self.size
        for array, new in zip(self.arrays, samples, strict=True):
            array[places] = new.to(DEVICE, non_blocking=True)
        self.added += len(places)

    def draw(self, count):
        places = torch.randint(min(self.added, self.size), (count,), device=DEVICE)
        return [array[places] for array in self.arrays]


def loader(new_samples, steps):
    workers = max(os.cpu_count() - 1, 1)
    return DataLoader(
        _Numbered(new_samples), None, sampler=steps, num_workers=workers, pin_memory=DEVICE == "cuda"
    )


def batches(new_samples, recipe, first):
    """Each step's number, the share of the run that is done, and its batch."""
    pool, steps = Pool(recipe.pool), range(first + 1, recipe.steps + 1)
    for step, samples in zip(steps, loader(new_samples, steps), strict=True):
        pool.add(samples)
        yield step, step / recipe.steps, pool.draw(recipe.batch)


def fit(network: torch.nn.Module, new_samples: Callable, losses: Callable, recipe: Recipe, file: Path):
    """`new_samples(step)` gives arrays with a row for each sample, and `losses` takes a batch of those.

    A run goes on from `file`. The rate is level for its first third, so until then it can be made longer.
    """
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    network.to(DEVICE, memory_format=torch.channels_last).train()
    named = network.named_parameters()
    hidden = [each for name, each in named if each.ndim == 4 and not name.startswith(("head", "places"))]
    others = [each for each in network.parameters() if not any(each is one for one in hidden)]
    optimisers = [
        Muon(hidden, recipe.weight_decay),
        torch.optim.AdamW(others, 0, (0.9, 0.99), weight_decay=recipe.weight_decay / 3, fused=True),
    ]
    first, sums = 0, defaultdict(float)
    if file.exists():
        first, *states = torch.load(file, DEVICE)
        for part, state in zip([network, *optimisers], states, strict=True):
            part.load_state_dict(state)
    for step, done, batch in batches(new_samples, recipe, first):
        terms = losses(network, *batch)
        network.zero_grad()
        sum(terms.values()).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.rate * min(step / _WARM_UP, 1, 1.5 * (1 - done))
            optimiser.step()
        for name, loss in terms.items():
            sums[name] += loss.detach() / _CHECKPOINT_EVERY
        if step % _CHECKPOINT_EVERY == 0 or done == 1:
            states = [part.state_dict() for part in [network, *optimisers]]
            torch.save([step, *states], file.with_suffix(".new"))
            file.with_suffix(".new").replace(file)
            print(f"Step {step}:", *(f"{name} {sums.pop(name):.4f}" for name in terms), flush=True)


def fitted(network: torch.nn.Module, file: Path):
    network.load_state_dict(torch.load(file, "cpu")[1])
    return network.cpu().eval()
