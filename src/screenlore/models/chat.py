"""A chat model: a dialect on a runtime."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from typing import Any, cast

from screenlore.core.answers import Answer, TextAnswer
from screenlore.core.errors import UnreadableReply, Unsupported
from screenlore.core.requests import AnswerT, NextAction, Request
from screenlore.models.dialects.base import Dialect
from screenlore.models.dialects.fitting import ContextLimits
from screenlore.models.messages import Chat, ContextFull, LimitsLearnt, Reply, Runtime

_WHO_CAN = {
    "locate": "builtin, or a UI-Venus, WeVisOne-VL or Qwen3-VL model",
    "read": "builtin, or a WeVisOne-VL or Qwen3-VL model",
    "count": "builtin, or a WeVisOne-VL or Qwen3-VL model",
    "next_action": "a UI-Venus, UI-TARS or Qwen3-VL model, or pass this one as --planner",
}


@dataclass(eq=False)
class ChatModel:
    """`max_tokens`, `temperature` and `thinking`, where given, overrule the dialect's choice."""

    name: str
    dialect: Dialect
    runtime: Runtime
    uses_tree: bool = False
    max_tokens: int | None = None
    temperature: float | None = None
    thinking: bool | None = None
    _limits: ContextLimits = field(default=ContextLimits(), init=False, repr=False)  # the last that fitted

    def __post_init__(self) -> None:
        self._fit_to_server()

    @property
    def max_pixels(self) -> int:
        """Larger images are shrunk before the model sees them."""
        return self.dialect.sizing.max_pixels

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        started = time.perf_counter()
        if request.kind not in self.dialect.kinds:
            remedy = f" Use {_WHO_CAN[request.kind]}." if request.kind in _WHO_CAN else ""
            raise Unsupported(
                f"{self.name} speaks {self.dialect.name}, which cannot serve {request.kind}.{remedy}"
            )
        try:
            reply = self._complete(request)
        except LimitsLearnt:
            self._fit_to_server()
            reply = self._complete(request)
        answer = self._read(request, reply)
        seconds = time.perf_counter() - started
        return cast(AnswerT, replace(answer, model=self.name, seconds=seconds, usage=reply.usage))

    def _fit_to_server(self) -> None:
        limit, options = getattr(self.runtime, "max_pixels", None), self.dialect.options
        if limit and limit < self.max_pixels and not options.max_pixels:
            self.dialect = type(self.dialect)(replace(options, max_pixels=limit))

    def _complete(self, request: Request[Any]) -> Reply:
        if not isinstance(request, NextAction):
            return self.runtime.complete(self._render(request))
        current = self._limits
        while True:
            fitted = current.fitted(request)
            chat = self._render(fitted, current.images)
            try:
                reply = self.runtime.complete(chat)
            except ContextFull:
                if not (smaller := current.shrunk(fitted, len(chat.pictures))):
                    raise
                current = smaller
            else:
                self._limits = current
                return reply

    def _render(self, request: Request[Any], max_images: int | None = None) -> Chat:
        limits = filter(None, (max_images, self.runtime.max_images))
        chat = self.dialect.render(request, min(limits, default=None))
        return replace(
            chat,
            max_tokens=self.max_tokens or chat.max_tokens,
            temperature=chat.temperature if self.temperature is None else self.temperature,
            thinking=chat.thinking if self.thinking is None else self.thinking,
        )

    def _read(self, request: Request[Any], reply: Reply) -> Answer:
        if reply.ending == "silent":
            return TextAnswer("")
        if reply.ending == "length":
            raise UnreadableReply(
                f"The reply of {self.name} was cut off at its token limit.\n"
                "Raise its max_tokens in screenlore.toml.",
                reply.text,
            )
        if reply.ending != "stop":
            raise UnreadableReply(
                f"The reply of {self.name} was stopped by its server ({reply.ending}). See the server's log.",
                reply.text,
            )
        return cast(Answer, self.dialect.parse(request, reply.text, self.name))
