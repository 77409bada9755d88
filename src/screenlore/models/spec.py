"""The ways to write a model: auto, builtin, tree, ID@URL, hf:ID, mlx:ID or replay:FILE.

#DIALECT may follow, and then #ours, which asks for our own wording of the prompts.
"""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from screenlore.core.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from screenlore.models.builtin import SceneModel

BUILT_IN = ("auto", "builtin", "tree")

_OURS = "#ours"
_DIALECT_SUFFIX = re.compile(r"#([\w.-]+)\Z")
_SERVED = re.compile(r"(.+?)@(https?://.*)", re.IGNORECASE | re.DOTALL)
_PREFIXED = re.compile(r"(hf|mlx|replay):(.*)", re.DOTALL)


@dataclass(frozen=True)
class ModelSpec:
    """`kind` is auto, builtin, tree, served, hf, mlx, replay, or "name" for anything else."""

    kind: str
    target: str
    url: str | None = None
    dialect: str | None = None
    our_wording: bool = False


def parse_spec(text: str) -> ModelSpec:
    text, dialect = text.strip(), None
    if text.endswith(_OURS):
        return replace(parse_spec(text.partition(_OURS)[0]), our_wording=True)
    suffix = _DIALECT_SUFFIX.search(text)
    if suffix and not suffix[1].endswith((".jsonl", ".json")):
        text, dialect = text[: suffix.start()], suffix[1]
    if served := _SERVED.fullmatch(text):
        return ModelSpec("served", served[1], served[2], dialect)
    if prefixed := _PREFIXED.fullmatch(text):
        if not prefixed[2]:
            raise InputError(f"{text!r} names no model. Put an id or a path after the colon.")
        return ModelSpec(prefixed[1], prefixed[2], dialect=dialect)
    return ModelSpec(text if text in BUILT_IN else "name", text, dialect=dialect)


def unknown_model(name: str, configured: list[str]) -> str:
    if "://" in name or "@" in name:
        return "A served model is written ID@URL, as in Qwen/Qwen3-VL-2B-Instruct@http://localhost:8000/v1."
    if "/" in name or "\\" in name:
        return f"Where does {name} run? Write hf:{name} to load it here, or {name}@URL for a server."
    remedy = did_you_mean(name, [*BUILT_IN, *configured])
    if not remedy.endswith("?"):
        remedy = f"{remedy[:-1]}, ID@URL, hf:ID, mlx:ID, replay:FILE."
    return f"There is no model called {name!r}. {remedy}"


@functools.cache
def built_in(name: str) -> SceneModel:
    """The one instance of `auto`, `builtin` or `tree`."""
    from screenlore.models.builtin import AutoModel, BuiltinModel, TreeModel

    return {"auto": AutoModel, "builtin": BuiltinModel, "tree": TreeModel}[name]()
