"""Object detectors from the hub, for phrases about photographs."""

from __future__ import annotations

import json
import re
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from screenlore.core.answers import CountAnswer, LocateAnswer, Match
from screenlore.core.errors import Unsupported, did_you_mean
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.requests import AnswerT, Count, Locate, Request
from screenlore.models.runtimes.local import Checkpoint, load_once
from screenlore.models.torch_weights import Weights, load_weights, on_device, quietly, torch_device

DETECTOR = "detector"  # as in hf:ID#detector, for a detector that its id does not reveal
FIXED_VOCABULARY = "facebook/detr-resnet-50"
OPEN_VOCABULARY = "google/owlvit-base-patch32"

_FAMILIES = re.compile(r"detr|owl-?v|grounding-?dino|yolos|d-?fine")
# The least score that counts. DETR's are near 0 or 1; OWL-ViT's rank well but stay low.
_THRESHOLDS = {"detr": 0.85, "yolos": 0.85, "owlvit": 0.04, "owlv2": 0.15}
_USUAL_THRESHOLD = 0.35
_SHARE_OF_BEST = 0.5
_SAME_THING_IOU = 0.6
_DETERMINERS = re.compile(r"^(?:(?:all|the|an?|any|every|each|some|of)\s+)+")
# COCO numbers these classes but labels none of them, so a model with its list would call each absent.
_NEVER_LABELLED = {
    "blender",
    "desk",
    "door",
    "eye glasses",
    "hat",
    "mirror",
    "plate",
    "shoe",
    "street sign",
    "window",
}
_OTHER_NAMES = {"people": "person", "mice": "mouse", "knives": "knife", "sofa": "couch", "television": "tv"}


def is_detector(model_id: str, folder: Path | None) -> bool:
    if folder is None:
        return bool(_FAMILIES.search(model_id.rpartition("/")[2].lower().replace("_", "-")))
    try:
        return "ObjectDetection" in json.loads((folder / "config.json").read_bytes())["architectures"][0]
    except (OSError, ValueError, LookupError, TypeError):
        return False


class Detector:
    """Finds and counts. A detector with a fixed list of classes refuses any other phrase."""

    def __init__(self, name: str, checkpoint: Checkpoint, device: str = "auto") -> None:
        self.name = name
        self.checkpoint = checkpoint
        self._device = device

    def probe(self) -> str:
        return self.checkpoint.probe("hf", "torch", "transformers")

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        if not isinstance(request, Locate | Count):
            raise Unsupported(
                f"{self.name} is a detector, which cannot serve {request.kind}. Use builtin or a VLM."
            )
        started = time.perf_counter()
        matches = self._detect(request.image, _DETERMINERS.sub("", request.query.strip(" .").lower()))
        answer = (
            CountAnswer(len(matches), matches)
            if isinstance(request, Count)
            else LocateAnswer(matches, ambiguous=len(matches) > 1)
        )
        return cast(AnswerT, replace(answer, model=self.name, seconds=time.perf_counter() - started))

    def _detect(self, picture: Picture, phrase: str) -> tuple[Match, ...]:
        # The configuration lists the classes, so a refusal downloads no weights.
        config = load_once((DETECTOR, self.checkpoint.source), self._config)
        is_open = _has_open_vocabulary(config)
        label = phrase if is_open else self._class_named(phrase, config)
        weights = load_weights(self.checkpoint, self._device, _load)
        threshold = _THRESHOLDS.get(config.model_type, _USUAL_THRESHOLD)
        with weights.lock, self.checkpoint.running():
            found = _run(weights, picture, phrase if is_open else None, threshold)
        detections = zip(found["boxes"].tolist(), found["scores"].tolist(), found["labels"], strict=False)
        candidates = [
            Match(box.center, box, label, score)
            for corners, score, number in detections
            if (is_open or config.id2label[int(number)].lower() == label)
            and (box := Box(*corners).intersection(picture.size.box))
        ]
        return _distinct(candidates)

    def _config(self) -> Any:
        torch_device(self._device, self.name)
        import transformers

        with self.checkpoint.loading(), quietly():
            return transformers.AutoConfig.from_pretrained(self.checkpoint.source, trust_remote_code=False)

    def _class_named(self, phrase: str, config: Any) -> str:
        named = {label.lower() for label in config.id2label.values()} - {"n/a"}
        classes = sorted(named - _NEVER_LABELLED if named > _NEVER_LABELLED else named)
        for name in (phrase, phrase.removesuffix("s"), phrase.removesuffix("es")):
            if (known := _OTHER_NAMES.get(name, name)) in classes:
                return known
            if name in classes:
                return name
        nearest = did_you_mean(phrase, classes)
        remedy = f"{nearest} Or use" if nearest.endswith("?") else "Use"
        raise Unsupported(
            f"{self.name} knows only {len(classes)} kinds of thing, so it cannot know {phrase!r}.\n"
            f"{remedy} an open vocabulary: --model hf:{OPEN_VOCABULARY}"
        )


