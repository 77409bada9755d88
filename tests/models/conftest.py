from contextlib import ExitStack

import pytest

from screenlore.models.loading import load_model
from screenlore.testing import ScriptedServer


@pytest.fixture(autouse=True)
def own_folder(own_folder):
    """For every test here."""


@pytest.fixture
def serve():
    """Start a scripted server that lasts until the test ends."""
    with ExitStack() as stack:
        yield lambda replies, **options: stack.enter_context(ScriptedServer(replies, **options))


@pytest.fixture
def configure(tmp_path):
    """Write ./screenlore.toml, and give back load_model."""

    def write(text):
        (tmp_path / "screenlore.toml").write_text(text, encoding="utf-8")
        return load_model

    return write
