"""Finding by example: a crop takes the place of the query."""

from __future__ import annotations

import time
from dataclasses import replace

from screenlore.core.answers import LocateAnswer, Match
from screenlore.core.images import Picture
from screenlore.core.layout import holds, in_reading_order
from screenlore.query.elements import Element, Scene
from screenlore.query.engine import Search
from screenlore.vision.template_matching import match_template

_CROP = "the crop itself"  # the label by which a query knows it
_TIE = 0.02  # of correlation: the same thing scores this differently half a pixel further on


def find_like(picture: Picture, example: Picture, *, every: bool = False) -> LocateAnswer:
    """Absent when nothing is like the example, and ambiguous when several things are equally like it."""
    started = time.perf_counter()
    found = match_template(picture, example, every=every)
    best = max((one.score for one in found), default=0)
    kept = in_reading_order([one for one in found if every or one.score >= best - _TIE], lambda one: one.box)
    return LocateAnswer(
        tuple(Match(one.box.center, one.box, score=one.score) for one in kept),
        ambiguous=len(kept) > 1 and not every,
        model="builtin",
        seconds=time.perf_counter() - started,
    )


def narrowed(found: LocateAnswer, where: str, scene: Scene) -> LocateAnswer:
    """The matches of a crop that stand `where`, as in "right of Washer"."""
    stand_ins = {Element("icon", match.box, name=_CROP): match for match in found.matches if match.box}
    # An icon may have been read as a letter, which would then stand between the crop and its anchor.
    others = [each for each in scene.elements if not any(holds(one.box, each.box, 3) for one in stand_ins)]
    hits = Search(replace(scene, elements=[*others, *stand_ins]), exact=True).run(f'"{_CROP}" {where}').hits
    matches = tuple(stand_ins[hit.element] for hit in hits if hit.element in stand_ins)
    return replace(
        found, matches=matches, ambiguous=len(matches) > 1, nearest=() if matches else found.matches
    )
