"""What the tests need from the machine."""

import os

import pytest


def slow(what):
    """`make quick` leaves out the tests that need this."""
    if os.environ.get("SCREENLORE_QUICK_TESTS"):
        pytest.skip(f"needs {what}")


def missing(reason):
    """Skip on a developer's machine; in CI a skip would hide that nothing was tested."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{reason}; `make test` installs it")
