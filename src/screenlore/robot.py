"""Keywords for Robot Framework: `Library    screenlore.robot.Screenlore`."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from html import escape
from pathlib import Path
from types import MethodType
from typing import Any

from robot.api import logger
from robot.libraries.BuiltIn import BuiltIn

from screenlore.automation.connect import connect
from screenlore.automation.deadline import DEFAULT_TIMEOUT
from screenlore.automation.session import Session
from screenlore.automation.trace.writer import new_run_name
from screenlore.core.errors import InputError

_STEPS = sorted(
    name
    for name, each in vars(Session).items()
    if inspect.isfunction(each) and name[0] != "_" and name != "close"
)


class Screenlore:
    """Each step of a session is a keyword, with the same arguments. A screen is closed when its test ends."""

    ROBOT_LIBRARY_SCOPE = "GLOBAL"
    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self) -> None:
        self.ROBOT_LIBRARY_LISTENER = self
        self._session: Session | None = None
        self._folder, self._opened_by, self._running = Path(), "", [""]

    def get_keyword_names(self) -> list[str]:
        return ["open_screen", "close_screen", *_STEPS]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _STEPS:
            raise AttributeError(name)

        @functools.wraps(getattr(Session, name))
        def keyword(library: Screenlore, *arguments: Any, **options: Any) -> Any:
            if library._session is None:
                raise InputError("No screen is open. Begin with Open Screen.")
            return getattr(library._session, name)(*arguments, **options)

        return MethodType(keyword, self)

    def open_screen(
        self,
        screen: Any,
        timeout: float = DEFAULT_TIMEOUT,
        scroll: bool = True,
        headed: bool = False,
        scale: float = 1.0,
        **options: Any,
    ) -> None:
        """Open a screen, with the options of `connect`. One from a suite's setup lasts for the suite."""
        self.close_screen()
        name = new_run_name(str(BuiltIn().get_variable_value("${TEST NAME}", "suite")))
        self._folder = Path(
            options.get("out") or Path(BuiltIn().get_variable_value("${OUTPUT DIR}"), "screenlore", name)
        )
        options |= {
            "out": self._folder,
            "timeout": timeout,
            "scroll": scroll,
            "headed": headed,
            "scale": scale,
        }
        self._session, self._opened_by = connect(screen, **options), self._running[-1]

    def close_screen(self) -> None:
        """Close the screen, and link to its replay from the log."""
        if session := self._session:
            self._session = None
            session.close()
            link = escape((self._folder / "report.html").resolve().as_uri())
            logger.info(f'<a href="{link}">The replay</a>', html=True)

    def _start_test(self, data: Any, _: object) -> None:
        self._running.append(data.id)

    def _end_test(self, *_: object) -> None:
        if self._running.pop() == self._opened_by:
            self.close_screen()

    _start_suite, _end_suite = _start_test, _end_test
