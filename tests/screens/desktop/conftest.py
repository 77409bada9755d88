from contextlib import ExitStack, closing

import pytest

from screenlore.screens.desktop import open_desktop
from tests.support.desktop import Probe, shared_desktop


@pytest.fixture
def desktop(request):
    with shared_desktop(request.config).entered() as virtual:
        yield virtual


@pytest.fixture
def probe(desktop):
    with Probe(desktop, blink=False) as app:
        yield app


@pytest.fixture
def opened(desktop):
    """Open desktop screens, which close with the test."""
    with ExitStack() as stack:
        yield lambda selector, **options: stack.enter_context(closing(open_desktop(selector, **options)))


@pytest.fixture
def screen(probe, opened):
    return opened("window=Probe")
