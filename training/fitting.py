"""The training loop of the networks for widgets and for layers. It takes a GPU if there is one."""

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
# A network learns its pool by heart, which makes it erratic on anything else. So a run ends on new samples.
_POOLED_SHARE = 0.94
# After this step the norms take no statistics from a small batch. Those would blur faint tones.
_SETTLED = 1250


class Recipe(NamedTuple):
    """A GPU learns faster than samples are made, so it draws each `batch` from a `pool` of recent ones."""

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


class _Pool:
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


def _batches(new_samples, recipe, first):
    pool, steps = _Pool(recipe.pool), range(first + 1, recipe.steps + 1)
    workers, has_gpu = max(os.cpu_count() - 1, 1), DEVICE == "cuda"
    loader = DataLoader(_Numbered(new_samples), None, sampler=steps, num_workers=workers, pin_memory=has_gpu)
    for step, samples in zip(steps, loader, strict=True):
        if has_gpu and step < _POOLED_SHARE * recipe.steps:
            pool.add(samples)
            samples = pool.draw(recipe.batch)
        yield step, [each.to(DEVICE) for each in samples]


def fit(network: torch.nn.Module, new_samples: Callable, losses: Callable, recipe: Recipe, file: Path):
    """`new_samples(step)` gives arrays with a row for each sample, and `losses` takes a batch of those.

    A run goes on from `file`. The rate is level for its first third, so until then it can be made longer.
    """
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    network.to(DEVICE, memory_format=torch.channels_last)
    named = network.named_parameters()
    hidden = [each for name, each in named if each.ndim == 4 and not name.startswith(("head", "places"))]
    others = [each for each in network.parameters() if not any(each is one for one in hidden)]
    optimisers = [
        Muon(hidden, recipe.weight_decay),
        torch.optim.AdamW(others, 0, (0.9, 0.99), weight_decay=recipe.weight_decay / 3, fused=True),
    ]
    first, recent = 0, defaultdict(list)
    if file.exists():
        first, *states = torch.load(file, DEVICE)
        for part, state in zip([network, *optimisers], states, strict=True):
            part.load_state_dict(state)
    for step, batch in _batches(new_samples, recipe, first):
        network.train(step <= _SETTLED or len(batch[0]) == recipe.batch)
        share = min(step / _WARM_UP, 1, 1.5 * (1 - step / recipe.steps)) * (1 if network.training else 0.3)
        terms = losses(network, *batch)
        network.zero_grad()
        sum(terms.values()).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.rate * share
            optimiser.step()
        for name, loss in terms.items():
            recent[name].append(loss.detach())
        if step % _CHECKPOINT_EVERY == 0 or step == recipe.steps:
            states = [part.state_dict() for part in [network, *optimisers]]
            torch.save([step, *states], file.with_suffix(".new"))
            file.with_suffix(".new").replace(file)
            means = (f"{name} {torch.stack(recent.pop(name)).mean():.4f}" for name in terms)
            print(f"Step {step}:", *means, flush=True)


def trained(network: torch.nn.Module, file: Path):
    network.load_state_dict(torch.load(file, "cpu")[1])
    return network.cpu().eval()
