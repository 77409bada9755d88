"""Passing one chat request to one server, and its reply back."""

from __future__ import annotations

import json
from collections.abc import AsyncGenerator

import anyio
import httpx2
from fastapi import Response

from screenlore.core.errors import InputError, ScreenloreError
from screenlore.core.files import Record
from screenlore.core.limits import MAX_BODY_BYTES
from screenlore.models.base import Unavailable
from screenlore.models.runtimes import wire
from screenlore.models.runtimes.endpoint import timeout_of
from screenlore.models.runtimes.served import DROPPED, Refusal, ServedRuntime
from screenlore.models.runtimes.wire import DONE, BrokenReply
from screenlore.serve.gateway.call_record import CallRecord
from screenlore.serve.gateway.streams import EventStream, as_stream, event
from screenlore.serve.web.replies import HttpError


class Outage(Exception):
    """Nothing has gone to the caller yet, so another server may be tried. `status` is for our reply."""

    def __init__(self, error: ScreenloreError, status: int = 502, retry_after: float | None = None) -> None:
        super().__init__(str(error))
        self.error, self.status, self.retry_after = error.with_traceback(None), status, retry_after


class Upstream:
    def __init__(self, name: str, runtime: ServedRuntime) -> None:
        self.name = name
        self._runtime = runtime
        self._url = runtime.endpoint.url_of("chat/completions")
        self._timeout = timeout_of(runtime.timeout)
        self._client = runtime.endpoint.async_client()

    async def close(self) -> None:
        await self._client.aclose()

    async def reply_to(self, body: Record, call_record: CallRecord) -> Response:
        """`timeout` bounds the wait for a whole reply, or for a stream's first event and each silence."""
        runtime = self._runtime
        body = {**runtime.settings.extra_body, **body, "model": runtime.model_id}
        try:
            with runtime.translated(runtime.timeout), anyio.fail_after(runtime.timeout):
                response = await self._send(json.dumps(body, default=str).encode())
                if response.status_code == 200 and body.get("stream") and wire.is_stream(response):
                    events = self._events(response, call_record)
                    return EventStream(await anext(events), events)
                content = await _read(response)
                if response.status_code == 200:
                    return self._whole(content, body, call_record)
        except Unavailable as error:
            timed_out = isinstance(error.__context__, TimeoutError | httpx2.ReadTimeout)
            raise Outage(error, 504 if timed_out else 502) from None
        except InputError as error:  # its key is not set
            raise Outage(error) from None
        return self._refused(response, content)

    async def _send(self, content: bytes) -> httpx2.Response:
        headers, extensions = self._runtime.endpoint.headers(), {"timeout": self._timeout.as_dict()}
        request = httpx2.Request("POST", self._url, content=content, headers=headers, extensions=extensions)
        try:
            return await self._client.send(request, stream=True)
        except DROPPED:
            return await self._client.send(request, stream=True)

    def _whole(self, content: bytes, body: Record, call_record: CallRecord) -> Response:
        completion = wire.read_chunk(content)
        if not _choices(completion):
            raise BrokenReply(wire.NOT_A_COMPLETION)
        self._note_usage(completion, call_record)
        if not body.get("stream"):
            return Response(content, media_type="application/json")
        try:
            return as_stream(completion, body)  # Servers do not all stream when asked to.
        except (KeyError, TypeError, ValueError) as error:
            raise BrokenReply(wire.NOT_A_COMPLETION) from error

    def _refused(self, response: httpx2.Response, content: bytes) -> Response:
        """A client error is passed back unchanged, since another server would give the same."""
        status, refusal = response.status_code, Refusal.of(response, content)
        error = self._runtime.error_of(refusal)
        if 400 <= status < 500 and not isinstance(error, Unavailable):
            text = self._runtime.endpoint.redacted(content.decode(errors="replace"))
            return Response(text, status, media_type=response.headers.get("content-type"))
        raise Outage(error, status if status >= 400 else 502, refusal.retry_after)

    async def _events(
        self, response: httpx2.Response, call_record: CallRecord
    ) -> AsyncGenerator[bytes, None]:
        """A fault before the first event is raised. A later one ends the stream: an error, and no DONE."""
        began = finished = done = False
        try:
            with self._runtime.translated(self._runtime.timeout):
                # Reading on past DONE, to the end of the body, lets the connection go back to the pool.
                async for sent in httpx2.EventSource(response, max_event_size=MAX_BODY_BYTES):
                    if done or not (data := wire.event_data(sent)):
                        continue
                    if done := data == DONE:
                        if not began:
                            raise BrokenReply(wire.UNFINISHED)
                    else:
                        chunk = wire.read_chunk(data)
                        self._note_usage(chunk, call_record)
                        finished |= any(choice.get("finish_reason") for choice in _choices(chunk))
                    began = True
                    yield event(data)
                if not (done or finished):
                    raise BrokenReply(wire.UNFINISHED)
            if not done:
                yield event(DONE)
        except Unavailable as error:
            if not began:
                raise
            if not done:
                call_record.broke_off = True
                yield event(HttpError.of(error).to_json())
        finally:
            await _close(response)

    def _note_usage(self, chunk: Record, call_record: CallRecord) -> None:
        if isinstance(stated := chunk.get("usage"), dict):
            call_record.usage = self._runtime.priced(wire.usage_of(stated))


def _choices(chunk: Record) -> list[Record]:
    choices = chunk.get("choices")
    return [choice for choice in choices if isinstance(choice, dict)] if isinstance(choices, list) else []


async def _read(response: httpx2.Response) -> bytes:
    content = bytearray()
    try:
        async for piece in response.aiter_bytes():
            content += piece
            if len(content) > MAX_BODY_BYTES:
                raise BrokenReply(wire.ENDLESS)
    finally:
        await _close(response)
    return bytes(content)


async def _close(response: httpx2.Response) -> None:
    """Closing the connection is what tells a server to stop generating."""
    with anyio.CancelScope(shield=True):
        await response.aclose()
