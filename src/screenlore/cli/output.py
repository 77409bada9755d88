"""Printing: results on standard output, progress and errors on standard error."""

from __future__ import annotations

import json
import re
import sys
from typing import Any

# Screen text and model replies must not be able to drive the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _inert(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def print_result(text: str) -> None:
    print(_inert(text), flush=True)


def print_progress(text: str) -> None:
    print(_inert(text), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print_result(json.dumps(value, ensure_ascii=False))
