"""The files that a suite may name: those in its own folder, unless the user allows more."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from screenlore.core.errors import InputError
from screenlore.core.geometry import Size
from screenlore.core.tree import Tree
from screenlore.evals.suites.cases import Tags
from screenlore.evals.suites.shots import Shot

TREE_SUFFIX = ".tree.json"


class _Listing(NamedTuple):
    path: Path
    has_links: bool
    trees: frozenset[str]


def _listed(path: Path) -> _Listing:
    try:
        entries = list(os.scandir(path))
    except FileNotFoundError:
        entries = []
    except OSError:
        return _Listing(path, True, frozenset())
    trees = frozenset(entry.name for entry in entries if entry.name.endswith(TREE_SUFFIX))
    return _Listing(path, any(entry.is_symlink() for entry in entries), trees)


class Folder:
    """Cases that name the same screenshot or the same tags share one object, which keeps big suites small."""

    def __init__(self, root: Path, *, allow_outside: bool = False) -> None:
        self.root = root.resolve()
        self._allow_outside = allow_outside
        self._listings: dict[str, _Listing] = {}
        self._shots: dict[tuple[object, ...], Shot] = {}
        self._tags: dict[Tags, Tags] = {}

    def file(self, name: str) -> Path:
        """Where `name` leads, links followed. It need not exist."""
        listing, last = self._listing_for(name)
        path = listing.path / last
        return self._inside(path, name) if listing.has_links or last == ".." else path

    def shot(self, name: str, size: Size | None = None, tree: str | Tree | None = None) -> Shot:
        key = (name, size, id(tree) if isinstance(tree, Tree) else tree)
        if key not in self._shots:
            source = self.file(tree) if isinstance(tree, str) else tree
            spelled = name.replace("\\", "/").removeprefix("./")
            self._shots[key] = Shot(spelled, self.file(name), size, source)
        return self._shots[key]

    def shot_with_tree(self, name: str, size: Size | None = None) -> Shot:
        """With the tree that lies beside the image, if one does."""
        key = (name, size)
        if key not in self._shots:
            beside = name.rpartition(".")[0] + TREE_SUFFIX
            listing, last = self._listing_for(beside)
            self._shots[key] = self.shot(name, size, beside if last in listing.trees else None)
        return self._shots[key]

    def tags(self, *pairs: tuple[str, str]) -> Tags:
        stated = tuple(pair for pair in pairs if pair[1])
        return self._tags.setdefault(stated, stated)

    def _listing_for(self, name: str) -> tuple[_Listing, str]:
        """Each folder is resolved and listed once, which is far quicker than asking about each file."""
        parent, slash, last = name.replace("\\", "/").rpartition("/")
        if "\0" in last or (os.name == "nt" and ":" in last):
            raise InputError(f"{name[:200]!r} cannot be a file's name. Correct it.")
        if (listing := self._listings.get(parent + slash)) is None:
            listing = self._listings[parent + slash] = _listed(
                self._inside(self.root / (parent + slash), name)
            )
        return listing, last

    def _inside(self, path: Path, name: str) -> Path:
        try:
            resolved = path.resolve()
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"{name[:200]!r} cannot be a file's name ({error}). Correct it.") from error
        if not (self._allow_outside or resolved.is_relative_to(self.root)):
            raise InputError(
                f"{name!r} leads outside the suite's folder, {self.root}.\n"
                "Copy the file in or, if you trust the suite, pass --allow-outside."
            )
        return resolved
