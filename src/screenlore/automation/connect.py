"""Opening a session."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from screenlore.automation.context import Context
from screenlore.automation.deadline import DEFAULT_TIMEOUT
from screenlore.automation.observer import read_spans
from screenlore.automation.secrets import Secrets
from screenlore.automation.session import Session
from screenlore.automation.trace.writer import Trace
from screenlore.core.errors import ScreenloreError
from screenlore.core.icons import IconsLike, load_icons
from screenlore.models.base import Model
from screenlore.models.loading import ModelLike, live_model
from screenlore.screens.base import Screen
from screenlore.screens.browser.options import BrowserName, BrowserOptions, DialogPolicy
from screenlore.screens.specs import Selenium, open_screen, screen_of


def connect(
    screen: str | os.PathLike[str] | Screen | Selenium,
    *,
    model: ModelLike = None,
    timeout: float = DEFAULT_TIMEOUT,
    scroll: bool = True,
    out: str | os.PathLike[str] | None = None,
    icons: IconsLike = None,
    headed: bool = False,
    viewport: tuple[int, int] | str = (1280, 800),
    scale: float = 1.0,
    storage_state: str | os.PathLike[str] | None = None,
    dialogs: DialogPolicy = "show",
    browser: BrowserName = "chromium",
) -> Session:
    """Open a session on a URL, an HTML file, a spec such as `desktop` or `vnc://HOST`, or a Selenium driver.

    `timeout` is each step's, in seconds. With `scroll`, a step scrolls to look for a target that is not in
    view. `out` is a folder for the trace and its replay, and `icons` one that `learn` has filled.
    The remaining options set up a browser.
    """
    options = BrowserOptions.of(headed, viewport, scale, storage_state, dialogs, browser)
    loaded, secrets, learnt = live_model(model), Secrets(read_spans), load_icons(icons)
    name = os.fspath(screen) if isinstance(screen, str | os.PathLike) else type(screen).__name__
    trace = Trace(Path(out) if out else None, secrets, name="Session", screen=name, model=loaded.name)
    trace.opened_with = options.as_flow_settings() | ({"icons": os.fspath(icons)} if icons else {})
    with ExitStack() as on_failure:
        on_failure.callback(trace.close)
        try:
            opened = screen_of(screen, options)
        except ScreenloreError as error:
            secrets.purge(error)
            trace.finish(error.to_json())
            raise
        on_failure.callback(opened.close)
        session = Session(
            Context(opened, loaded, secrets, icons=learnt), trace, timeout=timeout, scroll=scroll
        )
        on_failure.pop_all()
    return session


@contextmanager
def open_context(
    screen: str | os.PathLike[str] | Screen | Session, browser: BrowserOptions, model: Model
) -> Iterator[Context]:
    """A context for work other than steps. What the caller opened stays open; a session keeps its model."""
    if isinstance(screen, Session):
        screen._require_open()
        yield screen._context
    elif isinstance(screen, Screen):
        context = Context(screen, model, Secrets(read_spans))
        with closing(context.watcher):
            yield context
    else:
        with closing(open_screen(screen, browser)) as opened, open_context(opened, browser, model) as context:
            yield context
