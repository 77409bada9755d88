"""How OpenAI-compatible servers differ, in what goes beyond the portable request."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import Record


def _in_template(thinking: bool) -> Record:
    return {"chat_template_kwargs": {"enable_thinking": thinking}}


def _at_top_level(thinking: bool) -> Record:
    return {"enable_thinking": thinking}


def _by_effort(thinking: bool) -> Record:
    return {} if thinking else {"reasoning_effort": "none"}


def _no_switch(thinking: bool) -> Record:
    return {}


@dataclass(frozen=True)
class Profile:
    """`thinking` and `special_tokens` give the keys that switch reasoning and keep special tokens."""

    thinking: Callable[[bool], Record] = _no_switch
    special_tokens: Record = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    max_images: int | None = None
    max_pixels: int | None = None


_VLLM = Profile(_in_template, {"skip_special_tokens": False, "spaces_between_special_tokens": False})

PROFILES = {
    # Treated as vLLM, since most servers ignore unknown keys, and the rest name the keys to drop.
    "auto": _VLLM,
    "vllm": _VLLM,
    "sglang": Profile(_in_template, {"skip_special_tokens": False}),
    "llama.cpp": Profile(_in_template),
    # Ollama's default context is 4,096 tokens, and it silently drops what does not fit.
    "ollama": Profile(_by_effort, max_images=1, max_pixels=2_088_960),
    "lm-studio": Profile(),
    # mlx-vlm moves every image to the last turn, which would scramble a history of screenshots.
    "mlx-vlm": Profile(_at_top_level, max_images=1),
    "transformers": Profile(_in_template),
    "hosted": Profile(),
    "orcarouter": Profile(headers={"X-OrcaRouter-Include-Cost": "true"}),
}
_ALIASES = {"transformersserve": "transformers", "openai": "hosted", "openrouter": "hosted"}


def server_at(url: str, system_fingerprint: str = "") -> str:
    """Ollama refuses no key, so it is known by its usual port, or else by the mark on its replies."""
    is_ollama = system_fingerprint == "fp_ollama" or re.match(r"[^/]*//[^/]*:11434(/|$)", url)
    return "ollama" if is_ollama else "auto"


def profile_named(name: str) -> Profile:
    def squeezed(text: str) -> str:
        return re.sub(r"[\W_]", "", text).lower()

    known = {squeezed(profile): profile for profile in PROFILES} | _ALIASES
    if squeezed(name) not in known:
        raise InputError(f"There is no server called {name!r}. {did_you_mean(name, PROFILES)}")
    return PROFILES[known[squeezed(name)]]
