"""Any other chat model: plain requests for JSON, on a scale that the prompt states."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from screenlore.core.answers import Match
from screenlore.models.dialects.base import Dialect
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.positions import listed_positions
from screenlore.models.dialects.sizing import Sizing

_SCALE = (
    "x runs from 0 at the left edge of the image to {width} at the right, and y from 0 at the top to "
    "{height} at the bottom."
)


def _prompt(task: str, key: str, example: str, nothing: str) -> str:
    form = f'[{{"bbox_2d": [{{box}}], "{key}": "{example}"}}]'
    return f"{task}\nReply with JSON alone, in the form {form}. {_SCALE} If {nothing}, reply []."


class Generic(Dialect):
    name = "generic"
    id_pattern = r"^generic$"
    kinds = ("locate", "read", "count", *Dialect.kinds)
    default_sizing = Sizing(1, 1, 2_073_600)
    # Hosted models spend tokens on hidden reasoning before they answer.
    max_tokens: ClassVar[Mapping[str, int]] = {"locate": 2048, "ask": 2048, "describe": 2048}
    wording: ClassVar[Mapping[str, str]] = {
        **Dialect.wording,
        "locate": _prompt("Find this in the image: {query}.", "label", "its name", "it is not there"),
        "count": _prompt(
            "List every one of these in the image: {query}.", "label", "its name", "there is none"
        ),
        "read": _prompt("List every line of text in the image.", "text", "the line", "there is no text"),
    }

    def matches(self, text: str, grid: Grid) -> list[Match]:
        return listed_positions(text, grid)
