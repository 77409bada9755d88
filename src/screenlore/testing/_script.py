"""What the scripted model and the scripted server share."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from screenlore.core.errors import ModelError

RequestT = TypeVar("RequestT")
ReplyT = TypeVar("ReplyT")


class Script(Generic[RequestT, ReplyT]):
    """Replies in order, or from a function of the request; and every request so far."""

    def __init__(self, replies: Iterable[ReplyT] | Callable[[RequestT], ReplyT]) -> None:
        if isinstance(replies, str):
            raise TypeError(f"Give a list of replies, as in [{replies!r}], or a function.")
        self.requests: list[RequestT] = []
        self._replies = replies if callable(replies) else iter(replies)
        self._lock = threading.Lock()

    def reply_to(self, request: RequestT) -> ReplyT:
        with self._lock:
            self.requests.append(request)
            if not callable(self._replies):
                for reply in self._replies:
                    return reply
                raise ModelError(f"The script has no reply left for request {len(self.requests)}. Add one.")
        return self._replies(request)
