"""The numbers in a text, by their value, however they are grouped."""

from __future__ import annotations

import re
from decimal import Decimal

from screenlore.core.figures import values_of
from screenlore.query.phrases import tidy

# The hyphen of "INV-25" is no sign.
_FIGURE = re.compile(r"(?:(?<!\w)(-)[$€£¥₹]?)?((?:(?<![\w.,])[.,])?\d+(?:[.,']\d+| \d{3}(?!\d))*)")


def amounts_in(text: str) -> list[set[Decimal]]:
    """What each figure in the text may be worth."""
    return [values_of(figure, sign) for sign, figure in _FIGURE.findall(tidy(text))]
