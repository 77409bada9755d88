"""The page's server. It keeps no cases of its own: each change goes straight to the suite's files."""

from __future__ import annotations

import mimetypes
import os
import shlex
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from screenlore.core.errors import InputError
from screenlore.evals.suites import Shot, SuiteEditor, case_record
from screenlore.serve.label.elements import elements_of
from screenlore.serve.web.guard import Access, Guard
from screenlore.serve.web.listener import Listener
from screenlore.serve.web.replies import NO_TELEMETRY, JsonReply, handle_errors

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Drop(BaseModel):
    id: str


class Edit(BaseModel):
    id: str
    changes: dict[str, Any]


class Add(BaseModel):
    row: dict[str, Any]
    before: str | None = None


def open_labeller(suite: str | os.PathLike[str], *, port: int = 0, allow_outside: bool = False) -> Listener:
    """Always on loopback, since the page has no key."""
    labeller = _Labeller(SuiteEditor(suite, allow_outside=allow_outside))
    app = FastAPI(openapi_url=None, telemetry=NO_TELEMETRY)
    for reader in (labeller.suite, labeller.image, labeller.elements):
        app.get(f"/api/{reader.__name__}")(reader)
    for writer in (labeller.edit, labeller.drop, labeller.add):
        app.post(f"/api/{writer.__name__}")(writer)
    mimetypes.add_type("text/javascript", ".js")  # The registry of Windows may say otherwise.
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    handle_errors(app)
    app.middleware("http")(_with_headers)
    app.add_middleware(Guard, Access())
    return Listener(app, "127.0.0.1", port)


async def _with_headers(request: Request, reply_to: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await reply_to(request)
    response.headers.update(_HEADERS)
    return response


class _Labeller:
    def __init__(self, editor: SuiteEditor) -> None:
        self._editor = editor
        self._shots = self._list_shots()
        if not self._shots:
            raise InputError(
                f"There are no screenshots to label at {editor.path}.\n"
                f"Take some first: screenlore capture {shlex.quote(str(editor.path))} --screen SCREEN"
            )

    def suite(self) -> Response:
        suite = self._editor.open()
        self._shots = self._list_shots()
        # Cases may spell one image in several ways.
        names = {shot.image: name for name, shot in self._shots.items()}
        cases = [{**case_record(case), "image": names.get(case.shot.image)} for case in suite.cases]
        return JsonReply({"name": suite.name, "screens": list(self._shots), "cases": cases})

    def image(self, name: str) -> Response:
        """As models see it, whatever a browser would make of its format or its orientation."""
        return Response(self._shot(name).load_image().to_png(), media_type="image/png")

    def elements(self, name: str) -> Response:
        return JsonReply(elements_of(self._shot(name)))

    def edit(self, body: Edit) -> Response:
        return JsonReply(case_record(self._editor.edit(body.id, body.changes)))

    def drop(self, body: Drop) -> Response:
        return JsonReply(self._editor.drop(body.id))

    def add(self, body: Add) -> Response:
        return JsonReply(case_record(self._editor.add(body.row, before=body.before)))

    def _list_shots(self) -> dict[str, Shot]:
        return {shot.name: shot for shot in self._editor.shots()}

    def _shot(self, name: str) -> Shot:
        if name not in self._shots:
            raise InputError(f"The suite has no screenshot called {name!r}. Load the page again.")
        return self._shots[name]
