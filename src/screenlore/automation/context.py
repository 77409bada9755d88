"""What the steps of one session share."""

from __future__ import annotations

from screenlore.automation.input import Input
from screenlore.automation.observer import Observer
from screenlore.automation.secrets import Secrets
from screenlore.automation.trace.evidence import Evidence
from screenlore.automation.waiting import Waiter
from screenlore.core.errors import ScreenError
from screenlore.core.icons import Icons
from screenlore.models.base import Model
from screenlore.screens.base import Screen
from screenlore.watching.event import Event
from screenlore.watching.watcher import Watcher


class Context:
    """`input` acts on the screen, `waiter` waits for it, and `observer` says what is on it.

    `evidence` is that of the step under way.
    """

    def __init__(
        self, screen: Screen, model: Model, secrets: Secrets, finder: Model | None = None, icons: Icons = ()
    ) -> None:
        def evidence() -> Evidence:
            return self.evidence

        self.screen, self.secrets, self.evidence = screen, secrets, Evidence()
        self.watcher = Watcher(screen)
        self.input = Input(screen, self.watcher, evidence)
        self.observer = Observer(screen, self.input, secrets, evidence, model, finder, icons)
        self.waiter = Waiter(screen, self.watcher, self.input, self.observer, evidence)

    def close(self) -> None:
        try:
            self.watcher.close()
        finally:
            self.screen.close()

    def recent_events(self) -> list[Event]:
        """The events so far. A dead screen gives an empty list, and its next user reports the error."""
        try:
            return self.watcher.events(0)
        except ScreenError:
            return []
