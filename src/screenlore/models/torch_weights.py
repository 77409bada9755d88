"""Weights in PyTorch: where they run, and loading them once."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from screenlore.core.errors import InputError
from screenlore.core.extras import needs_extra
from screenlore.core.files import Record
from screenlore.models.runtimes.local import Checkpoint, load_once


@dataclass(frozen=True)
class Weights:
    """Generation keeps state on the model, so calls take turns."""

    model: Any
    processor: Any
    lock: threading.Lock = field(default_factory=threading.Lock)


def torch_device(wanted: str, purpose: str) -> str:
    with needs_extra("hf", purpose):
        import torch
        import transformers  # noqa: F401

    if wanted == "auto":
        return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.empty(1, device=wanted)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"PyTorch has no device {wanted!r} here. Use cpu, cuda, cuda:N or mps.") from error
    return wanted


def on_device(inputs: Any, model: Any) -> Record:
    def moved(value: Any) -> Any:
        if not hasattr(value, "is_floating_point"):
            return value
        return value.to(model.device, model.dtype) if value.is_floating_point() else value.to(model.device)

    return {name: moved(value) for name, value in inputs.items()}


def load_weights(checkpoint: Checkpoint, device: str, load: Callable[[str], Weights]) -> Weights:
    """Load a detector or SAM once in each process. `load` is given the id or the folder."""

    def placed() -> Weights:
        place = torch_device(device, checkpoint.name)
        with checkpoint.loading(), quietly():
            weights = load(checkpoint.source)
            weights.model.to(place).eval()
        return weights

    return load_once((load, checkpoint.source, device), placed)


@contextmanager
def quietly() -> Iterator[None]:
    """Silence Transformers' notes while loading. The hub still shows a download's progress."""
    from transformers.utils import logging

    level, hook = logging.get_verbosity(), logging.set_tqdm_hook(_without_bar)
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


def _without_bar(
    bar: Callable[..., object], arguments: tuple[object, ...], options: dict[str, object]
) -> object:
    return bar(*arguments, **{**options, "disable": True})
