"""Reading screenlore.toml, and refusing one that cannot work."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import Format, Record, read_text
from screenlore.core.hosts import is_this_machine
from screenlore.core.limits import MAX_CONFIG_BYTES, MAX_NESTING, MAX_ROUTE_DEPTH, MAX_ROUTE_MEMBERS
from screenlore.models.addresses import host_of, outside_host
from screenlore.models.settings import (
    MODEL_KEYS,
    ROUTE_KEYS,
    CompareSettings,
    Declared,
    ModelSettings,
    RequestKind,
    RouteSettings,
    TieBreaker,
    Trigger,
)
from screenlore.models.spec import ModelSpec, parse_spec, unknown_model

CONFIGURATION = Format("configuration", 1)

_WORDS = {"next_on": Trigger, "by_task": RequestKind, "order": TieBreaker}
# tomllib's time and memory grow with the square of the number of a key's parts.
_ENDLESS_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_NESTING}}}"""
)

TableT = TypeVar("TableT", bound=BaseModel)


@dataclass(frozen=True)
class Config:
    """Plain data, so that it can be sent to a worker, which then builds its own models.

    `chosen` says that the user named this file. One found in the working folder may be a stranger's.
    """

    path: Path | None = None
    chosen: bool = False
    default: str = "builtin"
    models: Mapping[str, ModelSettings] = field(default_factory=dict)
    routes: Mapping[str, RouteSettings] = field(default_factory=dict)
    compare: CompareSettings = field(default_factory=CompareSettings)
    has_default: bool = False  # whether the file names a default

    @property
    def names(self) -> list[str]:
        return [*self.models, *self.routes]

    def resolve(self, written: str) -> Path:
        """A path as the configuration means it: from the file's own folder."""
        folder = self.path.parent if self.path else Path.cwd()
        try:
            return (folder / Path(written).expanduser()).resolve()
        except (ValueError, RuntimeError, OSError) as error:
            raise InputError(f"{written!r} is not a usable path ({error}).") from error

    def resolve_guarded(self, written: str) -> Path:
        """Resolve a file that is sent to a model or written to. An untrusted file's paths are limited."""
        path = self.resolve(written)
        if self.path and not self.chosen:
            folder = self.path.parent.resolve()
            if not path.is_relative_to(folder):
                raise self._untrusted(f"names {written}, which is outside its folder")
            # The user's own keys may lie beside it, in .env or .git.
            if any(part.startswith(".") for part in path.relative_to(folder).parts):
                raise self._untrusted(f"names {written}, which is hidden")
        return path

    def check_server(self, spec: ModelSpec, key_variable: str | None = None) -> None:
        """Refuse a server that an untrusted file names, as it would get the screenshots and any key."""
        if self.chosen or not spec.url:
            return
        if host := outside_host(spec.url):
            raise self._untrusted(f"would send images and keys to {host}, outside this network")
        if key_variable and not is_this_machine(host := host_of(spec.url)):
            raise self._untrusted(f"would send the variable {key_variable} to {host}, another machine")

    def _untrusted(self, what: str) -> InputError:
        return InputError(
            f"{self.path} {what}.\n"
            "If you trust that file, name it with --config, or put its path in SCREENLORE_CONFIG."
        )


def spec_of(settings: ModelSettings) -> ModelSpec:
    if settings.url is not None:
        return ModelSpec("served", settings.id, settings.url)
    return parse_spec(settings.id)


def read_config(path: Path, *, chosen: bool) -> Config:
    text = read_text(path, "configuration", MAX_CONFIG_BYTES)
    if _ENDLESS_KEY.search(text):
        raise InputError(f"{path} has a key that is nested over {MAX_NESTING} deep. Flatten it.")
    try:
        record = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_likely_mistake(str(error), text)}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} is nested too deeply, or holds an endless number.") from error
    record = CONFIGURATION.upgrade(record, str(path))
    try:
        config = _config(record, path, chosen)
        _check_names(config)
        _check_routes(config)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    config.check_server(parse_spec(config.default))
    return config


def _likely_mistake(message: str, text: str) -> str:
    if re.search("[Ee]scape|hex", message):
        return "Write a Windows path in 'single quotes'."
    if re.search(r"[\xa0“”]|```|\r(?!\n)", text):
        return "If it was pasted, look for curly quotes, no-break spaces, odd line ends or a code fence."
    return "Check the quotes and brackets there."


def _config(record: Record, path: Path, chosen: bool) -> Config:
    known = ("version", "default", "models", "routes", "compare")
    for key in record:
        if key not in known:
            raise InputError(f"there is no key called {key!r}. {did_you_mean(key, known)}")
    default = record.get("default", "builtin")
    if not isinstance(default, str):
        raise InputError('default must be a name in quotes, as in default = "careful".')
    models, routes = _tables(record, "models", ModelSettings), _tables(record, "routes", RouteSettings)
    for name, model in models.items():
        kind = spec_of(model).kind
        if kind == "name":
            raise InputError(
                f'[models.{name}] does not say where {model.id} runs. Add a url, or write "hf:{model.id}".'
            )
        _check_keys(f"[models.{name}]", model, f"{kind} model", {"id", *MODEL_KEYS[kind]})
    for name, route in routes.items():
        if len(route.kinds) != 1:
            raise InputError(f"[routes.{name}] must have exactly one of: {', '.join(ROUTE_KEYS)}.")
        kind = route.kinds[0]
        _check_keys(f"[routes.{name}]", route, f"{kind} route", {kind, "speaks", *ROUTE_KEYS[kind]})
    compare = checked_table("[compare]", record.get("compare", {}), CompareSettings)
    return Config(path, chosen, default, models, routes, compare, "default" in record)


