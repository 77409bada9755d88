"""Finding by example: a crop takes the place of the query."""

from __future__ import annotations

import time

from screenlore.core.answers import LocateAnswer, Match
from screenlore.core.images import Picture
from screenlore.core.layout import in_reading_order
from screenlore.vision.template_matching import match_template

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
