from contextlib import ExitStack

import pytest

from screenlore.models.specs import load_model
from screenlore.testing import ScriptedServer


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """No configuration or setting of the developer's reaches a test."""
    monkeypatch.chdir(tmp_path)
    for name in ("CONFIG", "RECORD", "TRUST_REMOTE_CODE"):
        monkeypatch.delenv(f"SCREENLORE_{name}", raising=False)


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
