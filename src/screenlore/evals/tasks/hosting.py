"""Serving a suite's folder to the browser. Opened as a file, a page could frame any other file."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO


class _FolderOnly(SimpleHTTPRequestHandler):
    def send_head(self) -> BinaryIO | None:
        """Refuse links out of the folder, hidden files, and requests that name another host."""
        path, folder = Path(self.translate_path(self.path)).resolve(), Path(self.directory)
        is_inside = path.is_relative_to(folder) and not any(
            part.startswith(".") for part in path.relative_to(folder).parts
        )
        if is_inside and path.is_file() and self.headers.get("Host", "").startswith("127.0.0.1:"):
            return super().send_head()
        self.send_error(404)
        return None

    def log_message(self, format: str, *arguments: Any) -> None:
        """Log nothing."""


@contextmanager
def hosted(folder: Path) -> Iterator[str]:
    """Yields the folder's address, which ends in a slash."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_FolderOnly, directory=folder.resolve())) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
