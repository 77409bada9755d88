"""From a model's spelling to a Model."""

from __future__ import annotations

import os
from typing import TypeAlias

from screenlore.core.errors import InputError
from screenlore.models.base import Model

ModelLike: TypeAlias = Model | str | None
ConfigPath: TypeAlias = str | os.PathLike[str] | None


def load_model(model: ModelLike = None, *, config: ConfigPath = None) -> Model:
    """A Model passes through; None means the default."""
    if isinstance(model, Model):
        return model
    if model in (None, "builtin"):
        from screenlore.models.builtin import BuiltinModel

        return BuiltinModel()
    if model == "tree":
        from screenlore.models.tree import TreeModel

        return TreeModel()
    raise InputError(f"There is no model called {model!r}. Use builtin or tree.")
