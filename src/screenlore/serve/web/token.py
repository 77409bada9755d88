"""A token in a page's address, which keeps out the other users of this machine.

A browser that shows the token gets a cookie, with which it can load the page's scripts and pictures.
"""

from __future__ import annotations

import contextlib
import hmac
import secrets
import time
from collections.abc import Awaitable, Callable

from fastapi import Request, Response

from screenlore.core.errors import InputError
from screenlore.core.files import private_file, write_atomic
from screenlore.serve.web.replies import HttpError

_COOKIE_SECONDS = 7 * 86_400
_REFUSAL = "This page needs its token. Open the whole address that screenlore printed, with its ?token= part."


class TokenCheck:
    """A middleware. The token is new each time, but cookies for the same `subject` outlive a restart.

    So a page that was left open can still send the changes that it could not save.
    """

    def __init__(self, subject: str) -> None:
        self.token = secrets.token_urlsafe(24)
        self.single_use_token: str | None = secrets.token_urlsafe(24)
        self._subject, self._secret = subject, _users_secret()

    async def __call__(
        self, request: Request, reply_to: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        # A browser keeps one set of cookies for all the ports of a host.
        name, given = f"screenlore-{request.url.port}", request.query_params.get("token", "")
        if self.single_use_token and _same(given, self.single_use_token):
            self.single_use_token = None
        elif not _same(given, self.token):
            if self._is_valid(name, request.cookies.get(name, "")):
                return await reply_to(request)
            return HttpError(401, "unauthorized", _REFUSAL).reply()
        response = await reply_to(request)
        expiry = str(int(time.time()) + _COOKIE_SECONDS)
        response.set_cookie(name, self._cookie(name, expiry), httponly=True, samesite="strict")
        return response

    def _cookie(self, name: str, expiry: str) -> str:
        signed = ascii((self._subject, name, expiry)).encode()
        return f"{expiry}.{hmac.digest(self._secret, signed, 'sha256').hex()}"

    def _is_valid(self, name: str, cookie: str) -> bool:
        expiry = cookie.partition(".")[0]
        return _same(cookie, self._cookie(name, expiry)) and int(expiry) > time.time()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))


def _users_secret() -> bytes:
    """A stored secret for signing cookies. If it cannot be stored, cookies end with this process."""
    secret = secrets.token_bytes(32)
    with contextlib.suppress(OSError, RuntimeError, InputError):
        path = private_file("cookie-secret")
        if path.exists() and len(stored := path.read_bytes()) == len(secret):
            return stored
        write_atomic(path, secret)
    return secret
