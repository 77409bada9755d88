"""A model in this process on Apple silicon, through mlx-vlm."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor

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


class MlxRuntime:
    def __init__(self, checkpoint: Checkpoint, settings: ModelSettings) -> None:
        self.checkpoint = checkpoint
        self.max_images = settings.max_images
        self._timeout = settings.timeout or DEFAULT_TIMEOUT

    def probe(self) -> str:
        return self.checkpoint.probe("mlx", "mlx_vlm")

    def complete(self, chat: Chat) -> Reply:
        # MLX's streams belong to the thread that made them, so one thread does all of its work.
        worker = load_once("mlx", lambda: ThreadPoolExecutor(1, "screenlore-mlx"))
        return worker.submit(self._complete, chat).result()

    def _complete(self, chat: Chat) -> Reply:
        with needs_extra("mlx", f"mlx:{self.checkpoint.name}, which is for Apple silicon,"):
            import mlx_vlm
            from mlx_vlm.prompt_utils import get_chat_template

        source, trusted = self.checkpoint.source, self.checkpoint.may_run_code
        with self.checkpoint.loading():
            model, processor = load_once(
                ("mlx", source, trusted), lambda: mlx_vlm.load(source, trust_remote_code=trusted)
            )
        started, first_token, pieces = time.perf_counter(), None, []
        with self.checkpoint.running():
            # Not its apply_chat_template, which moves every image to the last turn.
            prompt = get_chat_template(processor, conversation(chat), True, **template_options(chat))
            images = [picture.to_pil() for picture in chat.pictures]
            for step in mlx_vlm.stream_generate(
                model,
                processor,
                prompt,
                image=images,
                max_tokens=chat.max_tokens,
                temperature=chat.temperature,
            ):
                elapsed = time.perf_counter() - started
                if elapsed > self._timeout:
                    raise self.checkpoint.timed_out(self._timeout)
                first_token = first_token or elapsed
                pieces.append(step.text)
            usage = Usage(step.prompt_tokens, step.generation_tokens, first_token)
            return Reply("".join(pieces), step.finish_reason, usage)
