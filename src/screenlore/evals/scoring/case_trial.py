"""A suite's case as a trial."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

from screenlore.core.errors import InputError
from screenlore.core.files import Record, file_digest, unreadable
from screenlore.core.geometry import Box, Point, Size
from screenlore.core.tree import Tree
from screenlore.evals import suites
from screenlore.evals.scoring.questions import REQUEST_KINDS, Question, anonymous, hiding
from screenlore.evals.scoring.scorers import SCORERS
from screenlore.evals.trials import Access, BrokenCase, Exhibit, Mark
from screenlore.models.records import answer_from_record

_PACE_FORM = (
    'Reply with one JSON object and nothing else. Its keys: "app", the name of the app in front; "activity", '
    'what the user is doing, in a few words; "elements", a list of the names of up to ten controls; and '
    '"spoken", a short answer to the user that quotes any text to be read and names any control to click.'
)


@dataclass(frozen=True, slots=True)
class CaseTrial:
    case: suites.Case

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

    def essence(self, access: Access) -> str:
        case, tree = self.case, self.case.shot.tree if access.tree else None
        hidden = self._giveaways(access)
        shown = tree and (tree.to_json() if isinstance(tree, Tree) else file_digest(tree), hidden)
        image = file_digest(case.shot.image) if self._has_image else ""
        return json.dumps([case.id, case.kind, self._words(access), image, case.shot.size, shown])

    def job(self, access: Access) -> Question:
        case, shot = self.case, self.case.shot
        try:
            tree = shot.load_tree() if access.tree else None
        except InputError as error:
            raise BrokenCase(str(error)) from error
        if tree and (names := self._giveaways(access)):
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

    def mark(self, reply: Record) -> Mark:
        kind = self.case.kind
        answer = answer_from_record(REQUEST_KINDS[kind], reply["answer"]) if "answer" in reply else None
        try:
            return SCORERS[kind](self.case, answer)
        except InputError as error:
            raise BrokenCase(str(error)) from error

    def exhibit(self) -> Exhibit:
        case, load = self.case, self.case.shot.load_image if self._has_image else None
        return Exhibit(case.question, _expected(case), case.shot.size, _outlines(case), load)

    @property
    def _has_image(self) -> bool:
        return not isinstance(self.case, suites.PaceCase) or self.case.has_image

    def _image_bytes(self) -> bytes:
        try:
            return self.case.shot.image.read_bytes()
        except OSError as error:
            raise BrokenCase(str(unreadable(self.case.shot.image, "image", error))) from error

    def _giveaways(self, access: Access) -> list[str]:
        """Kept out of a prompt. The tree model has no pixels to go by, so it keeps the title."""
        if not access.follows_prompts:
            return []
        match self.case:
            case suites.IdentityCase(right_answers=names):
                return list(names)
            case suites.PaceCase(expect_app=name) if name:
                return [name]
        return []

    def _words(self, access: Access) -> str:
        case = self.case
        if not (isinstance(case, suites.PaceCase) and access.follows_prompts):
            return case.question
        context = []
        if access.tree and case.frontmost and not case.expect_app:
            context.append(f"The app in front: {case.frontmost}")
        if access.tree and case.ocr_text:
            lines = map(hiding(self._giveaways(access)), case.ocr_text.splitlines())
            context.append("\n".join(["The text on the screen:", *lines]))
        return "\n\n".join([*context, f"The user says: {case.question}", _PACE_FORM])


def _size_around(tree: Tree | None) -> Size:
    """Of the white image that stands in where a fixture has none."""
    extent = Box.around([Box(0, 0, 64, 64), *(node.box for node in (tree.walk() if tree else ()))])
    return Size(min(math.ceil(extent.x2), 8192), min(math.ceil(extent.y2), 8192))


def _expected(case: suites.Case) -> str:
    match case:
        case suites.WordedCase():
            return " or ".join(case.right_answers)
        case suites.ActivityCase():
            return case.answer + (f" (key facts: {'; '.join(case.facts)})" if case.facts else "")
        case suites.ClickCase():
            edges = [round(edge) for edge in case.box]
            return f"{case.label} at {edges}" if case.label else str(edges)
        case suites.CountCase():
            return str(case.count)
        case suites.DetectCase():
            return f"{len(case.boxes)} boxes"
        case suites.OcrCase():
            return " ".join(span.text for span in case.spans)
        case suites.PaceCase():
            return "; ".join(filter(None, (case.expect_app, case.expect_activity, *case.must_contain)))
    return "absent" if isinstance(case, suites.AbsentCase) else f"a {case.kind}"


def _outlines(case: suites.Case) -> list[Sequence[Point]]:
    boxes: Sequence[Box] = ()
    match case:
        case suites.ClickCase(polygon=polygon) if polygon:
            return [polygon]
        case suites.ClickCase():
            boxes = [case.box]
        case suites.DetectCase():
            boxes = case.boxes
        case suites.OcrCase():
            boxes = [span.box for span in case.spans]
    return [(Point(x1, y1), Point(x2, y1), Point(x2, y2), Point(x1, y2)) for x1, y1, x2, y2 in boxes]
