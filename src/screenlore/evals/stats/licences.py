"""Limits on use that the makers of some models state."""

from __future__ import annotations

import re
from collections.abc import Iterable

# Patterns for a model's id in lower case. The first match is used.
_RESTRICTIONS = (
    (
        r"ui[-_ ]?venus[-_ ]?2(?!\.?\d*b)",
        "its README limits use to research and education, and its weights' licence is reported as pending",
    ),
    (r"ui[-_ ]?venus", "its README limits use to research and education, despite an Apache-2.0 badge"),
    (r"mage[-_ ]?vl(?![-_ ]?cowork)", "its repository says research only, and not for products"),
    (r"qwen2\.5[-_ ]?vl[-_ ]?(?:3|72)b", "this size is not under Apache-2.0, unlike the 7B"),
)


def restrictions_of(model_ids: Iterable[str]) -> list[str]:
    found = []
    for model_id in model_ids:
        stated = [text for pattern, text in _RESTRICTIONS if re.search(pattern, model_id.lower())]
        found += [f"{model_id}: {text}" for text in stated[:1]]
    return found
