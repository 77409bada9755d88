"""One image, one question, one answer."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias

from screenlore.core.answers import Answer, CountAnswer, LocateAnswer, ReadAnswer, TextAnswer
from screenlore.core.errors import InputError, Unsupported
from screenlore.core.icons import IconsLike, load_icons
from screenlore.core.images import ImageLike, load_image
from screenlore.core.requests import Ask, Count, Locate, Read
from screenlore.core.tree import Tree, read_tree
from screenlore.models.base import Model
from screenlore.models.loading import ModelLike, load_model

TreeLike: TypeAlias = Tree | Mapping[str, Any] | str | os.PathLike[str] | None


def find(
    image: ImageLike,
    query: str | None = None,
    *,
    like: ImageLike | None = None,
    every: bool = False,
    model: ModelLike = None,
    tree: TreeLike = None,
    icons: IconsLike = None,
) -> LocateAnswer:
    """Locate `query` in `image`, or what looks `like` an example. The answer is false when it is absent.

    With `every`, all that fit are wanted, so several matches are not ambiguous.
    `tree` is the image's accessibility tree, for models that use one: from `session.tree()`, or its JSON.
    `icons` is a folder that `learn` has filled.
    """
    if like is not None and query is None:
        from screenlore.models.builtin.examples import find_like

        if model is not None and load_model(model).name not in ("auto", "builtin"):
            raise InputError("Finding by example compares pixels, and uses no model. Leave the model out.")
        return find_like(load_image(image), load_image(like), every=every)
    if query is None or like is not None:
        raise InputError(
            'Say what to look for in one way: in words, as in "Save button", or --like CROP.png.'
        )
    picture, listed, learnt = load_image(image), load_tree(tree), load_icons(icons)
    if every:
        return _find_every(Count(picture, query, tree=listed, icons=learnt), load_model(model))
    request = Locate(picture, query, tree=listed, icons=learnt)
    return load_model(model).answer(request)


def _find_every(request: Count, model: Model) -> LocateAnswer:
    """Models list all matches through a count. Some give a total and point at nothing."""
    counted = model.answer(request)
    if counted.count and not counted.matches:
        raise Unsupported(
            f"{model.name} counted {counted.count} but did not say where they are.\n"
            "Use count, or a model that points at what it counts."
        )
    return LocateAnswer(counted.matches, **{f.name: getattr(counted, f.name) for f in fields(Answer)})


def read(image: ImageLike, *, model: ModelLike = None, tree: TreeLike = None) -> ReadAnswer:
    """The text in `image`, in reading order."""
    request = Read(load_image(image), tree=load_tree(tree))
    return load_model(model).answer(request)


def count(
    image: ImageLike, query: str, *, model: ModelLike = None, tree: TreeLike = None, icons: IconsLike = None
) -> CountAnswer:
    """How many things in `image` fit `query`."""
    request = Count(load_image(image), query, tree=load_tree(tree), icons=load_icons(icons))
    return load_model(model).answer(request)


def ask(image: ImageLike, question: str, *, model: ModelLike = None, tree: TreeLike = None) -> TextAnswer:
    """A model's answer, in words, to a question about `image`."""
    request = Ask(load_image(image), question, tree=load_tree(tree))
    return load_model(model).answer(request)


def load_tree(tree: TreeLike) -> Tree | None:
    if tree is None or isinstance(tree, Tree):
        return tree
    return Tree.from_json(dict(tree)) if isinstance(tree, Mapping) else read_tree(Path(tree))
