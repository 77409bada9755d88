"""Remembering what was worked out from some pixels, by their content."""

from __future__ import annotations

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np

from screenlore.core.images import Pixels
from screenlore.vision.networks import on_all_cores

T = TypeVar("T")


class PixelMemo(Generic[T]):
    """Calls `work` once for equal pixels, and forgets what was used longest ago."""

    def __init__(self, work: Callable[[Pixels], T], capacity: int) -> None:
        self._work, self._capacity = work, capacity
        self._results: OrderedDict[bytes, T] = OrderedDict()
        self._lock = threading.Lock()

    def map(self, crops: Sequence[Pixels]) -> list[T]:
        keys = [_key(crop) for crop in crops]
        with self._lock:
            known = {key: self._results[key] for key in keys if key in self._results}
        new = {key: crop for key, crop in zip(keys, crops, strict=True) if key not in known}
        largest_first = sorted(new, key=lambda key: -new[key].shape[1] / new[key].shape[0])
        results = on_all_cores(self._work, [new[key] for key in largest_first])
        known.update(zip(largest_first, results, strict=True))
        with self._lock:
            for key, result in known.items():
                self._results[key] = result
                self._results.move_to_end(key)
            while len(self._results) > self._capacity:
                self._results.popitem(last=False)
        return [known[key] for key in keys]

    def clear(self) -> None:
        with self._lock:
            self._results.clear()


def _key(crop: Pixels) -> bytes:
    hashed = hashlib.sha256(repr(crop.shape).encode())
    hashed.update(np.ascontiguousarray(crop).data)
    return hashed.digest()
