"""Reading one value off the screen."""

from __future__ import annotations

import re
from collections.abc import Sequence

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.regions import Region
from screenlore.core.answers import Match, ReadAnswer, Span
from screenlore.core.errors import ExpectationUnmet, InputError, TargetAbsent
from screenlore.query.values import labelled_value
from screenlore.vision.ocr.words import SURE


def compile_pattern(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"The pattern {pattern!r} is not a regular expression: {error}.") from error


def read_value(
    context: Context, label: str | None, region: Region, pattern: str | None, deadline: Deadline
) -> str:
    """What `label` names, or else all the text of the region; of that, the part that `pattern` picks."""
    wanted = compile_pattern(pattern) if pattern else None
    while True:
        frame, area = region.when_ready(context, deadline)
        try:
            if label:
                scene = context.observer.scene(frame)
                value, spans = labelled_value(scene.within(area) if area else scene, label), scene.spans
            else:
                spans = [
                    span
                    for span in context.observer.text_on(frame)
                    if not area or area.contains(span.box.center)
                ]
                value = Span(ReadAnswer(tuple(spans)).text, area or frame.picture.size.box)
            text = _pick(value.text, wanted) if wanted else value.text
            words = [word for span in spans for word in span.words or [span] if word.box.overlaps(value.box)]
            refuse_if_unsure(text, words, is_prose=not (label or wanted) and any(map(_is_sure, words)))
        except (TargetAbsent, ExpectationUnmet):
            if not context.waiter.await_update(deadline):
                raise
        else:
            context.evidence.show(frame, area, [Match(value.box.center, value.box, text)], is_hit=True)
            return text


def refuse_if_unsure(text: str, words: Sequence[Span], *, is_prose: bool) -> None:
    """Raise if OCR is unsure of the value. In prose only numbers count, as an icon may read as a word."""
    for word in words:
        is_part = word.text in text or text in word.text
        if text and is_part and not _is_sure(word) and (not is_prose or any(map(str.isdigit, word.text))):
            raise ExpectationUnmet(
                f"The value may be {text[:120]!r}, but {word.text!r} is in doubt ({word.score:.0%}).\n"
                "Show it larger or sharper, or use the model auto, which reads the accessibility tree."
            )


def _is_sure(word: Span) -> bool:
    return word.score is None or word.score >= SURE


def _pick(text: str, pattern: re.Pattern[str]) -> str:
    found = pattern.search(text)
    if not found:
        raise TargetAbsent(f"Nothing in {text[:120]!r} fits the pattern {pattern.pattern!r}.")
    return found[1] or "" if pattern.groups else found[0]
