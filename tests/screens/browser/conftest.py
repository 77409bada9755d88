import pytest

from screenlore.core.actions import Click, Navigate
from screenlore.screens.specs import open_screen
from tests.support.browser import eventually, need_chromium, page


class Driver:
    """A screen, with its tree as the witness of what input did."""

    def __init__(self, screen):
        self.screen = screen
        self.perform = screen.perform

    def show(self, body):
        self.perform(Navigate(page(body)))

    def node(self, name, role=None):
        def probe():
            fitting = (n for n in self.screen.tree().walk() if n.name == name and role in (None, n.role))
            return next(fitting, None)

        return eventually(probe)

    def click(self, name, role=None):
        self.perform(Click(self.node(name, role).box.center))

    def await_title(self, title):
        eventually(lambda: self.screen.tree().title == title)

    def colour_at(self, point):
        return tuple(self.screen.capture().picture.pixels[int(point.y), int(point.x)])


@pytest.fixture
def open_driver():
    need_chromium()
    screens = []

    def opened(*arguments):
        screens.append(open_screen(*arguments))
        return Driver(screens[-1])

    yield opened
    for screen in screens:
        screen.close()


@pytest.fixture(scope="package")
def driver():
    need_chromium()
    screen = open_screen("about:blank")
    yield Driver(screen)
    screen.close()
