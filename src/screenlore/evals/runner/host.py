"""What only the process that runs a model can tell: its device, its files and the memory that it takes."""

from __future__ import annotations

import contextlib
import platform
import sys
import threading
from collections.abc import Iterator
from importlib.metadata import files, version
from pathlib import Path

import psutil

import screenlore
from screenlore.core.files import Record
from screenlore.evals.runner.candidates import is_built_in
from screenlore.models.base import Model
from screenlore.models.chat import ChatModel
from screenlore.models.members import leaves
from screenlore.models.recording import Replay
from screenlore.models.runtimes.hf import TransformersRuntime
from screenlore.models.runtimes.served import ServedRuntime
from screenlore.models.spec import built_in
from screenlore.models.weights import checkpoint_of, disk_bytes, folder_of, stored_bits

_SAMPLE_SECONDS = 0.02


def describe_host(model: Model) -> Record:
    """`runtime`, `device`, `disk` in bytes and `bits`, as far as they are known."""
    members = [_member(member) for member in leaves(model)]
    facts: Record = {}
    for key in ("runtime", "device"):
        facts[key] = " + ".join(dict.fromkeys(member[key] for member in members if key in member)) or None
    if all("disk" in member for member in members):
        facts["disk"] = sum(member["disk"] for member in members)
    return facts | {"bits": members[0].get("bits")} if len(members) == 1 else facts


def runs_here(model: Model) -> bool:
    return all(is_built_in(member) or checkpoint_of(member) for member in leaves(model))


class MemoryMeter:
    """The peak growth of this process's memory since before the model's first call."""

    def __init__(self) -> None:
        self._process = psutil.Process()
        self._before = self._peak = self._now()

    @property
    def peak(self) -> int:
        return self._peak - self._before

    @contextlib.contextmanager
    def sampling(self) -> Iterator[None]:
        done = threading.Event()

        def sample() -> None:
            while not done.wait(_SAMPLE_SECONDS):
                self._peak = max(self._peak, self._now())

        threading.Thread(target=sample, name="screenlore-memory", daemon=True).start()
        try:
            yield
        finally:
            done.set()
            self._peak = max(self._peak, self._now())

    def _now(self) -> int:
        # Another thread may be halfway through importing torch.
        with contextlib.suppress(KeyError, AttributeError):
            if (cuda := sys.modules["torch"].cuda).is_initialized():
                held = sum(map(cuda.memory_reserved, range(cuda.device_count())))
                return int(self._process.memory_info().rss + held)
        return int(self._process.memory_info().rss)


def _member(model: Model) -> Record:
    runtime = model.runtime if isinstance(model, ChatModel) else None
    if model is built_in("tree"):
        return {"runtime": "rules", "device": _cpu(), "disk": 0}
    if model is built_in("builtin") or model is built_in("auto"):
        return {"runtime": f"ONNX Runtime {version('onnxruntime')}", "device": _cpu(), "disk": _our_weights()}
    if isinstance(model, Replay):
        return {"runtime": "recorded replies"}
    if isinstance(runtime, ServedRuntime):
        return {"runtime": f"server at {runtime.endpoint}"}
    if (checkpoint := checkpoint_of(model)) is None:
        return {}
    folder = folder_of(checkpoint)
    stored = {"disk": disk_bytes(folder), "bits": stored_bits(folder)} if folder else {}
    if runtime is None:
        return {"runtime": f"Transformers {version('transformers')}", **stored}
    if not isinstance(runtime, TransformersRuntime):
        return {"runtime": "MLX", "device": "Apple GPU", **stored}
    device, dtype = runtime.placement()
    named = sys.modules["torch"].cuda.get_device_name(device) if device.startswith("cuda") else device
    software = f"Transformers {version('transformers')}, {dtype}"
    return {"runtime": software, "device": _cpu() if device == "cpu" else named, **stored}


def _our_weights() -> int:
    """The OCR networks in rapidocr's wheel, and those in ours."""
    borrowed = (file.locate() for file in files("rapidocr") or () if file.match("PP-OCRv6_*_small.onnx"))
    own = Path(screenlore.__file__).parent.rglob("*.onnx")
    return sum(Path(path).stat().st_size for path in (*borrowed, *own))


def _cpu() -> str:
    name = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        name = next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"CPU ({name}, {psutil.cpu_count()} threads)"
