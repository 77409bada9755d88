import pytest

import screenlore
from screenlore.core.actions import Hover, Navigate
from screenlore.core.geometry import Point
from screenlore.screens.specs import open_screen
from tests.support.browser import need_chromium, page


class Borrowed:
    """One browser for many sessions: each starts from what shows now, and none closes it."""

    def __init__(self, screen, *, has_panes=True):
        if has_panes:
            self.panes, self.scroll_pane = screen.panes, screen.scroll_pane
        self.platform, self.capture, self.tree = screen.platform, screen.capture, screen.tree
        self.responds, self.requests = screen.responds, screen.requests
        self.undrawn_texts, self.request_frame = screen.undrawn_texts, screen.request_frame
        self.actions = []
        self._screen = screen
        self._first = screen.capture()
        self._began = self._first.time

    @property
    def is_loading(self):
        return self._screen.is_loading

    @property
    def url(self):
        return self._screen.url

    def fenced(self, allows):
        return self._screen.fenced(allows)

    def next_frame(self, timeout):
        frame, self._first = self._first or self._screen.next_frame(timeout), None
        if frame:
            frame.time = max(frame.time, self._began)
        return frame

    def perform(self, action):
        self.actions.append(action)
        self._screen.perform(action)

    def close(self):
        pass


@pytest.fixture(scope="package")
def browser_screen():
    need_chromium()
    screen = open_screen("about:blank")
    yield screen
    screen.close()


@pytest.fixture(params=["auto", "builtin"])
def model(request):
    return request.param


@pytest.fixture
def on_page(browser_screen):
    """Open a session on some HTML. `session.sent` is the input that it sent.

    With `has_panes=False` it can scroll by the wheel alone, as a desktop does.
    """
    sessions = []

    def opened(body, *, has_panes=True, **options):
        browser_screen.perform(Hover(Point(1200, 2)))
        browser_screen.perform(Navigate(page(HELPERS + body)))
        browser_screen.tree()
        while browser_screen.next_frame(0.1) and browser_screen.next_frame(0):
            pass
        screen = Borrowed(browser_screen, has_panes=has_panes)
        sessions.append(screenlore.connect(screen, **options))
        sessions[-1].sent = screen.actions
        return sessions[-1]

    yield opened
    for session in sessions:
        session.close()


HELPERS = """<style>
  .spinner { width: 30px; height: 30px; border: 4px solid #ccc; border-top-color: #24d; border-radius: 50%;
             animation: spin 1s linear infinite }
  @keyframes spin { to { rotate: 1turn } }
  #toast { position: fixed; left: 400px; top: 600px; padding: 14px 24px; background: #222; color: #fff }
</style><script>
  function toast(text, milliseconds) {
    const box = Object.assign(document.createElement("div"), {id: "toast", textContent: text});
    document.body.append(box);
    requestAnimationFrame(() => setTimeout(() => box.remove(), milliseconds));
  }
  const done = what => document.title = what;
</script>"""
