"""Pages and browsers for tests."""

import functools
import socket
import threading
import time
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import psutil

from screenlore.screens.chromium import find_chromium
from screenlore.screens.webdriver.firefox import find_firefox
from tests.support.system import missing, slow

STYLE = "body{font:16px sans-serif;margin:24px}button,input,select{font:inherit;padding:6px 12px}"


@functools.cache
def _installed_chromium():
    if found := find_chromium():
        return found
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    return own if Path(own).exists() else None


def need_chromium():
    """The browser's path."""
    slow("a browser")
    return _installed_chromium() or missing("no Chromium")


def need_firefox():
    slow("a browser")
    return find_firefox() or missing("no Firefox")


def document(body):
    return f"<!doctype html><meta charset=utf-8><style>{STYLE}</style>{body}"


def page(body):
    return "data:text/html," + quote(document(body))


def eventually(probe, seconds=20):
    """What `probe` returns, as soon as that is true."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


def title_becomes(session, title):
    """Test pages say what was done to them in their title, which shows in no frame."""
    return eventually(lambda: session.tree().title == title)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def closed_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def serving(folder, delay=0):
    """Serve a folder on loopback, and yield the port. A path that holds "slow" takes `delay` seconds."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            time.sleep(delay if "slow" in self.path else 0)
            super().do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
