"""Where things stand: beside one another, and on the screen."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from screenlore.core.geometry import Box, Size
from screenlore.core.layout import HeightIndex, distance, holds, level, shared_height, shared_width
from screenlore.query.elements import CONTAINERS, Scene
from screenlore.query.labels import Hit
from screenlore.query.vocabulary import Relation

_UPRIGHT = ("above", "below", "column")
_REACH = 6  # lines of text, within which one thing is beside another


def related(
    hits: Sequence[Hit], relation: Relation, anchors: Sequence[Hit], scene: Scene
) -> list[list[tuple[float, Hit]]]:
    """For each anchor, the hits that are in that relation to it, with their distances in lines of text."""
    index = HeightIndex(hits, lambda hit: Box.around([hit.box, hit.element.box]))
    if relation == "inside":
        return [[(0, hit) for hit in _inside(index, anchor, scene)] for anchor in anchors]
    columns = _Columns(hits) if relation in _UPRIGHT else None
    found = []
    for anchor in anchors:
        if columns:
            measured = columns.measured(relation, anchor, scene)
        else:
            measured = _measured(
                index.beside(anchor.box, _REACH * max(anchor.box.height, 1)), relation, anchor, scene
            )
        card = _card_titled(anchor.box, scene) if measured and relation != "column" else None
        found.append(
            [
                (gap, hit)
                for gap, hit in measured
                if not (card and _is_in_other_card(hit, anchor, card, scene))
            ]
        )
    return found


def _card_titled(title: Box, scene: Scene) -> Box | None:
    panel = scene.panel_around(title)
    is_card = panel and panel.height > 3 * title.height and title.center.y < panel.center.y - title.height / 2
    return panel if is_card else None


def _is_in_other_card(hit: Hit, anchor: Hit, card: Box, scene: Scene) -> bool:
    """Whether the hit lies in another card, which has its own title, and so is not the anchor's."""
    if (
        card.contains(hit.box.center)
        or not (other := scene.panel_around(hit.element.box))
        or other.contains(card.center)
    ):
        return False
    title = anchor.box.shifted(other.x1 - card.x1, other.y1 - card.y1)
    return any(
        each is not hit.element
        and abs(each.text_box.x1 - title.x1) <= 4
        and level(each.text_box, title)
        and each.kind in ("text", "heading", "link")
        for each in scene.texts.beside(title)
    )


def _inside(hits: HeightIndex[Hit], anchor: Hit, scene: Scene) -> list[Hit]:
    panel = anchor.element.box if anchor.element.kind in CONTAINERS else scene.panel_around(anchor.box)
    if panel is None:
        return []
    others = [hit for hit in hits.beside(panel) if hit.box != anchor.box]
    if _heads(anchor, panel, scene):
        return [hit for hit in others if panel.contains(hit.box.center)]
    return [hit for hit in others if holds(panel, hit.box) and level(hit.box, anchor.box)]


def _measured(hits: Sequence[Hit], relation: Relation, anchor: Hit, scene: Scene) -> list[tuple[float, Hit]]:
    others = [hit for hit in hits if hit.box != anchor.box and not hit.box.overlaps(anchor.box)]
    if anchor.element.covered:  # a dialog's button may be level with a row behind it, and is no part of it
        others = [hit for hit in others if hit.element.covered]
    unit = max(anchor.box.height, 1)
    row = _in_row(others, anchor, scene)
    if relation == "row":
        return [(0, hit) for hit in row]
    if relation == "beside":
        near = row or [
            hit
            for hit in others
            if distance(hit.box, anchor.box) <= _REACH * unit and not _has_own_row(hit, anchor, scene)
        ]
        return [(distance(hit.element.box, anchor.box) / unit, hit) for hit in near]
    sign = 1 if relation == "right" else -1
    ahead = [hit for hit in row if sign * (hit.box.center.x - anchor.box.center.x) > 0]
    return [
        (-shared_width(hit.box, anchor.box) / unit, hit)
        for hit in ahead
        if shared_width(hit.box, anchor.box) < unit
    ]


def _heads(anchor: Hit, panel: Box, scene: Scene) -> bool:
    """Whether the anchor is among the first lines of the panel, as a title is."""
    over = {
        round(element.box.center.y / max(anchor.box.height, 1))
        for element in scene.texts.beside(panel)
        if holds(panel, element.box) and element.box.y2 <= anchor.box.y1
    }
    return len(over) <= 1


