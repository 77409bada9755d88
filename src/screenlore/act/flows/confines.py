"""What a flow may do unasked, as it may be someone else's."""

from __future__ import annotations

import mimetypes
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from screenlore.act.safety.risks import reaches_shell
from screenlore.core import actions
from screenlore.core.errors import InputError
from screenlore.screens.base import Screen, front_app
from screenlore.screens.browser.urls import file_of

_PAGE_TYPES = ("text/html", "application/xhtml", "image/", "video/", "audio/")


class Confines:
    """A flow's files are those in `folders`, and those that the person `named`.

    `viewers` are the models, other than the built-in ones, that are shown the screen.
    """

    def __init__(self, folders: Iterable[Path], named: Iterable[Path], viewers: Collection[str]) -> None:
        self._folders = [folder.resolve() for folder in folders]
        self._named = set(map(_real, named))
        self._viewers = viewers

    def check_sent(self, path: Path) -> None:
        if not self._holds(path):
            raise _outside(path, "")

    def check_shown(self, url: str) -> None:
        """A page may lie anywhere while only this process looks at it."""
        if (path := file_of(url)) is None or self._holds(path):
            return
        if self._viewers:
            raise _outside(path, f", and {' and '.join(self._viewers)} would see it")
        if not (mimetypes.guess_type(_real(path).name)[0] or "").startswith(_PAGE_TYPES):
            raise _outside(path, ", and is no web page")

    def _holds(self, path: Path) -> bool:
        return (real := _real(path)) in self._named or any(map(real.is_relative_to, self._folders))


def refuse_commands(screen: Screen, action: actions.Action) -> None:
    """On a desktop, keys can start a program as well as `launch` can."""
    keys = getattr(action, "keys", ())
    if isinstance(action, actions.KeyboardAction) and reaches_shell(front_app(screen), keys):
        raise InputError("These keys would go to a command line. If you trust the flow, pass --allow-launch.")


def _real(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except (OSError, ValueError):  # no file can have this name
        return Path()


def _outside(path: Path, why: str) -> InputError:
    return InputError(
        f"{path} is outside the flow's folder{why}.\n"
        "Move it in or, if you trust the flow, pass --allow-outside."
    )
