"""JSON replies, and errors in a shape that both OpenAI's clients and readers of `--json` know."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from screenlore.core.errors import InputError, MissingExtra, ScreenloreError, Unsupported, did_you_mean
from screenlore.core.files import Record

# FastAPI would otherwise export traces to wherever the environment says.
NO_TELEMETRY: Any = {"auto_configure": False, "tracing": False, "metrics": False, "logs": False}


class JsonReply(Response):
    """All ASCII, since text from a model or a caller may hold half a surrogate pair."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


class HttpError(Exception):
    def __init__(
        self, status: int, kind: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.kind, self.headers = status, kind, dict(headers or {})

    @classmethod
    def of(cls, error: ScreenloreError) -> HttpError:
        status = 400 if isinstance(error, InputError | Unsupported | MissingExtra) else 502
        return cls(status, error.kind, str(error))

    def to_json(self) -> Record:
        return {"error": {"kind": self.kind, "message": str(self), "type": self.kind}}

    def reply(self) -> JsonReply:
        return JsonReply(self.to_json(), self.status, self.headers)


def handle_errors(app: FastAPI) -> None:
    for kind in (HttpError, ScreenloreError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _reply_to)


async def _reply_to(request: Request, error: Exception) -> Response:
    match error:
        case HttpError():
            pass
        case ScreenloreError():
            error = HttpError.of(error)
        case RequestValidationError():
            error = HttpError(400, "input", _complaint(request, error))
        case HTTPException():
            message = f"{error.detail}: {request.method} {request.url.path}"
            error = HttpError(error.status_code, "input", message, error.headers)
        case _:
            error = HttpError(500, "bug", "This is a bug in screenlore. Report it with the server's log.")
    return error.reply()


def _complaint(request: Request, error: RequestValidationError) -> str:
    """No value is quoted back, since one may be megabytes of image."""
    faults = error.errors()
    fault = next((fault for fault in faults if fault["type"] == "extra_forbidden"), faults[0])
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']}, at character {fault['loc'][-1]}."
    where = ".".join(map(str, fault["loc"][1:]))[:80] or "The body"
    if fault["type"] == "extra_forbidden":
        keys = request.scope["route"].body_field.field_info.annotation.model_fields
        return f"There is no key called {where!r}. {did_you_mean(where, keys)}"
    return f"{where}: {fault['msg']}."
