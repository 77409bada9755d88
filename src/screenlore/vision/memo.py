"""Remembering what was worked out from some pixels, by their content."""

from __future__ import annotations

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from screenlore.core.images import Pixels

T = TypeVar("T")
_MEMOS: list[PixelMemo[Any]] = []


class PixelMemo(Generic[T]):
    """Gives `work` only the crops that it has not had, and forgets what was used longest ago."""

    def __init__(self, work: Callable[[list[Pixels]], Sequence[T]], capacity: int) -> None:
        self._work, self._capacity = work, capacity
        _MEMOS.append(self)
        self._results: OrderedDict[bytes, T] = OrderedDict()
        self._lock = threading.Lock()

    def map(self, crops: Sequence[Pixels]) -> list[T]:
        keys = [_key(crop) for crop in crops]
        with self._lock:
            known = {key: self._results[key] for key in keys if key in self._results}
        new = {key: crop for key, crop in zip(keys, crops, strict=True) if key not in known}
        # The slowest work goes first, so that threads end together.
        longest_first = sorted(new, key=lambda key: -new[key].shape[1] / new[key].shape[0])
        results = self._work([new[key] for key in longest_first]) if new else []
        known.update(zip(longest_first, results, strict=True))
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


def each(work: Callable[[Pixels], T]) -> Callable[[list[Pixels]], list[T]]:
    """Does the work on one thread. Use it for work that holds the GIL, which more threads would only slow."""
    return lambda crops: [work(crop) for crop in crops]


def forget_all() -> None:
    """For tests and benchmarks, which must start cold."""
    for memo in _MEMOS:
        memo.clear()


def _key(crop: Pixels) -> bytes:
    hashed = hashlib.sha256(repr(crop.shape).encode())
    hashed.update(np.ascontiguousarray(crop).data)
    return hashed.digest()
