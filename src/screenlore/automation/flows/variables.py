"""`${name}` in a flow's text."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

from screenlore.automation.secrets import sounds_secret
from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.tables import Table

NAME = r"[^\W\d]\w*"
_REFERENCE = re.compile(rf"\$\{{(?:(?:(\$)|({NAME}))\}})?")
_MOST_FILLED_CHARS = 64_000_000  # variables that each double the one before could fill the memory


def names_in(text: str) -> list[str]:
    """The variables that `text` uses. `${$}` stands for a plain dollar sign."""
    references = _REFERENCE.findall(text)
    if ("", "") in references:
        raise InputError("A variable is written ${name}. For a plain ${, write ${$}{.")
    return [name for _, name in references if name]


class Variables:
    """A value comes from a `read` step, else `--var`, else the flow's `vars`, else the environment.

    Whatever comes from the environment is a secret, as that is where CI keeps them.
    """

    def __init__(self, given: Mapping[str, str], secret_names: Collection[str]) -> None:
        self.secrets: set[str] = set()
        self.from_environment: set[str] = set()  # the names that have been looked up there
        self._secret_names = secret_names
        self._values: dict[str, str] = {}
        self.results: dict[str, str | Table] = {}  # what steps have read
        self._filled_chars = 0
        for name, value in given.items():
            self[name] = value

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __setitem__(self, name: str, value: str) -> None:
        self._values[name] = value
        if self.is_secret(name):
            self.secrets.add(value)

    def keep(self, name: str, result: str | Table) -> None:
        self.results[name] = result
        if isinstance(result, str):
            self[name] = result

    @contextmanager
    def scope(self, values: Mapping[str, str]) -> Iterator[None]:
        """Within the block, `values` hide the variables of the same names."""
        outer = {name: self._values[name] for name in values if name in self._values}
        for name, value in values.items():
            self[name] = value
        try:
            yield
        finally:
            self._values = {name: value for name, value in self._values.items() if name not in values} | outer

    def is_secret(self, name: str) -> bool:
        return name in self._secret_names or sounds_secret(name)

    def value(self, name: str) -> str:
        if name in self._values:
            return self._values[name]
        if name in self.results:
            raise InputError(f"${{{name}}} is a table. Go through it with for_each.")
        if name in os.environ:
            self.from_environment.add(name)
            self.secrets.add(os.environ[name])
            return os.environ[name]
        near = did_you_mean(name, self._values)
        hint = f" {near}" if near.endswith("?") else ""
        raise InputError(
            f"${{{name}}} has no value.{hint}\n"
            f"Set it in the environment or, if it is no secret, pass --var {name}=VALUE."
        )

    def fill(self, text: str) -> str:
        """Substitute in one pass, so a value that holds `${…}` stays as it is."""
        self._filled_chars += sum(len(self.value(name)) for name in names_in(text))
        if self._filled_chars > _MOST_FILLED_CHARS:
            raise InputError(f"The variables come to over {_MOST_FILLED_CHARS:,} characters. Shorten them.")
        return _REFERENCE.sub(lambda found: found[1] or self.value(found[2]), text)

    def for_model(
        self, text: str, is_secret: Callable[[str], bool] = lambda value: False
    ) -> tuple[str, dict[str, str]]:
        """`text` with all variables filled except secrets, and the values of those secrets."""
        values = {name: self.value(name) for name in names_in(text)}
        secrets = {
            name: value
            for name, value in values.items()
            if name not in self._values or self.is_secret(name) or is_secret(value)
        }
        self.fill(text)  # enforces the size limit
        filled = _REFERENCE.sub(
            lambda found: found[0] if found[2] in secrets else found[1] or values[found[2]], text
        )
        return filled, secrets
