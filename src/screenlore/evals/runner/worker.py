"""Doing one job with one model, here or on a cluster, and turning whatever happens into a reply."""

from __future__ import annotations

import contextlib
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from screenlore.core.errors import ModelError, ScreenError, UnreadableReply, Unsupported
from screenlore.core.files import Record, write_atomic
from screenlore.evals.runner.host import MemoryMeter, describe_host, runs_here
from screenlore.evals.samples import BrokenCase, Job
from screenlore.models.base import Model, Unavailable
from screenlore.models.catalog import Catalog
from screenlore.models.chat import ChatModel
from screenlore.models.config import Config
from screenlore.models.members import leaves, prompts_of
from screenlore.models.prompts import VendorPrompts
from screenlore.models.recording import Replay
from screenlore.models.settings import ModelSettings, RouteSettings
from screenlore.models.spec import parse_spec

TableT = TypeVar("TableT", ModelSettings, RouteSettings)


@dataclass(frozen=True, slots=True)
class KeyedJob:
    """A job, and the key under which its reply is logged."""

    key: str
    case: str
    job: Job


def failure(message: str) -> Record:
    """An error that says nothing about the model, so the next run asks again."""
    return {"status": "error", "message": message, "retry": True}


class Worker:
    """There is one worker in each process. Calls that start before the first answer are its warm-up.

    `prompts_folder` is held only to keep it alive for as long as the model that reads it.
    """

    def __init__(self, model: Model, prompts_folder: tempfile.TemporaryDirectory[str] | None = None) -> None:
        self._model = model
        self._prompts_folder = prompts_folder
        self._meter = MemoryMeter() if runs_here(model) else None
        self._timed = not any(isinstance(member, Replay) for member in leaves(model))
        self._warm = False

    def __call__(self, keyed: KeyedJob) -> Record:
        warming = not self._warm
        with self._meter.sampling() if self._meter else contextlib.nullcontext():
            reply = self._reply(keyed.job)
        if reply["status"] in ("error", "unsupported"):
            return reply
        self._warm = True
        if warming:
            reply |= {"warm_up": True, "host": describe_host(self._model)}
        return reply | {"memory": self._meter.peak} if self._meter else reply

    def _reply(self, job: Job) -> Record:
        started = time.perf_counter()
        try:
            return {"status": "answered", **job(self._model)}
        except UnreadableReply as error:
            seconds = time.perf_counter() - started if self._timed else None
            return {"status": "unreadable", "message": str(error), "raw": error.raw, "seconds": seconds}
        except Unsupported as error:
            return {"status": "unsupported", "message": str(error)}
        except Unavailable as error:
            return failure(str(error)) | {"down": True}
        except (ModelError, ScreenError, BrokenCase) as error:
            return failure(str(error))


@dataclass(frozen=True)
class WorkerSpec:
    """Builds a worker on a machine that shares no disk with us, so the user's prompts travel as text."""

    spec: str
    config: Config
    prompts: dict[str, dict[str, str]]
    vendors: dict[str, VendorPrompts | None]

    @classmethod
    def of(cls, spec: str, catalog: Catalog) -> WorkerSpec:
        config = catalog.config if parse_spec(spec).kind == "name" else Config()
        prompts, waiting = {}, [spec]
        while waiting:
            name = parse_spec(waiting.pop()).target
            settings = config.models.get(name) or config.routes.get(name)
            if settings and settings.prompts:
                prompts[name] = prompts_of(catalog.model(name), only_files=True)
            waiting += settings.members if isinstance(settings, RouteSettings) else ()
        chats = (leaf for leaf in leaves(catalog.model(spec)) if isinstance(leaf, ChatModel))
        return cls(spec, config, prompts, {leaf.name: leaf.dialect.options.vendor for leaf in chats})

    def __call__(self) -> Worker:
        folder = tempfile.TemporaryDirectory(prefix="screenlore-prompts-")

        def portable(place: int, name: str, settings: TableT) -> TableT:
            files = {}
            for prompt, text in self.prompts.get(name, {}).items():
                files[prompt] = str(Path(folder.name, f"{place}-{settings.__class__.__name__}-{prompt}.txt"))
                write_atomic(Path(files[prompt]), f"{text}\n")
            changes: Record = {"prompts": files or None, "record": None}
            if not self.config.chosen:
                changes["trust_remote_code"] = False
            return settings.model_copy(update=changes)

        models = {
            name: portable(n, name, table) for n, (name, table) in enumerate(self.config.models.items())
        }
        routes = {
            name: portable(n, name, table) for n, (name, table) in enumerate(self.config.routes.items())
        }
        config = replace(self.config, chosen=True, models=models, routes=routes)
        return Worker(Catalog(config, vendors=self.vendors).model(self.spec), prompts_folder=folder)
