"""WeVisOne-VL's own mask decoder, from the vendor's package where the user has installed it."""

from __future__ import annotations

import importlib
import importlib.util
import sys
import threading
import time
from typing import Any, cast

import numpy as np

from screenlore.core.answers import Match, SegmentAnswer
from screenlore.core.errors import UnreadableReply, Unsupported
from screenlore.core.geometry import Box
from screenlore.core.requests import AnswerT, Locate, Request, Segment
from screenlore.models.chat import ChatModel
from screenlore.models.runtimes.hf import TransformersRuntime
from screenlore.models.runtimes.local import load_once

_PACKAGE = "wevisone_vl"
_VENDOR = "tencent/"
_MAIN_SUBJECT = "the main subject"
_DECODING = threading.Lock()


class DecodingChatModel(ChatModel):
    """A WeVisOne checkpoint in this process. Any request but Segment is handled as chat."""

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        if not isinstance(request, Segment):
            return super().answer(request)
        assert isinstance(self.runtime, TransformersRuntime)
        checkpoint, device = self.runtime.checkpoint, self.runtime.settings.device
        if _PACKAGE not in sys.modules and importlib.util.find_spec(_PACKAGE) is None:
            raise Unsupported(f"{self.name} makes masks only with the vendor's package, {_PACKAGE}.")
        # The package runs whatever code a checkpoint brings.
        is_vendors = not checkpoint.folder and checkpoint.name.lower().startswith(_VENDOR)
        if not (is_vendors or checkpoint.may_run_code):
            raise Unsupported(
                f"{self.name} is not the vendor's checkpoint. Trust it to use its mask decoder."
            )
        if request.point is not None:
            raise Unsupported(f"{self.name} makes masks from a phrase or a box, and not from a point.")
        started = time.perf_counter()

        def load() -> Any:
            with checkpoint.loading():
                return importlib.import_module(_PACKAGE).WeVisOneVL(checkpoint.source, device=device)

        engine = load_once((_PACKAGE, checkpoint.source, device), load)
        with _DECODING, checkpoint.running():
            reply, boxes, masks = _decode(engine, request)
        size, label = request.image.size, request.query or ""
        if not len(masks):
            as_locate = Locate(request.image, label or _MAIN_SUBJECT)
            if request.box or self.dialect.parse(as_locate, reply, self.name):
                raise UnreadableReply(
                    f"{self.name} gave a box and no mask. Try other words, or a box.", reply
                )
            alpha = None
        else:
            alpha = np.clip(np.maximum.reduce(list(masks)), 0, 1)
            alpha = (alpha if request.soft else alpha > 0.5).astype(np.float32)
        found = [Box(*map(float, box)).scaled(*size) for box in boxes]
        answer = SegmentAnswer(
            alpha,
            tuple(Match(box.center, box, label) for box in found),
            "WeVisOne-VL's own decoder",
            model=self.name,
            seconds=time.perf_counter() - started,
            raw=reply,
        )
        return cast(AnswerT, answer)


def _decode(engine: Any, request: Segment) -> tuple[str, Any, Any]:
    """The reply, its boxes in 0..1, and a mask for each."""
    image, (width, height) = request.image.to_pil(), request.image.size
    if request.box is None:
        result = engine.predict(image, task="matting", query=request.query or _MAIN_SUBJECT)
        return result.response, result.boxes, result.masks
    # There is no task for a box: the decoder is handed the reply that would have named it.
    box = request.box.scaled(1 / width, 1 / height)
    reply = f"<ref>object</ref><box>{''.join(f'<{round(edge * 1000)}>' for edge in box)}<OBJ></box>"
    prompts = importlib.import_module(f"{_PACKAGE}.prompts")
    prompt = prompts.build_prompt("matting", "object", image_size=(width, height))
    boxes, masks = engine.decode_masks(image, prompt, reply, boxes=[list(box)])
    return reply, boxes, masks
