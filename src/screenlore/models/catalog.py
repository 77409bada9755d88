"""Building models from their specs and a configuration."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.models.addresses import without_query
from screenlore.models.base import Model
from screenlore.models.chat import ChatModel
from screenlore.models.config import Config, spec_of
from screenlore.models.cutting.wevisone import DecodingChatModel
from screenlore.models.detector import DETECTOR, Detector, is_detector
from screenlore.models.dialects.base import Dialect, Options
from screenlore.models.dialects.mage import MageVL
from screenlore.models.dialects.registry import dialect_named, dialect_of
from screenlore.models.dialects.wevisone import WeVisOne
from screenlore.models.messages import Runtime
from screenlore.models.prompts import VendorPrompts
from screenlore.models.recording import Recorder, Replay
from screenlore.models.routes.by_task import ByTask
from screenlore.models.routes.first import First
from screenlore.models.routes.verify import Verify
from screenlore.models.routes.zoom import Zoom
from screenlore.models.runtimes.local import Checkpoint
from screenlore.models.settings import ModelSettings, RouteSettings
from screenlore.models.spec import BUILT_IN, ModelSpec, built_in, parse_spec, unknown_model
from screenlore.models.vendors.reading import from_cache, from_checkouts


class Catalog:
    """Each model is built once, so that it keeps what it learns of its server. Building loads no weights.

    `vendors` are the vendors' prompts by the model's name, on a machine that does not have their files.
    """

    def __init__(
        self,
        config: Config,
        device: str | None = None,
        vendors: Mapping[str, VendorPrompts | None] | None = None,
    ) -> None:
        self.config = config
        self._vendors = vendors or {}
        self._device = device
        self._built: dict[str, Model] = {}
        self._lock = threading.RLock()

    def model(self, spec_text: str) -> Model:
        with self._lock:
            if spec_text not in self._built:
                self._built[spec_text] = self._build(spec_text)
            return self._built[spec_text]

    def _build(self, spec_text: str) -> Model:
        spec = parse_spec(spec_text)
        settings: ModelSettings | RouteSettings
        if spec.kind != "name":
            return self._single(without_query(spec_text), spec, ModelSettings(id=spec_text))
        if spec.target in self.config.models:
            settings = self.config.models[spec.target]
            configured = spec_of(settings)
            self.config.check_server(configured, settings.api_key_env)
            dialect = spec.dialect or settings.dialect or configured.dialect
            ours = spec.our_wording or configured.our_wording
            model = self._single(spec_text, replace(configured, dialect=dialect, our_wording=ours), settings)
        elif spec.target not in self.config.routes:
            raise InputError(unknown_model(spec.target, self.config.names))
        elif spec.dialect or spec.our_wording:
            raise InputError(
                f"{spec.target} is a route, and has no dialect of its own. Drop #{spec.dialect or 'ours'}."
            )
        else:
            settings = self.config.routes[spec.target]
            model = self._route(spec_text, settings)
        return Recorder(model, self.config.resolve_guarded(settings.record)) if settings.record else model

    def _single(self, name: str, spec: ModelSpec, settings: ModelSettings) -> Model:
        if spec.kind in BUILT_IN:
            if spec.dialect or spec.our_wording:
                raise InputError(
                    f"{spec.kind} is not a chat model, and has no dialect. Drop #{spec.dialect or 'ours'}."
                )
            return built_in(spec.kind)
        if self._device:
            settings = settings.model_copy(update={"device": self._device})
        if spec.kind == "hf" and spec.dialect in (None, DETECTOR):
            checkpoint = self._checkpoint(spec.target, settings)
            if spec.dialect or is_detector(spec.target, checkpoint.folder):
                return Detector(name, checkpoint, settings.device)
        return self._dialect_model(name, spec, settings)

    def _dialect_model(self, name: str, spec: ModelSpec, settings: ModelSettings) -> Model:
        """Build a model whose replies are text in some dialect."""
        family = dialect_named(spec.dialect) if spec.dialect else None
        options = Options(
            prompts={} if spec.our_wording else self._prompt_files(settings.prompts),
            min_pixels=settings.min_pixels,
            max_pixels=settings.max_pixels,
            scale=settings.scale,
            y_first=settings.axes == "yx",
            show_tree=settings.tree is not False,
        )
        if spec.kind == "replay":
            return Replay(name, self.config.resolve(spec.target), family, options)
        runtime: Runtime
        if spec.url is not None:
            from screenlore.models.runtimes.served import ServedRuntime

            family = family or dialect_of(spec.target)
            runtime = ServedRuntime(spec.target, spec.url, settings)
        else:
            checkpoint = self._checkpoint(spec.target, settings)
            family = family or dialect_of(spec.target, checkpoint.folder)
            runtime = _in_process(spec.kind, checkpoint, family, settings)
        model_class = DecodingChatModel if spec.kind == "hf" and family is WeVisOne else ChatModel
        return model_class(
            name,
            family(replace(options, vendor=self._vendor_prompts(name, spec, settings, family.name))),
            runtime,
            uses_tree=bool(settings.tree),
            max_tokens=settings.max_tokens,
            temperature=settings.temperature,
            thinking=settings.thinking,
        )

    def _vendor_prompts(
        self, name: str, spec: ModelSpec, settings: ModelSettings, dialect: str
    ) -> VendorPrompts | None:
        if name in self._vendors or spec.our_wording or settings.vendor is False:
            return self._vendors.get(name)
        if not settings.vendor:
            return from_cache(dialect)
        folders = [settings.vendor] if isinstance(settings.vendor, str) else settings.vendor
        return from_checkouts(dialect, folders, self.config.resolve_guarded)

    def _route(self, name: str, settings: RouteSettings) -> Model:
        for member in settings.members:
            self.config.check_server(parse_spec(member))
        if settings.first:
            return First(name, list(map(self.model, settings.first)), settings.next_on, settings.cooldown)
        if settings.zoom is not None:
            return Zoom(name, self.model(settings.zoom), settings.crop, settings.max_pixels)
        if settings.verify is not None:
            finder, checker = self.model(settings.verify), self.model(settings.checker or settings.verify)
            return Verify(name, finder, checker, settings.crop, self._prompt_files(settings.prompts))
        return ByTask(name, {kind: self.model(member) for kind, member in (settings.by_task or {}).items()})

    def _checkpoint(self, target: str, settings: ModelSettings) -> Checkpoint:
        path = self.config.resolve(target)
        # Path.is_dir would raise on a name that is too long for a file.
        is_path = os.path.isdir(path) or target.startswith((".", "~", "/")) or Path(target).is_absolute()  # noqa: PTH112
        trusted = settings.trust_remote_code and self.config.chosen
        return Checkpoint(target, path if is_path else None, trusted)

    def _prompt_files(self, prompts: str | dict[str, str] | None) -> dict[str, Path]:
        if isinstance(prompts, str):
            found = sorted(self.config.resolve_guarded(prompts).glob("*.txt"))
            if not found:
                raise InputError(
                    f"{prompts} is not a folder of prompts, such as locate.txt. "
                    f'For one file, write prompts = {{locate = "{prompts}"}}.'
                )
            prompts = {path.stem: str(path) for path in found}
        return {name: self.config.resolve_guarded(path) for name, path in (prompts or {}).items()}


def _in_process(kind: str, checkpoint: Checkpoint, family: type[Dialect], settings: ModelSettings) -> Runtime:
    from screenlore.models.runtimes.hf import TransformersRuntime
    from screenlore.models.runtimes.mage_codec import MageCodecRuntime
    from screenlore.models.runtimes.mlx import MlxRuntime

    if kind == "mlx":
        return MlxRuntime(checkpoint, settings)
    if not settings.codec and settings.gate is None:
        return TransformersRuntime(checkpoint, settings)
    if family is not MageVL:
        raise InputError(
            f"codec and gate belong to Mage-VL, and {checkpoint.name} speaks {family.name}. Remove them."
        )
    return MageCodecRuntime(checkpoint, settings)
