"""The screenshot that a case asks about. Nothing is read from disk until it is asked for."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import file_digest
from screenlore.core.geometry import Size
from screenlore.core.images import Picture, load_image
from screenlore.core.tree import Tree, read_tree


@dataclass(frozen=True, slots=True)
class Shot:
    """`name` is the image as the suite spells it: cases that share it are not independent.

    `size` is known only where the suite states it. `tree` is None where a model may be given none: the
    screen had none, or the suite is a public benchmark.
    """

    name: str
    image: Path
    size: Size | None = None
    tree: Path | Tree | None = None

    def load_image(self) -> Picture:
        picture = load_image(self.image)
        if self.size and picture.size != self.size:
            raise InputError(
                f"{self.image} is {picture.size.width}x{picture.size.height}, and its cases were labelled "
                f"on {self.size.width}x{self.size.height}. Use the original image."
            )
        return picture

    def load_tree(self) -> Tree | None:
        return read_tree(self.tree) if isinstance(self.tree, Path) else self.tree

    @property
    def digest(self) -> str:
        """A hash of the image's bytes, its stated size and the tree, independent of their paths."""
        tree = self.tree.to_json() if isinstance(self.tree, Tree) else self.tree and file_digest(self.tree)
        return hashlib.sha256(repr((file_digest(self.image), self.size, tree)).encode()).hexdigest()
