"""Building models from their spellings and a configuration."""

from __future__ import annotations

import os
import threading
from dataclasses import replace
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.models.addresses import without_query
from screenlore.models.base import Model
from screenlore.models.chat import ChatModel
from screenlore.models.config import Config, spelling_of
from screenlore.models.cutting.wevisone import DecodingChatModel
from screenlore.models.detector import DETECTOR, Detector, is_detector
from screenlore.models.dialects.base import Dialect, Options
from screenlore.models.dialects.mage import MageVL
from screenlore.models.dialects.registry import dialect_named, dialect_of
from screenlore.models.dialects.wevisone import WeVisOne
from screenlore.models.messages import Runtime
from screenlore.models.recording import Recorder, Replay
from screenlore.models.routes.by_task import ByTask
from screenlore.models.routes.first import First
from screenlore.models.routes.verify import Verify
from screenlore.models.routes.zoom import Zoom
from screenlore.models.runtimes.local import Checkpoint
from screenlore.models.settings import ModelSettings, RouteSettings
from screenlore.models.spelling import BUILT_IN, Spelling, built_in, parse_spelling, unknown_model


class Catalog:
    """Each model is built once, so that it keeps what it learns of its server. Building loads no weights."""

    def __init__(self, config: Config, device: str | None = None) -> None:
        self.config = config
        self._device = device
        self._built: dict[str, Model] = {}
        self._lock = threading.RLock()

    def model(self, spelled: str) -> Model:
        with self._lock:
            if spelled not in self._built:
                self._built[spelled] = self._build(spelled)
            return self._built[spelled]

    def _build(self, spelled: str) -> Model:
        spelling = parse_spelling(spelled)
        settings: ModelSettings | RouteSettings
        if spelling.kind != "name":
            return self._single(without_query(spelled), spelling, ModelSettings(id=spelled))
        if spelling.target in self.config.models:
            settings = self.config.models[spelling.target]
            configured = spelling_of(settings)
            self.config.check_server(configured, settings.api_key_env)
            dialect = spelling.dialect or settings.dialect or configured.dialect
            model = self._single(spelled, replace(configured, dialect=dialect), settings)
        elif spelling.target not in self.config.routes:
            raise InputError(unknown_model(spelling.target, self.config.names))
        elif spelling.dialect:
            raise InputError(
                f"{spelling.target} is a route, and has no dialect of its own. Drop #{spelling.dialect}."
            )
        else:
            settings = self.config.routes[spelling.target]
            model = self._route(spelled, settings)
        return Recorder(model, self.config.resolve_guarded(settings.record)) if settings.record else model

    def _single(self, name: str, spelling: Spelling, settings: ModelSettings) -> Model:
        if spelling.kind in BUILT_IN:
            if spelling.dialect:
                raise InputError(
                    f"{spelling.kind} is not a chat model, and has no dialect. Drop #{spelling.dialect}."
                )
            return built_in(spelling.kind)
        if self._device:
            settings = settings.model_copy(update={"device": self._device})
        if spelling.kind == "hf" and spelling.dialect in (None, DETECTOR):
            checkpoint = self._checkpoint(spelling.target, settings)
            if spelling.dialect or is_detector(spelling.target, checkpoint.folder):
                return Detector(name, checkpoint, settings.device)
        return self._speaker(name, spelling, settings)

    def _speaker(self, name: str, spelling: Spelling, settings: ModelSettings) -> Model:
        """A model whose replies are text in some dialect."""
        family = dialect_named(spelling.dialect) if spelling.dialect else None
        options = Options(
            prompts=self._prompt_files(settings.prompts),
            min_pixels=settings.min_pixels,
            max_pixels=settings.max_pixels,
            scale=settings.scale,
            y_first=settings.axes == "yx",
            show_tree=settings.tree is not False,
        )
        if spelling.kind == "replay":
            return Replay(name, self.config.resolve(spelling.target), family, options)
        runtime: Runtime
        if spelling.url is not None:
            from screenlore.models.runtimes.served import ServedRuntime

            family = family or dialect_of(spelling.target)
            runtime = served = ServedRuntime(spelling.target, spelling.url, settings)
            if (limit := served.profile.max_pixels) and limit < family.default_sizing.max_pixels:
                options = replace(options, max_pixels=options.max_pixels or limit)
        else:
            checkpoint = self._checkpoint(spelling.target, settings)
            family = family or dialect_of(spelling.target, checkpoint.folder)
            runtime = _in_process(spelling.kind, checkpoint, family, settings)
        model_class = DecodingChatModel if spelling.kind == "hf" and family is WeVisOne else ChatModel
        return model_class(
            name,
            family(options),
            runtime,
            uses_tree=bool(settings.tree),
            max_tokens=settings.max_tokens,
            temperature=settings.temperature,
            thinking=settings.thinking,
        )

    def _route(self, name: str, settings: RouteSettings) -> Model:
        for member in settings.members:
            self.config.check_server(parse_spelling(member))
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
