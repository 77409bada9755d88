"""A page for one person's browser: on loopback only, and behind a token."""

from __future__ import annotations

import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from screenlore.serve.web.access import Access, AccessMiddleware
from screenlore.serve.web.listener import Listener
from screenlore.serve.web.replies import NO_TELEMETRY, handle_errors
from screenlore.serve.web.token import TokenCheck

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Page(Listener):
    """Serves `api` and the folder `files`. `subject` names what the page gives access to, such as a path.

    `address` is for the user. `launch_address` is for a browser's command line, which other users can read,
    so its token works only once.
    """

    def __init__(self, api: APIRouter, files: Path, subject: str, port: int = 0) -> None:
        app, check = FastAPI(openapi_url=None, telemetry=NO_TELEMETRY), TokenCheck(subject)
        app.include_router(api)
        mimetypes.add_type("text/javascript", ".js")  # The registry of Windows may say otherwise.
        app.mount("/", StaticFiles(directory=files, html=True))
        handle_errors(app)
        app.middleware("http")(check)
        app.middleware("http")(_with_headers)
        app.add_middleware(AccessMiddleware, Access())
        super().__init__(app, "127.0.0.1", port)
        self.address = f"{self.url}/?token={check.token}"
        self.launch_address = f"{self.url}/?token={check.single_use_token}"


async def _with_headers(request: Request, reply_to: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await reply_to(request)
    response.headers.update(_HEADERS)
    return response
