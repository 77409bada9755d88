"""The JSON of /v1/chat/completions: messages going out, and replies and errors coming back."""

from __future__ import annotations

import base64
import json
import secrets
import time
from collections import defaultdict
from itertools import chain
from typing import Any, Literal

import httpx2

from screenlore.core.answers import Usage
from screenlore.core.files import Record
from screenlore.core.images import Picture
from screenlore.core.limits import MAX_REPLY_CHARS
from screenlore.models.messages import Message, Reply

_FINISHED = frozenset(
    {"stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence"}
)
_MAX_BODY_BYTES = 8 * MAX_REPLY_CHARS
_CHARS_A_TOKEN = 32  # eight times the usual
_UNCOUNTED_CHARS = 200_000  # some hosts leave reasoning out of the token limit

DONE = "[DONE]"
ENDLESS = "sent a reply without end"
NOT_A_COMPLETION = "sent something that is not a chat completion"
UNFINISHED = "ended its stream before the reply was complete"


class BrokenReply(Exception):
    """The server said 200, and then sent no usable reply. The message follows the server's name."""


def message_json(message: Message) -> Record:
    if all(isinstance(part, str) for part in message.parts):
        return {"role": message.role, "content": "\n".join(map(str, message.parts))}
    return {"role": message.role, "content": [_part_json(part) for part in message.parts]}


def _part_json(part: str | Picture) -> Record:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": part}}


def data_url(picture: Picture) -> bytes:
    return picture.derived("data_url", lambda: b"data:image/png;base64," + base64.b64encode(picture.to_png()))


def encode_body(body: Record) -> list[bytes]:
    """JSON in pieces. Each picture's megabytes need no escaping, so they are neither scanned nor copied."""
    mark, pictures = secrets.token_hex(16), []

    def marked(value: object) -> str:
        if not isinstance(value, Picture):
            return str(value)  # a TOML date in extra_body
        pictures.append(value)
        return mark

    first, *rest = json.dumps(body, default=marked).encode().split(mark.encode())
    return [first, *chain.from_iterable(zip(map(data_url, pictures), rest, strict=True))]


