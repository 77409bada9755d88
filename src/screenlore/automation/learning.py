"""Learning an app's icons as a person does, from their tooltips."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from screenlore.automation.connect import open_context
from screenlore.automation.context import Context
from screenlore.automation.deadline import DEFAULT_TIMEOUT, Deadline
from screenlore.automation.locator.regions import Region, Within
from screenlore.automation.locator.tooltips import TooltipReader
from screenlore.automation.session import Session
from screenlore.core.answers import Match
from screenlore.core.errors import InputError, Unsupported
from screenlore.core.files import Record
from screenlore.core.geometry import Box
from screenlore.core.icons import INDEX, Icon, add_icon, mark_shared, read_icons
from screenlore.core.images import Picture
from screenlore.core.layout import distance, in_reading_order
from screenlore.core.locks import locked
from screenlore.models.builtin.icons import icons_of, proposals_of
from screenlore.models.spec import built_in
from screenlore.query.elements import Element
from screenlore.query.phrases import same_words
from screenlore.query.tooltips import name_in
from screenlore.screens.base import Screen
from screenlore.screens.browser.options import BrowserOptions
from screenlore.vision.icons.matching import COPY, match_icons, picture_of

# Of the copies of one picture, as in the rows of a table: how many are asked if they agree, and if not.
_ENOUGH_ALIKE, _ENOUGH_UNLIKE = 4, 16


@dataclass(frozen=True)
class Learnt:
    """The icons that were `added`, those that the folder had already, and the marks that stay `unnamed`."""

    folder: Path
    added: tuple[Match, ...]
    known: tuple[Match, ...]
    unnamed: tuple[Match, ...]

    def to_json(self) -> Record:
        lists = {
            key: [match.to_json() for match in getattr(self, key)] for key in ("added", "known", "unnamed")
        }
        return {"folder": str(self.folder), **lists}


def learn(
    folder: str | os.PathLike[str],
    screen: str | os.PathLike[str] | Screen | Session,
    *,
    within: Within = None,
    model: str = "auto",
    headed: bool = False,
    viewport: tuple[int, int] | str = (1280, 800),
    scale: float = 1.0,
    storage_state: str | os.PathLike[str] | None = None,
    on_icon: Callable[[Match], object] | None = None,
) -> Learnt:
    """Hover over each icon that shows, and keep its picture in `folder` under the name in its tooltip.

    Nothing is clicked, and nothing that the folder has is lost. With the `model` "builtin", the accessibility
    tree is not asked. A session keeps its own model, and knows the icons from then on.
    `on_icon` is given each icon as it is added.
    """
    if model not in ("auto", "builtin"):
        raise InputError(f"Icons are learnt with the model auto or builtin, and not with {model!r}.")
    path, browser = Path(folder), BrowserOptions.of(headed, viewport, scale, storage_state)
    read_icons(path)  # a fault in the folder should show before the screen opens
    with open_context(screen, browser, built_in(model)) as context, locked(path / INDEX):
        if context.screen.platform == "mobile":
            raise Unsupported(
                "A phone has no pointer to hover with.\n"
                "Crop its icons, and save each in the folder as NAME.png."
            )
        before = read_icons(path)
        learnt = _learn(context, path, within, on_icon or (lambda match: None))
        theirs = {(icon.name, icon.picture.digest) for icon in before}
        context.observer.icons = (
            *(i for i in context.observer.icons if (i.name, i.picture.digest) not in theirs),
            *read_icons(path),
        )
    return learnt


def _learn(context: Context, folder: Path, within: Within, report: Callable[[Match], object]) -> Learnt:
    _, area = Region.of(context, within).when_ready(context, Deadline(DEFAULT_TIMEOUT))
    reader, stored = TooltipReader(context), list(read_icons(folder))
    picture = reader.picture
    marks = [
        mark
        for mark in icons_of(picture)
        if not mark.covered and (not area or area.contains(mark.box.center))
    ]
    added, known, unnamed = [], [], []
    for mark, icon, is_shared in _named(reader, marks):
        twins = [stored[index] for index in _copies(picture, mark.box, [each.picture for each in stored])]
        if icon is None:
            unnamed.append(_match(mark.box, ""))
        elif twin := next((twin for twin in twins if _says_the_same(twin, icon)), None):
            if is_shared and twin.tooltip:
                mark_shared(folder, twin.tooltip)
            known.append(_match(mark.box, twin.name))
        else:
            stored.append(replace(icon, shared=is_shared))
            add_icon(folder, stored[-1])
            added.append(_match(mark.box, icon.name))
            report(added[-1])
    return Learnt(
        folder,
        *(
            tuple(in_reading_order(each, lambda m: m.box or Box(0, 0, 0, 0)))
            for each in (added, known, unnamed)
        ),
    )


def _named(reader: TooltipReader, marks: Sequence[Element]) -> Iterator[tuple[Element, Icon | None, bool]]:
    """Each mark with its name, and whether its picture is also used for what goes without that name.

    The larger come first, so that the arrow of a split button does not take the button's name.
    """
    taken: list[tuple[Box, str]] = []
    for copies in _by_picture(reader.picture, sorted(marks, key=lambda mark: -mark.box.area)):
        icons: list[Icon | None] = []
        for mark in copies:
            is_agreed = len({icon and icon.name for icon in icons}) == 1
            if len(icons) >= (_ENOUGH_ALIKE if is_agreed else _ENOUGH_UNLIKE):
                break
            icon = reader.name(mark)
            near = (
                name
                for box, name in taken
                if distance(box, mark.box) <= box.height and box.area > 1.3 * mark.box.area
            )
            icons.append(None if icon is None or icon.name in near else icon)
        for mark, icon in zip(copies, icons, strict=False):
            taken += [(mark.box, icon.name)] if icon else []
            yield mark, icon, None in icons


def _by_picture(picture: Picture, marks: Sequence[Element]) -> list[list[Element]]:
    groups: list[list[Element]] = []
    pictures: list[Picture] = []
    for mark in marks:
        if same := _copies(picture, mark.box, pictures):
            groups[same[0]].append(mark)
        else:
            groups.append([mark])
            pictures.append(picture_of(picture, mark.box))
    return groups


def _copies(picture: Picture, box: Box, templates: Sequence[Picture]) -> list[int]:
    glyph = next(glyph for glyph in proposals_of(picture).chosen if glyph.box == box)
    return [
        match.template
        for match in match_icons(picture, [glyph], templates).get(glyph, ())
        if match.difference <= COPY
    ]


def _says_the_same(stored: Icon, seen: Icon) -> bool:
    """A picture that a person added keeps the name that they gave it."""
    said = name_in(stored.tooltip or stored.label)
    return not said or same_words(said, seen.name)


def _match(box: Box, name: str) -> Match:
    return Match(box.center, box, name, kind="icon")
