"""The gateway's routes: parse, call the library, reply."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import anyio
from fastapi import APIRouter, Request, Response

from screenlore.core.answers import Answer
from screenlore.core.errors import Unsupported
from screenlore.core.files import Record
from screenlore.core.images import Picture
from screenlore.models.base import Model
from screenlore.serve.gateway import schemas, stand_in
from screenlore.serve.gateway.call_record import CallRecord
from screenlore.serve.gateway.media import decode_image, refuse_addresses
from screenlore.serve.gateway.registry import ExposedModel, ModelRegistry
from screenlore.serve.gateway.streams import as_stream
from screenlore.serve.web.replies import JsonReply
from screenlore.verbs import images
from screenlore.verbs.cutout import cutout

T = TypeVar("T")

_REMOTE_THREADS = 32
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": schemas.ErrorReply, "description": "The request is at fault, or (429) must wait."},
    "5XX": {"model": schemas.ErrorReply, "description": "No model gave an answer."},
}


class Routes:
    """Models are synchronous, so they run on threads. Local models have a small pool of their own."""

    def __init__(self, registry: ModelRegistry) -> None:
        self._registry = registry
        self._local = anyio.CapacityLimiter(max(os.cpu_count() or 1, 4))
        self._remote = anyio.CapacityLimiter(_REMOTE_THREADS)
        self.router = router = APIRouter(responses=_ERRORS)
        router.get("/v1/models", response_model=schemas.ModelList)(self.list_models)
        router.get("/v1/models/{name:path}", response_model=schemas.ModelEntry)(self.get_model)
        self.calls: dict[str, tuple[Callable[..., Any], Any]] = {
            "/v1/chat/completions": (self.chat, None),
            "/v1/find": (self.find, schemas.FindReply),
            "/v1/read": (self.read, schemas.ReadReply),
            "/v1/count": (self.count, schemas.CountReply),
            "/v1/ask": (self.ask, schemas.AskReply),
            "/v1/cutout": (self.cutout, schemas.CutoutReply),
        }
        for path, (handler, reply) in self.calls.items():
            router.post(path, response_model=reply)(handler)

    async def list_models(self) -> Response:
        """Every name that a caller may use."""
        return JsonReply(
            {"object": "list", "data": [each.to_json() for each in self._registry.by_name.values()]}
        )

    async def get_model(self, name: str) -> Response:
        return JsonReply(self._registry.named(name).to_json())

    async def chat(self, body: schemas.ChatRequest, request: Request) -> Response:
        """OpenAI's chat completions, streaming or not."""
        exposed, call_record = self._exposed(body.model, request)
        refuse_addresses(body.messages)
        if exposed.speaks:
            answer, text = await self._run(exposed, lambda: stand_in.ground(exposed.model, body.messages))
            call_record.note(answer)
            completion = stand_in.completion(exposed.name, text, answer.usage)
            return as_stream(completion, await request.json()) if body.stream else JsonReply(completion)
        if exposed.pass_through:
            return await exposed.pass_through.reply_to(await request.json(), call_record)
        raise Unsupported(
            f"{exposed.name} cannot take chat: it is neither a served model nor a `first` route of them.\n"
            'Use /v1/find, or let a route stand in for a grounding model: add speaks = "ui-venus" to it.'
        )

    async def find(self, body: schemas.FindRequest, request: Request) -> Response:
        """Say where something is in an image. Absent is an answer, with status 200."""

        def find(image: Picture, model: Model) -> Answer:
            like = None if body.like is None else decode_image(body.like, "like")
            # The default model is not used to compare pixels.
            chosen = None if like and not body.model else model
            return images.find(image, body.query, like=like, every=body.all, model=chosen, tree=body.tree)

        return await self._answer(body, request, find)

    async def read(self, body: schemas.ReadRequest, request: Request) -> Response:
        """The text in an image, in reading order."""
        return await self._answer(
            body, request, lambda image, model: images.read(image, model=model, tree=body.tree)
        )

    async def count(self, body: schemas.CountRequest, request: Request) -> Response:
        """Say how many things in an image fit a description."""
        return await self._answer(
            body, request, lambda image, model: images.count(image, body.query, model=model, tree=body.tree)
        )

    async def ask(self, body: schemas.AskRequest, request: Request) -> Response:
        """Ask a model a question about an image."""
        return await self._answer(
            body, request, lambda image, model: images.ask(image, body.question, model=model, tree=body.tree)
        )

    async def cutout(self, body: schemas.CutoutRequest, request: Request) -> Response:
        """Cut a thing out of an image."""
        exposed, call_record = self._exposed(body.model, request)

        def cut() -> tuple[Answer, str | None]:
            image = decode_image(body.image)
            made = cutout(
                image, body.query, box=body.box, point=body.point, mask=body.mask, model=exposed.model
            )
            return made.answer, base64.b64encode(made.to_png()).decode() if made else None

        # Whichever model finds the thing, SAM outlines it here.
        answer, png = await self._run(replace(exposed, is_local=True), cut)
        return JsonReply({**_record(answer, call_record), "png": png})

    async def _answer(
        self, body: schemas.ImageRequest, request: Request, verb: Callable[[Picture, Model], Answer]
    ) -> Response:
        exposed, call_record = self._exposed(body.model, request)
        answer = await self._run(exposed, lambda: verb(decode_image(body.image), exposed.model))
        return JsonReply(_record(answer, call_record))

    def _exposed(self, name: str | None, request: Request) -> tuple[ExposedModel, CallRecord]:
        exposed, call_record = self._registry.named(name), CallRecord.of(request.scope)
        call_record.asked = exposed.name
        return exposed, call_record

    async def _run(self, exposed: ExposedModel, work: Callable[[], T]) -> T:
        return await anyio.to_thread.run_sync(work, limiter=self._local if exposed.is_local else self._remote)


def _record(answer: Answer, call_record: CallRecord) -> Record:
    call_record.note(answer)
    return answer.to_json()
