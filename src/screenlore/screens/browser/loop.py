"""An event loop on a thread of its own, so that frames arrive whatever the caller is doing."""

from __future__ import annotations

import asyncio
import re
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from playwright.async_api import Error as PlaywrightError

from screenlore.core.errors import ScreenError

T = TypeVar("T")

CALL_TIMEOUT_SECONDS = 45


def cause_of(error: BaseException) -> str:
    """Playwright's message without the name of its own method and its call log."""
    first_line = str(error).strip().partition("\n")[0]
    return re.sub(r"^\w+\.\w+: ", "", first_line).rstrip(". ")


class LoopThread:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        # Calls in flight when a tab closes fail with nobody waiting for them.
        self._loop.set_exception_handler(lambda loop, context: None)
        self._thread = threading.Thread(target=self._loop.run_forever, name="screenlore-browser", daemon=True)
        self._thread.start()

    def call(self, work: Coroutine[Any, Any, T]) -> T:
        """Run `work` on the loop and wait for it. Playwright's errors come out as ScreenError."""
        if self._loop.is_closed():
            work.close()
            raise ScreenError("The browser screen is closed. Open a new one.")
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result(CALL_TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise ScreenError(
                f"The page did not respond for {CALL_TIMEOUT_SECONDS} s. Look for a script that never ends."
            ) from error
        except PlaywrightError as error:
            raise ScreenError(f"The browser failed: {cause_of(error)}.") from error
        finally:
            future.cancel()

    def close(self) -> None:
        if self._loop.is_closed():
            return
        try:
            self.call(self._cancel_tasks())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    @staticmethod
    async def _cancel_tasks() -> None:
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.wait(others, timeout=5)
