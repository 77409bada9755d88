"""What models a configuration holds, and whether each can answer."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Literal

from screenlore.core.errors import ScreenloreError
from screenlore.models.base import Model
from screenlore.models.catalog import Catalog
from screenlore.models.chat import ChatModel
from screenlore.models.config import spec_of
from screenlore.models.detector import Detector
from screenlore.models.members import unwrapped, wording_of
from screenlore.models.recording import Replay
from screenlore.models.spec import BUILT_IN, parse_spec

_BUILT_IN_SOURCES = {
    "auto": "pixels, with the tree where there is one",
    "builtin": "pixels, on the CPU",
    "tree": "the accessibility tree",
}


@dataclass(frozen=True)
class ListedModel:
    """`kind` is that of the spec or the route. A route is "degraded" while only some members are down."""

    name: str
    kind: str
    source: str
    dialect: str | None = None
    members: tuple[str, ...] = ()
    status: Literal["ready", "degraded", "down", "unchecked"] = "unchecked"
    detail: str = ""
    wording: str | None = None


def list_models(catalog: Catalog, only: str | None = None, *, probe: bool = True) -> list[ListedModel]:
    """Every model, or `only` one and its members. A probe asks a server for its list, and runs no model."""
    config = catalog.config
    if only is not None:
        catalog.model(only)
    names = list(
        _with_members(catalog, [only] if only else [*BUILT_IN, *config.names, config.default], set())
    )
    with ThreadPoolExecutor(16) as pool:
        entries = dict(zip(names, pool.map(lambda name: _entry(catalog, name, probe), names), strict=True))
    for name, entry in entries.items():  # members come before their routes
        if probe and entry.members and entry.status != "down":
            entries[name] = _with_health_of(entry, [entries[member] for member in entry.members])
    return list(entries.values())


def _with_members(catalog: Catalog, names: list[str], seen: set[str]) -> Iterator[str]:
    for name in names:
        if name not in seen:
            seen.add(name)
            if route := catalog.config.routes.get(name):
                yield from _with_members(catalog, route.members, seen)
            yield name


def _entry(catalog: Catalog, name: str, probe: bool) -> ListedModel:
    if route := catalog.config.routes.get(name):
        entry = ListedModel(name, route.kinds[0], ", ".join(route.members), members=tuple(route.members))
    else:
        spec = parse_spec(name)
        if spec.kind == "name":
            spec = spec_of(catalog.config.models[spec.target])
        entry = ListedModel(name, spec.kind, _BUILT_IN_SOURCES.get(spec.kind, spec.target))
    try:
        model = unwrapped(catalog.model(name))
        if isinstance(model, ChatModel):
            at = f" at {endpoint}" if (endpoint := getattr(model.runtime, "endpoint", None)) else ""
            entry = replace(
                entry, dialect=model.dialect.name, source=entry.source + at, wording=wording_of(model)
            )
        if not probe:
            return entry
        return replace(entry, status="ready", detail=_probe(model))
    except ScreenloreError as error:
        return replace(entry, status="down", detail=" ".join(str(error).split()))


def _probe(model: Model) -> str:
    if isinstance(model, ChatModel):
        return model.runtime.probe()
    return model.probe() if isinstance(model, Replay | Detector) else ""


def _with_health_of(route: ListedModel, members: list[ListedModel]) -> ListedModel:
    unhealthy = [member for member in members if member.status != "ready"]
    if not unhealthy:
        return route
    down = [member.status == "down" for member in members]
    dead = all(down) if route.kind in ("first", "by_task") else any(down)
    detail = ", ".join(f"{member.name} is {member.status}" for member in unhealthy)
    return replace(route, status="down" if dead else "degraded", detail=detail)
