"""Who may call: a web page that the user happens to have open must not reach a local server."""

from __future__ import annotations

import hmac
import ipaddress
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from screenlore.core.limits import MAX_BODY_BYTES
from screenlore.serve.web.peers import is_own
from screenlore.serve.web.replies import HttpError


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


@dataclass(frozen=True)
class Access:
    """`hosts` are the names that callers may use, besides loopback's.

    With `any_address` they may use any IP address, which DNS rebinding cannot forge. `own_user_paths` are
    refused to the machine's other users.
    """

    key: str | None = field(default=None, repr=False)
    hosts: Collection[str] = ()
    any_address: bool = False
    max_body_bytes: int = MAX_BODY_BYTES
    own_user_paths: tuple[str, ...] = ()

    def knows(self, host_header: str) -> bool:
        try:
            host = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        return is_loopback(host) or host in self.hosts or (self.any_address and _address(host) is not None)


class AccessMiddleware:
    """Checks Host, Origin, key and body before the app sees a request. `open_paths` need no key."""

    def __init__(self, app: ASGIApp, access: Access, open_paths: tuple[str, ...] = ()) -> None:
        self._app, self._access, self._open_paths = app, access, open_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            headers = Headers(scope=scope)
            self._check_caller(headers, scope["path"])
            self._check_user(scope)
            self._check_body(headers)
            return await self._app(scope, self._capped(receive), send)
        except HttpError as error:
            return await error.reply()(scope, receive, send)

    def _check_caller(self, headers: Headers, path: str) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._access.knows(host):
            raise HttpError(
                403,
                "forbidden",
                f"This server does not answer to the Host {host[:80]!r}. Use the address that it printed.",
            )
        if origin is not None and origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}"):
            raise HttpError(403, "forbidden", "Pages from another Origin may not call this server.")
        if self._access.key and not path.startswith(self._open_paths):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode(), self._access.key.encode())
            if scheme.lower() != "bearer" or not right:
                message = "The key is missing or wrong. Send it as Authorization: Bearer KEY."
                raise HttpError(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})

    def _check_user(self, scope: Scope) -> None:
        if scope["path"].startswith(self._access.own_user_paths) and not (
            scope["client"] and is_own(scope["client"], scope["server"])
        ):
            message = "With no key, only the user who started this server may call it. Start it with a key."
            raise HttpError(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})

    def _check_body(self, headers: Headers) -> None:
        length = int(headers.get("content-length", 0))
        self._check_size(length)
        is_json = headers.get("content-type", "").partition(";")[0].strip().lower() == "application/json"
        if (length or "transfer-encoding" in headers) and not is_json:
            raise HttpError(415, "input", "The body must be JSON. Send Content-Type: application/json.")

    def _check_size(self, size: int) -> None:
        if size > self._access.max_body_bytes:
            most = self._access.max_body_bytes / 2**20
            raise HttpError(413, "input", f"The body is over {most:g} MiB. Send a smaller image.")

    def _capped(self, receive: Receive) -> Receive:
        """Count the body as it arrives, since a chunked body states no length."""
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self._check_size(size)
            return message

        return counted
