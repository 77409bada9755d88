"""Backdrops, scrims and translucent bars, told by what they do to the tones of all that lies under them.

A layer leaves nothing under it as light, or as strong, as a screen in use has. What is so all the same stands
above it: a dialog, a toast, a spinner. A layer has few of those, and a theme has many.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.core.layout import holds, in_rows
from screenlore.vision.arrays import above, as_pixels, outlines, stretches
from screenlore.vision.colours import chroma
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.controls import controls_of, text_height
from screenlore.vision.widgets.panels import stacks_of
from screenlore.vision.widgets.shapes import shapes_of

_Mask: TypeAlias = NDArray[np.bool_]

_CELL = 4  # pixels
_SHADED = 191  # white under a quarter of black; the darkest of the classic grey themes is just lighter
_DEEPLY_SHADED = 160  # nobody sets black text on a grey this dark, or a dark theme's text no lighter
_FADED = 110  # the contrast of near-black text under half of white
_MOST_ABOVE = 5


class Cover(NamedTuple):
    """It covers `box`, but for what stands `above` it."""

    name: str
    box: Box
    above: Sequence[Box] = ()

    def hides(self, box: Box) -> bool:
        centre = box.center
        return self.box.contains(centre) and not any(one.contains(centre) for one in self.above)


def cover_of(picture: Picture, box: Box) -> str:
    """What covers the middle of `box`, or else nothing."""
    covers = picture.derived("covers", lambda: list(_Screen(picture).covers()))
    return next((cover.name for cover in covers if cover.hides(box)), "")


class _Screen:
    """The lightest, the darkest and the sharpest of each cell, with the text and the shapes."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._light, self._dark = _pooled(picture.pixels, np.maximum), _pooled(picture.pixels, np.minimum)
        self._sharp = _pooled(edges_of(picture).strength()[:, :, None], np.maximum)
        self._lines = [region for region in regions_of(picture) if region.is_line]
        self._centres = np.array([region.box.center for region in self._lines]).reshape(-1, 2)
        self._unit = text_height(self._lines)
        shapes = [shape.box for shape in shapes_of(picture) if shape.box.width > 2.5 * self._unit]
        self._stacks = list(map(Box.around, stacks_of(shapes)))
        self._panels = sorted([*shapes, *self._stacks], key=lambda box: box.area)
        self._panel_boxes = np.array(self._panels).reshape(-1, 4)

    def covers(self) -> Iterator[Cover]:
        screen = self._picture.size.box
        bands = list(self._bands())
        cards = [box for box in self._panels if box.height > 4 * self._unit and box.width > 8 * self._unit]
        found: list[Cover] = []
        for area in [screen, *sorted([*bands, *cards], key=lambda box: -box.area)]:
            if any(holds(cover.box, area, 3) for cover in found) or not self._lines_in(area):
                continue
            is_page = area.area >= 0.5 * screen.area
            cover = self._shade(area, is_page) or self._fade(area, is_page)
            if not cover and is_page:
                cover = self._behind_dialog(area)
            if not cover and area in bands and not is_page:
                cover = self._bar(area)
            if cover:
                found.append(cover)
                yield cover

    def _bands(self) -> Iterator[Box]:
        """What lies between edges that run from side to side: a fixed bar, or a page in a browser."""
        width, height = self._picture.size
        crossed = cv2.reduce(above(edges_of(self._picture).down, 5), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
        rules = stretches(crossed[:, 0] >= 0.8 * width, 3)
        for (_, top), (bottom, _) in pairwise([(0, 0), *rules, (height, height)] if rules else []):
            if bottom - top >= 1.8 * self._unit:
                yield Box(0, top, width, bottom)

    def _shade(self, area: Box, is_page: bool) -> Cover | None:
        """Dark text on a middling grey, with nothing lighter: a light page under a dark layer."""
        shaded = [region for region in self._lines_in(area) if _is_shaded(region, _SHADED)]
        cover = self._layer(area, self._light[_cells(area)] > _SHADED, is_page) if shaded else None
        under = [region for region in shaded if cover and cover.hides(region.box)]
        if not cover or not under or len(cover.above) > _MOST_ABOVE:
            return None
        paper = np.median([max(region.paper) for region in under])
        if np.mean(self._light[_cells(area)] >= 0.85 * paper) < 0.5:
            return None  # the grey is a field's or a button's, in a dark theme
        is_deep = paper <= _DEEPLY_SHADED
        if is_page:
            return cover if is_deep or cover.name == "a backdrop" or self._has_control(cover) else None
        return cover if (is_deep and _rows(under) >= 2) or self._has_control(cover) else None

    def _fade(self, area: Box, is_page: bool) -> Cover | None:
        """Nothing stands out from the paper: any page under a layer of its own tone."""
        lines = self._lines_in(area)
        faint = sum(region.contrast <= (_DEEPLY_SHADED if is_page else _FADED) for region in lines)
        if faint < max(2, len(lines) / 3) or area.height < 8 * self._unit:
            return None
        light, dark = self._light[_cells(area)], self._dark[_cells(area)]
        paper = int(np.median(light[::3, ::3]))
        is_dark_page = is_page and paper < 60
        strong = light > (_DEEPLY_SHADED if is_dark_page else paper + _FADED)
        cover = self._layer(area, strong | (dark < paper - _FADED), is_page)
        return cover if cover and self._is_whole_page(cover) else None

    def _behind_dialog(self, area: Box) -> Cover | None:
        """All around a dialog is much softer than it, or in a dark theme much dimmer."""
        centres = (self._panel_boxes[:, 0] + self._panel_boxes[:, 2]) / 2
        for index in np.flatnonzero(np.abs(centres - area.center.x) <= 0.03 * area.width)[::-1][:8].tolist():
            if not self._is_dialog(dialog := self._panels[index], area):
                continue
            inside = _cells(dialog.grown(-self._unit / 2))
            masks = [self._sharp[_cells(area)] > 0.55 * self._sharp[inside].max(initial=0)]
            if np.median(self._light[inside]) < 90:
                masks.append(self._light[_cells(area)] > 0.76 * self._light[inside].max())
            # A faint tint leaves nothing as light as the dialog's paper, nor as dark as its text.
            elif (paper := np.median(self._light[inside])) > 240:
                darkest = int(self._dark[inside].min(initial=255))
                masks.append(
                    (self._light[_cells(area)] > paper - 4) | (self._dark[_cells(area)] < darkest + 12)
                )
            for strong in masks:
                cover = self._layer(area, strong, True, dialog)
                if cover and self._is_whole_page(cover):
                    return cover
        return None

    def _bar(self, band: Box) -> Cover | None:
        """A bar may have text of its own, so what shows through it must be far darker, or run out from it."""
        lines = self._lines_in(band)
        light, dark = self._light[_cells(band)], self._dark[_cells(band)]
        if not light.size:
            return None
        paper = int(np.median(light[::2, ::3]))
        is_page_light = np.median(self._light[::8, ::8]) > 220
        words = [
            region for region in lines if region.box.width > 2.5 * region.box.height and region.contrast >= 25
        ]
        if (
            is_page_light
            and paper <= _DEEPLY_SHADED
            and any(_is_shaded(region, paper + 4, 90) for region in words)
        ):
            own = light > paper + 40
        elif (kept := 255 * self._showing_through(band)) and any(region.contrast <= kept for region in lines):
            own = (light > paper + kept + 10) | (dark < paper - kept - 10)
        else:
            return None
        islands = self._islands(band, own)
        return Cover("a translucent layer", band, islands) if len(islands) <= 2 * _MOST_ABOVE else None

    def _showing_through(self, band: Box) -> float:
        """The share of their strength that upright edges keep where they run under the band, if any do."""
        across = edges_of(self._picture).across
        shares: list[float] = []
        for edge, inwards in ((int(band.y1), 1), (int(band.y2), -1)):
            if 6 <= edge < len(across) - 6:
                outer, inner = (across[[edge + way * step for step in (2, 4)]] for way in (-inwards, inwards))
                is_upright = (outer.min(axis=0) >= 60) & (np.ptp(outer, axis=0) <= 6)
                kept = np.where(np.ptp(inner, axis=0) <= 2, inner[0], 0)[is_upright] / outer[0, is_upright]
                shares += kept.tolist()
        usual = float(np.median(shares or [0]))
        alike = sum(abs(share - usual) <= 0.1 * usual for share in shares)
        return usual if 0.08 <= usual <= 0.45 and alike >= max(2, 0.6 * len(shares)) else 0.0

    def _layer(self, area: Box, strong: _Mask, is_page: bool, dialog: Box | None = None) -> Cover | None:
        """A layer over `area`, if all that is `strong` could stand above one."""
        if not is_page and strong.mean() > 0.1:
            return None
        islands = self._islands(area, strong, dialog)
        if sum(island.area for island in islands) > 0.85 * area.area or len(islands) > _MOST_ABOVE:
            return None
        if not is_page and not all(self._is_spinner(island, area) for island in islands):
            return None
        has_dialog = any(_rows(self._lines_in(island)) >= 2 for island in islands)
        return Cover("a backdrop" if has_dialog else "a translucent layer", area, islands)

    def _islands(self, area: Box, strong: _Mask, dialog: Box | None = None) -> list[Box]:
        """Each patch of `strong` cells, or where it has text the panel that it is on."""
        rows, columns = _cells(area)
        joined = as_pixels(
            cv2.morphologyEx(strong.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 5), np.uint8))
        )
        rects = (outlines(joined)[0] + [columns.start, rows.start] * 2) * _CELL
        largest_first = np.argsort(-(rects[:, 2:] - rects[:, :2]).prod(axis=1))
        islands = [dialog] if dialog else []
        for patch in map(Box._make, rects[largest_first].tolist()):
            if len(islands) > 2 * _MOST_ABOVE:
                break
            if not any(holds(island, patch, 2 * _CELL) for island in islands):
                island = self._panel_of(patch, area) if self._lines_in(patch.grown(_CELL)) else patch
                islands = [*(one for one in islands if not holds(island, one, 2 * _CELL)), island]
        return islands

    def _panel_of(self, patch: Box, area: Box) -> Box:
        inner, boxes = patch.grown(-_CELL), self._panel_boxes
        holding = np.flatnonzero(
            (boxes[:, :2] <= inner[:2]).all(axis=1) & (boxes[:, 2:] >= inner[2:]).all(axis=1)
        )
        panel = self._panels[holding[0]] if len(holding) else area
        # A light patch that fills a panel's place is that panel, though its outline was not found.
        is_own_panel = patch.height > 4 * self._unit and patch.area < 0.6 * panel.area
        if panel.area > 0.85 * area.area or is_own_panel:
            return patch
        if panel.height < 4 * self._unit:  # a button, which may be all that is strong in a dialog
            around = (self._panels[index] for index in holding.tolist())
            panel = next((one for one in around if self._is_dialog(one, area)), panel)
        whole = (one for one in self._stacks if holds(one, panel) and one.width <= panel.width + 12)
        return next((one for one in whole if one.area <= 0.85 * area.area), panel)

    def _is_whole_page(self, cover: Cover) -> bool:
        """Pale text around a card is not enough: there must be a page's worth, and little above it."""
        panels = [one for one in cover.above if not self._is_spinner(one, cover.box)]
        dialogs = [one for one in panels if self._is_dialog(one, cover.box)]
        toasts = [one for one in panels if one not in dialogs]
        if len(dialogs) > 1 or len(toasts) > 1 or any(one.height > 8 * self._unit for one in toasts):
            return False
        if (
            any(one not in self._panels and min(one.width, one.height) > 2 * _CELL for one in toasts)
            and not dialogs
        ):
            return False
        rows = _rows([region for region in self._lines_in(cover.box) if cover.hides(region.box)])
        is_busy = len(panels) < len(cover.above)
        return (rows >= 2 and (is_busy or self._has_control(cover))) or (rows >= 6 and bool(dialogs))

    def _is_dialog(self, panel: Box, area: Box) -> bool:
        return (
            abs(panel.center.x - area.center.x) <= 0.03 * area.width
            and holds(area, panel, -2 * _CELL)
            and 0.01 < panel.area / area.area < 0.7
            and _rows(self._lines_in(panel)) >= 2
        )

    def _is_spinner(self, island: Box, area: Box) -> bool:
        """Or a word such as "Loading" that goes with one."""
        is_small = island.width <= 12 * self._unit and island.height <= 8 * self._unit
        middle = area.grown(-0.3 * min(area.width, area.height))
        is_central = abs(island.center.x - area.center.x) <= 5 * self._unit and middle.contains(island.center)
        return is_small and is_central

    def _has_control(self, cover: Cover) -> bool:
        return any(
            cover.hides(control.box) and control.box.area < 0.5 * cover.box.area
            for control in controls_of(self._picture)
        )

    def _lines_in(self, box: Box) -> list[TextRegion]:
        inside = ((self._centres >= box[:2]) & (self._centres <= box[2:])).all(axis=1)
        return [self._lines[index] for index in np.flatnonzero(inside).tolist()]


def _pooled(pixels: Pixels, extreme: np.ufunc) -> Pixels:
    """The extreme of each cell, over its channels too."""
    height, width, channels = pixels.shape
    padded = np.pad(pixels, ((0, -height % _CELL), (0, -width % _CELL), (0, 0)), "edge")
    rows = extreme.reduce(padded.reshape(-1, _CELL, padded.shape[1] * channels), axis=1)
    return as_pixels(
        reduce(extreme, (rows[:, start :: _CELL * channels] for start in range(_CELL * channels)))
    )


def _cells(box: Box) -> tuple[slice, slice]:
    """Those well inside `box`, since its border is part of what lies around it."""
    x1, y1, x2, y2 = (int(side) // _CELL for side in box)
    return np.s_[y1 + 1 : max(y2 - 1, y1 + 2), x1 + 1 : max(x2 - 1, x1 + 2)]


def _is_shaded(region: TextRegion, lightest: int, most_chroma: int = 45) -> bool:
    is_grey = 45 <= max(region.paper) <= lightest and chroma(region.paper) <= most_chroma
    return is_grey and sum(region.colour) < sum(region.paper)


def _rows(regions: Sequence[TextRegion]) -> int:
    return len(in_rows(regions, lambda region: region.box))
