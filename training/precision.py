import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def low_precision():
    """bfloat16 doubles the speed of a processor that has it, and is very slow on one that has not."""
    is_fast = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE, torch.bfloat16, enabled=is_fast)
