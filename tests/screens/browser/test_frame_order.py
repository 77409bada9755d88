import asyncio
import base64
import time

import numpy as np

from screenlore.core.images import Picture
from screenlore.screens.browser.tab import Tab


class Protocol:
    """The browser's end of a DevTools session, so that frames can be sent in a chosen order."""

    def __init__(self):
        self.handlers, self.acknowledged = {}, 0

    def on(self, event, handler):
        self.handlers[event] = handler

    async def send(self, method, _):
        self.acknowledged += method == "Page.screencastFrameAck"

    async def paint(self, shade, at):
        png = Picture(np.full((4, 4, 3), shade, np.uint8)).to_png()
        metadata = {"timestamp": at, "deviceWidth": 4, "deviceHeight": 4}
        message = {"data": base64.b64encode(png).decode(), "metadata": metadata, "sessionId": 1}
        await self.handlers["Page.screencastFrame"](message)


def test_a_frame_that_was_overtaken_is_dropped_but_a_clock_set_back_loses_none():
    protocol, shades, now = Protocol(), [], time.time()

    async def play():
        Tab(None, protocol, lambda _, frame: shades.append(int(frame.picture.pixels[0, 0, 0])))
        for shade, at in [(1, now), (3, now + 0.03), (2, now + 0.015), (4, now + 0.2), (5, now - 3600)]:
            await protocol.paint(shade, at)

    asyncio.run(play())
    assert shades == [1, 3, 4, 5]
    assert protocol.acknowledged == 5
