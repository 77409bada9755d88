"""A second opinion on the end state."""

from __future__ import annotations

from screenlore.automation.agent.memory import Memory
from screenlore.automation.agent.usage import UsageMeter
from screenlore.automation.safety.views import View
from screenlore.core.errors import UnreadableReply
from screenlore.core.requests import Ask
from screenlore.models.base import Model
from screenlore.models.dialects.context import inert
from screenlore.models.yes_no import yes_or_no

_PROMPT = """\
An agent was given this task: {task}
It says that it has finished{answer}. The screenshot shows the screen now.
What came of its last actions: {effects}
Has the task been carried out in full? Begin your answer with yes or no, and then say why in one sentence."""
_EFFECTS_TOLD = 3
_QUOTED_CHARS = 300


def objection_of(
    verifier: Model, meter: UsageMeter, view: View, memory: Memory, answer: str | None
) -> str | None:
    """The verifier's objection to "done", or None. The verifier is not shown the agent's reasoning."""
    question = _PROMPT.format(
        task=memory.task,
        answer=f', with the answer "{inert(answer)}"' if answer else "",
        effects=inert(" ".join(step.feedback for step in memory.history[-_EFFECTS_TOLD:])) or "It took none.",
    )
    try:
        said = " ".join(meter.ask(verifier, Ask(view.picture, memory.masked(question))).text.split())[
            :_QUOTED_CHARS
        ]
    except UnreadableReply:
        return "The verifier gave no verdict."
    return None if yes_or_no(said) else f'The verifier does not agree that the task is done: "{said}"'
