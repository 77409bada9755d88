"""Yes-or-no questions to a model."""

from __future__ import annotations

import re

from screenlore.act.deadline import Deadline
from screenlore.act.regions import Region
from screenlore.act.stage import Stage
from screenlore.core.errors import ExpectationUnmet, UnreadableReply
from screenlore.core.requests import Ask

_VERDICT = re.compile(r"\W*(?:(?:the )?answer(?: is)?\W*)?(yes|no)\b", re.IGNORECASE)
_QUOTED_CHARS = 200


def check_answer(stage: Stage, question: str, region: Region, deadline: Deadline) -> None:
    """Asked once: asking until a model says yes would only measure its noise."""
    frame = stage.ready(deadline).frame
    area = region.on(frame)
    stage.evidence.show(frame, area, (), is_hit=True)
    reply = stage.ask_model(Ask(frame.picture, f"{question}\nBegin your answer with yes or no."), area).text
    said = stage.evidence.outcome = " ".join(reply.split())[:_QUOTED_CHARS]
    verdict = _VERDICT.match(said)
    if not verdict:
        raise UnreadableReply(
            f'{stage.model.name} said neither yes nor no: "{said}"\nAsk a question that has such an answer.',
            reply,
        )
    if verdict[1].lower() == "no":
        raise ExpectationUnmet(f'To "{question}", {stage.model.name} said: "{said}"')
