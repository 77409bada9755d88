"""What a model is asked for a case, in a form that can travel to another machine."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from screenlore.core.answers import Answer, ReadAnswer, SegmentAnswer, TextAnswer
from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.core.geometry import Size
from screenlore.core.images import Picture, load_image
from screenlore.core.requests import Ask, Count, Locate, Read, Request, Segment
from screenlore.core.tree import Node, Tree
from screenlore.evals.trials import BrokenCase
from screenlore.models.base import Model
from screenlore.models.cutting.cutter import Cutter
from screenlore.models.recording import recorded_seconds
from screenlore.models.records import answer_record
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


@dataclass(frozen=True, slots=True)
class Question:
    """The job. `image` is the file's bytes, or None where a white one of `size` will do."""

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
    """It takes no memory, whatever its size."""
    return Picture(np.broadcast_to(np.uint8(255), (size.height, size.width, 3)))


def _in_words(answer: Answer) -> str:
    """For a model that has no reply but its answer."""
    if isinstance(answer, TextAnswer | ReadAnswer):
        return answer.text
    if isinstance(answer, SegmentAnswer):
        return "absent" if answer.alpha is None else "a mask"
    return "\n".join(map(str, getattr(answer, "matches", ()))) or "absent"


def hiding(names: list[str]) -> Callable[[str], str]:
    """Takes the names out of a text, whatever their case and however their words are joined."""
    spelled = (re.findall(r"[^\s_-]+", tidy(name)) for name in sorted(names, key=len, reverse=True))
    pattern = "|".join(r"[\s_-]*".join(map(re.escape, words)) for words in spelled if words)
    compiled = re.compile(pattern, re.IGNORECASE)
    return lambda text: compiled.sub("…", tidy(text)) if pattern else text


def anonymous(tree: Tree, names: list[str]) -> Tree:
    """The tree with nothing in it that names the app: no title, and none of `names` in any node."""
    hide = hiding([*names, tree.app, tree.title])

    def blanked(node: Node) -> Node:
        children = tuple(map(blanked, node.children))
        return replace(node, name=hide(node.name), value=hide(node.value), children=children)

    return Tree(tuple(map(blanked, tree.roots)))
