"""The `screen` fixture. Every pytest run imports this file, so the rest loads only when a test asks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from screenlore.automation.session import Session

_SETTINGS = {
    "screen": "what the fixture opens in a test with no Playwright page: a URL, desktop, android",
    "model": "the model that finds targets (default: builtin)",
    "timeout": "seconds that a step may wait (default: 15)",
    "out": "the folder for the replays of failed steps (default: screenlore-runs)",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("screenlore")
    for name, meaning in _SETTINGS.items():
        group.addoption(f"--screenlore-{name}", metavar=name.upper(), help=meaning)
        parser.addini(f"screenlore_{name}", meaning)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "screen(SCREEN, **options): what the screen fixture opens, with the options of connect()"
    )


@pytest.fixture
def screen(request: pytest.FixtureRequest) -> Iterator[Session]:
    """A screenlore session: on the test's Playwright `page` if it has one, else on the configured screen."""
    from screenlore.pytest_plugin._fixture import session_for

    with session_for(request) as session:
        yield session
