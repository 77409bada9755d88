"""What a figure is worth, in each of the ways that countries group digits."""

from __future__ import annotations

import re
from decimal import Decimal

_NOTATIONS = [
    re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{groups}]\d{{2,3}})*[{groups}]\d{{3}})(?:[{point}](\d+))?")
    for groups, point in ((",' ", "."), (".' ", ","))
]


def values_of(figure: str, sign: str = "") -> set[Decimal]:
    """Two values for "1,250", and none for "10.1.11"."""
    return {
        Decimal(f"{sign}0{''.join(filter(str.isdigit, found[1]))}.{found[2] or 0}")
        for notation in _NOTATIONS
        if (found := notation.fullmatch(figure))
    }
