"""Mage-VL's codec input: frames are sent as an H.264 clip, and a gate decides whether to reply."""

from __future__ import annotations

import os
import shutil
import tempfile
import uuid
from pathlib import Path

from screenlore.core.errors import MissingExtra
from screenlore.core.images import Picture
from screenlore.models.messages import Chat, Reply
from screenlore.models.runtimes.hf import TransformersRuntime
from screenlore.models.torch_weights import Weights, on_device

_CANVAS_PIXELS = 150_000
_CLIP_FRAMES = 32  # one of the model's groups; it drops a clip of under 8
_FRAMES_A_SECOND = 4
_GATE_INPUTS = ("pixel_values", "image_grid_thw", "patch_positions")


class MageCodecRuntime(TransformersRuntime):
    def probe(self) -> str:
        _require_codec_tool()
        return super().probe()

    def complete(self, chat: Chat) -> Reply:
        if chat.is_clip:
            _require_codec_tool()
        return super().complete(chat)

    def reply(self, weights: Weights, chat: Chat, started: float) -> Reply:
        if not chat.is_clip:
            return super().reply(weights, chat, started)
        words = "\n".join(part for part in chat.messages[-1].parts if isinstance(part, str))
        turn = {"role": "user", "content": [{"type": "video"}, {"type": "text", "text": words}]}
        text = weights.processor.apply_chat_template([turn], tokenize=False, add_generation_prompt=True)
        with tempfile.TemporaryDirectory(prefix="screenlore-") as folder:
            # The processor caches by file name, not by content.
            clip = Path(folder, f"{uuid.uuid4().hex}.mp4")
            _write_clip(chat.pictures, clip)
            inputs = weights.processor(
                text=[text],
                videos=[str(clip)],
                video_backend="codec",
                max_pixels=_CANVAS_PIXELS,
                codec_config={"patch": 16, "max_pixels": _CANVAS_PIXELS},
                return_tensors="pt",
            )
        inputs = on_device(inputs, weights.model)
        if self.settings.gate is not None:
            import torch

            with torch.inference_mode():
                segment = {name: inputs[name] for name in _GATE_INPUTS}
                logits = weights.model.streammind_gate_forward_segments([segment])[0]
            if logits[-1].float().softmax(-1)[1].item() < self.settings.gate:
                return Reply("", "silent")
        return self.generate(weights, inputs, chat, started)


def _require_codec_tool() -> None:
    if not shutil.which(os.environ.get("CV_PREINFER_BIN", "cv-preinfer")):
        raise MissingExtra(
            "Mage-VL's codec input needs the cv-preinfer program, which is not on PATH.\n"
            "Install the packages that Mage-VL lists (codec-video-prep among them), or remove codec and gate."
        )


def _write_clip(pictures: list[Picture], path: Path) -> None:
    """Each picture is held for an equal share of the clip."""
    import av

    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate=_FRAMES_A_SECOND, options={"crf": "18"})
        stream.width, stream.height = pictures[0].size
        stream.pix_fmt = "yuv420p"
        for number in range(_CLIP_FRAMES):
            picture = pictures[number * len(pictures) // _CLIP_FRAMES]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture.pixels, format="rgb24")))
        container.mux(stream.encode())
