import json
import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from screenlore.cli.app import run

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
# Prompts that a developer has fetched must not reach the tests.
os.environ["SCREENLORE_CACHE"] = os.devnull
# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a screenlore command line in this process."""

    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return call


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """Work in an empty folder, where no configuration or setting of the developer's reaches the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    for name in ("CONFIG", "RECORD", "TRUST_REMOTE_CODE", "API_KEY"):
        monkeypatch.delenv(f"SCREENLORE_{name}", raising=False)


@pytest.fixture(scope="session")
def shared_data():
    """Outside screenshots and recordings, which are not part of the repository."""
    folder = Path(os.environ.get("SCREENLORE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no outside data: set SCREENLORE_DATA to its folder")
    return folder
