"""The value that a label stands for: the rest of its line, the next text on its row, or the text under it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence

from screenlore.core.answers import Span
from screenlore.core.errors import TargetAbsent, TargetAmbiguous
from screenlore.query.phrases import phrase, tidy
from screenlore.query.text import find_text, nearest_text

_LABELLED = re.compile(r"[^\d:：]+[:：]")
_LABEL_PUNCTUATION = " :：=#*"
# In heights of the label: how far below it a value may stand, and how far right before below is preferred.
_REACH_BELOW = 2.5
_NEAR_RIGHT = 6
_CLOSE_BELOW = 0.6


def labelled_value(spans: Sequence[Span], label: str) -> Span:
    """Raises TargetAbsent, or TargetAmbiguous."""
    places = find_text(spans, label.strip(_LABEL_PUNCTUATION) or label)
    if not places:
        nearest = ", ".join(repr(span.text) for span in nearest_text(spans, label))
        raise TargetAbsent(
            f'Could not find the label "{label}".' + (f"\nNearest: {nearest}." if nearest else "")
        )
    ranked = sorted(filter(None, (_value_of(place, spans) for place in places)), key=lambda pair: pair[0])
    if not ranked:
        raise TargetAbsent(f'No value stands after or below "{label}".')
    best = [value for rank, value in ranked if rank == ranked[0][0]]
    if len({value.text for value in best}) > 1:
        values = ", ".join(repr(value.text) for value in best[:5])
        raise TargetAmbiguous(f'"{label}" labels several values: {values}.\nNarrow the step with within.')
    return best[0]


def _value_of(place: Span, spans: Sequence[Span]) -> tuple[int, Span] | None:
    """A rank and the value. The rank is 0 where `place` is a whole label, and more in a longer text."""
    line = max(spans, key=lambda span: span.box.iou(place.words[-1].box if place.words else place.box))
    before, after = _around(place, line)
    rank = 2 if before.strip(_LABEL_PUNCTUATION) else 0
    if rest := after.lstrip(_LABEL_PUNCTUATION):
        looks_like_value = after.lstrip().startswith((":", "：", "=", "#")) or not rest[0].isalpha()
        return rank + (not looks_like_value), Span(rest, line.box._replace(x1=place.box.x2))
    neighbour = _neighbour(line, spans)
    return (rank, neighbour) if neighbour else None


def _around(place: Span, line: Span) -> tuple[str, str]:
    """The text of `line` on each side of `place`, which may have begun in an earlier span."""
    words, seen = place.text.split(), tidy(line.text)
    for first in range(len(words)):
        for start, end in phrase(" ".join(words[first:])).places(seen):
            # The value is cut from the text as it was, in which "m²" is not yet "m2".
            cut = bisect_left(range(len(line.text)), end, key=lambda length: len(tidy(line.text[:length])))
            return seen[:start], line.text[cut:]
    return "", ""


def _neighbour(label: Span, spans: Sequence[Span]) -> Span | None:
    """The next text along the row, unless that is far off and has none of the looks of a value."""
    box, reach = label.box, label.box.height
    in_row = (span for span in spans if box.y1 <= span.box.center.y <= box.y2 and span.box.center.x > box.x2)
    under = (
        span
        for span in spans
        if box.y2 < span.box.center.y
        and span.box.y1 - box.y2 <= _REACH_BELOW * reach
        and span.box.x1 < box.x2
        and box.x1 < span.box.x2
    )
    right = min(in_row, key=lambda span: span.box.x1, default=None)
    below = min(under, key=lambda span: span.box.y1, default=None)
    if below and label.text.endswith((":", "：")):
        # Such a label may still be waiting for its value, with the next paragraph under it.
        is_close = below.box.y1 - box.y2 < _CLOSE_BELOW * reach
        below = below if not _LABELLED.match(below.text) and (is_close or _has_digit(below.text)) else None
    elif right and below:
        is_far = right.box.x1 - box.x2 > _NEAR_RIGHT * reach
        if is_far and _has_digit(below.text) and not _has_digit(right.text):
            return below  # a row of headings, each above its figure
    return right or below


def _has_digit(text: str) -> bool:
    return any(character.isdigit() for character in text)
