"""What the runtimes that load weights into this process share."""

from __future__ import annotations

import importlib.util
import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from screenlore.core.errors import InputError, ModelError, ScreenloreError
from screenlore.core.extras import needs_extra
from screenlore.core.files import Record
from screenlore.models.base import Unavailable
from screenlore.models.messages import Chat

T = TypeVar("T")

DEFAULT_TIMEOUT = 600.0  # a 2B model can take minutes over one screenshot on a CPU

_TRUST = "SCREENLORE_TRUST_REMOTE_CODE"
_LOADED: dict[Hashable, Any] = {}
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Checkpoint:
    """`name` is as the user wrote it: an id on the Hugging Face Hub, unless there is a `folder`."""

    name: str
    folder: Path | None = None
    trusted: bool = False

    @property
    def source(self) -> str:
        if self.folder and not (self.folder / "config.json").is_file():
            raise InputError(
                f"There is no model at {self.folder}. Give the folder that holds its config.json."
            )
        return str(self.folder or self.name)

    @property
    def may_run_code(self) -> bool:
        """A folder is matched by its full path, so that it cannot pass for a trusted id by its name."""
        allowed = {name.strip() for name in os.environ.get(_TRUST, "").split(",")}
        return self.trusted or not allowed.isdisjoint({"1", str(self.folder or self.name)})

    def probe(self, extra: str, *packages: str) -> str:
        with needs_extra(extra, f"{extra}:{self.name}"):
            for package in packages:
                if importlib.util.find_spec(package) is None:
                    raise ImportError(f"No module named {package!r}")
            from huggingface_hub import try_to_load_from_cache
        if self.folder:
            return f"its folder is {self.source}"
        with self.loading():
            cached = isinstance(try_to_load_from_cache(self.name, "config.json"), str)
        return "in the download cache" if cached else "not downloaded yet: its first call does that"

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Turn a loader's error, which may be of any type and pages long, into one of ours."""
        try:
            yield
        except ScreenloreError:
            raise
        except Exception as error:
            if "trust_remote_code" in str(error):
                raise self.untrusted() from error
            raise Unavailable(
                f"Cannot load {self.name}: {_first_line(error)}.\n"
                "Check its id, the network and the packages that it needs, and that it is a vision model."
            ) from error

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            yield
        except ScreenloreError:
            raise
        except Exception as error:
            raise ModelError(
                f"{self.name} failed: {_first_line(error)}.\n"
                "If it ran out of memory, lower max_pixels or serve it elsewhere."
            ) from error

    def untrusted(self) -> InputError:
        return InputError(
            f"{self.name} brings code of its own, which would run on this machine.\n"
            f"If you trust it, set {_TRUST}={self.folder or self.name}, or put trust_remote_code = true in a "
            "configuration that you name with --config."
        )

    def timed_out(self, seconds: float) -> ModelError:
        return ModelError(
            f"{self.name} gave no whole answer in {seconds:g} s. Raise timeout, or lower max_pixels."
        )


def load_once(key: Hashable, load: Callable[[], T]) -> T:
    """Weights stay for the life of the process, shared by every spec that names them."""
    if key not in _LOADED:
        with _LOADING:
            if key not in _LOADED:
                _LOADED[key] = load()
    return cast(T, _LOADED[key])


def conversation(chat: Chat) -> list[Record]:
    """The messages as chat templates take them. The pictures go to the processor separately."""
    return [
        {
            "role": message.role,
            "content": [
                {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"}
                for part in message.parts or ("",)
            ],
        }
        for message in chat.messages
    ]


def template_options(chat: Chat) -> Record:
    return {} if chat.thinking is None else {"enable_thinking": chat.thinking}


def _first_line(error: Exception) -> str:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return lines[0][:240].rstrip(".") if lines else type(error).__name__
