"""A port, and an app running on it."""

from __future__ import annotations

import socket

import uvicorn
from starlette.types import ASGIApp

from screenlore.core.errors import InputError

_SHUTDOWN_SECONDS = 5
# Longer than clients keep an idle connection, so that none is closed just as a request is sent on it.
_KEEP_ALIVE_SECONDS = 75


class Listener:
    """The port is taken at once, so callers may connect before `run`. Port 0 means any that is free."""

    def __init__(self, app: ASGIApp, host: str, port: int) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family, backlog=2048)
        except (OSError, OverflowError, TypeError) as error:
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise InputError(
                f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port."
            ) from error
        # Connections inherit it. Without it a reply's body waits 40 ms behind its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"
        self._server = uvicorn.Server(
            uvicorn.Config(
                app,
                ws="none",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            )
        )

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
