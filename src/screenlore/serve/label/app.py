"""The page's server. It keeps no cases of its own: each change goes straight to the suite's files."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Json

from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.evals.datasets import IdentityCase, Shot, SuiteEditor, case_record
from screenlore.evals.datasets.drafting.identity import app_names
from screenlore.evals.datasets.drafting.visible_tree import VisibleTree
from screenlore.evals.datasets.editing import Edit
from screenlore.serve.label.elements import elements_of
from screenlore.serve.web.page import Page
from screenlore.serve.web.replies import JsonReply


class Drop(BaseModel):
    id: str


class _EditBody(BaseModel):
    id: str
    changes: dict[str, Any]


class Add(BaseModel):
    row: dict[str, Any]


class Undo(BaseModel):
    change: Json[Edit]


def open_labeller(suite: str | os.PathLike[str], *, port: int = 0, allow_outside: bool = False) -> Page:
    labeller = _Labeller(SuiteEditor(suite, allow_outside=allow_outside))
    api = APIRouter(prefix="/api")
    for reader in (labeller.suite, labeller.image, labeller.elements):
        api.get(f"/{reader.__name__}")(reader)
    for writer in (labeller.edit, labeller.drop, labeller.add, labeller.undo):
        api.post(f"/{writer.__name__}")(writer)
    return Page(api, Path(__file__).parent / "page", f"label {Path(suite).resolve()}", port)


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
        """The image as models see it, whatever a browser would make of its format or orientation."""
        return Response(self._shot(name).load_image().to_png(), media_type="image/png")

    def elements(self, name: str) -> Response:
        return JsonReply(elements_of(self._shot(name)))

    def edit(self, body: _EditBody) -> Response:
        return _undoable(self._editor.edit(body.id, body.changes))

    def drop(self, body: Drop) -> Response:
        return _undoable(self._editor.drop(body.id))

    def add(self, body: Add) -> Response:
        app = self._app_in(body.row)
        return _undoable(self._editor.add({"tags": {"app": app}, **body.row} if app else body.row))

    def undo(self, body: Undo) -> Response:
        self._editor.undo(body.change)
        return JsonReply({})

    def _app_in(self, row: Record) -> str | None:
        """The app of a new case: that of the screen's other cases, or else what `capture` would name."""
        if (shot := self._shots.get(str(row.get("image")))) is None:
            return None
        others = [case for case in self._editor.open().cases if case.shot.image == shot.image]
        names = [name for case in others for name in case.tagged("app")]
        names += [case.answer for case in others if isinstance(case, IdentityCase)]
        if row.get("kind") == IdentityCase.kind:
            names.append(row.get("answer", ""))
        if not names:
            # A damaged tree or image must not cost the case that was typed.
            with contextlib.suppress(InputError):
                tree = shot.load_tree()
                names = app_names(VisibleTree(shot.load_image(), tree)) if tree else []
        return next(iter(names), None)

    def _list_shots(self) -> dict[str, Shot]:
        return {shot.name: shot for shot in self._editor.shots()}

    def _shot(self, name: str) -> Shot:
        if name not in self._shots:
            raise InputError(f"The suite has no screenshot called {name!r}. Load the page again.")
        return self._shots[name]


def _undoable(change: Edit) -> Response:
    """The page keeps the edit, so undo outlives a restart. It is text, as JavaScript rounds numbers."""
    return JsonReply({"change": json.dumps(asdict(change))})
