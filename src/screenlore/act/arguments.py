"""What callers pass to a session's steps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

from screenlore.core.answers import LocateAnswer, Match
from screenlore.core.errors import InputError, TargetAbsent, TargetAmbiguous
from screenlore.core.geometry import Point

Place: TypeAlias = str | LocateAnswer | Match | Sequence[float]


def text_of(value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"This step takes text, not {type(value).__name__}. Pass a str.")
    return value


def words_of(value: object) -> str:
    if not (text := text_of(value)).strip():
        raise InputError("What to look for is empty. Give the words that should show.")
    return text


def match_of(place: LocateAnswer | Match | Sequence[float]) -> Match:
    if isinstance(place, Match):
        return place
    if isinstance(place, LocateAnswer):
        if not place:
            raise TargetAbsent("That answer is absent, so there is nothing to point at.")
        if place.ambiguous:
            raise TargetAmbiguous("That answer is ambiguous. Pass one of its matches.")
        return place.matches[0]
    try:
        point = Point(*map(float, place))
    except (TypeError, ValueError):
        point = None
    if not (point and all(map(math.isfinite, point))):
        raise InputError(f"A target is text, a point (x, y) or what find returned, not {place!r}.")
    return Match(point)


def describe_place(place: Place) -> str:
    return str(place.matches[0] if isinstance(place, LocateAnswer) and place else place)
