"""Opening a session."""

from __future__ import annotations

import os
from contextlib import ExitStack
from pathlib import Path

from screenlore.act.deadline import DEFAULT_TIMEOUT
from screenlore.act.secrets import Secrets
from screenlore.act.session import Session
from screenlore.act.stage import Stage, read_spans
from screenlore.act.trace import Trace
from screenlore.core.errors import ScreenloreError
from screenlore.models.specs import ModelLike, live_model
from screenlore.screens.base import Screen
from screenlore.screens.browser.options import BrowserOptions, DialogPolicy
from screenlore.screens.specs import open_screen


def connect(
    screen: str | os.PathLike[str] | Screen,
    *,
    model: ModelLike = None,
    timeout: float = DEFAULT_TIMEOUT,
    scroll: bool = True,
    out: str | os.PathLike[str] | None = None,
    headed: bool = False,
    viewport: tuple[int, int] | str = (1280, 800),
    scale: float = 1.0,
    storage_state: str | os.PathLike[str] | None = None,
    dialogs: DialogPolicy = "show",
) -> Session:
    """Open a session on a URL, an HTML file, `cdp:ADDRESS`, `desktop[:WHICH]` or `android[:SERIAL]`.

    `timeout` is each step's, in seconds. With `scroll`, a step scrolls to look for a target that is not in
    view. `out` is a folder for the trace and its replay. The remaining options set up a browser.
    """
    browser = BrowserOptions.of(headed, viewport, scale, storage_state, dialogs)
    loaded, secrets = live_model(model), Secrets(read_spans)
    name = type(screen).__name__ if isinstance(screen, Screen) else os.fspath(screen)
    trace = Trace(Path(out) if out else None, secrets, name="Session", screen=name, model=loaded.name)
    trace.opened_with = browser.as_flow_settings()
    with ExitStack() as on_failure:
        on_failure.callback(trace.close)
        try:
            opened = screen if isinstance(screen, Screen) else open_screen(screen, browser)
        except ScreenloreError as error:
            secrets.purge(error)
            trace.finish(error.to_json())
            raise
        on_failure.callback(opened.close)
        session = Session(Stage(opened, loaded, secrets), trace, timeout=timeout, scroll=scroll)
        on_failure.pop_all()
    return session
