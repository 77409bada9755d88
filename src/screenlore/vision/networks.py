"""The ONNX networks, each loaded once, and the threads that run them."""

from __future__ import annotations

import importlib.util
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from screenlore.core.errors import ModelError

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8


class Network:
    """Each run uses one thread, so no core busy-waits. Callers run several side by side."""

    def __init__(self, package: str, file: str) -> None:
        self._package, self._file = package, file
        self._session: Any = None
        self._lock = threading.Lock()

    def run(self, tensor: NDArray[np.float32] | NDArray[np.int64]) -> NDArray[np.float32]:
        session = self._loaded()
        output: NDArray[np.float32] = session.run(None, {session.get_inputs()[0].name: tensor})[0]
        return output

    def metadata(self, key: str) -> str:
        return str(self._loaded().get_modelmeta().custom_metadata_map[key])

    def _loaded(self) -> Any:
        with self._lock:
            if self._session is None:
                self._session = self._load()
            return self._session

    def _load(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        # The package is found and not imported: only its weights are wanted.
        spec = importlib.util.find_spec(self._package)
        path = Path(spec.origin).parent / self._file if spec and spec.origin else None
        remedy = f"Install it again: pip install --force-reinstall --no-deps {self._package}"
        if path is None or not path.is_file():
            raise ModelError(f"The weights {self._file} are missing from {self._package}.\n{remedy}")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every width of crop
        options.log_severity_level = 3
        try:
            return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"The weights {path} could not be loaded.\n{remedy}") from error


def on_all_cores(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = min(cores, _MOST_THREADS, len(items))
    if threads <= 1:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(threads, thread_name_prefix="screenlore-vision")
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def side_by_side(*jobs: Callable[[], object]) -> None:
    """For work that is remembered. Python's share of one job fills the core that another's network leaves."""
    on_all_cores(lambda job: job(), jobs)
