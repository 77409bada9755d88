"""The numbers in a text, by their value, however they are grouped."""

from __future__ import annotations

import re
from decimal import Decimal

from screenlore.query.phrases import tidy

# The hyphen of "INV-25" is no sign.
_FIGURE = re.compile(r"(?:(?<!\w)(-)[$€£¥₹]?)?((?:(?<![\w.,])[.,])?\d+(?:[.,']\d+| \d{3}(?!\d))*)")
_NOTATIONS = [
    re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{groups}]\d{{2,3}})*[{groups}]\d{{3}})(?:[{point}](\d+))?")
    for groups, point in ((",' ", "."), (".' ", ","))
]


def amounts_in(text: str) -> list[set[Decimal]]:
    """What each figure may be worth: "1,250" has two values, and "10.1.11" has none."""
    return [
        {
            Decimal(f"{sign}0{''.join(filter(str.isdigit, found[1]))}.{found[2] or 0}")
            for notation in _NOTATIONS
            if (found := notation.fullmatch(figure))
        }
        for sign, figure in _FIGURE.findall(tidy(text))
    ]
