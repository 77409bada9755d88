"""What passes between a dialect, which knows a model's language, and a runtime, which carries it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Protocol

from screenlore.core.answers import Usage
from screenlore.core.errors import ModelError
from screenlore.core.images import Picture


@dataclass(frozen=True)
class Message:
    """Pictures are already at the size that the model should see."""

    role: Literal["system", "user", "assistant"]
    parts: tuple[str | Picture, ...]


def system(text: str) -> Message:
    return Message("system", (text,))


def user(*parts: str | Picture) -> Message:
    return Message("user", tuple(part for part in parts if part != ""))


def assistant(text: str) -> Message:
    return Message("assistant", (text,))


@dataclass(frozen=True)
class Chat:
    """One call to a chat model.

    `thinking` of None leaves reasoning as the model has it. `special_tokens` says that the answer is written
    in tokens which servers drop by default. With `is_clip`, the pictures are frames of one clip.
    """

    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.0
    thinking: bool | None = None
    special_tokens: bool = False
    is_clip: bool = False

    @property
    def pictures(self) -> list[Picture]:
        return [part for message in self.messages for part in message.parts if isinstance(part, Picture)]


@dataclass(frozen=True)
class Reply:
    """`text` holds all that the model wrote: reasoning inside <think>, tool calls inside <tool_call>.

    `ending` is "stop" if the model finished, "silent" if its gate chose not to speak, and otherwise the
    reason why it was stopped.
    """

    text: str
    ending: str = "stop"
    usage: Usage = field(default_factory=Usage)
    system_fingerprint: str = ""


class LimitsLearnt(ModelError):
    """The call did not fit the server. The runtime now knows the limits, so the call can be made again."""


class ContextFull(ModelError):
    """The call holds more tokens than the model's context does."""


class Runtime(Protocol):
    """Carries messages to a model and its reply back. Thread-safe."""

    @property
    def max_images(self) -> int | None:
        """The most images that one call may hold, where that is known."""

    def complete(self, chat: Chat) -> Reply: ...

    def probe(self) -> str:
        """One line on the state of the model, found without running it. Raises if it cannot answer."""
