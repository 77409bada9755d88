"""The files that a suite may name: those in its own folder, unless the user allows more."""

from __future__ import annotations

import os
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.geometry import Size
from screenlore.core.tree import Tree
from screenlore.evals.suites.cases import Tags
from screenlore.evals.suites.shots import Shot

TREE_SUFFIX = ".tree.json"


class Folder:
    """Cases that name the same screenshot or the same tags share one object, which keeps big suites small."""

    def __init__(self, root: Path, *, allow_outside: bool = False) -> None:
        self.root = root.resolve()
        self._allow_outside = allow_outside
        self._parents: dict[str, Path] = {}
        self._shots: dict[tuple[object, ...], Shot] = {}
        self._tags: dict[Tags, Tags] = {}

    def file(self, name: str) -> Path:
        """Where `name` leads, links followed. It need not exist."""
        spelled = name.replace("\\", "/")
        parent, slash, last = spelled.rpartition("/")
        try:
            # Resolving is slow, so each folder is resolved once, and a file only if it is a link.
            if (above := self._parents.get(parent + slash)) is None:
                above = self._parents[parent + slash] = self._inside(self.root / (parent + slash), name)
            path = above / last
            return self._inside(path, name) if last == ".." or os.path.islink(path) else path  # noqa: PTH114
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"{name[:200]!r} cannot be a file's name ({error}). Correct it.") from error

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
            self._shots[key] = self.shot(name, size, beside if os.path.isfile(self.file(beside)) else None)  # noqa: PTH113
        return self._shots[key]

    def tags(self, *pairs: tuple[str, str]) -> Tags:
        stated = tuple(pair for pair in pairs if pair[1])
        return self._tags.setdefault(stated, stated)

    def _inside(self, path: Path, name: str) -> Path:
        resolved = path.resolve()
        if not (self._allow_outside or resolved.is_relative_to(self.root)):
            raise InputError(
                f"{name!r} leads outside the suite's folder, {self.root}.\n"
                "Copy the file in or, if you trust the suite, pass --allow-outside."
            )
        return resolved
