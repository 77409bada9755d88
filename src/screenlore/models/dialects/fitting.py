"""Making a task's history fit a model's context, whose size few servers state."""

from __future__ import annotations

from dataclasses import dataclass, replace

from screenlore.core.requests import NextAction, PastStep

# Ollama silently truncates a call that is too long, so there is a limit even before any refusal.
_USUAL_CHARS = 16_000
_CHARS_A_CALL = 60


@dataclass(frozen=True)
class ContextLimits:
    """What a call may hold. `chars` is for past steps, and `elements` for the listing of the screen."""

    images: int | None = None
    chars: int = _USUAL_CHARS
    elements: int | None = None

    def fitted(self, request: NextAction) -> NextAction:
        """Keep the newest steps that fit, and always the last, as it says what has just happened."""
        kept, used = 0, 0
        for step in reversed(request.history):
            used += _length(step)
            if kept and used > self.chars:
                break
            kept += 1
        if dropped := len(request.history) - kept:
            task = f"{request.task}\n({dropped} earlier steps were taken, and are not shown.)"
            request = replace(request, task=task, history=request.history[dropped:])
        if request.tree and self.elements is not None:
            nodes = [
                replace(node, children=()) for node in request.tree.walk() if not node.children or node.name
            ]
            request = replace(request, tree=replace(request.tree, roots=tuple(nodes[: self.elements])))
        return request

    def shrunk(self, refused: NextAction, images: int) -> ContextLimits | None:
        """Tighter limits after a request was too long. None if there is nothing left to drop."""
        if images > 1:
            return replace(self, images=1)
        if len(refused.history) > 1:
            return replace(self, chars=sum(map(_length, refused.history)) // 2)
        if refused.tree and (elements := sum(1 for _ in refused.tree.walk())):
            return replace(self, elements=elements // 2)
        return None


def _length(step: PastStep) -> int:
    answer = step.answer
    reply = max(len(answer.raw or ""), len(answer.reasoning) + _CHARS_A_CALL * len(answer.actions))
    return reply + len(step.feedback)
