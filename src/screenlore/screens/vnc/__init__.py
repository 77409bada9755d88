"""A remote desktop or a virtual machine, over VNC.

The protocol (RFB) is spoken here. Python's clients are under the GPL, or decode no Tight and need Twisted.
"""

from __future__ import annotations

import os
import re
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from screenlore.core.errors import InputError
from screenlore.screens.base import Screen

PASSWORD_VARIABLE = "SCREENLORE_VNC_PASSWORD"
_PORT = 5900
_DISPLAYS = 100  # viewers take a number below this for that of a display


class Address(NamedTuple):
    """`quality` is that of JPEG, from 0 to 9. With None, nothing is lost."""

    host: str
    port: int
    password: str | None
    quality: int | None

    @classmethod
    def of(cls, spec: str) -> Address:
        try:
            url = urlsplit(spec)
            host, port, quality = url.hostname, url.port, re.fullmatch(r"(?:quality=(\d))?", url.query)
        except ValueError:
            host = quality = None
        if not (host and quality):
            raise InputError("A VNC screen is written vnc://HOST:PORT, and may end in ?quality=0 to 9.")
        port = _PORT + (port or 0) if (port or 0) < _DISPLAYS else port or _PORT
        return cls(
            host, port, url.password and unquote(url.password), int(quality[1]) if quality[1] else None
        )


def open_vnc(spec: str) -> Screen:
    from screenlore.screens.streamed import StreamedScreen
    from screenlore.screens.vnc.link import VncLink

    address = Address.of(spec)
    address = address._replace(password=address.password or os.environ.get(PASSWORD_VARIABLE))
    return StreamedScreen(partial(VncLink, address), reconnects=True)
