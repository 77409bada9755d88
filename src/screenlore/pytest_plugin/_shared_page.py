"""A session on a page that the test drives too."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from typing import Any, cast

import pytest
from playwright.sync_api import Browser, Page
from playwright.sync_api import Error as PlaywrightError

from screenlore.automation.connect import connect
from screenlore.automation.session import Session
from screenlore.core.errors import InputError, ScreenError
from screenlore.screens.browser.loop import cause_of
from screenlore.screens.browser.screen import BrowserScreen

_TURN_MILLISECONDS = 25
_NOTE_INPUT = """for (const type of ["pointerdown", "keydown", "input"])
  addEventListener(type, () => window.__screenloreInputAt = performance.now(), true)"""
_SECONDS_SINCE_INPUT = "(performance.now() - (window.__screenloreInputAt ?? 0)) / 1000"


@contextmanager
def session_beside(page: object, name: str, options: dict[str, Any]) -> Iterator[Session]:
    if not isinstance(page, Page):
        raise InputError(
            "The test's `page` is not a page of Playwright's sync API. "
            "Name the screen with @pytest.mark.screen(...)."
        )
    browser = page.context.browser
    if browser is None or browser.browser_type.name != "chromium":
        pytest.skip("screenlore watches Chromium only (Chrome and Edge too)")
    with ExitStack() as stack:
        try:
            cdp = page.context.new_cdp_session(page)
            target_id = cdp.send("Target.getTargetInfo")["targetInfo"]["targetId"]
            cdp.detach()
            endpoint = browser.bind(f"screenlore: {name}")["endpoint"]
            stack.callback(_unbind, browser)
            page.add_init_script(_NOTE_INPUT)
            page.evaluate(_NOTE_INPUT)
        except PlaywrightError as error:
            raise ScreenError(f"Cannot share the test's browser: {cause_of(error)}.") from error
        worker = stack.enter_context(ThreadPoolExecutor(1, "screenlore-step"))
        session = stack.enter_context(connect(BrowserScreen.observe(endpoint, target_id), **options))
        yield cast(Session, _SharedSession(session, page, worker))


def _unbind(browser: Browser) -> None:
    with suppress(PlaywrightError):  # the test has closed it
        browser.unbind()


class _SharedSession:
    """Runs each step on another thread.

    Playwright's sync API calls a test's route and dialog handlers only while the test is inside one of its
    calls. A step that waited on the test's thread would stall the very request that it waits for.
    """

    def __init__(self, session: Session, page: Page, worker: ThreadPoolExecutor) -> None:
        self._session = session
        self._watcher = session._watcher  # `watch` finds this attribute without `__getattr__`
        self._page = page
        self._worker = worker

    def __getattr__(self, name: str) -> object:
        attribute = getattr(self._session, name)
        return self._serving_the_page(attribute) if callable(attribute) else attribute

    def _serving_the_page(self, step: Callable[..., object]) -> Callable[..., object]:
        @wraps(step)
        def call(*arguments: object, **keywords: object) -> object:
            __tracebackhide__ = True
            self._session._context.input.note_others_action(self._last_input_at())
            running = self._worker.submit(step, *arguments, **keywords)
            with suppress(PlaywrightError):  # the page has closed, which the step will report
                while not running.done():
                    self._page.wait_for_timeout(_TURN_MILLISECONDS)
            wait([running])
            if isinstance(failure := running.exception(), AssertionError):
                raise failure.with_traceback(None)
            return running.result()

        return call

    def _last_input_at(self) -> float:
        asked_at = time.monotonic()  # before the round trip, so that the answer errs on the early side
        with suppress(PlaywrightError):  # a navigation is under way
            return asked_at - float(self._page.evaluate(_SECONDS_SINCE_INPUT))
        return asked_at
