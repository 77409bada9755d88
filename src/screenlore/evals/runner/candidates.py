"""The models of a run, with the fingerprints that show when a model has changed."""

from __future__ import annotations

import contextlib
import secrets
from dataclasses import dataclass
from typing import Any

from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.evals.samples import ModelAccess
from screenlore.models.addresses import without_query
from screenlore.models.base import Model
from screenlore.models.catalog import Catalog
from screenlore.models.chat import ChatModel
from screenlore.models.config import Config
from screenlore.models.fingerprint import digest, fingerprint, ids_in, settings_of
from screenlore.models.loading import ConfigPath, ModelLike, load_catalog, load_model
from screenlore.models.members import leaves, unwrapped
from screenlore.models.recording import Replay
from screenlore.models.runtimes.served import ServedRuntime
from screenlore.models.settings import Declared, ModelSettings, RouteSettings
from screenlore.models.spec import BUILT_IN, built_in, parse_spec
from screenlore.models.weights import checkpoint_of


@dataclass(frozen=True)
class Candidate:
    """`spec` is None for an object that no spec names. `ids` are the ids of its models."""

    name: str
    spec: str | None
    model: Model
    catalog: Catalog
    fingerprint: str
    ids: tuple[str, ...] = ()
    settings: ModelSettings | RouteSettings | None = None

    @property
    def declared(self) -> Declared:
        return self.settings.declared if self.settings else Declared()

    @property
    def shareable_settings(self) -> Record:
        """The settings that differ from the defaults, without any part that may hold an API key."""
        if self.settings is None:
            return {}
        stated = self.settings.model_dump(
            exclude={"declared", "id", "url", "extra_body"}, exclude_defaults=True
        )
        return {name: _without_query_strings(value) for name, value in stated.items()}

    @property
    def is_replay(self) -> bool:
        return isinstance(unwrapped(self.model), Replay)

    @property
    def can_do_either(self) -> bool:
        """Whether the model uses a tree when given one, and can also answer without."""
        return self.access(True).tree and unwrapped(self.model) is not built_in("tree")

    def access(self, tree: bool) -> ModelAccess:
        members, model = leaves(self.model), unwrapped(self.model)
        by_rules = all(map(is_built_in, members))
        replays = model.knows if isinstance(model, Replay) else None
        return ModelAccess(tree and any(map(_reads_tree, members)), not by_rules, replays)


def is_built_in(model: Model) -> bool:
    return any(model is built_in(name) for name in BUILT_IN)


def _without_query_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_query_strings(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_without_query_strings, value))
    return without_query(value) if isinstance(value, str) else value


def _reads_tree(model: Model) -> bool:
    if isinstance(model, ChatModel):
        return model.dialect.options.show_tree
    return not (isinstance(model, Replay) or checkpoint_of(model) or model is built_in("builtin"))


def load_candidate(model: ModelLike, config: ConfigPath) -> Candidate:
    catalog = load_catalog(config)
    spec = catalog.config.default if model is None else model
    loaded = load_model(spec, config=config)
    if not isinstance(spec, str):
        found = _spec_of(loaded, config)
        if found is None:
            # An object's changes cannot be seen, so without a `fingerprint` its replies last one run.
            stated = getattr(loaded, "fingerprint", None) or secrets.token_hex()
            return Candidate(loaded.name, None, loaded, catalog, digest([loaded.name, str(stated)]))
        spec = found
    for member in leaves(loaded):
        if isinstance(member, Replay):
            member.probe()  # report an unreadable file before any model runs
    # Only a name is looked up in the configuration, and a path in any other starts at the working folder.
    home = catalog if parse_spec(spec).kind == "name" else Catalog(Config())
    name = without_query(spec)
    ids, settings = tuple(ids_in(spec, home.config)), settings_of(spec, home.config)
    return Candidate(name, spec, loaded, catalog, fingerprint(spec, home), ids, settings)


def _spec_of(model: Model, config: ConfigPath) -> str | None:
    """The spec that loads this very object. A served model's name may lack part of its address."""
    inner, specs = unwrapped(model), [model.name]
    if isinstance(inner, ChatModel) and isinstance(inner.runtime, ServedRuntime):
        specs.append(inner.runtime.settings.id)
    for spec in specs:
        with contextlib.suppress(InputError):
            if unwrapped(load_model(spec, config=config)) is inner:
                return spec
    return None
