"""Addresses as people write them."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.request import url2pathname

from screenlore.core.errors import InputError

_URL = re.compile(r"https?://|file:|about:|data:", re.IGNORECASE)
_HOST_AND_PORT = re.compile(r"(localhost(:\d+)?|([\w-]+\.[\w.-]+|\[[\da-f:]+\]):\d+)([/?#]|$)", re.IGNORECASE)


def is_url(text: str) -> bool:
    return bool(_URL.match(text) or _HOST_AND_PORT.match(text))


def page_url(text: str, folder: Path = Path()) -> str:
    """The URL of a page given as a URL, as `host:port`, or as a file with an optional query or fragment."""
    if _URL.match(text):
        return text
    if _HOST_AND_PORT.match(text):
        return f"http://{text}"
    name = re.split(r"[?#]", text, maxsplit=1)[0]
    # The whole text first: a file's own name may hold "?" or "#".
    for candidate, suffix in ((text, ""), (name, text[len(name) :])):
        path = folder / os.path.expanduser(candidate.replace("\\", "/"))  # noqa: PTH111 (which may raise)
        try:
            if path.is_file():
                return path.resolve().as_uri() + suffix
        except OSError:  # too long to be a file's name
            continue
    raise InputError(
        f"There is no page at {folder / name}.\n"
        "A screen is an HTML file, a URL with its https://, desktop, android, vnc://HOST, cdp: or webdriver:."
    )


def file_of(url: str) -> Path | None:
    """The file that a browser would open for a `file:` URL, however loosely that is written."""
    if not (found := re.match(r"(?i)file:(?://localhost(?=/))?([^?#]*)", re.sub(r"[\t\r\n]", "", url))):
        return None
    return Path(url2pathname(re.sub(r"^(?:/{3,}|/?(?!/))", "/", found[1].replace("\\", "/"))))


def debugging_url(address: str) -> str:
    """Where a running browser listens, given as a port, as `host:port` or as a URL."""
    if address.isdecimal():
        return f"http://127.0.0.1:{address}"
    return address if "://" in address else f"http://{address}"