def _in_row(hits: Sequence[Hit], anchor: Hit, scene: Scene) -> list[Hit]:
    if row := [hit for hit in hits if level(hit.box, anchor.box) or level(hit.element.box, anchor.box)]:
        return row
    # A row may be several lines high, with its button level with none of them.
    unit = anchor.box.height
    near = [hit for hit in hits if -shared_height(hit.box, anchor.box) < 4 * unit]
    panel = scene.panel_around(anchor.box) if near else None
    if panel and panel.height <= 9 * unit:
        return [
            hit for hit in near if panel.contains(hit.box.center) and not _has_own_row(hit, anchor, scene)
        ]
    return [
        hit
        for hit in near
        if -shared_height(hit.element.box, anchor.box) < 0.3 * unit and not _has_own_row(hit, anchor, scene)
    ]


def _has_own_row(hit: Hit, anchor: Hit, scene: Scene) -> bool:
    """Whether something like the anchor, in its column, is level with the hit: then that row owns it."""
    own = anchor.element.text_box
    return any(
        element is not hit.element
        and not element.text_box.overlaps(own)
        and abs(element.text_box.center.y - hit.box.center.y) < 0.4 * own.height
        and shared_width(element.text_box, own) > 0
        for element in scene.texts.beside(hit.box, own.height)
    )


class _Columns:
    """Measures "above", "below" and "in the column of" for all hits at once, since any may qualify."""

    def __init__(self, hits: Sequence[Hit]) -> None:
        self._hits = hits
        self._boxes = np.array([hit.box for hit in hits], float).reshape(-1, 4).T.copy()
        self._extents = np.array([hit.element.box for hit in hits], float).reshape(-1, 4).T.copy()
        self._is_covered = np.array([hit.element.covered for hit in hits], bool)

    def measured(self, relation: Relation, anchor: Hit, scene: Scene) -> list[tuple[float, Hit]]:
        (x1, y1, x2, y2), box, own = self._boxes, anchor.box, anchor.element.box
        x, y = (x1 + x2) / 2, (y1 + y2) / 2
        across = np.minimum(x2, box.x2) - np.maximum(x1, box.x1)
        down = np.minimum(y2, box.y2) - np.maximum(y1, box.y1)
        ahead = y < box.center.y if relation == "above" else y > box.center.y
        ahead &= (down < 0.5 * np.minimum(y2 - y1, box.height)) & ((across <= 0) | (down <= 0))
        if anchor.element.covered:
            ahead &= self._is_covered
        chosen = ahead & (np.minimum(self._extents[2], own.x2) > np.maximum(self._extents[0], own.x1))
        gaps = np.zeros_like(down) if relation == "column" else -down
        if relation != "column" and ahead.any():
            # "Edit below Billing" holds for the far corner of Billing's card, and not for the card beside it.
            if panel := scene.panel_around(box):
                in_panel = ahead & (panel.x1 <= x) & (x <= panel.x2) & (panel.y1 <= y) & (y <= panel.y2)
                chosen = next((some for some in (chosen & in_panel, in_panel) if some.any()), chosen)
            elif not chosen.any():
                chosen, gaps = ahead, np.hypot(np.minimum(across, 0), np.minimum(down, 0))
        places = np.flatnonzero(chosen)
        lines = (gaps[places] / max(box.height, 1)).tolist()
        return [(gap, self._hits[place]) for gap, place in zip(lines, places.tolist(), strict=True)]


def in_region(
    hits: Sequence[Hit], region: tuple[float | None, float | None], size: Size, *, anywhere: bool
) -> list[tuple[float, Hit]]:
    """Those in that part of the screen (or `anywhere`), each with its distance from the edge or corner."""
    found = []
    for hit in hits:
        offsets = [
            (abs(place / length - share), length, 0.3 if share == 0.5 else 0.5)
            for place, length, share in zip(hit.box.center, size, region, strict=True)
            if share is not None
        ]
        if anywhere or all(offset <= reach for offset, _, reach in offsets):
            found.append(
                (sum(offset * length for offset, length, _ in offsets) / max(hit.box.height, 1), hit)
            )
    return found


def nearest(measured: Sequence[tuple[float, Hit]]) -> list[Hit]:
    """The closest, and any that are within half a line of being so."""
    least = min((gap for gap, _ in measured), default=0)
    return [hit for gap, hit in measured if gap <= least + 0.5]
