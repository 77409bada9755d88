"""The requests that a page is waiting on."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Page, Request, Response
from playwright.async_api import Error as PlaywrightError

from screenlore.screens.base import PageRequest

_AWAITED_KINDS = ("document", "fetch", "xhr", "script", "stylesheet")
# A GET that has no answer by then is a long poll, and a body that goes on for longer is a stream.
_LONG_POLL_SECONDS = 10
_STREAM_SECONDS = 3
_KEPT = 2000
# The cursors and timestamps by which one poll differs from the last.
_COUNTER = re.compile(rb"[\w.-]*\d[\w.-]*")
_COMPARED_BYTES = 500


@dataclass
class _Exchange:
    page: Page
    began: float
    awaited_until: float
    ended: float = math.inf


class Requests:
    """Lives on the browser's loop."""

    def __init__(self, context: BrowserContext) -> None:
        self._exchanges: dict[Request, _Exchange] = {}
        context.on("request", self._begin)
        context.on("response", self._answer)
        context.on("requestfinished", self._end)
        context.on("requestfailed", self._end)

    def since(self, since: float, pages: Container[Page]) -> list[PageRequest]:
        """The requests that `pages` began from `since` on. A repeat of an earlier request is a poll."""
        found = []
        first_end: dict[tuple[str, str, bytes], float] = {}
        for request, exchange in self._exchanges.items():
            if exchange.ended < since or exchange.page not in pages or request.frame.is_detached():
                continue
            url = urlsplit(request.url)
            detail = (url.query.encode() + (request.post_data_buffer or b""))[:_COMPARED_BYTES]
            key = request.method, url.netloc + url.path, _COUNTER.sub(b"", detail)
            if since <= exchange.began < first_end.setdefault(key, exchange.ended):
                end = min(exchange.ended, exchange.awaited_until)
                found.append(
                    PageRequest(f"{request.method} {url.path}", end if end <= time.monotonic() else None)
                )
        return found

    def _begin(self, request: Request) -> None:
        if request.resource_type not in _AWAITED_KINDS:
            return
        now = time.monotonic()
        longest_wait = _LONG_POLL_SECONDS if request.method == "GET" else math.inf
        with suppress(PlaywrightError):  # the request has no page yet, or is a service worker's
            self._exchanges[request] = _Exchange(request.frame.page, now, now + longest_wait)
        if len(self._exchanges) > _KEPT:
            del self._exchanges[next(iter(self._exchanges))]

    def _answer(self, response: Response) -> None:
        if not (exchange := self._exchanges.get(request := response.request)):
            return
        is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
        exchange.awaited_until = time.monotonic() + (0 if is_stream else _STREAM_SECONDS)
        if request.is_navigation_request() and response.ok:
            # The requests of the replaced document may never report their end.
            for other in self._exchanges:
                if other is not request and other.frame is request.frame:
                    self._end(other)

    def _end(self, request: Request) -> None:
        if exchange := self._exchanges.get(request):
            exchange.ended = min(exchange.ended, time.monotonic())
