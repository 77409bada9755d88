"""A suite's case as a sample: the question that a model is asked, which can travel to another machine."""

from __future__ import annotations

import functools
import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from screenlore.core.answers import Answer, ReadAnswer, SegmentAnswer, TextAnswer
from screenlore.core.errors import InputError
from screenlore.core.files import Record, file_digest, unreadable
from screenlore.core.geometry import Box, Point, Size
from screenlore.core.images import Picture, load_image
from screenlore.core.requests import Ask, Count, Locate, Read, Request, Segment
from screenlore.core.tree import Node, Tree
from screenlore.evals import datasets
from screenlore.evals.samples import BrokenCase, ModelAccess, Preview, Score
from screenlore.evals.scorers.cases import SCORERS
from screenlore.models.base import Model
from screenlore.models.cutting.cutter import Cutter
from screenlore.models.recording import recorded_seconds
from screenlore.models.records import answer_from_record, answer_record
from screenlore.query.phrases import tidy

REQUEST_KINDS = {
    "identity": "ask",
    "read": "ask",
    "activity": "ask",
    "pace": "ask",
    "click": "locate",
    "absent": "locate",
    "count": "count",
    "detect": "count",
    "ocr": "read",
    "mask": "segment",
    "matte": "segment",
}

_PACE_FORM = (
    'Reply with one JSON object and nothing else. Its keys: "app", the name of the app in front; "activity", '
    'what the user is doing, in a few words; "elements", a list of the names of up to ten controls; and '
    '"spoken", a short answer to the user that quotes any text to be read and names any control to click.'
)


@dataclass(frozen=True, slots=True)
class Question:
    """The job that asks one case. `image` is the file's bytes, or None for a white image of `size`."""

    category: str
    case_id: str
    words: str
    image_name: str
    image: bytes | None
    size: Size | None
    tree: Tree | None

    def __call__(self, model: Model) -> Record:
        try:
            request = self._request()
        except InputError as error:
            raise BrokenCase(f"{self.image_name}: {error}") from error
        answer = (Cutter(model) if isinstance(request, Segment) else model).answer(request)
        reply = {"answer": answer_record(answer), "raw": answer.raw, "seconds": recorded_seconds(answer)}
        if answer.raw is None:
            reply["raw"] = _in_words(answer)
        return reply | {"usage": dict(vars(answer.usage))} if answer.usage else reply

    def _request(self) -> Request[Any]:
        picture, kind = self._picture(), REQUEST_KINDS[self.category]
        given: Record = {"tree": self.tree, "case_id": self.case_id}
        if kind == "read":
            return Read(picture, **given)
        if kind == "segment":
            return Segment(picture, self.words or None, soft=self.category == "matte", **given)
        worded: dict[str, Any] = {"ask": Ask, "locate": Locate, "count": Count}
        request: Request[Any] = worded[kind](picture, self.words, **given)
        return request

    def _picture(self) -> Picture:
        if self.image is None:
            assert self.size is not None
            return _white(self.size)
        picture = _decoded(self.image)
        if self.size and picture.size != self.size:
            raise InputError("it is not the size on which its cases were labelled. Use the original image.")
        return picture


@functools.lru_cache(maxsize=2)
def _decoded(image: bytes) -> Picture:
    return load_image(image)


@functools.lru_cache(maxsize=64)
def _white(size: Size) -> Picture:
    """A broadcast array, which takes no memory whatever its size."""
    return Picture(np.broadcast_to(np.uint8(255), (size.height, size.width, 3)))


def _in_words(answer: Answer) -> str:
    """The answer as text, for a model that gives no raw reply."""
    if isinstance(answer, TextAnswer | ReadAnswer):
        return answer.text
    if isinstance(answer, SegmentAnswer):
        return "absent" if answer.alpha is None else "a mask"
    return "\n".join(map(str, getattr(answer, "matches", ()))) or "absent"


def hiding(names: list[str]) -> Callable[[str], str]:
    """A function that hides `names` in a text, whatever their case and however their words are joined."""
    spelled = (re.findall(r"[^\s_-]+", tidy(name)) for name in sorted(names, key=len, reverse=True))
    pattern = "|".join(r"[\s_-]*".join(map(re.escape, words)) for words in spelled if words)
    compiled = re.compile(pattern, re.IGNORECASE)
    return lambda text: compiled.sub("…", tidy(text)) if pattern else text


def anonymous(tree: Tree, names: list[str]) -> Tree:
    """The tree with nothing in it that names the app: no title, and none of `names` in any node."""
    hide = hiding([*names, tree.app, tree.title])

    def blanked(node: Node) -> Node:
        children = tuple(map(blanked, node.children))
        name, value, *hints = map(hide, (node.name, node.value, node.placeholder, node.description))
        return Node(node.role, node.box, name, value, node.states, children, hints[0], hints[1])

    return Tree(tuple(map(blanked, tree.roots)))


