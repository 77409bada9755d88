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
    TargetNotActionable,
    UnreadableReply,
    Unsupported,
)

if TYPE_CHECKING:
    from screenlore.automation.agent.result import TaskResult
    from screenlore.automation.arguments import Crop
    from screenlore.automation.connect import connect
    from screenlore.automation.inspecting import elements, table
    from screenlore.automation.learning import Learnt, learn
    from screenlore.automation.session import Session
    from screenlore.core.answers import CountAnswer, LocateAnswer, Match, ReadAnswer, Span, TextAnswer
    from screenlore.core.geometry import Box, Point
    from screenlore.core.requests import Ask, Count, Locate, Read, Request
    from screenlore.core.tables import Table
    from screenlore.core.tree import Tree
    from screenlore.evals.capture import Capture, capture
    from screenlore.evals.evaluate import compare, evaluate
    from screenlore.evals.results import Comparison, Evaluation
    from screenlore.models.base import Model
    from screenlore.models.loading import load_model
    from screenlore.query.listing import NamedElement
    from screenlore.verbs.cutout import Cutout, cutout
    from screenlore.verbs.images import ask, count, find, read
    from screenlore.verbs.watch import Watching, watch
    from screenlore.watching.event import Event

__all__ = [
    "Ask",
    "Box",
    "Capture",
    "Comparison",
    "Count",
    "CountAnswer",
    "Crop",
    "Cutout",
    "Evaluation",
    "Event",
    "ExpectationUnmet",
    "InputError",
    "Learnt",
    "Locate",
    "LocateAnswer",
    "Match",
    "MissingExtra",
    "Model",
    "ModelError",
    "NamedElement",
    "Point",
    "Read",
    "ReadAnswer",
    "Request",
    "ScreenError",
    "ScreenloreError",
    "Session",
    "Span",
    "StepFailed",
    "Table",
    "TargetAbsent",
    "TargetAmbiguous",
    "TargetNotActionable",
    "TaskResult",
    "TextAnswer",
    "Tree",
    "UnreadableReply",
    "Unsupported",
    "Watching",
    "ask",
    "capture",
    "compare",
    "connect",
    "count",
    "cutout",
    "elements",
    "evaluate",
    "find",
    "learn",
    "load_model",
    "read",
    "table",
    "watch",
]

# Loaded on first use, so that importing the package loads no heavy library.
_HOMES = {
    "automation.agent.result": "TaskResult",
    "automation.arguments": "Crop",
    "automation.connect": "connect",
    "automation.inspecting": "elements table",
    "automation.learning": "Learnt learn",
    "automation.session": "Session",
    "core.answers": "CountAnswer LocateAnswer Match ReadAnswer Span TextAnswer",
    "core.geometry": "Box Point",
    "core.requests": "Ask Count Locate Read Request",
    "core.tables": "Table",
    "core.tree": "Tree",
    "evals.capture": "Capture capture",
    "evals.evaluate": "compare evaluate",
    "evals.results": "Comparison Evaluation",
    "watching.event": "Event",
    "models.base": "Model",
    "models.loading": "load_model",
    "query.listing": "NamedElement",
    "verbs.cutout": "Cutout cutout",
    "verbs.images": "ask count find read",
    "verbs.watch": "Watching watch",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(importlib.import_module(f"screenlore.{home}"), name)
        raise AttributeError(f"module 'screenlore' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
