"""The loss and the training loop. A run that is stopped goes on from its checkpoint."""

import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from screenlore.vision.widgets.encoding import KINDS
from training.precision import low_precision
from training.widgets.network import Detector
from training.widgets.samples import Batch, load

SEED, WARM_UP, CHECKPOINT_EVERY = 0, 100, 250


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal. PyTorch's own takes no convolutions."""

    def __init__(self, parameters, lr, weight_decay):
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    @low_precision()
    def step(self):
        [group] = self.param_groups
        for weight in group["params"]:
            momentum = (
                self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.08)
            )
            rows = weight.grad.lerp(momentum, 0.92).permute(0, 2, 3, 1)
            update = rows.reshape(len(weight), -1)
            update = update / (update.norm() + 1e-7)
            for _ in range(4):
                gram = update @ update.T
                update = torch.addmm(
                    update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445
                )
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update.view(rows.shape).permute(0, 3, 1, 2), alpha=group["lr"])


def pooled(coarse, voters):
    """Each instance's kind and states: the votes of its cells, weighted by a softmax over them."""
    owners = torch.from_numpy(np.repeat(np.arange(len(voters)), list(map(len, voters))))
    cells = coarse.permute(0, 2, 3, 1).flatten(0, 2)[torch.from_numpy(np.concatenate(voters))]
    weights = cells[:, :2].clamp(-12, 12).exp()
    weights = weights / torch.zeros(len(voters), 2).index_add(0, owners, weights)[owners]
    votes = torch.cat(
        [cells[:, 2 : 2 + len(KINDS)] * weights[:, :1], cells[:, 2 + len(KINDS) :] * weights[:, 1:]], 1
    )
    return torch.zeros(len(voters), votes.shape[1]).index_add(0, owners, votes).split(len(KINDS), 1)


def losses(network, batch):
    with low_precision():
        fine, coarse = network(batch.planes)
    fine, wanted = fine.flatten(0, 1), torch.from_numpy(batch.fine).flatten(0, 1)
    core = functional.binary_cross_entropy_with_logits(fine[:, 0], wanted[:, 0], reduction="none")
    hardness = 0.25 + (fine[:, 0].detach().sigmoid() - wanted[:, 0]).abs()
    sides = functional.smooth_l1_loss(fine[:, 1:], wanted[:, 2:6], reduction="none", beta=0.15)
    kinds, states = pooled(coarse, batch.voters)
    weights, facts = torch.tensor(batch.weights).float(), torch.tensor(batch.states).float()
    kind = functional.cross_entropy(kinds, torch.tensor(batch.kinds), reduction="none", label_smoothing=0.005)
    state = functional.binary_cross_entropy_with_logits(states, facts.nan_to_num(), reduction="none")
    return {
        "core": 28 * (core * hardness * wanted[:, 1]).mean(),
        "sides": 28 * (sides * wanted[:, 6:]).mean(),
        "kind": (kind * weights).sum() / 50,
        "state": 1.5 * ((state * ~facts.isnan()).sum(1) * weights).sum() / 50,
    }


def fit(folder: Path, steps: int) -> None:
    """The rate is level for the first half of the steps, so until then a run can be made longer."""
    torch.manual_seed(SEED)
    # Whole windows count twice, since they are what real screens look like.
    files = sorted((folder / "training").glob("*.json"))
    pages = [page for file in files for page in [load(file)] * (1 + file.name.startswith("desktop"))]
    network, file = Detector().to(memory_format=torch.channels_last), folder / "checkpoint.pt"
    filters = [each for name, each in network.named_parameters() if each.ndim == 4 and "head" not in name]
    others = [each for each in network.parameters() if not any(each is one for one in filters)]
    optimisers = {
        Muon(filters, 0, 0.03): 0.012,
        torch.optim.AdamW(others, 0, (0.9, 0.99), weight_decay=0.01, fused=True): 0.004,
    }
    first, sums = 0, defaultdict(float)
    if file.exists():
        first, *states = torch.load(file)
        for part, state in zip([network, *optimisers], states, strict=True):
            part.load_state_dict(state)
    for step in range(first + 1, steps + 1):
        batch = Batch(pages, np.random.default_rng([SEED, step]))
        if not batch.voters:
            continue
        parts = losses(network, batch)
        network.zero_grad()
        sum(parts.values()).backward()
        for optimiser, rate in optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * min(step / WARM_UP, 1, 0.01 + 2 * (1 - step / steps))
            optimiser.step()
        for name, loss in parts.items():
            sums[name] += loss.item() / CHECKPOINT_EVERY
        if step % CHECKPOINT_EVERY == 0 or step == steps:
            torch.save(
                [step, *(part.state_dict() for part in [network, *optimisers])], file.with_suffix(".new")
            )
            file.with_suffix(".new").replace(file)
            means = ", ".join(f"{name} {sums.pop(name):.3f}" for name in parts)
            print(f"Step {step}, {time.process_time() / 60:.1f} core-minutes: {means}", flush=True)
