"""Serving one session on standard input and output.

The session has the caller's thread, and the protocol one of its own. So a signal ends a step at once, and
unwinds through the closing of the screen, although the protocol is stuck reading its input.
"""

from __future__ import annotations

import queue
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import replace

from screenlore.automation.safety.guard import Guard
from screenlore.automation.safety.policy import NeedsUser, Policy
from screenlore.automation.session import Session
from screenlore.screens.base import mouse_was_taken
from screenlore.serve.mcp.calls import ToolCall
from screenlore.serve.mcp.protocol import Protocol
from screenlore.serve.mcp.tools import Tools


def serve_mcp(open_session: Callable[[], Session], policy: Policy) -> None:
    """Serve until the client disconnects. `policy` asks its questions through the client."""
    _Server(policy).run(open_session)


class _Server:
    def __init__(self, policy: Policy) -> None:
        self._policy = replace(policy, ask=self._ask)
        self._calls: queue.SimpleQueue[ToolCall | None] = queue.SimpleQueue()
        self._call: ToolCall
        self._has_output = threading.Event()
        self._ended: Future[None] = Future()
        self._protocol = Protocol(self._calls.put, list(policy.secrets), self._lifespan)

    def run(self, open_session: Callable[[], Session]) -> None:
        threading.Thread(target=self._serve_protocol, name="screenlore-mcp", daemon=True).start()
        # Once the SDK has standard output, whatever we or a child process print goes to standard error.
        self._has_output.wait()
        with (
            open_session() as session,
            Guard(session._context, self._policy, timeout=session._timeout) as guard,
        ):
            tools = Tools(session, guard, lambda: self._call.check_wanted())
            while call := self._calls.get():
                self._call = call
                mouse_was_taken(session._context.screen)  # mouse movement between calls does not count
                call.run(tools)
        self._ended.result()

    def _serve_protocol(self) -> None:
        try:
            self._protocol.server.run("stdio")
            self._ended.set_result(None)
        except BaseException as error:
            self._ended.set_exception(error)
        finally:
            self._protocol.abandon_unanswered()
            self._has_output.set()
            self._calls.put(None)

    @asynccontextmanager
    async def _lifespan(self, server: object) -> AsyncIterator[None]:
        self._has_output.set()
        yield

    def _ask(self, question: str) -> bool:
        if not self._call.can_ask:
            remedy = (
                "" if self._policy.yes else " To agree beforehand, they can start screenlore mcp with --yes."
            )
            raise NeedsUser(
                f"This is for a person to answer: {question}\nThis client cannot ask them.{remedy}"
            )
        return self._call.ask(question)
