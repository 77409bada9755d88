"""The elements and the tables of an image, or of a screen that is opened for the purpose."""

from __future__ import annotations

import os
from typing import Any

from screenlore.core.errors import InputError, TargetAbsent, Unsupported
from screenlore.core.icons import IconsLike, load_icons
from screenlore.core.images import ImageLike, load_image
from screenlore.core.tables import Table
from screenlore.models.builtin.model import SceneModel
from screenlore.models.loading import ModelLike, load_model
from screenlore.query.asking import table_in
from screenlore.query.elements import Scene
from screenlore.query.listing import Listing, NamedElement
from screenlore.screens.specs import names_screen
from screenlore.verbs.images import TreeLike, load_tree

_TABLE_SECONDS = 3.0


def elements(
    source: ImageLike,
    *,
    model: ModelLike = None,
    tree: TreeLike = None,
    icons: IconsLike = None,
    **browser: Any,
) -> list[NamedElement]:
    """What is on an image or a screen, in reading order, each with a name that finds it alone.

    A screen also takes the keywords of `connect`.
    """
    if not _is_screen(source, browser):
        return Listing(_scene(source, model, tree, icons)).all()
    from screenlore.automation.connect import connect

    with connect(str(source), model=model, icons=icons, **browser) as session:
        return session.elements()


def table(
    source: ImageLike,
    query: str | None = None,
    *,
    model: ModelLike = None,
    tree: TreeLike = None,
    **browser: Any,
) -> Table:
    """The table that `query` names by its title or by any text in it, or else the largest. False if absent.

    A screen is scrolled to the table's end, and also takes the keywords of `connect`.
    """
    if not _is_screen(source, browser):
        found = table_in(_scene(source, model, tree, None).shown(), query)
        return found.text() if found else Table([], [])
    from screenlore.automation.connect import connect

    with connect(str(source), model=model, **browser) as session:
        try:
            return session.table(query, timeout=browser.get("timeout", _TABLE_SECONDS))
        except TargetAbsent:
            return Table([], [])


def _is_screen(source: ImageLike, browser: dict[str, Any]) -> bool:
    is_screen = isinstance(source, str | os.PathLike) and names_screen(os.fspath(source))
    if browser and not is_screen:
        raise InputError(f"{next(iter(browser))} is for a screen, and this is an image. Leave it out.")
    return is_screen


def _scene(image: ImageLike, model: ModelLike, tree: TreeLike, icons: IconsLike) -> Scene:
    reader = load_model(model or ("auto" if tree else "builtin"))
    if not isinstance(reader, SceneModel):
        raise Unsupported(f"{reader.name} cannot list a screen. Use auto, builtin or tree.")
    return reader.scene(load_image(image), load_tree(tree) if reader.uses_tree else None, load_icons(icons))
