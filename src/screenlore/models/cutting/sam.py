"""SAM 2.1: a box or a point in, a rough mask out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from screenlore.core.geometry import Box, Point, Size
from screenlore.core.images import Picture
from screenlore.models.runtimes.local import Checkpoint
from screenlore.models.torch_weights import Weights, load_weights

DEFAULT_SEGMENTER = "facebook/sam2.1-hiera-tiny"

# Transformers' own processor for this model needs torchvision, and does no more than this.
_SIDE = 1024
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


@dataclass(frozen=True)
class RoughMask:
    """`logits` is a coarse grid over the whole picture, positive inside. `score` is SAM's guess of IoU."""

    logits: NDArray[np.float32]
    score: float

    def at(self, size: Size) -> NDArray[np.float32]:
        return np.asarray(cv2.resize(self.logits, size, interpolation=cv2.INTER_LINEAR), np.float32)


class Sam:
    def __init__(self, checkpoint: Checkpoint, device: str = "auto") -> None:
        self.checkpoint = checkpoint
        self._device = device

    def mask_in(self, picture: Picture, box: Box) -> RoughMask:
        return self.masks_in(picture, box, several=False)[0]

    def masks_in(self, picture: Picture, box: Box, *, several: bool = True) -> list[RoughMask]:
        corners = box.scaled(_SIDE / picture.size.width, _SIDE / picture.size.height)
        return self._decode(picture, "input_boxes", [[list(corners)]], several=several)

    def masks_at(self, picture: Picture, point: Point) -> list[RoughMask]:
        """A point is ambiguous, so these are a small part, a larger one and the whole of what lies there."""
        spot = point.scaled(_SIDE / picture.size.width, _SIDE / picture.size.height)
        return self._decode(picture, "input_points", [[[list(spot)]]], several=True)

    def _decode(self, picture: Picture, prompt: str, numbers: list[Any], *, several: bool) -> list[RoughMask]:
        weights = load_weights(self.checkpoint, self._device, _load)
        import torch

        model = weights.model
        with weights.lock, self.checkpoint.running(), torch.inference_mode():
            features = picture.derived(("sam", id(weights)), lambda: _features(model, picture))
            prompts = {prompt: torch.tensor(numbers, dtype=torch.float32, device=model.device)}
            output = model(image_embeddings=features, multimask_output=several, **prompts)
        grids, scores = output.pred_masks[0, 0].float().cpu().numpy(), output.iou_scores[0, 0].tolist()
        return [RoughMask(grid, score) for grid, score in zip(grids, scores, strict=True)]


def _load(source: str) -> Weights:
    import transformers

    return Weights(transformers.Sam2Model.from_pretrained(source), None)


def _features(model: Any, picture: Picture) -> Any:
    import torch

    square = np.asarray(picture.to_pil().resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float32)
    tensor = torch.from_numpy((square / 255 - _MEAN) / _DEVIATION).permute(2, 0, 1)[None]
    return model.get_image_embeddings(tensor.to(model.device))
