"""The files that a suite may name: those in its own folder, unless the user allows more."""

from __future__ import annotations

import os
import re
import stat
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.geometry import Size
from screenlore.core.limits import MAX_SUITE_FILE_BYTES
from screenlore.core.tree import Tree
from screenlore.evals.datasets.cases import Tags
from screenlore.evals.datasets.shots import Shot

TREE_SUFFIX = ".tree.json"
ANNOTATIONS = "annotations"

_LONGEST_NAME = 1_000
_OF_A_BENCHMARK = re.compile(rf"{ANNOTATIONS}|images|screenspot\w+|(?:train|val|test)\d*")


class Folder:
    """Cases that name the same screenshot or the same tags share one object, which keeps big suites small.

    With `annotations_only`, the user named a benchmark's annotations and not `root`, which may be a folder
    of downloads. Only the usual folders of images in it are then part of the suite.
    """

    def __init__(self, root: Path, *, allow_outside: bool = False, annotations_only: bool = False) -> None:
        self.root = root.resolve()
        self._allow_outside, self._annotations_only = allow_outside, annotations_only
        self._parents: dict[str, tuple[Path, bool]] = {}
        self._shots: dict[tuple[object, ...], Shot] = {}
        self._tags: dict[Tags, Tags] = {}

    def file(self, name: str) -> Path:
        """The resolved path of `name`, which need not exist."""
        return self._find(name)[0]

    def shot(self, name: str, size: Size | None = None, tree: str | Tree | None = None) -> Shot:
        key = (name, size, id(tree) if isinstance(tree, Tree) else tree)
        if key not in self._shots:
            source = self.file(tree) if isinstance(tree, str) else tree
            spelled = name.replace("\\", "/").removeprefix("./")
            self._shots[key] = Shot(spelled, self.file(name), size, source)
        return self._shots[key]

    def shot_with_tree(self, name: str, size: Size | None = None) -> Shot:
        """The shot, with the tree file that lies beside the image if there is one."""
        key = (name, size)
        if key not in self._shots:
            shot, beside = self.shot(name, size), name.rpartition(".")[0] + TREE_SUFFIX
            self._shots[key] = self.shot(name, size, beside) if self._find(beside)[1] else shot
        return self._shots[key]

    def tags(self, *pairs: tuple[str, str]) -> Tags:
        stated = tuple(pair for pair in pairs if pair[1])
        return self._tags.setdefault(stated, stated)

    def _find(self, name: str) -> tuple[Path, bool]:
        """The path, and whether anything is there. Resolving is slow, so each folder is resolved once."""
        parent, slash, last = name.replace("\\", "/").rpartition("/")
        try:
            if len(os.fsencode(name)) > _LONGEST_NAME:
                raise ValueError("the name is too long")
            if "\0" in name or (os.name == "nt" and ":" in last):
                raise ValueError("a name cannot hold that character")
            if (known := self._parents.get(parent + slash)) is None:
                folder = self._inside(self.root / (parent + slash), name)
                known = self._parents[parent + slash] = folder, folder.is_dir()
            path = known[0] / last
            if not known[1]:
                return path, False
            if last == ".." or path.is_symlink():
                path = self._inside(path, name)
            status = path.stat()
        except FileNotFoundError:
            return path, False
        except (OSError, ValueError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"No file called {name[:200]!r} can be read ({cause}). Correct it.") from error
        self._check(path, status, name)
        return path, True

    def _check(self, path: Path, status: os.stat_result, name: str) -> None:
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{name[:200]!r} is a folder or a device. Name a file.")
        if status.st_size > MAX_SUITE_FILE_BYTES:
            raise InputError(f"{name!r} is over {MAX_SUITE_FILE_BYTES // 2**20} MiB. Name a smaller file.")
        fenced = self._annotations_only and not self._allow_outside
        if fenced and not _OF_A_BENCHMARK.fullmatch(path.relative_to(self.root).parts[0]):
            raise InputError(
                f"{name!r} is in no usual folder of images beside the annotations.\n"
                f"If you trust the suite, name {self.root} as its folder, or pass --allow-outside."
            )

    def _inside(self, path: Path, name: str) -> Path:
        resolved = path.resolve()
        if not (self._allow_outside or resolved.is_relative_to(self.root)):
            raise InputError(
                f"{name!r} leads outside the suite's folder, {self.root}.\n"
                "Copy the file in or, if you trust the suite, pass --allow-outside."
            )
        return resolved
