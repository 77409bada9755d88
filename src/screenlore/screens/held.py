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
        # Noted first: an interrupt may land after the input was sent and before `down` returns.
        self._releases[name] = up
        try:
            down()
        except BaseException:
            self.release(name)
            raise

    def release(self, name: Hashable) -> None:
        """Does nothing if `name` is not down. A release that is interrupted is tried again at the next."""
        if up := self._releases.get(name):
            up()
            del self._releases[name]

    def release_all(self) -> None:
        """Last pressed first, and all of them even if one fails. A screen that has gone holds nothing."""
        with suppress(ScreenError), ExitStack() as stack:
            for name in self._releases:
                stack.callback(self.release, name)

    @contextmanager
    def released_on_failure(self) -> Iterator[None]:
        """Whoever would have sent the release may not go on after an error or an interrupt."""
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
