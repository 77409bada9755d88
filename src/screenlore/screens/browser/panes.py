"""The parts of a page that scroll. They are moved by script, as the wheel would zoom a map in the way."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import cast

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame as PageFrame

from screenlore.core.geometry import Point
from screenlore.screens.base import Pane
from screenlore.screens.browser.records import LIST_PANES, SCROLL_PANE, Projection
from screenlore.screens.browser.tab import Tab
from screenlore.screens.browser.tree import FRAME_SECONDS, child_frames, top_projection


async def list_panes(tab: Tab, texts: list[str]) -> list[Pane]:
    return await _panes_of(tab.page.main_frame, await top_projection(tab), texts)


async def scroll_pane(pane: Pane, to: Point) -> None:
    frame, number, scale = cast("tuple[PageFrame, int, float]", pane.key)
    with suppress(PlaywrightError):  # the pane's document has gone
        await frame.evaluate(SCROLL_PANE, [number, to.x / scale, to.y / scale])


async def _panes_of(frame: PageFrame, projection: Projection, texts: list[str]) -> list[Pane]:
    children = await child_frames(frame)
    found = await frame.evaluate(LIST_PANES, [list(children.values()), texts])
    panes = projection.panes(found["panes"], frame)
    for child, place in zip(children, found["frames"], strict=True):
        if place and (box := projection.box(place["box"])):
            with suppress(TimeoutError, PlaywrightError):
                panes += await asyncio.wait_for(
                    _panes_of(child, projection.inside(place, box), texts), FRAME_SECONDS
                )
    return panes
