"""Loading the networks that are no chat models: detectors and SAM."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from screenlore.models.runtimes.hf import Weights, torch_device
from screenlore.models.runtimes.local import Checkpoint, load_once


def load_weights(checkpoint: Checkpoint, device: str, load: Callable[[str], Weights]) -> Weights:
    """Once a process. `load` is given the id or folder, and may import Transformers."""

    def placed() -> Weights:
        place = torch_device(device, checkpoint.name)
        with checkpoint.loading(), quietly():
            weights = load(checkpoint.source)
            weights.model.to(place).eval()
        return weights

    return load_once((load, checkpoint.source, device), placed)


@contextmanager
def quietly() -> Iterator[None]:
    """Without Transformers' notes on a load that went well. The hub still shows a download's progress."""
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
