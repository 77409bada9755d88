"""One server's address, key and pool of connections."""

from __future__ import annotations

import contextlib
import functools
import os
import socket
import threading
from collections.abc import Iterator, Mapping

import httpx2

from screenlore.core.errors import InputError
from screenlore.core.hosts import is_this_machine

_CONNECT_SECONDS = 5.0
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=64)


class Endpoint:
    """The key is read from the environment at each call and kept nowhere.

    Redirects are not followed, and calls to this machine never go through a proxy.
    """

    def __init__(self, url: str, api_key_env: str | None, headers: Mapping[str, str]) -> None:
        self._url = base_url(url)
        self.api_key_env = api_key_env
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "identity", **headers}

    def __str__(self) -> str:
        """With no query string, in which some gateways take a key."""
        return str(self._url.copy_with(query=None))

    def redacted(self, text: str) -> str:
        """Servers quote a wrong key back in their errors."""
        key = self._key()
        return text.replace(key, "[key]") if key else text

    def url_of(self, path: str) -> httpx2.URL:
        return self._url.copy_with(path=f"{self._url.path}/{path}")

    def headers(self) -> Mapping[str, str]:
        key = self._key()
        return {**self._headers, "Authorization": f"Bearer {key}"} if key else self._headers

    def async_client(self) -> httpx2.AsyncClient:
        """A separate pool, for an event loop. The caller closes it."""
        return httpx2.AsyncClient(limits=_LIMITS, trust_env=not is_this_machine(self._url.host))

    @contextlib.contextmanager
    def call(self, path: str, body: list[bytes] | None, seconds: float) -> Iterator[httpx2.Response]:
        """POST `body`, or GET if there is none. Reading the response fails once `seconds` have passed."""
        url, headers = self.url_of(path), self.headers()
        if body is not None:  # or its pieces would be sent chunked, which some servers cannot read
            headers = {**headers, "Content-Length": str(sum(map(len, body)))}
        timeout = timeout_of(seconds)
        client = _client(url.scheme, url.host, url.port, os.getpid())
        with _Watchdog(seconds) as watchdog:
            method = "GET" if body is None else "POST"
            with client.stream(method, url, content=body, headers=headers, timeout=timeout) as response:
                watchdog.guard(response)
                yield response

    def _key(self) -> str | None:
        if self.api_key_env is None:
            return None
        if not (key := key_in(self.api_key_env)):
            raise InputError(
                f"{self} needs a key, and {self.api_key_env} is not set. Put the key in that variable."
            )
        return key


class _Watchdog:
    """A deadline for a whole response, since the client's own timeout restarts with every byte."""

    def __init__(self, seconds: float) -> None:
        self._timer = threading.Timer(seconds, self._expire)
        self._timer.daemon = True
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._expired = False

    def __enter__(self) -> _Watchdog:
        self._timer.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._timer.cancel()
        with self._lock:
            self._socket = None
        if self._expired and isinstance(error, Exception):
            raise httpx2.ReadTimeout("the deadline passed") from error

    def guard(self, response: httpx2.Response) -> None:
        with self._lock:
            if self._expired:
                raise httpx2.ReadTimeout("the deadline passed")
            self._socket = response.extensions["network_stream"].get_extra_info("socket")

    def _expire(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._expired = True
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)


def key_in(variable: str) -> str:
    """The key in an environment variable, fit for a header; empty if there is none."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The key in {variable} holds a line break or a strange character. Set it again.")
    return key


def timeout_of(seconds: float) -> httpx2.Timeout:
    return httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))


@functools.lru_cache(maxsize=64)
def _client(scheme: str, host: str, port: int | None, process: int) -> httpx2.Client:
    """One pool for each origin, and a new one after a fork."""
    return httpx2.Client(limits=_LIMITS, trust_env=not is_this_machine(host))


def base_url(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text.strip())
        usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 2**16
    except (httpx2.InvalidURL, UnicodeError):
        usable = False
    if not usable:
        raise InputError(
            "The model's address is not an http(s) URL. Write it as in http://localhost:8000/v1."
        )
    if url.userinfo:
        raise InputError(
            "The model's address holds a user name or a password, which would show in reports. "
            "Take it out, and name a key's variable with api_key_env."
        )
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") or "/v1", fragment=None)
