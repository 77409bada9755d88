"""What a flow may do without a flag, as it may be someone else's."""

from __future__ import annotations

import mimetypes
import os
from collections.abc import Iterable
from pathlib import Path

from screenlore.automation.observer import is_rule_based
from screenlore.automation.safety.risks import reaches_shell
from screenlore.core import actions
from screenlore.core.errors import InputError
from screenlore.models.base import Model
from screenlore.models.members import reaches_internet
from screenlore.screens.base import Screen, front_app
from screenlore.screens.browser.urls import file_of

_HTML = ("text/html", "application/xhtml")
_PAGE_TYPES = (*_HTML, "image/", "video/", "audio/")


class Permissions:
    """A flow may use the files in `folders`, and those that the user `named`.

    `models` are all the models that are shown the screen.
    """

    def __init__(self, folders: Iterable[Path], named: Iterable[Path], models: Iterable[Model]) -> None:
        self._folders = [folder.resolve() for folder in folders]
        self._named = set(map(_real, named))
        self._viewers = [model for model in models if not is_rule_based(model)]
        self._app: Path | None = None

    def check_screen(self, url: str) -> None:
        """The app under test may be in any folder, provided that no model on the internet sees it."""
        path = file_of(url)
        if path and _type_of(path).startswith(_HTML) and not any(map(reaches_internet, self._viewers)):
            self._app = _real(path).parent
        self.check_shown(url)

    def allow(self, path: Path) -> None:
        self._named.add(_real(path))

    def check_sent(self, path: Path) -> None:
        if not self._holds(path):
            raise _outside(path, "")

    def check_shown(self, url: str) -> None:
        """A page outside the flow's folder may be opened only if no model but a built-in one sees it."""
        if (path := file_of(url)) is None or self._holds(path):
            return
        if self._viewers and not (self._app and _real(path).is_relative_to(self._app)):
            names = sorted({model.name for model in self._viewers})
            raise _outside(path, f", and {' and '.join(names)} would see it")
        if not _type_of(path).startswith(_PAGE_TYPES):
            raise _outside(path, ", and is no web page")

    def _holds(self, path: Path) -> bool:
        return (real := _real(path)) in self._named or any(map(real.is_relative_to, self._folders))


def refuse_commands(screen: Screen, action: actions.Action) -> None:
    """On a desktop, keys can start a program as well as `launch` can."""
    keys = getattr(action, "keys", ())
    if isinstance(action, actions.KeyboardAction) and reaches_shell(front_app(screen), keys):
        raise InputError("These keys would go to a command line. If you trust the flow, pass --allow-launch.")


def _type_of(path: Path) -> str:
    return mimetypes.guess_type(_real(path).name)[0] or ""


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
