"""Which dialect a model speaks."""

from __future__ import annotations

import json
import re
from pathlib import Path

from screenlore.core.errors import InputError, did_you_mean
from screenlore.models.dialects.base import Dialect
from screenlore.models.dialects.generic import Generic
from screenlore.models.dialects.mage import MageCowork, MageVL
from screenlore.models.dialects.mai_ui import MaiUI
from screenlore.models.dialects.qwen import Qwen3VL, Qwen25VL
from screenlore.models.dialects.ui_tars import UITars, UITars1
from screenlore.models.dialects.ui_venus import UIVenus1, UIVenus2, UIVenus15
from screenlore.models.dialects.wevisone import WeVisOne

# The first pattern to match wins: a release before its family, and a fine-tune before its base.
_IN_ORDER: tuple[type[Dialect], ...] = (
    WeVisOne,
    UIVenus1,
    UIVenus2,
    UIVenus15,
    UITars1,
    UITars,
    MaiUI,
    MageCowork,
    MageVL,
    Qwen3VL,
    Qwen25VL,
    Generic,
)
DIALECTS = {dialect.name: dialect for dialect in _IN_ORDER}

# Parts of a path that say nothing of the model: a hub cache's snapshot, a training step, a quantisation.
_ANONYMOUS = re.compile(r"|snapshots|[0-9a-f]{40}|checkpoint-\d+|\d+-?bit|final|merged|model")


def dialect_named(name: str) -> type[Dialect]:
    """Find a dialect by its name, or by the name of a model that speaks it."""
    dialect = DIALECTS.get(name.strip().lower()) or _recognised(name)
    if dialect is None:
        raise InputError(f"There is no dialect called {name!r}. {did_you_mean(name, DIALECTS)}")
    return dialect


def dialect_of(model_id: str, folder: Path | None = None) -> type[Dialect]:
    """Infer the dialect from the id's last meaningful part, or else from the architecture in `folder`."""
    parts = [part for part in re.split(r"[/\\]", model_id) if not _ANONYMOUS.fullmatch(part)]
    return _recognised(parts[-1] if parts else "") or _recognised(_model_type(folder)) or Generic


def _recognised(text: str) -> type[Dialect] | None:
    plain = re.sub(r"[_ ]", "-", text.lower())
    return next((dialect for dialect in _IN_ORDER if re.search(dialect.id_pattern, plain)), None)


def _model_type(folder: Path | None) -> str:
    try:
        return str(json.loads((folder / "config.json").read_bytes())["model_type"]) if folder else ""
    except (OSError, ValueError, KeyError, TypeError):
        return ""
