"""One call of a tool, on its way between the protocol's event loop and the thread that has the session."""

from __future__ import annotations

import asyncio
import queue
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from mcp.types import CallToolResult

from screenlore.automation.safety.policy import Refused
from screenlore.serve.mcp.tools import Tools


@dataclass(frozen=True)
class ConsentQuestion:
    """`token` ties an answer to this question."""

    text: str
    token: str


class ToolCall:
    """Created on the event loop. `run`, `ask` and `check_wanted` are for the session's thread."""

    def __init__(self, work: Callable[[Tools], CallToolResult], *, can_ask: bool) -> None:
        self.can_ask = can_ask
        self._work = work
        self._loop = asyncio.get_running_loop()
        self._messages: asyncio.Queue[ConsentQuestion | CallToolResult] = asyncio.Queue()
        self._answers: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._is_wanted = True

    async def next(self) -> ConsentQuestion | CallToolResult:
        return await self._messages.get()

    def answer(self, agrees: bool) -> None:
        self._answers.put(agrees)

    def abandon(self) -> None:
        """Cancel the call: its questions are refused from now on, and it sends no further input."""
        self._is_wanted = False
        self._answers.put(False)

    def run(self, tools: Tools) -> None:
        if self._is_wanted:
            self._tell(self._work(tools))

    def ask(self, question: str) -> bool:
        self.check_wanted()
        self._tell(ConsentQuestion(question, secrets.token_hex(16)))
        return self._answers.get() and self._is_wanted

    def check_wanted(self) -> None:
        if not self._is_wanted:
            raise Refused("The client cancelled this call.")

    def _tell(self, message: ConsentQuestion | CallToolResult) -> None:
        with suppress(RuntimeError):  # The client has gone, and the loop with it.
            self._loop.call_soon_threadsafe(self._messages.put_nowait, message)
