"""A model in this process on Apple silicon, through mlx-vlm."""

from __future__ import annotations

import atexit
import json
import queue
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from screenlore.core.answers import Usage
from screenlore.core.extras import needs_extra
from screenlore.models.messages import Chat, Reply
from screenlore.models.runtimes.local import (
    DEFAULT_TIMEOUT,
    Checkpoint,
    conversation,
    load_once,
    template_options,
)
from screenlore.models.settings import ModelSettings

_EXIT_SECONDS = 5.0


class _Worker:
    """One thread for all of MLX's work. A thread must release its MLX streams before Python exits, or the
    process aborts, and an executor has no hook for that.
    """

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Reply], Future[Reply]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="screenlore-mlx", daemon=True)
        self._thread.start()
        atexit.register(self._stop)

    def run(self, job: Callable[[], Reply]) -> Reply:
        result: Future[Reply] = Future()
        self._jobs.put((job, result))
        return result.result()

    def _work(self) -> None:
        for job, result in iter(self._jobs.get, None):
            try:
                result.set_result(job())
            except Exception as error:
                result.set_exception(error)
        if release := getattr(sys.modules.get("mlx.core"), "clear_streams", None):
            release()

    def _stop(self) -> None:
        self._jobs.put(None)
        self._thread.join(_EXIT_SECONDS)


class MlxRuntime:
    def __init__(self, checkpoint: Checkpoint, settings: ModelSettings) -> None:
        self.checkpoint = checkpoint
        self.max_images = settings.max_images
        self._timeout = settings.timeout or DEFAULT_TIMEOUT

    def probe(self) -> str:
        return self.checkpoint.probe("mlx", "mlx_vlm")

    def complete(self, chat: Chat) -> Reply:
        abandoned = threading.Event()
        try:
            return load_once("mlx", _Worker).run(lambda: self._complete(chat, abandoned))
        finally:
            abandoned.set()  # after Ctrl-C, generation stops at the next token

    def _complete(self, chat: Chat, abandoned: threading.Event) -> Reply:
        with needs_extra("mlx", f"mlx:{self.checkpoint.name}, which is for Apple silicon,"):
            import mlx_vlm
            from mlx_vlm.prompt_utils import get_chat_template
            from mlx_vlm.utils import get_model_path

        source, trusted = self.checkpoint.source, self.checkpoint.may_run_code

        def load() -> Any:
            # For some families mlx-vlm runs a checkpoint's code whatever it is told.
            configs = () if trusted else get_model_path(source).glob("*config.json")
            if any("auto_map" in json.loads(path.read_bytes()) for path in configs):
                raise self.checkpoint.untrusted()
            return mlx_vlm.load(source, trust_remote_code=trusted)

        with self.checkpoint.loading():
            model, processor = load_once(("mlx", source, trusted), load)
        started, first_token, pieces = time.perf_counter(), None, []
        with self.checkpoint.running():
            # Not its apply_chat_template, which moves every image to the last turn.
            prompt = get_chat_template(processor, conversation(chat), True, **template_options(chat))
            images = [picture.to_pil() for picture in chat.pictures]
            for step in mlx_vlm.stream_generate(
                model,
                processor,
                prompt,
                image=images or None,
                max_tokens=chat.max_tokens,
                temperature=chat.temperature,
            ):
                elapsed = time.perf_counter() - started
                if elapsed > self._timeout or abandoned.is_set():
                    raise self.checkpoint.timed_out(self._timeout)
                first_token = first_token or elapsed
                pieces.append(step.text)
            usage = Usage(step.prompt_tokens, step.generation_tokens, first_token)
            return Reply("".join(pieces), step.finish_reason, usage)
