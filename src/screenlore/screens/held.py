"""Keys and buttons that are down, so that none stays down."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from screenlore.core.errors import ScreenError


class Held:
    """Remembers how to release each thing that was pressed."""

    def __init__(self) -> None:
        self._releases: dict[Hashable, Callable[[], object]] = {}

    def __contains__(self, name: Hashable) -> bool:
        return name in self._releases

    def press(self, name: Hashable, down: Callable[[], object], up: Callable[[], object]) -> None:
        # Record the release first, as an interrupt may come between the input and the return of `down`.
        self._releases[name] = up
        try:
            down()
        except BaseException:
            self.release(name)
            raise

    def release(self, name: Hashable) -> None:
        """Does nothing if `name` is not down. An interrupted release is retried by the next call."""
        if up := self._releases.get(name):
            up()
            del self._releases[name]

    def release_all(self) -> None:
        """Release in reverse order, even if one release fails. A ScreenError is ignored."""
        with suppress(ScreenError), ExitStack() as stack:
            for name in self._releases:
                stack.callback(self.release, name)

    @contextmanager
    def released_on_failure(self) -> Iterator[None]:
        """Release everything on an error or an interrupt, after which no release may follow."""
        try:
            yield
        except BaseException:
            self.release_all()
            raise

    @contextmanager
    def holding(self, name: Hashable, down: Callable[[], object], up: Callable[[], object]) -> Iterator[None]:
        """Down for the length of the block. What an earlier `press` holds stays held afterwards."""
        if name in self:
            yield
            return
        try:
            self.press(name, down, up)
            yield
        finally:
            self.release(name)
