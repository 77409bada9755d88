"""Telling whether a suite already has a screen."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import cv2

from screenlore.automation.observer import read_spans
from screenlore.core.errors import InputError
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.core.tree import Tree
from screenlore.evals.datasets.shots import Shot
from screenlore.watching.caret import changed_regions

_THUMBNAIL = (64, 40)
_NOISE = 8  # grey levels, between two thumbnails
_SMALL_SHARE = 0.03  # of the screen; a larger change is no highlight or clock
_CLOCK = re.compile(r"\b\d{1,2}:\d\d\b")
_LONGEST_CLOCK = 32
_CONTROLS = ("button", "link", "menuitem", "tab", "checkbox", "radio", "option", "textbox", "combobox", "row")


class DuplicateFinder:
    """Keeps a thumbnail of each screenshot, and loads the full image only if the thumbnails are alike."""

    def __init__(self) -> None:
        self._thumbnails: dict[str, Pixels | None] = {}

    def find(self, picture: Picture, tree: Tree, moving: Sequence[Box], shots: Sequence[Shot]) -> Shot | None:
        """A shot that differs only by a caret, a clock, a `moving` region or a highlighted control."""
        small = _thumbnail(picture)
        for shot in reversed(shots):
            if shot.name not in self._thumbnails:
                self._thumbnails[shot.name] = None
                with suppress(InputError):  # a damaged file matches nothing
                    self._thumbnails[shot.name] = _thumbnail(shot.load_image())
            if (theirs := self._thumbnails[shot.name]) is not None:
                # A change spills over the coarse pixels around it, so more of them may differ.
                is_alike = (cv2.absdiff(small, theirs) > _NOISE).mean() <= 4 * _SMALL_SHARE
                if is_alike and _is_duplicate(picture, tree, moving, shot):
                    return shot
        return None


def _thumbnail(picture: Picture) -> Pixels:
    small = cv2.resize(picture.pixels, _THUMBNAIL, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype("uint8")


def _is_duplicate(picture: Picture, tree: Tree, moving: Sequence[Box], shot: Shot) -> bool:
    other = shot.load_image()
    changes = changed_regions(other, picture, ignoring=moving)
    if sum(change.area for change in changes) > _SMALL_SHARE * picture.size.box.area:
        return False
    if changes and _content(tree) == _content(shot.load_tree() or Tree(())):
        controls = [node.box.grown(8) for node in tree.walk() if node.role in _CONTROLS]
        changes = [change for change in changes if not any(box.contains(change.center) for box in controls)]
    return all(_is_in_clock(change, picture) and _is_in_clock(change, other) for change in changes)


def _content(tree: Tree) -> list[object]:
    timeless = (node for node in tree.walk() if not _is_clock(node.name))
    return [replace(node, states=node.states - {"focused"}, children=()).to_json() for node in timeless]


def _is_clock(text: str) -> bool:
    return len(text) <= _LONGEST_CLOCK and bool(_CLOCK.search(text))


def _is_in_clock(change: Box, picture: Picture) -> bool:
    return any(
        _is_clock(span.text)
        for span in read_spans(picture)
        if span.box.grown(span.box.height).intersection(change) == change
    )
