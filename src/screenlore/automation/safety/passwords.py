"""The passwords of a run: those that the person gave, and those that a model types."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import count

from screenlore.automation.safety.views import View
from screenlore.automation.secrets import Secrets, sounds_secret
from screenlore.automation.steps.passwords import shows_as_dots
from screenlore.core.images import Picture

_PASSWORD = re.compile(r"passw|pwd|passphrase", re.IGNORECASE)


class Passwords:
    """`by_name` holds the `given` secrets, and gains each password that is typed. All are `masked`."""

    def __init__(self, given: Mapping[str, str], masked: Secrets) -> None:
        self.by_name = dict(given)
        self._given, self._masked = given, masked
        for secret in given.values():
            masked.add(secret)

    def note_typing(self, text: str, view: View, after: Picture | None = None) -> None:
        """Make `text` a secret if it goes into a password field, by the tree or by the picture `after` it."""
        if has_password_focus(view) or (after and shows_as_dots(text, view.picture, after)):
            self.add(text)

    def add(self, text: str) -> None:
        if text not in self.by_name.values():
            names = (f"PASSWORD_{number}" if number > 1 else "PASSWORD" for number in count(1))
            self.by_name[next(name for name in names if name not in self.by_name)] = text
            self._masked.add(text)

    def exposed_by(self, text: str, view: View) -> str | None:
        """The name of a password that typing `text` would put in plain view, as in a search box."""
        if not (field := view.focused) or has_password_focus(view) or sounds_secret(field.name):
            return None
        given = self._given.items()
        return next(
            (name for name, value in given if _PASSWORD.search(name) and value and value in text), None
        )


def has_password_focus(view: View) -> bool:
    return bool(view.focused and "password" in view.focused.states)
