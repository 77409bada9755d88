"""The result of one check."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from screenlore.core.errors import ScreenloreError


@dataclass(frozen=True)
class Finding:
    """What is "absent" is optional, and only needed for what `detail` says."""

    name: str
    status: Literal["ok", "absent", "failed"]
    detail: str


def examine(name: str, check: Callable[[], str], *, optional: bool = False) -> Finding:
    """`check` describes what it found, or raises an error that names the cause and the remedy."""
    try:
        return Finding(name, "ok", check())
    except ScreenloreError as error:
        return Finding(name, "absent" if optional else "failed", str(error))