def read_body(response: httpx2.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            raise BrokenReply(ENDLESS)
    return bytes(body)


def error_text(body: bytes) -> str:
    """What a server says is wrong, in any of the shapes that servers use."""
    try:
        return _explanation(json.loads(body))
    except (ValueError, RecursionError):
        return " ".join(body.decode(errors="replace").split())


def _explanation(error: Any) -> str:
    while isinstance(error, dict) and (
        inner := error.get("error") or error.get("message") or error.get("detail")
    ):
        error = inner
    if isinstance(error, list):
        # FastAPI's list of faults, less the copy of the request that each one holds.
        error = "; ".join(
            f"{fault.get('loc')} {fault.get('msg')}" for fault in error if isinstance(fault, dict)
        )
    return " ".join(str(error).split())


def is_stream(response: httpx2.Response) -> bool:
    return str(response.headers.get("content-type", "")).lower().startswith("text/event-stream")


def read_chunk(data: str | bytes) -> Record:
    """A completion or a piece of one. An error may arrive in its place, inside a 200."""
    try:
        chunk = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise BrokenReply(NOT_A_COMPLETION) from error
    if not isinstance(chunk, dict):
        raise BrokenReply(NOT_A_COMPLETION)
    if chunk.get("error") or chunk.get("object") == "error":
        raise BrokenReply(f"reported an error: {_explanation(chunk)}")
    return chunk


def event_data(event: httpx2.ServerSentEvent) -> str:
    """A chunk, DONE, or nothing for an event that is no part of the reply."""
    if event.event == "error":
        raise BrokenReply(f"reported an error: {error_text(event.data.encode())}")
    if event.data.strip() == DONE:
        return DONE
    return event.data if event.event == "message" else ""


def longest_reply(body: Record) -> int:
    """The limit in characters. A server that goes past it is ignoring the request's token limit."""
    tokens = body.get("max_completion_tokens", body.get("max_tokens"))
    if not isinstance(tokens, int) or tokens < 1:  # extra_body has removed the limit
        return MAX_REPLY_CHARS
    return min(_UNCOUNTED_CHARS + _CHARS_A_TOKEN * tokens, MAX_REPLY_CHARS)


def read_reply(response: httpx2.Response, started: float, max_chars: int = MAX_REPLY_CHARS) -> Reply:
    """Servers do not all stream when asked to, so the response says how it is read."""
    pieces = _Pieces(max_chars)
    if not is_stream(response):
        pieces.add(read_body(response), "message")
        return pieces.reply(pieces.ending or "stop", None)
    first_token, done = None, False
    for data in map(event_data, httpx2.EventSource(response)):
        if data == DONE:
            done = True  # Reading on to the end of the body lets the connection go back to the pool.
        elif data:
            pieces.add(data, "delta")
            if first_token is None and pieces.length:
                first_token = time.perf_counter() - started
    if not (done or pieces.ending):
        raise BrokenReply(UNFINISHED)
    return pieces.reply(pieces.ending or "stop", first_token)


class _Pieces:
    """A reply put together from chunks, or from one whole message."""

    def __init__(self, max_chars: int) -> None:
        self.ending: str | None = None
        self.length = 0
        self._max_chars = max_chars
        self._texts: defaultdict[str | tuple[int, str], list[str]] = defaultdict(list)
        self._usage: Record = {}
        self._system_fingerprint = ""

    def add(self, data: str | bytes, holder: Literal["message", "delta"]) -> None:
        try:
            chunk = read_chunk(data)
            self._usage = dict(chunk.get("usage") or self._usage)
            self._system_fingerprint = str(chunk.get("system_fingerprint") or self._system_fingerprint)
            if holder == "message" or chunk.get("choices"):
                self._add_choice(chunk["choices"][0], holder)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise BrokenReply(NOT_A_COMPLETION) from error

    def _add_choice(self, choice: Record, holder: str) -> None:
        message = choice.get(holder) or {}
        content = message.get("content")
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        self._keep("content", content)
        self._keep("reasoning", message.get("reasoning") or message.get("reasoning_content"))
        for position, call in enumerate(message.get("tool_calls") or ()):
            for key in ("name", "arguments"):
                value = (call.get("function") or {}).get(key)
                self._keep(
                    (int(call.get("index", position)), key),
                    json.dumps(value) if isinstance(value, dict) else value,
                )
        if reason := choice.get("finish_reason"):
            self.ending = "stop" if reason.lower() in _FINISHED else reason.lower()[:40]

    def _keep(self, key: str | tuple[int, str], text: object) -> None:
        if text is None:
            return
        if not isinstance(text, str):
            raise TypeError
        self._texts[key].append(text)
        self.length += len(text)
        if self.length > self._max_chars:
            raise BrokenReply(f"sent over {self._max_chars:,} characters, far more than was asked for")

    def reply(self, ending: str, first_token: float | None) -> Reply:
        texts = {key: "".join(parts) for key, parts in self._texts.items()}
        text = texts.get("content", "")
        if reasoning := texts.get("reasoning", "").replace("</think>", ""):
            text = f"<think>{reasoning}</think>{text}"
        for index in sorted({key[0] for key in texts if isinstance(key, tuple)}):
            name = json.dumps(texts.get((index, "name"), ""))
            arguments = texts.get((index, "arguments")) or "{}"
            text += f'\n<tool_call>\n{{"name": {name}, "arguments": {arguments}}}\n</tool_call>'
        return Reply(text, ending, usage_of(self._usage, first_token), self._system_fingerprint)


def usage_of(stated: Record, first_token: float | None = None) -> Usage:
    def figure(*keys: str) -> float | None:
        figures = (stated.get(key) for key in keys)
        return next((each for each in figures if isinstance(each, int | float) and 0 <= each < 2**53), None)

    prompt, completion = figure("prompt_tokens"), figure("completion_tokens")
    return Usage(
        None if prompt is None else int(prompt),
        None if completion is None else int(completion),
        first_token,
        figure("cost_usd", "cost"),
    )
