import torch

from training.precision import low_precision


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
            rows = weight.grad.lerp(momentum, 0.92).movedim(1, -1)
            update = rows.reshape(len(weight), -1)
            update = update / (update.norm() + 1e-7)
            for _ in range(4):
                gram = update @ update.T
                update = torch.addmm(
                    update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445
                )
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update.view(rows.shape).movedim(-1, 1), alpha=group["lr"])
