"""Muon (Jordan and others, 2024). PyTorch's own takes only matrices, and works in bfloat16."""

import torch


class Muon(torch.optim.Optimizer):
    """Each step is the momentum with its singular values made about equal, scaled to match AdamW's steps."""

    def __init__(self, weights, weight_decay):
        super().__init__(weights, {"lr": 1e-3, "momentum": 0.95, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self):
        [group] = self.param_groups
        for weight in group["params"]:
            average = self.state[weight].setdefault("average", torch.zeros_like(weight))
            average.lerp_(weight.grad, 1 - group["momentum"])
            update = _orthogonal(weight.grad.lerp(average, group["momentum"]).flatten(1))
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update.view(weight.shape), alpha=0.2 * group["lr"] * max(update.shape) ** 0.5)


def _orthogonal(matrix):
    """By five steps of a Newton-Schulz iteration."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix
