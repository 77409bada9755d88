"""The parts of a page that scroll. They are moved by script, as the wheel would zoom a map in the way."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import cast

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame as PageFrame

from screenlore.core.geometry import Box, Point
from screenlore.screens.base import Pane
from screenlore.screens.browser.scripts import script
from screenlore.screens.browser.tab import Tab
from screenlore.screens.browser.tree import FRAME_SECONDS, Projection, child_frames, top_projection

_SCRIPT = script("dom", "panes")
_SCROLL = (
    """([id, left, top]) => window.__screenlorePanes?.[id]?.scrollTo({left, top, behavior: "instant"})"""
)


async def list_panes(tab: Tab, texts: list[str]) -> list[Pane]:
    return await _panes_of(tab.page.main_frame, await top_projection(tab), texts)


async def scroll_pane(pane: Pane, to: Point) -> None:
    frame, number, scale = cast("tuple[PageFrame, int, float]", pane.key)
    with suppress(PlaywrightError):  # the pane's document has gone
        await frame.evaluate(_SCROLL, [number, to.x / scale, to.y / scale])


async def _panes_of(frame: PageFrame, projection: Projection, texts: list[str]) -> list[Pane]:
    children, scale = await child_frames(frame), projection.scale
    found = await frame.evaluate(_SCRIPT, [list(children.values()), texts])
    panes = [
        Pane(
            box,
            (frame, each["id"], scale),
            Point(*each["offset"]).scaled(scale, scale),
            None if each["needsWheel"] else Box(*each["range"]).scaled(scale, scale),
            each["hasText"],
        )
        for each in found["panes"]
        if (box := projection.box(each["box"]))
    ]
    for child, place in zip(children, found["frames"], strict=True):
        if place and (box := projection.box(place["box"])):
            with suppress(TimeoutError, PlaywrightError):
                panes += await asyncio.wait_for(
                    _panes_of(child, projection.inside(place, box), texts), FRAME_SECONDS
                )
    return panes
