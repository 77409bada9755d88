"""The report of an evaluation or a comparison: the verdict, the plots, and every case."""

from __future__ import annotations

import base64
import gzip
import itertools
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from screenlore.core.files import Record
from screenlore.reports.page import render_page

_CASES_A_BLOCK = 2_000


@dataclass(frozen=True)
class Dot:
    """One model on the plot of accuracy against latency."""

    letter: str
    place: int
    hollow: bool
    milliseconds: float
    accuracy: float
    interval: tuple[float, float]


def render_comparison(
    context: Record, dots: Sequence[Dot], cases: Iterable[Record], pictures: Sequence[str]
) -> str:
    """`pictures` is read after `cases`, since iterating `cases` may add to it."""
    first, *packed = _blocks(iter(cases))
    decades = [math.log10(dot.milliseconds) for dot in dots] or [0.0]
    low, high = math.floor(min(decades) - 0.1), math.ceil(max(decades) + 0.1)
    ticks = [(power - low) / (high - low) for power in range(low, high + 1)]
    labels = [
        f"{10.0**power:g} ms" if power < 3 else f"{10 ** (power - 3):,} s" for power in range(low, high + 1)
    ]
    return render_page(
        "comparison.html",
        **context,
        dots=[(dot, (decade - low) / (high - low)) for dot, decade in zip(dots, decades, strict=False)],
        ticks=list(zip(ticks, labels, strict=True)),
        cases=Markup(first.replace("<", "\\u003c")),
        packed=packed,
        pictures=pictures,
    )


def _blocks(cases: Iterator[Record]) -> Iterator[str]:
    """The first block is JSON and the rest are gzip in base64, so that 100,000 cases still open."""
    for number in itertools.count():
        block = list(itertools.islice(cases, _CASES_A_BLOCK))
        if number and not block:
            return
        text = json.dumps(block, ensure_ascii=False, separators=(",", ":"))
        yield base64.b64encode(gzip.compress(text.encode(errors="replace"), 3)).decode() if number else text
