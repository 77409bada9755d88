"""Choosing a test's screen, and keeping its trace only if it or a step failed."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import pytest

from screenlore.automation.connect import connect
from screenlore.automation.deadline import DEFAULT_TIMEOUT
from screenlore.automation.session import Session
from screenlore.automation.trace.writer import TRACE, new_run_name
from screenlore.core.errors import ScreenloreError
from screenlore.core.files import RUNS_FOLDER
from screenlore.pytest_plugin._shared_page import session_beside
from screenlore.screens.browser.urls import is_url
from screenlore.screens.specs import Selenium, driver_of


@contextmanager
def session_for(request: pytest.FixtureRequest) -> Iterator[Session]:
    def setting(name: str) -> Any:
        return request.config.getoption(f"screenlore_{name}") or request.config.getini(f"screenlore_{name}")

    marker = request.node.get_closest_marker("screen")
    options: dict[str, Any] = {
        "model": setting("model") or None,
        "timeout": _seconds(setting("timeout")),
    }
    options |= marker.kwargs if marker else {}
    runs = request.config.rootpath / (setting("out") or RUNS_FOLDER)
    folder = runs / new_run_name(request.node.name)
    with ExitStack() as stack:
        if "out" not in options:
            options["out"] = folder
            stack.callback(_discard_unless_failed, folder, request.session, request.session.testsfailed)
        try:
            if marker and marker.args:
                opening: Any = connect(_from(request.path.parent, str(marker.args[0])), **options)
            elif "page" in request.fixturenames:
                opening = session_beside(request.getfixturevalue("page"), request.node.name, options)
            elif driver := _selenium_of(request):
                opening = connect(driver, **options)
            else:
                opening = connect(
                    _from(request.config.rootpath, setting("screen") or "about:blank"), **options
                )
            session = stack.enter_context(opening)
        except ScreenloreError as error:
            raise pytest.fail.Exception(f"screenlore: {error}", pytrace=False) from None
        yield session


def _selenium_of(request: pytest.FixtureRequest) -> Selenium | None:
    """A fixture of the test's that has a usual name, and turns out to be a driver."""
    names = (name for name in ("driver", "selenium") if name in request.fixturenames)
    return next((each for each in map(request.getfixturevalue, names) if isinstance(each, Selenium)), None)


def _seconds(text: str | None) -> float:
    try:
        return float(text or DEFAULT_TIMEOUT)
    except ValueError:
        pytest.fail(f"screenlore: the timeout is a number of seconds, not {text!r}.", pytrace=False)


def _from(folder: Path, screen: str) -> str:
    return str(folder / screen) if driver_of(screen) == "browser" and not is_url(screen) else screen


def _discard_unless_failed(folder: Path, run: pytest.Session, failures_before: int) -> None:
    with suppress(ScreenloreError):  # no trace was begun
        if TRACE.load(folder / "trace.json")["status"] != "failed" and run.testsfailed == failures_before:
            shutil.rmtree(folder)
