"""Words or a crop by which the built-in model finds, on the same screen, what was clicked."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from screenlore.automation.safety.views import View
from screenlore.automation.secrets import Secrets
from screenlore.core.errors import InputError
from screenlore.core.geometry import Box, Point
from screenlore.core.images import Picture
from screenlore.core.layout import distance, level, shared_width
from screenlore.core.requests import Locate
from screenlore.core.roles import CONTROL_ROLES, FIELD_ROLES, TOGGLE_ROLES
from screenlore.core.tree import Node
from screenlore.models.builtin.examples import find_like
from screenlore.models.spec import built_in

_MOST_TRIES = 24
_LONGEST_LABEL = 60
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_MARGINS = (3, 20, 60, 160)  # a crop takes in more of its surroundings until nothing else is like it
_SPOT_PIXELS = 14


def words_for(view: View, point: Point, secrets: Secrets, *, as_field: bool = False) -> str | None:
    """The plainest query that finds only the element at `point`. `as_field` asks for a label for `into`."""
    if not (element := _element_at(view, point)) or (as_field and element.role not in FIELD_ROLES):
        return None
    for words in islice(dict.fromkeys(_wordings(view, element, as_field)), _MOST_TRIES):
        if len(words) <= 3 * _LONGEST_LABEL and secrets.scrub_seen(words) == words:
            found = built_in("builtin").answer(Locate(view.picture, words, as_field, exact=True))
            if found and not found.ambiguous and element.box.grown(2).contains(found.matches[0].point):
                return words
    return None


def crop_for(view: View, point: Point, secrets: Secrets) -> Picture | None:
    """A crop that matches only one place, and is centred on the element at `point`."""
    element, picture = _element_at(view, point), secrets.cover(view.picture)
    box = element.box if element else Box(*point, *point).grown(_SPOT_PIXELS)
    (x, y), (width, height) = box.center, picture.size
    for margin in _MARGINS:
        across = min(box.width / 2 + margin, x, width - x)
        down = min(box.height / 2 + margin / 3 + 2, y, height - y)
        crop = picture.crop(Box(x - across, y - down, x + across, y + down))
        with suppress(InputError):  # the crop is blank
            found = find_like(picture, crop)
            if found and not found.ambiguous and box.contains(found.matches[0].point):
                return crop
    return None


def _element_at(view: View, point: Point) -> Node | None:
    listed = view.tree_node_at(point)
    if not (listed and listed.role in CONTROL_ROLES):
        return view.pixel_node_at(point)
    if listed.role in TOGGLE_ROLES and (drawn := view.pixel_node_at(point)):  # its label takes a click too
        return Node(listed.role, Box.around([listed.box, drawn.box]), listed.name)
    return listed


def _wordings(view: View, element: Node, as_field: bool) -> Iterator[str]:
    texts = [node for node in view.pixel_nodes if 0 < len(node.name) <= _LONGEST_LABEL]
    inside = [node.name for node in texts if element.box.contains(node.box.center)]
    if element.role not in CONTROL_ROLES and len(element.name) < 2:  # a drawing, which OCR took for a letter
        return
    # So is a lone letter in an unnamed control.
    inside = [name for name in inside if len(name) > 1 or element.name]
    others = sorted(
        (node for node in texts if not element.box.contains(node.box.center)),
        key=lambda node: distance(node.box, element.box),
    )
    row = [node for node in others if level(node.box, element.box)]
    left = [node for node in row if node.box.x1 < element.box.x1]
    above = [n for n in others if n.box.y2 <= element.box.y1 + 2 and shared_width(n.box, element.box) > 0][:2]
    if element.role in FIELD_ROLES:
        beside = [node.name for node in others if node in (*left[:1], *above[:1])]
        labels = filter(None, (element.name, *beside, *inside))
        names = [label if as_field else f"{label} field" for label in labels] or ["field"]
    else:
        names = [*filter(None, (element.name, *inside))] or [element.role] * (element.role in TOGGLE_ROLES)
    yield from names
    for name in names[:2]:
        if element.role in ("button", "link", "tab", *TOGGLE_ROLES):
            yield f'"{name}" {element.role}'
        # A row's first cell names it, whereas the nearest cell may only be a status.
        yield from (f"{name} right of {node.name}" for node in left[::-1][:3])
        yield from (f"{name} left of {node.name}" for node in [n for n in row if n not in left][:1])
        yield from (f"{name} below {node.name}" for node in above)
    yield from (f"{ordinal} {name}" for name in names[:1] for ordinal in _ORDINALS)
