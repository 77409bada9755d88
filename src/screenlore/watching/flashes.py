"""The lines of text that came and went, whatever they say."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Sequence

import numpy as np

from screenlore.core.answers import ReadAnswer, Span
from screenlore.core.geometry import Box
from screenlore.core.layout import level
from screenlore.vision.ocr.reader import read_spans
from screenlore.watching.event import Event
from screenlore.watching.history import History
from screenlore.watching.looks import STROKES_IN_A_WORD, Looks, Reader
from screenlore.watching.strokes import new_strokes

_LEAST_SCORE = 0.8
_NUMBER = re.compile(r"\d+")


def flashes(
    history: History, since: float, until: float, timeout: float, read: Reader = read_spans
) -> list[Event]:
    """As transients with their text, in order of time. What is not read within `timeout` is left out."""
    looks, deadline = Looks(history, since, read, STROKES_IN_A_WORD), time.monotonic() + timeout
    told: list[Span] = []
    found = []
    for look in looks.unread(until, None):
        if time.monotonic() > deadline:
            break
        if not history.changes(math.nextafter(look.time, math.inf), until, look.box):
            continue
        rows = looks.rows(look.time, look.box)
        known = [*told, *looks.rows(since, look.box).spans, *looks.rows(until, look.box).spans]
        if all(_is_known(span, known) for span in rows.spans if look.box.overlaps(span.box)):
            continue
        ends = {
            span.box: (span, end)
            for span in (looks.cleaned_rows(look, rows) or rows).spans
            if look.box.overlaps(span.box)
            and level(span.box, look.box)
            and (span.score or 1) >= _LEAST_SCORE
            and not _is_known(span, known)
            and (end := gone_at(history, look.time, span.box, until)) is not None
        }
        if ends:
            lines, times = zip(*ends.values(), strict=True)
            told += lines
            found.append(Event("transient", look.time, max(times), Box.around(ends), ReadAnswer(lines).text))
    return sorted(found, key=lambda flash: flash.start)


def gone_at(history: History, shown_at: float, box: Box, until: float) -> float | None:
    """When the text in `box` lost a tenth of its strokes. A caret or a highlight removes none."""
    shown = history.gray(shown_at, box)
    strokes = np.count_nonzero(new_strokes(shown))
    for change in history.changes(shown_at, until, box):
        later = history.gray(change.time, box)
        if later.shape != shown.shape or np.count_nonzero(new_strokes(shown, later)) > strokes / 10:
            return change.time
    return None


def _is_known(line: Span, known: Sequence[Span]) -> bool:
    """Whether `line` was seen before, allowing for a move, a cut-off end or a changed number."""
    shape = _NUMBER.sub("0", line.text)
    # The letter at a cut is misread.
    inner = shape[1:-1] if len(shape) > 4 else shape
    return any(
        line.text == other.text or (level(line.box, other.box) and inner in _NUMBER.sub("0", other.text))
        for other in known
    )