def _tables(record: Record, section: str, schema: type[TableT]) -> dict[str, TableT]:
    tables = record.get(section, {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(f"each of the {section} needs a table of its own, headed [{section}.NAME].")
    for name, table in tables.items():
        checked_table(f"[{section}.{name}.declared]", table.get("declared", {}), Declared)
    return {name: checked_table(f"[{section}.{name}]", table, schema) for name, table in tables.items()}


def checked_table(heading: str, table: object, schema: type[TableT]) -> TableT:
    if not isinstance(table, dict):
        raise InputError(f"{heading} must be a table of keys and values.")
    try:
        return schema.model_validate(table)
    except ValidationError as error:
        raise InputError(_validation_message(heading, table, schema, error)) from None


def _validation_message(heading: str, table: Record, schema: type[TableT], error: ValidationError) -> str:
    """Values are not quoted back, since one may be a key that was put in the wrong place."""
    faults: list[Any] = error.errors()
    fault = next((fault for fault in faults if fault["type"] == "extra_forbidden"), faults[0])
    key = str(fault["loc"][0])
    if fault["type"] == "extra_forbidden":
        remedy = did_you_mean(key, schema.model_fields)
        if key == "default":
            remedy = "Move it above the first table."
        elif issubclass(schema, ModelSettings | RouteSettings) and key in Declared.model_fields:
            remedy = f"Put it under {heading[:-1]}.declared]."
        elif isinstance(table[key], dict) and key[:1].isdigit():
            remedy = 'Put a name with a dot in quotes, as in [models."venus-1.5"].'
        return f"{heading} has no key called {key!r}. {remedy}"
    if fault["type"] == "missing":
        return f"{heading} needs an {key}."
    if key == "api_key_env":
        return f"api_key_env in {heading} must be the name of an environment variable, not the key itself."
    if fault["type"] == "literal_error" and key in _WORDS:
        word, words = str(fault["input"]), get_args(_WORDS[key])
        return f"{key} in {heading} cannot hold {word!r}. {did_you_mean(word, words)}"
    expected = dict.fromkeys(
        other["msg"].removeprefix("Input should be ") for other in faults if other["loc"][0] == key
    )
    demand = " or ".join(expected)
    return (
        f"{key} in {heading} must be {demand}."
        if fault["msg"].startswith("Input")
        else f"{key} in {heading}: {demand}."
    )


def _check_keys(heading: str, table: ModelSettings | RouteSettings, what: str, allowed: set[str]) -> None:
    if misplaced := sorted(table.model_fields_set - allowed - {"record", "declared"}):
        raise InputError(f"{misplaced[0]} in {heading} does nothing for a {what}. Remove it.")


def _check_names(config: Config) -> None:
    for name in config.names:
        if parse_spec(name) != ModelSpec("name", name) or (name in config.models and name in config.routes):
            raise InputError(f"the name {name!r} already means something else. Choose another.")
    uses = [("default", config.default)]
    uses += [
        (f"[routes.{name}]", member) for name, route in config.routes.items() for member in route.members
    ]
    for where, used in uses:
        spec = parse_spec(used)
        if spec.kind == "name" and spec.target not in config.models and used not in config.routes:
            raise InputError(f"in {where}: {unknown_model(used, config.names)}")


def _check_routes(config: Config) -> None:
    heights: dict[str, int] = {}
    sizes: dict[str, int] = {}

    def height(name: str, ancestors: tuple[str, ...]) -> int:
        if name not in config.routes:
            return 0
        if name in ancestors:
            cycle = " -> ".join((*ancestors[ancestors.index(name) :], name))
            raise InputError(f"the routes form a cycle: {cycle}. Take one out of it.")
        if name not in heights and len(ancestors) < MAX_ROUTE_DEPTH:
            route = config.routes[name]
            heights[name] = 1 + max(height(member, (*ancestors, name)) for member in route.members)
            # Routes that share inner routes multiply: sixteen of them could make billions of calls.
            sizes[name] = sum(sizes.get(member, 1) for member in route.first or route.members)
            if sizes[name] > MAX_ROUTE_MEMBERS:
                raise InputError(f"[routes.{name}] comes to over {MAX_ROUTE_MEMBERS:,} models. Flatten it.")
        if len(ancestors) + heights.get(name, 1) > MAX_ROUTE_DEPTH:
            raise InputError(f"[routes.{ancestors[0]}] nests routes over {MAX_ROUTE_DEPTH} deep. Flatten it.")
        return heights[name]

    for name in config.routes:
        height(name, ())
