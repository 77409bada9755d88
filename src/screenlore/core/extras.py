"""Importing optional packages."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from screenlore.core.errors import MissingExtra


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into an error that holds the install command."""
    try:
        yield
    except ImportError as error:
        raise MissingExtra(
            f"{purpose} needs the {extra!r} extra ({error}).\n"
            f'Install it from the screenlore folder: pip install ".[{extra}]"'
        ) from error
