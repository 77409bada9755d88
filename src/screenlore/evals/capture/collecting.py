"""Taking one screen into a suite: the picture and its tree, blanked, then the cases drafted from them."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import Record, write_atomic
from screenlore.core.geometry import Box
from screenlore.core.icons import Icons
from screenlore.core.locks import locked
from screenlore.evals.capture.blanking import without_secrets
from screenlore.evals.capture.duplicates import DuplicateFinder
from screenlore.evals.capture.quota import Quota, within_quota
from screenlore.evals.capture.snapshots import Snapshot
from screenlore.evals.datasets import Suite, SuiteEditor, case_record
from screenlore.evals.datasets.drafting import drafts_of, usual_share
from screenlore.evals.datasets.drafting.identity import app_names
from screenlore.evals.datasets.drafting.visible_tree import VisibleTree
from screenlore.evals.datasets.editing import SCREENS
from screenlore.evals.datasets.folder import TREE_SUFFIX, Folder

_LOCK_SECONDS = 120
_FROM_PIXELS = "so its cases were drafted from pixels, which favours builtin."


@dataclass(frozen=True)
class CapturedScreen:
    """`cases` are the ids added, and `replaced` those that gave way to them under a quota.

    A `duplicate` was not saved, and `image` is the one that the suite already had.
    """

    image: Path
    tree: Path | None
    cases: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    duplicate: bool = False
    warning: str | None = None

    def to_json(self) -> Record:
        return {**vars(self), "image": str(self.image), "tree": self.tree and str(self.tree)}


class Collector:
    def __init__(
        self,
        editor: SuiteEditor,
        blank: Sequence[Box],
        quota: Quota | None,
        app: str | None,
        icons: Icons = (),
    ) -> None:
        self._editor, self._blank, self._quota, self._app = editor, blank, quota, app
        self._icons = icons
        self._duplicates = DuplicateFinder()

    def take(self, snapshot: Snapshot) -> CapturedScreen:
        size = snapshot.picture.size
        if off := next((box for box in self._blank if not box.overlaps(size.box)), None):
            corners = ",".join(f"{value:g}" for value in off)
            raise InputError(f"The region {corners} is off the screen, which is {size.width}x{size.height}.")
        picture, tree, blanked = without_secrets(snapshot.picture, snapshot.tree, self._blank)
        with locked(self._editor.root / SCREENS, wait=_LOCK_SECONDS):
            duplicate = self._duplicates.find(picture, tree, snapshot.moving, self._editor.shots())
            # A run that was killed may have saved the screen and not its cases.
            if duplicate and any(case.shot.image == duplicate.image for case in self._editor.open().cases):
                return self._outcome(duplicate.name, duplicate=True)
            visible = VisibleTree(picture, tree, [*blanked, *snapshot.moving])
            name = duplicate.name if duplicate else self._save(visible)
            added, replaced = self._add(drafts_of(visible, name, self._app, self._icons))
        return self._outcome(
            name, added, replaced, duplicate=bool(duplicate), warning=_warning(snapshot, visible)
        )

    def _save(self, visible: VisibleTree) -> str:
        """Write the tree first, since a screen becomes part of the suite once its image exists."""
        app = self._app or next(iter(app_names(visible)), "")
        slug = re.sub(r"[^a-z0-9]+", "-", app.lower())[:32].strip("-") or "screen"
        stem, folder = f"{SCREENS}/{slug}-{visible.picture.digest[:8]}", Folder(self._editor.root)
        for leftover in folder.file(f"{stem}.png").parent.glob(".*.tmp"):
            leftover.unlink(missing_ok=True)
        if visible.has_content:
            text = json.dumps(visible.tree.to_json(), ensure_ascii=False, separators=(",", ":"))
            write_atomic(folder.file(stem + TREE_SUFFIX), text + "\n")
        png = io.BytesIO()
        visible.picture.to_pil().save(png, "PNG")
        write_atomic(folder.file(f"{stem}.png"), png.getvalue())
        return f"{stem}.png"

    def _add(self, drafts: list[Record]) -> tuple[list[Record], list[Record]]:
        def plan(suite: Suite) -> tuple[list[Record], list[Record]]:
            have = [case_record(case) for case in suite.cases]
            return (
                (usual_share(drafts, have), [])
                if self._quota is None
                else within_quota(drafts, have, self._quota)
            )

        return self._editor.revise(plan)

    def _outcome(
        self,
        name: str,
        added: Sequence[Record] = (),
        replaced: Sequence[Record] = (),
        *,
        duplicate: bool,
        warning: str | None = None,
    ) -> CapturedScreen:
        image = self._editor.root / name
        tree = image.with_name(image.stem + TREE_SUFFIX)
        ids, gone = (tuple(row["id"] for row in rows) for rows in (added, replaced))
        return CapturedScreen(image, tree if tree.exists() else None, ids, gone, duplicate, warning)


def _warning(snapshot: Snapshot, visible: VisibleTree) -> str | None:
    if snapshot.no_tree_because:
        return f"The tree could not be read, {_FROM_PIXELS}\n{snapshot.no_tree_because}"
    if not visible.has_content:
        return f"This screen has no usable tree, {_FROM_PIXELS}"
    if not visible.agrees:
        return f"The tree does not match the screen, {_FROM_PIXELS} Check what was blanked."
    return None