def _has_open_vocabulary(config: Any) -> bool:
    import transformers

    return type(config) in transformers.MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING


def _load(source: str) -> Weights:
    import transformers

    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    if _has_open_vocabulary(config):
        model = transformers.AutoModelForZeroShotObjectDetection.from_pretrained(source)
        return Weights(model, transformers.AutoProcessor.from_pretrained(source, trust_remote_code=False))
    renamed = None
    backbone: Any = getattr(config, "backbone_config", None)
    if getattr(backbone, "backbone", None) == "resnet50" and not getattr(backbone, "output_stride", None):
        # DETR names timm's ResNet, which needs torchvision. Transformers has the same network.
        config.backbone_config = transformers.ResNetConfig(out_indices=list(backbone.out_indices))
        renamed = _resnet_names()
    model = transformers.AutoModelForObjectDetection.from_pretrained(
        source, config=config, key_mapping=renamed
    )
    return Weights(model, transformers.AutoImageProcessor.from_pretrained(source, trust_remote_code=False))


def _resnet_names() -> dict[str, str]:
    """Patterns for timm's names of the layers, with what Transformers calls each."""
    names = {}
    for place, (theirs, ours) in enumerate((("conv", "convolution"), ("bn", "normalization"))):
        names[rf"conv_encoder\.model\.{theirs}1"] = f"conv_encoder.model.embedder.embedder.{ours}"
        for stage in range(4):
            old, new = rf"model\.layer{stage + 1}", f"model.encoder.stages.{stage}.layers"
            names[rf"{old}\.0\.downsample\.{place}"] = f"{new}.0.shortcut.{ours}"
            names |= {rf"{old}\.(\d+)\.{theirs}{n + 1}": rf"{new}.\1.layer.{n}.{ours}" for n in range(3)}
    return names


def _run(weights: Weights, picture: Picture, phrase: str | None, threshold: float) -> Any:
    import torch

    processor, (width, height) = weights.processor, picture.size
    words = {} if phrase is None else {"text": [[f"a photo of a {phrase}"]], "truncation": True}
    with torch.inference_mode():
        inputs = processor(images=picture.to_pil(), return_tensors="pt", **words)
        output = weights.model(**on_device(inputs, weights.model))
    finish = (
        processor.post_process_grounded_object_detection if words else processor.post_process_object_detection
    )
    return finish(output, threshold=threshold, target_sizes=[(height, width)])[0]


def _distinct(candidates: list[Match]) -> tuple[Match, ...]:
    """Non-maximum suppression: best first, without duplicates or scores far below the best."""
    kept: list[Match] = []
    for match in sorted(candidates, key=lambda match: -(match.score or 0)):
        if kept and (match.score or 0) < _SHARE_OF_BEST * (kept[0].score or 0):
            break
        if not any(match.box and other.box and match.box.iou(other.box) > _SAME_THING_IOU for other in kept):
            kept.append(match)
    return tuple(kept)
