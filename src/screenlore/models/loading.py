"""From a model's spec to a Model."""

from __future__ import annotations

import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from screenlore.core.errors import InputError
from screenlore.core.files import unreadable
from screenlore.models.base import Model
from screenlore.models.spec import BUILT_IN, built_in, parse_spec

if TYPE_CHECKING:
    from screenlore.models.catalog import Catalog

ModelLike: TypeAlias = Model | str | None
ConfigPath: TypeAlias = str | os.PathLike[str] | None

CONFIG_NAME = "screenlore.toml"


def load_model(model: ModelLike = None, *, config: ConfigPath = None, device: str | None = None) -> Model:
    """A Model passes through; None means the default. Connections and weights last from call to call.

    `config` is a configuration file, in place of SCREENLORE_CONFIG or ./screenlore.toml. `device` is where
    `hf:` models run, in place of what the configuration says.
    """
    if isinstance(model, Model):
        return model
    if model is not None and not isinstance(model, str):
        raise InputError(f"A model is a spec such as 'builtin', or a Model, not {type(model).__name__}.")
    if device is None:
        loaded = _specified(model, config)
    else:
        catalog = _on_device(load_catalog(config), device)
        loaded = catalog.model(catalog.config.default if model is None else model)
    if record := os.environ.get("SCREENLORE_RECORD"):
        from screenlore.models.recording import Recorder

        return Recorder(loaded, Path(record).absolute())
    return loaded


def live_model(model: ModelLike = None, *, config: ConfigPath = None) -> Model:
    """As `load_model`, for a live screen. There the default is `auto`, unless the configuration names one."""
    if model is None and not (_config_file(config)[0] and load_catalog(config).config.has_default):
        model = "auto"
    return load_model(model, config=config)


def load_catalog(config: ConfigPath = None) -> Catalog:
    """The configured models. The file is read again whenever it changes."""
    path, chosen = _config_file(config)
    if path is None:
        return _unconfigured(Path.cwd())
    try:
        status = path.stat()
    except OSError as error:
        raise unreadable(path, "configuration", error) from error
    return _configured(path.absolute(), chosen, (status.st_mtime_ns, status.st_size, status.st_ino))


def _specified(spec: str | None, config: ConfigPath) -> Model:
    path, chosen = _config_file(config)
    if path and (spec is None or parse_spec(spec).kind == "name"):
        catalog = load_catalog(config)
        return catalog.model(catalog.config.default if spec is None else spec)
    if chosen:
        load_catalog(config)  # A mistake in a file that was asked for is reported, needed or not.
    spec = "builtin" if spec is None else spec
    return built_in(spec) if spec in BUILT_IN else _unconfigured(Path.cwd()).model(spec)


def _config_file(config: ConfigPath) -> tuple[Path | None, bool]:
    """The file, and whether the user chose it."""
    if chosen := config or os.environ.get("SCREENLORE_CONFIG"):
        return Path(chosen), True
    return (Path(CONFIG_NAME) if Path(CONFIG_NAME).is_file() else None), False


@functools.lru_cache(maxsize=8)
def _configured(path: Path, chosen: bool, stamp: tuple[int, ...]) -> Catalog:
    from screenlore.models.catalog import Catalog
    from screenlore.models.config import read_config

    return Catalog(read_config(path, chosen=chosen))


@functools.lru_cache(maxsize=8)
def _on_device(catalog: Catalog, device: str) -> Catalog:
    return type(catalog)(catalog.config, device)


@functools.lru_cache(maxsize=8)
def _unconfigured(working_folder: Path) -> Catalog:
    """A catalog for each working folder, since the paths in specs are relative to it."""
    from screenlore.models.catalog import Catalog
    from screenlore.models.config import Config

    return Catalog(Config())
