"""The model that needs no server: it finds, reads and counts from pixels, on a CPU."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any, cast

from screenlore.core.answers import Answer, ReadAnswer
from screenlore.core.requests import AnswerT, Ask, Count, Locate, Read, Request
from screenlore.models.builtin.scene import full_scene, likely_scene
from screenlore.query.answering import cannot_serve, count, locate, locate_exactly
from screenlore.query.asking import ask
from screenlore.query.parse import labels_in
from screenlore.vision.ocr import read_spans


class BuiltinModel:
    """It never looks at the tree. Weights load on first use, and all instances share them and the caches."""

    name = "builtin"

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        started = time.perf_counter()
        answer = self._answer(request)
        return cast(AnswerT, replace(answer, model=self.name, seconds=time.perf_counter() - started))

    def _answer(self, request: Request[Any]) -> Answer:
        if isinstance(request, Read):
            return ReadAnswer(tuple(read_spans(request.image)))
        if isinstance(request, Count):
            return count(request.query, full_scene(request.image))
        if isinstance(request, Locate):
            # Most queries name a label outright, and then most of the screen need not be read.
            likely = likely_scene(request.image, labels_in(request.query))
            found = locate_exactly(request.query, likely, wants_field=request.wants_field)
            return found or locate(request.query, full_scene(request.image), wants_field=request.wants_field)
        if isinstance(request, Ask):
            return ask(self.name, request, lambda: (full_scene(request.image), None))
        raise cannot_serve(self.name, request.kind)
