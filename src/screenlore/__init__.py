"""Eyes for screen automation: watch a screen, find things on it, and act on it."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from screenlore.core.errors import (
    ExpectationUnmet,
    InputError,
    MissingExtra,
    ModelError,
    ScreenError,
    ScreenloreError,
    StepFailed,
    TargetAbsent,
    TargetAmbiguous,
    UnreadableReply,
    Unsupported,
)

if TYPE_CHECKING:
    from screenlore.act.connect import connect
    from screenlore.act.session import Session
    from screenlore.evals.capture import capture
    from screenlore.evals.comparing import compare, evaluate
    from screenlore.models.base import Model
    from screenlore.models.specs import load_model
    from screenlore.perceive.cutout import cutout
    from screenlore.perceive.verbs import ask, count, find, read
    from screenlore.perceive.watch import watch

__all__ = [
    "ExpectationUnmet",
    "InputError",
    "MissingExtra",
    "Model",
    "ModelError",
    "ScreenError",
    "ScreenloreError",
    "Session",
    "StepFailed",
    "TargetAbsent",
    "TargetAmbiguous",
    "UnreadableReply",
    "Unsupported",
    "ask",
    "capture",
    "compare",
    "connect",
    "count",
    "cutout",
    "evaluate",
    "find",
    "load_model",
    "read",
    "watch",
]

# Loaded on first use, so that importing the package loads no heavy library.
_HOMES = {
    "Model": "models.base",
    "Session": "act.session",
    "ask": "perceive.verbs",
    "capture": "evals.capture",
    "compare": "evals.comparing",
    "connect": "act.connect",
    "count": "perceive.verbs",
    "cutout": "perceive.cutout",
    "evaluate": "evals.comparing",
    "find": "perceive.verbs",
    "load_model": "models.specs",
    "read": "perceive.verbs",
    "watch": "perceive.watch",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'screenlore' has no attribute {name!r}")
        return getattr(importlib.import_module(f"screenlore.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
