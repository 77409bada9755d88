"""Printing: results on standard output, progress and errors on standard error."""

from __future__ import annotations

import json
import os
import re
import sys
import threading
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

from screenlore.core.files import unwritable

if TYPE_CHECKING:
    from screenlore.serve.web.page import Page

# Screen text and model replies must not be able to drive the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _inert(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def print_result(text: str) -> None:
    try:
        print(_inert(text), flush=True)
    except BrokenPipeError:
        raise  # as under `head`: Typer ends quietly
    except OSError as error:
        sys.stdout = None  # or Python would try again as it exits
        raise unwritable(Path("standard output"), error) from error


def print_progress(text: str) -> None:
    print(_inert(text), file=sys.stderr, flush=True)


def print_traceback(error: BaseException) -> None:
    print_progress("".join(traceback.format_exception(error)).rstrip())


def print_json(value: Any) -> None:
    print_result(json.dumps(value, ensure_ascii=False))


def announce_page(page: Page, headline: str, *, as_json: bool, opens: bool) -> None:
    """Say where a page of ours is, and open it."""
    if as_json:
        print_json({"url": page.address})
    else:
        print_result(f"{headline} at {page.address}")
        print_progress("Changes are saved as you make them. Ctrl-C stops it.")
    if opens:
        open_in_browser(page.launch_address)


def open_in_browser(url: str) -> None:
    import webbrowser

    # With no display, a text browser would take over the terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
