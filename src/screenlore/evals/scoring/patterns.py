"""Searching with a regular expression that came with a suite, and so may be one that never ends."""

from __future__ import annotations

import json
import subprocess
import sys

from screenlore.evals.trials import BrokenCase

_SECONDS = 2.0
# `re` cannot be interrupted, so it gets a process of its own, which ends itself even if we are killed.
_SEARCH = """
import faulthandler, json, re, sys
pattern, text, seconds = json.load(sys.stdin)
faulthandler.dump_traceback_later(seconds, exit=True)
print(bool(re.search(pattern, text)))
"""


def is_found(pattern: str, text: str) -> bool:
    command, asked = [sys.executable, "-I", "-S", "-c", _SEARCH], json.dumps([pattern, text, _SECONDS])
    search = subprocess.run(command, input=asked.encode(), capture_output=True, check=False)
    if search.returncode:
        raise BrokenCase(f"The case's regular expression ran for over {_SECONDS:g} s. Simplify it.")
    return search.stdout.startswith(b"True")
