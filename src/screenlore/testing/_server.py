"""An OpenAI-compatible server on the loopback address that says what it was told to say."""

from __future__ import annotations

import base64
import contextlib
import io
import json
import socket
import socketserver
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import Any, Literal

from PIL import Image

from screenlore.core.files import Record
from screenlore.testing._script import Script

_CHUNK_CHARS = 16


@dataclass(frozen=True)
class ServerReply:
    """A reply that is more than its text. With a `status` other than 200, `text` is the error's message.

    A `fault` strikes halfway through the text: the connection is "cut", the server "stall"s until it is
    closed, or it sends a "malformed" chunk or an "error" inside its 200.
    """

    text: str = ""
    reasoning: str = field(default="", kw_only=True)
    tool_calls: Sequence[tuple[str, Mapping[str, Any]]] = field(default=(), kw_only=True)
    finish_reason: str = field(default="stop", kw_only=True)
    status: int = field(default=200, kw_only=True)
    headers: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    fault: Literal["cut", "stall", "malformed", "error"] | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class ServerRequest:
    """One chat request as it arrived. Header names are in lower case."""

    body: Record = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)

    @property
    def text(self) -> str:
        """All the words of all the messages."""
        return "\n".join(part["text"] for part in self._parts() if part["type"] == "text")

    @property
    def images(self) -> list[Image.Image]:
        urls = [part["image_url"]["url"] for part in self._parts() if part["type"] == "image_url"]
        return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]

    def _parts(self) -> Iterator[Record]:
        for message in self.body["messages"]:
            content = message.get("content") or ""
            yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


class ScriptedServer:
    """Gives `replies` in order, or calls a function with each request. Use it in a `with` block.

    Name a model on it as f"MODEL_ID@{server.url}". `requests` holds what it was sent, and `connections`
    counts those that were opened. `models` are the ids that it lists.
    """

    def __init__(
        self,
        replies: Iterable[str | ServerReply] | Callable[[ServerRequest], str | ServerReply],
        *,
        models: Sequence[str] = (),
    ) -> None:
        self._listener = _Listener(Script(replies), models)
        self.requests = self._listener.script.requests
        self.url = f"http://127.0.0.1:{self._listener.server_address[1]}/v1"
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def connections(self) -> int:
        return self._listener.connections

    def __enter__(self) -> ScriptedServer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop listening and drop every connection, as a server that died would."""
        self._listener.shutdown()
        self._listener.server_close()
        for connection in self._listener.open.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Listener(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, script: Script[ServerRequest, str | ServerReply], models: Sequence[str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.models = models
        self.open: set[Any] = set()
        self.connections = 0

    def process_request(self, request: Any, client_address: Any) -> None:
        self.connections += 1
        self.open.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self.open.discard(request)
        super().shutdown_request(request)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # A client may hang up at any time.
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Log nothing."""

    def do_GET(self) -> None:
        if self.path.partition("?")[0] != "/v1/models":
            return self._refuse(ServerReply("Not found", status=404))
        listed = [
            {"id": model, "object": "model", "created": 0, "owned_by": "scripted"}
            for model in self.server.models
        ]
        return self._send(ServerReply(), [json.dumps({"object": "list", "data": listed})])

    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.partition("?")[0] != "/v1/chat/completions":
            return self._refuse(ServerReply("Not found", status=404))
        try:
            headers = {name.lower(): value for name, value in self.headers.items()}
            request = ServerRequest(json.loads(content), headers)
            reply = self.server.script.reply_to(request)
        except Exception as error:
            # Not a 5xx, which a client would retry, hiding the script's mistake.
            return self._refuse(ServerReply(f"The scripted server failed: {error!r}", status=400))
        reply = ServerReply(reply) if isinstance(reply, str) else reply
        if reply.status != 200:
            return self._refuse(reply)
        if request.body.get("stream"):
            return self._send(reply, _events(request, reply), "text/event-stream")
        return self._send(reply, _whole(request, reply))

    def _refuse(self, reply: ServerReply) -> None:
        self._send(reply, [json.dumps({"error": {"message": reply.text, "code": reply.status}})])

    def _send(
        self, reply: ServerReply, pieces: Iterable[str], content_type: str = "application/json"
    ) -> None:
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": content_type,
            "Transfer-Encoding": "chunked",
            **reply.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in map(str.encode, pieces):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        if reply.fault == "stall":
            self.rfile.read(1)  # returns when either side closes the connection
        if reply.fault in ("cut", "stall"):
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")


def _completion(request: ServerRequest, kind: str, **fields: Any) -> str:
    return json.dumps(
        {"id": "scripted", "object": kind, "created": 0, "model": request.body.get("model"), **fields}
    )


def _usage(request: ServerRequest, reply: ServerReply) -> Record:
    """Words stand in for tokens."""
    prompt, completion = len(request.text.split()), len(f"{reply.reasoning} {reply.text}".split())
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def _extras(reply: ServerReply) -> Record:
    calls = [
        {
            "index": index,
            "id": f"call_{index}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for index, (name, arguments) in enumerate(reply.tool_calls)
    ]
    return {
        key: value
        for key, value in {"reasoning_content": reply.reasoning, "tool_calls": calls}.items()
        if value
    }


_ERROR = json.dumps({"error": {"message": "The scripted server was told to fail.", "code": 500}})


def _whole(request: ServerRequest, reply: ServerReply) -> list[str]:
    message = {"role": "assistant", "content": reply.text, **_extras(reply)}
    choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
    body = _completion(request, "chat.completion", choices=[choice], usage=_usage(request, reply))
    return [_ERROR if reply.fault == "error" else body[: len(body) // 2] if reply.fault else body]


def _events(request: ServerRequest, reply: ServerReply) -> Iterator[str]:
    def event(delta: Record | None, finish_reason: str | None = None, **fields: Any) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        return f"data: {_completion(request, 'chat.completion.chunk', choices=choices, **fields)}\n\n"

    yield event({"role": "assistant", **_extras(reply)})
    text = reply.text[: len(reply.text) // 2] if reply.fault else reply.text
    for start in range(0, len(text), _CHUNK_CHARS):
        yield event({"content": text[start : start + _CHUNK_CHARS]})
    if reply.fault in ("cut", "stall"):
        return
    if reply.fault:
        yield f"data: {_ERROR if reply.fault == 'error' else _ERROR[:12]}\n\n"
    yield event({}, reply.finish_reason)
    if (request.body.get("stream_options") or {}).get("include_usage"):
        yield event(None, usage=_usage(request, reply))
    yield "data: [DONE]\n\n"
