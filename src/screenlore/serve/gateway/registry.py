"""The models that callers may name: those of the configuration, and the built-in ones."""

from __future__ import annotations

import re
from dataclasses import dataclass

from screenlore.core.errors import did_you_mean
from screenlore.core.files import Record
from screenlore.models.base import Model
from screenlore.models.chat import ChatModel
from screenlore.models.loading import ConfigPath, load_catalog, load_model
from screenlore.models.members import leaves, unwrapped
from screenlore.models.routes.first import First
from screenlore.models.runtimes.served import ServedRuntime
from screenlore.models.spec import BUILT_IN, parse_spec
from screenlore.serve.gateway.pass_through import PassThrough
from screenlore.serve.gateway.upstream import Upstream
from screenlore.serve.web.replies import HttpError

DEFAULT = "default"


@dataclass(frozen=True)
class ExposedModel:
    """Chat passes through to the model, unless it `speaks` for another. A local one uses our CPU."""

    name: str
    model: Model
    is_local: bool
    pass_through: PassThrough | None
    speaks: str | None

    def to_json(self) -> Record:
        chat = self.speaks or ("pass-through" if self.pass_through else None)
        return {"id": self.name, "object": "model", "created": 0, "owned_by": "screenlore", "chat": chat}


class ModelRegistry:
    """Every model is built at the start. A caller's name is only looked up, never parsed as a spec."""

    def __init__(self, default: str | None, config: ConfigPath) -> None:
        self._config = load_catalog(config).config
        self._upstreams: dict[ServedRuntime, Upstream] = {}
        default = default or self._config.default
        specs = {name: name for name in (*self._config.names, *BUILT_IN)}
        if (spec := parse_spec(default)).kind == "served":
            specs.setdefault(spec.target, default)
        specs.setdefault(DEFAULT, default)
        built = {each: load_model(each, config=config) for each in {*specs.values(), default}}
        self.by_name = {name: self._exposed(name, built[spec_text]) for name, spec_text in specs.items()}
        self._default = self._exposed(DEFAULT, built[default])

    def named(self, name: str | None) -> ExposedModel:
        if name is None:
            return self._default
        if name in self.by_name:
            return self.by_name[name]
        remedy = did_you_mean(name[:200], self.by_name)
        if re.search(r"@|^(hf|mlx|replay):", name):
            remedy = (
                "A caller cannot give an address or a path: add the model to the gateway's screenlore.toml."
            )
        raise HttpError(404, "input", f"There is no model called {name[:200]!r}. {remedy}")

    async def close(self) -> None:
        for upstream in self._upstreams.values():
            await upstream.close()

    def _exposed(self, name: str, model: Model) -> ExposedModel:
        route = self._config.routes.get(model.name)
        is_local = not all(map(_runtime_of, leaves(model)))
        return ExposedModel(
            name, model, is_local, self._pass_through(unwrapped(model)), route.speaks if route else None
        )

    def _pass_through(self, model: Model) -> PassThrough | None:
        upstreams = self._chain(model)
        cooldown = model.failover.cooldown if isinstance(model, First) else 0
        return PassThrough(upstreams, cooldown) if upstreams else None

    def _chain(self, model: Model) -> list[Upstream]:
        """The servers to try in turn. Empty unless the model is served, or a `first` of such models."""
        model = unwrapped(model)
        if runtime := _runtime_of(model):
            if runtime not in self._upstreams:
                self._upstreams[runtime] = Upstream(model.name, runtime)
            return [self._upstreams[runtime]]
        if not isinstance(model, First):
            return []
        chains = list(map(self._chain, model.members))
        if not all(chains):
            return []
        chains = chains if "error" in model.next_on else chains[:1]
        return list(dict.fromkeys(upstream for chain in chains for upstream in chain))


def _runtime_of(model: Model) -> ServedRuntime | None:
    return (
        model.runtime if isinstance(model, ChatModel) and isinstance(model.runtime, ServedRuntime) else None
    )
