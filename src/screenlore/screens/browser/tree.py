"""A page's accessibility tree, frames included, with boxes in frame pixels.

Our scripts read it in the page. The browser's own tree takes time in proportion to the whole document, and
says neither where text is drawn nor what a click would hit.
"""

from __future__ import annotations

import asyncio
import json
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import ElementHandle
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame as PageFrame

from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point
from screenlore.core.roles import CONTROL_ROLES
from screenlore.core.tree import Covered, Node, Tree
from screenlore.screens.browser.records import READ_TREE, TREE_LIMITS, Projection
from screenlore.screens.browser.tab import Tab

_HITS_THE_FRAME = """(frame, points) =>
  points.map(([x, y]) => frame.getRootNode().elementFromPoint(x, y) === frame)"""
# A frame that has not loaded never answers.
FRAME_SECONDS = 2.0


async def top_projection(tab: Tab) -> Projection:
    frame = tab.last_frame or await tab.fresh_frame()
    return Projection(Point(0, 0), await tab.pixels_per_css_pixel(), frame.picture.size.box)


async def child_frames(parent: PageFrame) -> dict[PageFrame, ElementHandle]:
    found = {}
    for child in parent.child_frames:
        with suppress(PlaywrightError):  # the iframe has just gone
            found[child] = await child.frame_element()
    return found


async def read_tree(tab: Tab) -> Tree:
    return await _Document(tab.page.main_frame, await top_projection(tab)).read()


class _Document:
    def __init__(self, frame: PageFrame, projection: Projection) -> None:
        self._frame, self._projection = frame, projection
        self._frames: dict[PageFrame, ElementHandle] = {}
        self._covered: list[Covered] = []

    async def read(self) -> Tree:
        self._frames = await child_frames(self._frame)
        page = json.loads(
            await self._frame.evaluate(READ_TREE, {"frames": [*self._frames.values()], **TREE_LIMITS})
        )
        roots = await self._nodes(page["roots"])
        for record in page["covered"]:
            self._covered += [Covered(node, record["by"]) for node in await self._nodes([record])]
        return Tree(roots, page["title"], covered=tuple(self._covered))

    async def _nodes(self, records: list[Record]) -> tuple[Node, ...]:
        nodes: list[Node] = []
        for record in records:
            children = await self._nodes(record.get("children", []))
            if not (box := self._projection.box(record["box"])):
                nodes += children
            elif "frame" not in record:
                nodes.append(self._projection.node(record, box, children))
            elif (inner := await self._read_frame(record["frame"], box)) is None:
                nodes.append(Node("img", box, record["name"], is_canvas=True))
            else:
                nodes.append(Node("document", box, record["name"], children=inner))
        return tuple(nodes)

    async def _read_frame(self, frame: Record, box: Box) -> tuple[Node, ...] | None:
        if frame["index"] < 0:
            return None
        child, element = list(self._frames.items())[frame["index"]]
        try:
            reading = _Document(child, self._projection.inside(frame, box)).read()
            inner = await asyncio.wait_for(reading, FRAME_SECONDS)
        except (TimeoutError, PlaywrightError):
            return None
        # A frame cannot see what this document draws over it.
        (left, top), scale = self._projection.corner, self._projection.scale
        leaves = [node for node in inner.walk() if not node.children or node.role in CONTROL_ROLES]
        points = [list(node.box.center.shifted(-left, -top).scaled(1 / scale, 1 / scale)) for node in leaves]
        hits = await element.evaluate(_HITS_THE_FRAME, points)
        hidden = {id(node) for node, is_hit in zip(leaves, hits, strict=True) if not is_hit}
        self._covered += inner.covered

        def uncovered(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
            self._covered += [
                Covered(node, "something over its frame") for node in nodes if id(node) in hidden
            ]
            return tuple(
                replace(node, children=uncovered(node.children)) for node in nodes if id(node) not in hidden
            )

        return uncovered(inner.roots)
