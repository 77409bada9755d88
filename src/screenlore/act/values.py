"""Reading one value off the screen."""

from __future__ import annotations

import re

from screenlore.act.deadline import Deadline
from screenlore.act.regions import Region
from screenlore.act.stage import Stage
from screenlore.core.answers import Match, ReadAnswer, Span
from screenlore.core.errors import InputError, TargetAbsent
from screenlore.query.values import labelled_value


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
            if label:
                scene = stage.scene(frame)
                value = labelled_value(scene.within(area) if area else scene, label)
            else:
                spans = [span for span in stage.text_on(frame) if not area or area.contains(span.box.center)]
                value = Span(ReadAnswer(tuple(spans)).text, area or frame.picture.size.box)
            text = _pick(value.text, wanted) if wanted else value.text
        except TargetAbsent:
            if not stage.await_news(deadline):
                raise
        else:
            stage.evidence.show(frame, area, [Match(value.box.center, value.box, text)], is_hit=True)
            return text


def _pick(text: str, pattern: re.Pattern[str]) -> str:
    found = pattern.search(text)
    if not found:
        raise TargetAbsent(f"Nothing in {text[:120]!r} fits the pattern {pattern.pattern!r}.")
    return found[1] or "" if pattern.groups else found[0]
