"""A model in this process, through Transformers, on CUDA, MPS or the CPU."""

from __future__ import annotations

import math
import time
from typing import Any

from screenlore.core.answers import Usage
from screenlore.core.files import Record
from screenlore.models.messages import Chat, Reply
from screenlore.models.runtimes.local import (
    DEFAULT_TIMEOUT,
    Checkpoint,
    conversation,
    load_once,
    template_options,
)
from screenlore.models.settings import ModelSettings
from screenlore.models.torch_weights import Weights, on_device, torch_device


class TransformersRuntime:
    def __init__(self, checkpoint: Checkpoint, settings: ModelSettings) -> None:
        self.checkpoint = checkpoint
        self.settings = settings
        self.max_images = settings.max_images

    def probe(self) -> str:
        return self.checkpoint.probe("hf", "torch", "transformers")

    def placement(self) -> tuple[str, str]:
        """The device and the dtype of the loaded weights."""
        model = self._weights().model
        return str(model.device), str(model.dtype).removeprefix("torch.")

    def complete(self, chat: Chat) -> Reply:
        weights = self._weights()
        with weights.lock, self.checkpoint.running():
            return self.reply(weights, chat, time.perf_counter())

    def reply(self, weights: Weights, chat: Chat, started: float) -> Reply:
        processor = weights.processor
        text = processor.apply_chat_template(
            conversation(chat), tokenize=False, add_generation_prompt=True, **template_options(chat)
        )
        images = [picture.to_pil() for picture in chat.pictures]
        # A template that writes the first token itself must not be given a second.
        opening = processor.tokenizer.bos_token
        options = {"add_special_tokens": False} if opening and text.startswith(opening) else {}
        inputs = processor(
            text=[text], images=images or None, return_tensors="pt", **options, **_tiling(processor, chat)
        )
        return self.generate(weights, on_device(inputs, weights.model), chat, started)

    def generate(self, weights: Weights, inputs: Record, chat: Chat, started: float) -> Reply:
        import torch

        timeout, ticks = self.settings.timeout or DEFAULT_TIMEOUT, []

        def out_of_time(token_ids: Any, scores: Any, **_: Any) -> Any:
            ticks.append(time.perf_counter() - started)
            return torch.full((1,), ticks[-1] > timeout, device=token_ids.device)

        sampling = (
            {"do_sample": True, "temperature": chat.temperature} if chat.temperature else {"do_sample": False}
        )
        tokenizer, ends = weights.processor.tokenizer, _end_tokens(weights)
        with torch.inference_mode():
            output = weights.model.generate(
                **inputs,
                **sampling,
                max_new_tokens=chat.max_tokens,
                eos_token_id=ends,
                stopping_criteria=[out_of_time],
            )
        prompt_length = inputs["input_ids"].shape[1]
        tokens = output[0, prompt_length:].tolist()
        finished = tokens[-1] in ends
        if not finished and len(tokens) < chat.max_tokens:
            raise self.checkpoint.timed_out(timeout)
        text = tokenizer.decode(tokens[:-1] if finished else tokens, skip_special_tokens=False)
        return Reply(text, "stop" if finished else "length", Usage(prompt_length, len(tokens), ticks[0]))

    def _weights(self) -> Weights:
        source, trusted = self.checkpoint.source, self.checkpoint.may_run_code
        key = ("hf", source, self.settings.device, self.settings.dtype, trusted)
        return load_once(key, lambda: self._load(source, trusted))

    def _load(self, source: str, trusted: bool) -> Weights:
        device, dtype = torch_device(self.settings.device, f"hf:{self.checkpoint.name}"), self.settings.dtype
        import transformers

        if dtype == "auto" and device == "cpu":
            dtype = "float32"  # most CPUs have no fast path for half precision
        with self.checkpoint.loading():
            config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=trusted)
            processor = _processor(source, config, trusted)
            # Mage-VL, like other models with code of their own, registers only as a language model.
            own_classes = getattr(config, "auto_map", {}) if trusted else {}
            as_language_model = (
                "AutoModelForCausalLM" in own_classes and "AutoModelForImageTextToText" not in own_classes
            )
            loader = (
                transformers.AutoModelForCausalLM
                if as_language_model
                else transformers.AutoModelForImageTextToText
            )
            model = loader.from_pretrained(source, dtype=dtype, device_map=device, trust_remote_code=trusted)
        return Weights(model.eval(), processor)


def _processor(source: str, config: Any, trusted: bool) -> Any:
    import transformers

    try:
        return transformers.AutoProcessor.from_pretrained(source, trust_remote_code=trusted)
    except (ImportError, ValueError) as error:
        if "torchvision" not in str(error).lower() or type(config) not in transformers.PROCESSOR_MAPPING:
            raise
    # Qwen's processors insist on a video processor, which needs torchvision. We send no video.
    family = transformers.PROCESSOR_MAPPING[type(config)]
    images_only = type(family.__name__, (family,), {"check_argument_for_proper_class": lambda *_: None})
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=trusted)
    return images_only(
        image_processor=transformers.AutoImageProcessor.from_pretrained(source, trust_remote_code=trusted),
        tokenizer=tokenizer,
        chat_template=family.get_processor_dict(source)[0].get("chat_template") or tokenizer.chat_template,
    )


def _tiling(processor: Any, chat: Chat) -> Record:
    """SmolVLM's processor would blow a small image up to 17 tiles, which costs time and adds no detail."""
    images: Any = getattr(processor, "image_processor", None)
    tile = getattr(images, "max_image_size", None)
    if not (isinstance(tile, dict) and getattr(images, "do_image_splitting", False)):
        return {}
    longest = max((max(picture.size) for picture in chat.pictures), default=1)
    needed = math.ceil(longest / tile["longest_edge"]) * tile["longest_edge"]
    return {"size": {"longest_edge": min(needed, images.size["longest_edge"])}}


def _end_tokens(weights: Weights) -> list[int]:
    stated = weights.model.generation_config.eos_token_id
    ends = [*(stated if isinstance(stated, list) else [stated]), weights.processor.tokenizer.eos_token_id]
    return [token for token in dict.fromkeys(ends) if token is not None]
