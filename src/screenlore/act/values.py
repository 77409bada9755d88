"""Reading one value off the screen."""

from __future__ import annotations

import re
from collections.abc import Sequence

from screenlore.act.deadline import Deadline
from screenlore.act.regions import Region
from screenlore.act.stage import Stage
from screenlore.core.answers import Match, ReadAnswer, Span
from screenlore.core.errors import InputError, TargetAbsent, TargetAmbiguous
from screenlore.core.geometry import Box
from screenlore.models.query.text import find_text, nearest_text

_LABELLED = re.compile(r"[^\d:]+:")
_LABEL_PUNCTUATION = " :=#*"
# In heights of the label: how far below it a value may stand, and how far right before below is preferred.
_REACH_BELOW = 2.5
_NEAR_RIGHT = 6
_CLOSE_BELOW = 0.6


def compile_pattern(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"The pattern {pattern!r} is not a regular expression: {error}.") from error


def read_value(
    stage: Stage, label: str | None, region: Region, pattern: str | None, deadline: Deadline
) -> str:
    """What `label` names, or else all the text of the region; of that, the part that `pattern` picks."""
    wanted = compile_pattern(pattern) if pattern else None
    while True:
        frame, area = region.when_ready(stage, deadline)
        try:
            spans = [span for span in stage.text_on(frame) if not area or area.contains(span.box.center)]
            value = _labelled(spans, label) if label else _whole(spans, area or frame.picture.size.box)
            text = _pick(value.text, wanted) if wanted else value.text
        except TargetAbsent:
            if deadline.passed or not stage.await_change(deadline.left):
                raise
        else:
            stage.evidence.show(frame, area, [Match(value.box.center, value.box, text)], is_hit=True)
            return text


def _whole(spans: Sequence[Span], box: Box) -> Span:
    return Span(ReadAnswer(tuple(spans)).text, box)


def _pick(text: str, pattern: re.Pattern[str]) -> str:
    found = pattern.search(text)
    if not found:
        raise TargetAbsent(f"Nothing in {text[:120]!r} fits the pattern {pattern.pattern!r}.")
    return found[1] or "" if pattern.groups else found[0]


def _labelled(spans: Sequence[Span], label: str) -> Span:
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
    """The value, and a rank: 0 where `place` is a whole label, more where it is only part of some text."""
    line = max(spans, key=lambda span: span.box.iou(place.words[-1].box if place.words else place.box))
    before, after = _around(place, line)
    rank = 2 if before.strip(_LABEL_PUNCTUATION) else 0
    if rest := after.lstrip(_LABEL_PUNCTUATION):
        looks_like_value = after.lstrip().startswith((":", "=", "#")) or not rest[0].isalpha()
        return rank + (not looks_like_value), Span(rest, line.box._replace(x1=place.box.x2))
    neighbour = _neighbour(line, spans)
    return (rank, neighbour) if neighbour else None


def _around(place: Span, line: Span) -> tuple[str, str]:
    """The text of `line` on each side of `place`, which may have begun in an earlier span."""
    words = place.text.split()
    for first in range(len(words)):
        spelled = r"\s*".join(map(re.escape, words[first:]))
        if found := re.search(rf"(?<!\w){spelled}", line.text, re.IGNORECASE):
            return line.text[: found.start()], line.text[found.end() :]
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
    if below and label.text.endswith(":"):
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
