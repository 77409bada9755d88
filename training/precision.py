import torch


def low_precision():
    """bfloat16 doubles the speed of a processor that has it, and is very slow on one that has not."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())
