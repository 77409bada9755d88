"""What a model's files and id say of its size and precision."""

from __future__ import annotations

import contextlib
import json
import re
from pathlib import Path

from screenlore.models.base import Model
from screenlore.models.runtimes.local import Checkpoint

_DTYPE_BITS = {"float32": 32, "float16": 16, "bfloat16": 16}
_BITS_IN_ID = re.compile(
    r"(?<![a-z0-9])(?:(?:i?q|int|(?:mx|nv)?fp|bf|nf|f|w)(\d{1,2})(?:a\d+)?|(\d{1,2})-?bits?)(?![a-z0-9])"
)
_PARAMETERS_IN_ID = re.compile(r"(?<![a-z0-9.])(\d+(?:\.\d+)?)([bm])(?![a-z0-9])")


def checkpoint_of(model: Model) -> Checkpoint | None:
    """The checkpoint of a model whose weights load into this process, or None."""
    return getattr(getattr(model, "runtime", model), "checkpoint", None)


def folder_of(checkpoint: Checkpoint, *, fetch: bool = False) -> Path | None:
    """With `fetch`, a model not yet downloaded has its config.json fetched, to learn its revision."""
    if checkpoint.folder:
        return checkpoint.folder
    # Any error is ignored here, as the runtime reports it better when it loads the model.
    with contextlib.suppress(Exception):
        import huggingface_hub

        cached = huggingface_hub.try_to_load_from_cache(checkpoint.name, "config.json")
        if isinstance(cached, str):
            return Path(cached).parent
        if fetch:
            return Path(huggingface_hub.hf_hub_download(checkpoint.name, "config.json")).parent
    return None


def weights_stamp(checkpoint: Checkpoint) -> object:
    """A hub model's revision, or the size and modification time of each file in a folder."""
    folder = folder_of(checkpoint, fetch=True)
    if folder is None or checkpoint.folder is None:
        return folder and folder.name
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in _files(folder)]


def disk_bytes(folder: Path) -> int:
    """Weights that are there in two formats count once."""
    files = _files(folder)
    if any(path.suffix == ".safetensors" for path in files):
        files = [path for path in files if path.suffix not in (".bin", ".pt", ".h5", ".msgpack", ".gguf")]
    return sum(path.stat().st_size for path in files)


def stored_bits(folder: Path) -> int | None:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if packing := config.get("quantization") or config.get("quantization_config"):
            flagged = 4 if packing.get("load_in_4bit") else 8 if packing.get("load_in_8bit") else None
            return packing.get("bits") or flagged or bits_in_id(str(packing.get("quant_method")))
        levels = (config, config.get("text_config") or {})
        dtypes = (level.get(key) for level in levels for key in ("dtype", "torch_dtype"))
        return next((_DTYPE_BITS[dtype] for dtype in dtypes if dtype in _DTYPE_BITS), None)
    except (OSError, ValueError, AttributeError, TypeError):
        return None


def bits_in_id(model_id: str) -> int | None:
    if stated := _BITS_IN_ID.search(model_id.lower()):
        return int(stated[1] or stated[2]) or None
    return 4 if re.search(r"\b(?:awq|gptq)\b", model_id.lower()) else None


def parameters_in_id(model_id: str) -> float | None:
    stated = _PARAMETERS_IN_ID.search(model_id.lower().rpartition("/")[2])
    return stated and float(stated[1]) * (1e9 if stated[2] == "b" else 1e6)


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.is_file())
