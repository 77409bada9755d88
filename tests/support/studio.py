"""A person at the studio's page, played by a real browser."""

from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import expect

from screenlore.automation.flows.plan import RunOptions
from screenlore.models.loading import live_model
from screenlore.serve.studio.app import open_studio, open_workbench
from tests.support.servers import running

PATIENCE = 90_000  # milliseconds
_LATE_INPUTS = 300  # the page holds a click back, in case a second one follows


class Person:
    """Points are in pixels of the app's screen."""

    def __init__(self, tab, flow="flow.yaml", model=None, **options):
        self.tab, self.flow = tab, Path(flow)
        self._model, self._options, self._server, self._port = model, RunOptions(**options), ExitStack(), 0

    def __enter__(self):
        self.start()
        self.tab.goto(self.address)
        self.rest()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Start the server. After `stop`, it comes back on the same port."""
        opening = open_workbench(self.flow, self._options, live_model(self._model))
        self._workbench = self._server.enter_context(opening)
        page = open_studio(self._workbench, self._port)
        self.http = self._server.enter_context(running(page))
        self.address, self._port = page.address, self.http.base_url.port

    def stop(self):
        self._server.close()

    @property
    def screen(self):
        return self._workbench.session._context.screen

    @property
    def variables(self):
        return self._workbench.variables

    @property
    def steps(self):
        """The lines of the file from its first step on."""
        return [line.strip() for line in self.flow.read_text("utf-8").partition("steps:\n")[2].splitlines()]

    def rest(self):
        """Wait until all is saved, and the page has the screen's elements."""
        self.tab.wait_for_timeout(_LATE_INPUTS)
        expect(self.tab.locator("#saving")).to_have_text("Saved", timeout=PATIENCE)

    def move(self, point):
        scale = self.tab.eval_on_selector("#screen", "canvas => canvas.clientWidth / canvas.width")
        box = self.tab.locator("#screen").bounding_box()
        self.tab.mouse.move(box["x"] + point[0] * scale, box["y"] + point[1] * scale)

    def click(self, point, button="left", count=1):
        self.move(point)
        for number in range(1, count + 1):
            self.tab.mouse.down(button=button, click_count=number)
            self.tab.mouse.up(button=button, click_count=number)
        self.rest()

    def drag(self, start, end):
        self.move(start)
        self.tab.mouse.down()
        self.move(end)
        self.tab.mouse.up()
        self.rest()

    def scroll(self, point, down):
        self.move(point)
        self.tab.mouse.wheel(0, down)
        self.rest()

    def type(self, text):
        self.tab.locator("#keys").focus()
        for character in text:
            if key := {"\n": "Enter", "\t": "Tab"}.get(character):
                self.tab.keyboard.press(key)
            else:
                self.tab.keyboard.type(character, delay=30)
        self.rest()

    def press(self, keys):
        self.tab.locator("#keys").press(keys.replace("Ctrl", "Control"))
        self.rest()

    def button(self, name):
        self.tab.get_by_role("button", name=name, exact=True).click(timeout=PATIENCE)
        self.rest()
