"""Middleware for model calls: limits them, cancels one whose caller has left, and records metrics."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Collection

import anyio
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from screenlore.serve.gateway.call_record import CallRecord
from screenlore.serve.gateway.metrics import Metrics
from screenlore.serve.web.replies import HttpError

_CALLER_LEFT = 499  # as nginx logs it


class Traffic:
    """Each of `paths` may have `max_requests` under way, so a flood of OCR leaves room for chat."""

    def __init__(self, app: ASGIApp, paths: Collection[str], max_requests: int, metrics: Metrics) -> None:
        self._app, self._paths, self._most, self._metrics = app, paths, max_requests, metrics
        self._under_way: Counter[str] = Counter()
        metrics.in_flight.set_function(self._under_way.total)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST" or scope["path"] not in self._paths:
            return await self._app(scope, receive, send)
        path, call = scope["path"], _Call(scope, receive, send)
        self._under_way[path] += 1
        try:
            if self._under_way[path] > self._most:
                message = f"{self._most} calls to {path} are under way. Try again in a moment."
                raise HttpError(429, "overloaded", message, {"Retry-After": "1"})
            await call.run(self._app)
        except Exception as error:
            call.status = error.status if isinstance(error, HttpError) else 500
            raise
        finally:
            self._under_way[path] -= 1
            self._metrics.record(path, call.status, call.call_record, call.seconds, call.first_byte)
        return None


class _Call:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.call_record = CallRecord.of(scope)
        self.status = _CALLER_LEFT
        self.first_byte: float | None = None
        self._scope, self._receive, self._send = scope, receive, send
        self._started = time.perf_counter()
        self._body: list[Message] = []
        self._stated_status = 0
        self._replied = False

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    async def run(self, app: ASGIApp) -> None:
        while not self._body or self._body[-1].get("more_body"):
            self._body.append(await self._receive())
        if self._body[-1]["type"] == "http.disconnect":
            return
        self._body.reverse()
        with anyio.CancelScope() as work:
            watcher = asyncio.create_task(self._cancel_on_leaving(work))
            try:
                await app(self._scope, self._replay, self._pass_on)
            finally:
                watcher.cancel()

    async def _cancel_on_leaving(self, work: anyio.CancelScope) -> None:
        await self._receive()  # after the body, only a disconnect can come
        if not self._replied:
            work.cancel()

    async def _replay(self) -> Message:
        if not self._body:
            await anyio.sleep_forever()
        return self._body.pop()

    async def _pass_on(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._stated_status, self.first_byte = message["status"], self.seconds
            message = {**message, "headers": [*message["headers"], *self.call_record.headers()]}
        elif not message.get("more_body"):
            self._replied = True
            self.status = 502 if self.call_record.broke_off else self._stated_status
        await self._send(message)
