"""How a saved step finds again what was pointed at: by words, or else by a crop."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from screenlore.automation.safety.views import View
from screenlore.automation.secrets import Secrets
from screenlore.core.answers import LocateAnswer
from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point
from screenlore.core.images import Picture
from screenlore.core.layout import distance
from screenlore.models.builtin.examples import find_like, narrowed
from screenlore.query.elements import Element
from screenlore.query.listing import area_of

_MARGINS = (3, 20, 60, 160)  # a crop takes in more of its surroundings until nothing else is like it
_SPOT_PIXELS = 14
_NEIGHBOURS_TRIED = 5
_SAME_COLOUR = 8


def words_for(view: View, point: Point, *, as_field: bool = False) -> str | None:
    """The plainest query that finds only the element at `point`. `as_field` asks for a label for `into`."""
    element = view.listing.at(point)
    if not element or element.kind == "field":  # a menu may lie over a field
        element = _item_along(view, point) or element
    if not element:
        return None if as_field else view.listing.blank_name(point)
    if as_field and element.kind not in ("field", "select", "slider"):
        return None
    named = view.listing.named(element, as_field=as_field)
    return named.name if named else None


def crop_for(view: View, point: Point, secrets: Secrets) -> Record | None:
    """A crop that is centred on the element at `point`, with where it stands if others are like it."""
    element, picture = view.listing.at(point), secrets.cover(view.picture)
    box = area_of(element) if element else Box(*point, *point).grown(_SPOT_PIXELS)

    def is_it(found: LocateAnswer) -> bool:
        return bool(found) and not found.ambiguous and box.contains(found.matches[0].point)

    for margin in _MARGINS:
        crop = _around(picture, box, margin)
        with suppress(InputError):  # the crop is blank
            if is_it(found := find_like(picture, crop)):
                return {"image": crop}
            for where in view.listing.places_of(box) if margin == _MARGINS[0] else ():
                if is_it(narrowed(found, where, view.scene)):
                    return {"image": crop, "where": where}
    return None


def offset_for(view: View, point: Point) -> Record | None:
    """For a blank spot: the nearest element that has a name, and how far from it the spot is."""
    spot = Box(*point, *point)
    nearest = sorted(view.listing.elements, key=lambda each: distance(area_of(each), spot))
    for named in filter(None, map(view.listing.named, nearest[:_NEIGHBOURS_TRIED])):
        return {
            "target": named.name,
            "offset": [round(point.x - named.point.x), round(point.y - named.point.y)],
        }
    return None


def _item_along(view: View, point: Point) -> Element | None:
    """From pixels, a menu's item is only as wide as its label. Its row goes on as far as its colour does."""
    items = (each for each in view.listing.elements if each.kind == "item" and each.box.x2 < point.x)
    level = (each for each in items if abs(each.box.center.y - point.y) <= 0.75 * each.box.height)
    if not (item := max(level, key=lambda each: each.box.x2, default=None)):
        return None
    between = view.picture.pixels[int(item.box.center.y), int(item.box.x2) + 2 : int(point.x) + 3]
    return item if len(between) and np.ptp(between, axis=0).max() <= _SAME_COLOUR else None


def _around(picture: Picture, box: Box, margin: float) -> Picture:
    (x, y), (width, height) = box.center, picture.size
    across = min(box.width / 2 + margin, x, width - x)
    down = min(box.height / 2 + margin / 3 + 2, y, height - y)
    return picture.crop(Box(x - across, y - down, x + across, y + down))
