"""The keys of screenlore.toml."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from screenlore.core.limits import MAX_IMAGE_PIXELS

Seconds = Annotated[float, Field(gt=0, le=86_400)]
Price = Annotated[float, Field(ge=0)]
Area = Annotated[int, Field(ge=1, le=MAX_IMAGE_PIXELS)]
RequestKind = Literal["locate", "read", "count", "segment", "ask", "describe", "next_action", "default"]
Trigger = Literal["error", "unreadable", "absent", "ambiguous"]
TieBreaker = Literal["family", "size", "conversion"]
Positive = Annotated[float, Field(gt=0, le=1e9)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class Declared(_Strict):
    """`[models.NAME.declared]`: what a comparison cannot measure from here. Routes take one too."""

    family: str | None = None
    conversion: PositiveInt | None = None
    revision: str | None = None
    licence: str | None = None
    device: str | None = None
    runtime: str | None = None
    bits: Annotated[float, Field(ge=1, le=64)] | None = None
    disk_gib: Positive | None = None
    memory_gib: Positive | None = None
    latency_p50_ms: Positive | None = None
    latency_p95_ms: Positive | None = None
    first_token_ms: Positive | None = None
    tokens_per_second: Positive | None = None
    price_per_1000: Price | None = None


class CompareSettings(_Strict):
    """`[compare]`: the rule of a verdict. `margin` is in points of accuracy."""

    margin: Annotated[float, Field(ge=0, le=100)] = 5.0
    order: list[TieBreaker] = ["family", "size", "conversion"]
    prefer: str | None = None
    total: Literal["all", "present"] = "all"


class _Table(_Strict):
    declared: Declared = Declared()
    record: str | None = None
    # A folder of NAME.txt files, or a table of names and files.
    prompts: str | dict[str, str] | None = None


class ModelSettings(_Table):
    """`[models.NAME]`. A bare spec is one of these with only an id."""

    id: Annotated[str, Field(min_length=1)]
    url: str | None = None

    dialect: str | None = None
    # Checkouts of the vendor's repositories, or false for our own wording. By default, what was fetched.
    vendor: str | list[str] | Literal[False] | None = None
    min_pixels: Area | None = None
    max_pixels: Area | None = None
    scale: Annotated[float, Field(gt=0)] | Literal["pixels"] | None = None
    axes: Literal["xy", "yx"] = "xy"
    tree: bool | None = None
    max_tokens: PositiveInt | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    thinking: bool | None = None
    max_images: PositiveInt | None = None
    timeout: Seconds | None = None

    server: str | None = None
    api_key_env: Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")] | None = None
    retries: Annotated[int, Field(ge=0, le=10)] = 2
    stream: bool = True
    extra_body: dict[str, Any] = {}
    input_price: Price | None = None
    output_price: Price | None = None

    device: str = "auto"
    dtype: Literal["auto", "float32", "float16", "bfloat16"] = "auto"
    trust_remote_code: bool = False
    codec: bool = False
    gate: Annotated[float, Field(ge=0, le=1)] | None = None


class RouteSettings(_Table):
    """`[routes.NAME]`: exactly one of `first`, `zoom`, `verify` and `by_task`, with that kind's options."""

    first: Annotated[list[str], Field(min_length=1)] | None = None
    next_on: list[Trigger] = ["error"]
    cooldown: Annotated[float, Field(ge=0, le=86_400)] = 30.0

    zoom: str | None = None
    crop: Annotated[float, Field(gt=0, le=1)] | None = None
    max_pixels: Annotated[int, Field(ge=65_536)] | None = None

    verify: str | None = None
    checker: str | None = None

    by_task: Annotated[dict[RequestKind, str], Field(min_length=1)] | None = None

    speaks: Literal["ui-venus"] | None = None  # the model that the gateway makes it stand in for

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in ROUTE_KEYS if getattr(self, kind) is not None]

    @property
    def members(self) -> list[str]:
        named = (self.zoom, self.verify, self.checker, *(self.first or ()), *(self.by_task or {}).values())
        return list(dict.fromkeys(member for member in named if member is not None))


ROUTE_KEYS = {
    "first": {"next_on", "cooldown"},
    "zoom": {"crop", "max_pixels"},
    "verify": {"checker", "crop", "prompts"},
    "by_task": set(),
}

_DIALECT_KEYS = {"dialect", "min_pixels", "max_pixels", "scale", "axes"}
_CHAT_KEYS = _DIALECT_KEYS | {
    "prompts",
    "vendor",
    "tree",
    "max_tokens",
    "temperature",
    "thinking",
    "max_images",
    "timeout",
}
MODEL_KEYS = {
    "auto": set(),
    "builtin": set(),
    "tree": set(),
    "replay": _DIALECT_KEYS,
    "served": _CHAT_KEYS
    | {"url", "server", "api_key_env", "retries", "stream", "extra_body", "input_price", "output_price"},
    "hf": _CHAT_KEYS | {"device", "dtype", "trust_remote_code", "codec", "gate"},
    "mlx": _CHAT_KEYS | {"trust_remote_code"},
}