@dataclass(frozen=True, slots=True)
class CaseSample:
    case: datasets.Case

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def category(self) -> str:
        return self.case.kind

    @property
    def screen(self) -> str:
        return self.case.shot.name

    def tagged(self, name: str) -> Sequence[str]:
        return self.case.tagged(name)

    def cache_key(self, access: ModelAccess) -> str:
        case, tree = self.case, self.case.shot.tree if access.tree else None
        hidden = self._names_to_hide(access)
        shown = tree and (tree.to_json() if isinstance(tree, Tree) else file_digest(tree), hidden)
        image = file_digest(case.shot.image) if self._has_image else ""
        return json.dumps([case.id, case.kind, self._words(access), image, case.shot.size, shown])

    def job(self, access: ModelAccess) -> Question:
        case, shot = self.case, self.case.shot
        try:
            tree = shot.load_tree() if access.tree else None
        except InputError as error:
            raise BrokenCase(str(error)) from error
        if tree and (names := self._names_to_hide(access)):
            tree = anonymous(tree, names)
        # Recorded replies are filed by case, so they need the image only for its size, if that.
        image, size, kind = None, shot.size, REQUEST_KINDS[case.kind]
        if not self._has_image:
            size = size or _size_around(tree)
        elif access.replays is None or (shot.image.exists() and not (size and access.replays(kind, case.id))):
            image = self._image_bytes()
        elif size is None:
            if kind != "ask":
                raise BrokenCase(f"There is no image at {shot.image}, and the case does not state its size.")
            size = Size(1, 1)
        return Question(case.kind, case.id, self._words(access), shot.name, image, size, tree)

    def score(self, reply: Record) -> Score:
        kind = self.case.kind
        answer = answer_from_record(REQUEST_KINDS[kind], reply["answer"]) if "answer" in reply else None
        try:
            return SCORERS[kind](self.case, answer)
        except InputError as error:
            raise BrokenCase(str(error)) from error

    def preview(self) -> Preview:
        case, load = self.case, self.case.shot.load_image if self._has_image else None
        return Preview(case.question, _expected(case), case.shot.size, _outlines(case), load)

    @property
    def _has_image(self) -> bool:
        return not isinstance(self.case, datasets.PaceCase) or self.case.has_image

    def _image_bytes(self) -> bytes:
        try:
            return self.case.shot.image.read_bytes()
        except OSError as error:
            raise BrokenCase(str(unreadable(self.case.shot.image, "image", error))) from error

    def _names_to_hide(self, access: ModelAccess) -> list[str]:
        """The names to keep out of a prompt. The tree model has no pixels, so it keeps the title."""
        if not access.follows_prompts:
            return []
        match self.case:
            case datasets.IdentityCase(right_answers=names):
                return list(names)
            case datasets.PaceCase(expect_app=name) if name:
                return [name]
        return []

    def _words(self, access: ModelAccess) -> str:
        case = self.case
        if not (isinstance(case, datasets.PaceCase) and access.follows_prompts):
            return case.question
        context = []
        if access.tree and case.frontmost and not case.expect_app:
            context.append(f"The app in front: {case.frontmost}")
        if access.tree and case.ocr_text:
            lines = map(hiding(self._names_to_hide(access)), case.ocr_text.splitlines())
            context.append("\n".join(["The text on the screen:", *lines]))
        return "\n\n".join([*context, f"The user says: {case.question}", _PACE_FORM])


def _size_around(tree: Tree | None) -> Size:
    """The size of the white image that stands in where a fixture has none."""
    extent = Box.around([Box(0, 0, 64, 64), *(node.box for node in (tree.walk() if tree else ()))])
    return Size(min(math.ceil(extent.x2), 8192), min(math.ceil(extent.y2), 8192))


def _expected(case: datasets.Case) -> str:
    match case:
        case datasets.WordedCase():
            return " or ".join(case.right_answers)
        case datasets.ActivityCase():
            return case.answer + (f" (key facts: {'; '.join(case.facts)})" if case.facts else "")
        case datasets.ClickCase():
            edges = [round(edge) for edge in case.box]
            return f"{case.label} at {edges}" if case.label else str(edges)
        case datasets.CountCase():
            return str(case.count)
        case datasets.DetectCase():
            return f"{len(case.boxes)} boxes"
        case datasets.OcrCase():
            return " ".join(span.text for span in case.spans)
        case datasets.PaceCase():
            return "; ".join(filter(None, (case.expect_app, case.expect_activity, *case.must_contain)))
    return "absent" if isinstance(case, datasets.AbsentCase) else f"a {case.kind}"


def _outlines(case: datasets.Case) -> list[Sequence[Point]]:
    boxes: Sequence[Box] = ()
    match case:
        case datasets.ClickCase(polygon=polygon) if polygon:
            return [polygon]
        case datasets.ClickCase():
            boxes = [case.box]
        case datasets.DetectCase():
            boxes = case.boxes
        case datasets.OcrCase():
            boxes = [span.box for span in case.spans]
    return [(Point(x1, y1), Point(x2, y1), Point(x2, y2), Point(x1, y2)) for x1, y1, x2, y2 in boxes]
