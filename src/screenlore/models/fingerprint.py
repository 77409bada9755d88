"""Fingerprints that change when a model does, so that no log serves an old model's replies."""

from __future__ import annotations

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path

from screenlore.core.errors import ScreenloreError
from screenlore.core.files import file_digest
from screenlore.models.base import Model
from screenlore.models.catalog import Catalog
from screenlore.models.chat import ChatModel
from screenlore.models.config import Config, spec_of
from screenlore.models.members import leaves, prompts_of, unwrapped
from screenlore.models.recording import Replay
from screenlore.models.routes.verify import Verify
from screenlore.models.runtimes.served import ServedRuntime
from screenlore.models.settings import ModelSettings, RouteSettings
from screenlore.models.spec import parse_spec
from screenlore.models.weights import checkpoint_of, weights_stamp

# Settings that change how a reply is fetched or described, and not what it says.
_NOT_IN_FINGERPRINT = {
    "declared",
    "record",
    "prompts",
    "vendor",
    "timeout",
    "retries",
    "api_key_env",
    "cooldown",
}


def fingerprint(spec_text: str, catalog: Catalog) -> str:
    """A hash of all that is known to affect the model's replies. It needs no server or loaded weights."""
    model = unwrapped(catalog.model(spec_text))
    settings = settings_of(spec_text, catalog.config)
    stated = settings.model_dump(exclude=_NOT_IN_FINGERPRINT, exclude_defaults=True)
    parts: list[object] = [stated, settings.declared.revision, parse_spec(spec_text).dialect]
    if isinstance(model, ChatModel | Verify):
        parts.append(prompts_of(model))
    if checkpoint := checkpoint_of(model):
        parts.append(weights_stamp(checkpoint))
    if isinstance(settings, RouteSettings):
        parts += [version("screenlore"), *(fingerprint(member, catalog) for member in settings.members)]
    elif isinstance(model, ChatModel):
        dialect = model.dialect
        parts += [version("screenlore"), dialect.name, repr(dialect.sizing), dict(dialect.max_tokens)]
    else:
        parts += [_our_code(), file_digest(model.path) if isinstance(model, Replay) else None]
    return digest(parts)


def settings_of(spec_text: str, config: Config) -> ModelSettings | RouteSettings:
    spec = parse_spec(spec_text)
    if spec.kind == "name":
        return config.models.get(spec.target) or config.routes[spec.target]
    return ModelSettings(id=spec.target, url=spec.url) if spec.url else ModelSettings(id=spec_text)


def ids_in(spec_text: str, config: Config) -> list[str]:
    """The model's id, or those of a route's members."""
    settings = settings_of(spec_text, config)
    if isinstance(settings, ModelSettings):
        return [spec_of(settings).target]
    return list(dict.fromkeys(found for member in settings.members for found in ids_in(member, config)))


def digest(parts: list[object]) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@cache
def _our_code() -> str:
    """A hash of the version and of the source files, since a checkout changes between releases."""
    root = Path(__file__).parent.parent
    files = (path for part in ("models", "query", "vision") for path in sorted((root / part).rglob("*")))
    kept = (path for path in files if path.is_file() and "__pycache__" not in path.parts)
    return digest([version("screenlore"), *map(file_digest, kept)])


def is_served(model: Model) -> bool:
    return bool(_runtimes(model))


def listing_of(model: Model) -> str:
    """A hash of what the model's servers list about its weights. Empty if they say nothing, or are down."""
    try:
        described = [runtime.describe_weights() for runtime in _runtimes(model)]
    except ScreenloreError:
        return ""
    return digest([described])[:12] if any(described) else ""


def _runtimes(model: Model) -> list[ServedRuntime]:
    runtimes = (leaf.runtime for leaf in leaves(model) if isinstance(leaf, ChatModel))
    return [runtime for runtime in runtimes if isinstance(runtime, ServedRuntime)]
