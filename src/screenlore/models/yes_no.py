"""Reading a model's answer to a yes-or-no question."""

from __future__ import annotations

import re

_VERDICT = re.compile(r"\W*+(?:(?:the )?answer(?: is)?\W*+)?(yes|no)\b(?! idea| way to)", re.IGNORECASE)


def yes_or_no(reply: str) -> bool | None:
    """None where the reply opens with neither."""
    verdict = _VERDICT.match(reply)
    return verdict[1].lower() == "yes" if verdict else None
