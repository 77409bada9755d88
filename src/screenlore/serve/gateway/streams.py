"""Chat completions as server-sent events."""

from __future__ import annotations

import json
from collections.abc import AsyncGenerator

import anyio
from fastapi import Response
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from screenlore.core.files import Record
from screenlore.models.runtimes.wire import DONE

_MEDIA_TYPE = "text/event-stream"
_HEADERS = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}


def event(data: str | Record) -> bytes:
    text = data if isinstance(data, str) else json.dumps(data)
    return ("data: " + text.replace("\n", "\ndata: ") + "\n\n").encode()


class EventStream(StreamingResponse):
    """`first` has already been read from `rest`, which is closed however the reply ends."""

    def __init__(self, first: bytes, rest: AsyncGenerator[bytes, None]) -> None:
        super().__init__(rest, headers=_HEADERS, media_type=_MEDIA_TYPE)
        self._first, self._rest = first, rest

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            await send({"type": "http.response.body", "body": self._first, "more_body": True})
            async for piece in self._rest:
                await send({"type": "http.response.body", "body": piece, "more_body": True})
            await send({"type": "http.response.body", "body": b""})
        finally:
            with anyio.CancelScope(shield=True):
                await self._rest.aclose()


def as_stream(completion: Record, request: Record) -> Response:
    """A whole completion, for a caller that asked for a stream."""
    head = {**completion, "object": "chat.completion.chunk"}
    usage = head.pop("usage", None)
    chunks = [{**head, "choices": list(map(_as_delta, completion["choices"]))}]
    options = request.get("stream_options")
    if usage and isinstance(options, dict) and options.get("include_usage"):
        chunks.append({**head, "choices": [], "usage": usage})
    return Response(b"".join(map(event, chunks)) + event(DONE), headers=_HEADERS, media_type=_MEDIA_TYPE)


def _as_delta(choice: Record) -> Record:
    delta = dict(choice["message"])
    if delta.get("tool_calls"):
        delta["tool_calls"] = [{"index": place, **call} for place, call in enumerate(delta["tool_calls"])]
    return {**{key: value for key, value in choice.items() if key != "message"}, "delta": delta}
