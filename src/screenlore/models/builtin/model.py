"""The models that need no server. They answer alike, and differ in where their scene comes from."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial
from typing import Any, cast

from screenlore.core.answers import Answer, CountAnswer, LocateAnswer, ReadAnswer, Span
from screenlore.core.errors import Unsupported
from screenlore.core.icons import Icons
from screenlore.core.images import Picture
from screenlore.core.requests import AnswerT, Ask, Count, Locate, Read, Request
from screenlore.core.roles import DIALOG_ROLES
from screenlore.core.tree import Tree
from screenlore.models.builtin.blind_spots import refuse_if_unknowable
from screenlore.models.builtin.learnt import with_learnt_icons
from screenlore.models.builtin.merge import merged, smaller_panel
from screenlore.models.builtin.scene import full_scene, likely_scene
from screenlore.models.builtin.strikes import with_strikes
from screenlore.models.builtin.tree import has_lines, tree_scene
from screenlore.models.builtin.witness import is_blank, is_contradicted, is_pale, lies_on_ink, witnessed
from screenlore.query.answering import USE_A_VLM, count, hangs_on_colour, is_final, locate
from screenlore.query.asking import ask
from screenlore.query.elements import FIELDS, PRESSABLE, Scene
from screenlore.query.engine import SearchResult
from screenlore.query.parse import labels_in, readings
from screenlore.query.text import lines_of
from screenlore.query.titles import stated_titles
from screenlore.vision.ocr.reader import read_spans
from screenlore.vision.ocr.styles import same_style
from screenlore.vision.widgets.panels import enclosing_panel


class SceneModel:
    """Weights load on first use, and all instances share them and the caches."""

    name: str
    uses_tree = False

    def scene(self, picture: Picture, tree: Tree | None, icons: Icons = ()) -> Scene:
        raise NotImplementedError

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        started = time.perf_counter()
        answer = self._answer(request if self.uses_tree else replace(request, tree=None))
        is_absent = isinstance(answer, LocateAnswer | CountAnswer) and not answer.matches
        if is_absent and isinstance(request, Locate | Count) and self._rests_on_pixels(request):
            refuse_if_unknowable(
                request.query, request.image, is_label=isinstance(request, Locate) and request.exact
            )
        return cast(AnswerT, replace(answer, model=self.name, seconds=time.perf_counter() - started))

    def _rests_on_pixels(self, request: Locate | Count) -> bool:
        """A step looks again, and may then have the tree that was slow to come."""
        is_step = isinstance(request, Locate) and request.exact
        return not self.uses_tree or (request.tree is None and not is_step)

    def _answer(self, request: Request[Any]) -> Answer:
        scene = partial(self.scene, request.image, request.tree, request.icons)
        match request:
            case Locate():
                return self._locate(request)
            case Read():
                return ReadAnswer(tuple(self._read(request.image, request.tree)))
            case Count():
                return count(request.query, scene())
            case Ask():
                return ask(
                    self.name,
                    request,
                    lambda: (scene(), stated_titles(request.tree) if request.tree else None),
                )
        raise Unsupported(
            f"The {self.name} model can find, read, count and answer simple questions, "
            f"but cannot serve {request.kind!r} requests.\n" + USE_A_VLM
        )

    def _locate(self, request: Locate) -> LocateAnswer:
        return locate(request, self.scene(request.image, request.tree, request.icons))[0]

    def _read(self, picture: Picture, tree: Tree | None) -> list[Span]:
        return self.scene(picture, tree).spans


class BuiltinModel(SceneModel):
    """It never looks at the tree."""

    name = "builtin"

    def scene(self, picture: Picture, tree: Tree | None, icons: Icons = ()) -> Scene:
        scene = replace(full_scene(picture), same_style=partial(same_style, picture))
        return with_learnt_icons(scene, picture, icons)

    def _locate(self, request: Locate) -> LocateAnswer:
        # Most queries name a label outright, and then most of the screen need not be read.
        # Text on photographs is slow to find, but a step must know of a twin there.
        likely = likely_scene(request.image, labels_in(request.query), with_photos=request.exact)
        answer, result = locate(request, likely)
        return answer if is_final(request.query, result) else super()._locate(request)

    def _read(self, picture: Picture, tree: Tree | None) -> list[Span]:
        spans = super()._read(picture, tree) if tree else read_spans(picture)
        return [with_strikes(picture, span) for span in spans]


class TreeModel(SceneModel):
    """It never looks at the pixels, so it knows no colours."""

    name = "tree"
    uses_tree = True

    def scene(self, picture: Picture, tree: Tree | None, icons: Icons = ()) -> Scene:
        if tree is None:
            raise Unsupported(
                "The tree model needs an accessibility tree, and none came with this image.\n"
                "Give one with --tree, or use --model builtin, which works from pixels."
            )
        return tree_scene(tree, picture.size)

    def _answer(self, request: Request[Any]) -> Answer:
        if isinstance(request, Locate | Count) and hangs_on_colour(
            request.query, partial(self.scene, request.image, request.tree)
        ):
            raise Unsupported(
                "The tree model knows no colours. Leave the colour out, or use --model builtin."
            )
        return super()._answer(request)

    def _locate(self, request: Locate) -> LocateAnswer:
        answer = super()._locate(request)
        dialogs = [n.box for n in request.tree.walk() if n.role in DIALOG_ROLES] if request.tree else []
        if answer.ambiguous and dialogs and not request.exact:  # a stored tree does not say what is covered
            in_front = tuple(match for match in answer.matches if dialogs[-1].contains(match.point))
            return LocateAnswer(in_front, len(in_front) > 1) if in_front else answer
        return answer


class AutoModel(BuiltinModel):
    """Pixels, and the tree as far as they bear it out. With no tree it is `builtin`."""

    name = "auto"
    uses_tree = True

    def scene(self, picture: Picture, tree: Tree | None, icons: Icons = ()) -> Scene:
        if tree is None:
            return super().scene(picture, tree, icons)
        listed = tree_scene(tree, picture.size)
        shown = witnessed(picture, listed.elements, has_lines=has_lines(tree))
        scene = merged(tree, replace(listed, elements=shown), super().scene(picture, tree))
        return with_learnt_icons(scene, picture, icons)

    def _locate(self, request: Locate) -> LocateAnswer:
        if request.tree is None:
            return super()._locate(request)
        answer = self._locate_by_lines(request, request.tree)
        return SceneModel._locate(self, request) if answer is None else answer

    def _locate_by_lines(self, request: Locate, tree: Tree) -> LocateAnswer | None:
        """Where a tree says what text is drawn where, only what the answer rests on need be read."""
        picture = request.image
        listed = tree_scene(tree, picture.size)
        listed = replace(listed, elements=[each for each in listed.elements if not is_blank(picture, each)])
        if not lies_on_ink(picture, [line.box for node in tree.walk() for line in node.lines]):
            return None
        panel_around = partial(smaller_panel, listed.panel_around, partial(enclosing_panel, picture))
        answer, result = locate(request, replace(listed, panel_around=panel_around))
        if not _needs_no_pixels(request, tree, result):
            lines = [line.box for each in listed.elements if each.label for line in lines_of(each.label)]
            scene = merged(tree, listed, full_scene(picture, lines))
            answer, result = locate(request, with_learnt_icons(scene, picture, request.icons, lines))
        grounds = (*result.hits, *result.anchors)
        return None if any(is_contradicted(picture, hit.element) for hit in grounds) else answer


def _needs_no_pixels(request: Locate, tree: Tree, result: SearchResult) -> bool:
    """Plain text may be greyed, or label a switch that has no role. A canvas may hold a second match."""
    return (
        is_final(request.query, result)
        and all(
            hit.element.kind in (*PRESSABLE, *FIELDS) and hit.element.kind != "icon" for hit in result.hits
        )
        and not any(
            "checked" in hit.element.unknown or is_pale(request.image, hit.element) for hit in result.hits
        )
        and (request.exact or not any(hit.element.covered for hit in result.hits))
        and not any(target.colour for target in readings(request.query))
        and not any(node.is_canvas for node in tree.walk())
    )
